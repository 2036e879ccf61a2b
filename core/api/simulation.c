/* graze.h: loading and stepping. */
#include "scene/simulation.h"
#include "api/null.h"
#include "step/events.h"

#include "collision/gaps.h"

graze_status graze_load_file(graze_context *context, const char *path,
                             graze_simulation **simulation) {
    if (simulation) {
        *simulation = NULL;
    }
    GZ_REQUIRE_HANDLE(context);
    gz_report report = gz_context_report(context);
    GZ_REQUIRE(&report, simulation);
    GZ_REQUIRE(&report, path);
    return gz_simulation_load(context, path, NULL, simulation);
}

graze_status graze_load_string(graze_context *context, const char *xml, const char *name,
                               graze_simulation **simulation) {
    if (simulation) {
        *simulation = NULL;
    }
    GZ_REQUIRE_HANDLE(context);
    gz_report report = gz_context_report(context);
    GZ_REQUIRE(&report, simulation);
    return gz_simulation_load(context, name ? name : "scene", xml ? xml : "", simulation);
}

void graze_simulation_free(graze_simulation *simulation) {
    gz_simulation_free(simulation);
}

graze_status graze_step(graze_simulation *simulation, uint64_t steps) {
    GZ_REQUIRE_HANDLE(simulation);
    if (simulation->engine.events) {
        gz_clear_events(simulation->engine.events);
    }
    for (uint64_t done = 0; done < steps; done++) {
        gz_gaps *gaps = gz_gaps_of(simulation->pass);
        gaps->unread = done + 1 < steps;
        gaps->on_demand = !gaps->were_read; /* Who read them last time will again. */
        gaps->were_read &= gaps->unread;
        GZ_TRY(gz_simulation_step(simulation));
    }
    return GRAZE_OK;
}

double graze_time(const graze_simulation *simulation) {
    if (!simulation) {
        return 0;
    }
    return simulation->engine.world.time;
}

uint64_t graze_hash(const graze_simulation *simulation) {
    if (!simulation) {
        return 0;
    }
    return gz_simulation_hash(simulation);
}

uint64_t graze_revision(const graze_simulation *simulation) {
    if (!simulation) {
        return 0;
    }
    return simulation->past_epochs + simulation->engine.world.epoch;
}
