/* The frames and the summary of a run. */
#include "cli/run/summary.h"

#include "cli/peak_memory.h"
#include "output/measures.h"

#include <inttypes.h>

const char *gz_status_word(graze_status status) {
    switch (status) {
    case GRAZE_OK:
        return "ok";
    case GRAZE_BAD_INPUT:
        return "refused";
    case GRAZE_DIVERGED:
        return "diverged";
    default:
        return "failed";
    }
}

static json_t *state_as_json(const gz_state *state) {
    const gz_state_summary summary = gz_summarise_state(state);
    return json_pack("{s:o,s:o,s:o,s:o,s:o,s:o}", "node", gz_json_path(state->source->node), "size",
                     gz_json_count(state->size), "centroid", gz_json_vec3(summary.centroid), "min",
                     gz_json_vec3(summary.min), "max", gz_json_vec3(summary.max), "velocity",
                     gz_json_vec3(summary.velocity));
}

graze_status gz_json_frame(gz_json *json, const gz_world *world) {
    gz_json_open_object(json, NULL);
    gz_json_put(json, "step", gz_json_count(world->step));
    gz_json_put(json, "time", gz_json_real(world->time));
    gz_json_put(json, "contacts", gz_json_count(gz_count_contacts(world)));
    gz_json_open_array(json, "states");
    for (uint32_t i = 0; i < world->states.count; i++) {
        if (gz_table_holds(&world->states, i)) {
            gz_json_put(json, NULL, state_as_json(gz_state_at(world, i)));
        }
    }
    gz_json_close(json);
    gz_json_close(json);
    return gz_output_status(json->output);
}

void gz_json_summary(gz_json *json, const graze_simulation *simulation) {
    const gz_engine *engine = &simulation->engine;
    gz_json_put(json, "steps", gz_json_count(engine->world.step));
    gz_json_put(json, "time", gz_json_real(engine->world.time));
    gz_json_put(json, "load_seconds", gz_json_real(simulation->load_seconds));
    gz_json_put(json, "step_seconds", gz_json_real(simulation->step_seconds));
    gz_json_put(json, "peak_rss_mb", gz_json_real(gz_peak_rss_mb()));
    gz_json_put(json, "phases", gz_json_phases(engine));
    gz_json_put(json, "hash", gz_json_hash(gz_simulation_hash(simulation)));
}

static void print_times(gz_output *output, const graze_simulation *simulation, uint64_t steps) {
    const double total = simulation->step_seconds;
    gz_output_format(output, "  %-11s%10.2f ms\n", "load", 1e3 * simulation->load_seconds);
    if (steps == 0 || total <= 0) {
        return;
    }
    gz_output_format(output, "  %-11s%10.2f ms   %.3g ms a step, %.1f times real time\n", "steps",
                     1e3 * total, 1e3 * total / (double)steps,
                     (double)steps * simulation->engine.world.dt / total);
    for (gz_phase phase = 0; phase < GZ_PHASES; phase++) {
        const double seconds = simulation->engine.seconds[phase];
        gz_output_format(output, "    %-9s%10.2f ms %4.0f%%\n", gz_phase_name(phase), 1e3 * seconds,
                         100 * seconds / total);
    }
}

void gz_print_summary(gz_output *output, const char *scene, const graze_simulation *simulation,
                      uint64_t steps) {
    const gz_world *world = &simulation->engine.world;
    gz_output_format(output, "%s: step %" PRIu64 ", time %.5g s\n", scene, world->step,
                     world->time);
    gz_output_format(output, "  states %u, models %u, contacts %zu\n",
                     gz_count_objects(&world->states), gz_count_objects(&world->models),
                     gz_count_contacts(world));
    print_times(output, simulation, steps);
    gz_output_format(output, "  %-11s%10.1f MB\n", "memory", gz_peak_rss_mb());
    gz_output_format(output, "  %-11s%016" PRIx64 "\n", "hash", gz_simulation_hash(simulation));
}
