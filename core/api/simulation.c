/* graze.h: loading and stepping. */
#include "scene/simulation.h"

#include "collision/gaps.h"

graze_status graze_load_file(graze_context *context, const char *path,
                             graze_simulation **simulation) {
    return gz_simulation_load(context, path, NULL, simulation);
}

graze_status graze_load_string(graze_context *context, const char *xml, const char *name,
                               graze_simulation **simulation) {
    return gz_simulation_load(context, name ? name : "scene", xml ? xml : "", simulation);
}

void graze_simulation_free(graze_simulation *simulation) {
    gz_simulation_free(simulation);
}

graze_status graze_step(graze_simulation *simulation, uint64_t steps) {
    for (uint64_t done = 0; done < steps; done++) {
        gz_gaps_of(simulation->pass)->unread = done + 1 < steps;
        GZ_TRY(gz_simulation_step(simulation));
    }
    return GRAZE_OK;
}

double graze_time(const graze_simulation *simulation) {
    return simulation->engine.world.time;
}

uint64_t graze_hash(const graze_simulation *simulation) {
    return gz_simulation_hash(simulation);
}

uint64_t graze_revision(const graze_simulation *simulation) {
    return simulation->past_epochs + simulation->engine.world.epoch;
}
