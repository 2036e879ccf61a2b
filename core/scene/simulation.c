#include "scene/simulation.h"

#include "base/clock.h"
#include "base/cpu.h"
#include "base/file.h"
#include "collision/query/query.h"
#include "dynamics/mechanics.h"
#include "scene/edit.h"
#include "scene/live.h"
#include "scene/message_filter.h"
#include "scene/remesh.h"
#include "scene/spawn.h"
#include "step/events.h"

#include <string.h>
#include <xxhash.h>

static graze_status compile(graze_simulation *simulation) {
    gz_engine *engine = &simulation->engine;
    gz_graph *graph = simulation->graph;
    GZ_TRY(gz_mechanics_create(engine));
    engine->world.changes.mechanics = engine->world.changes.settings = true;
    GZ_TRY(gz_queue_edit(graph, NULL));
    gz_number_nodes(graph->root);
    GZ_TRY(gz_fingerprint_edit(graph, &simulation->fingerprint));
    GZ_TRY(gz_prepare_epoch(simulation));
    GZ_TRY(gz_collision_pass_create(engine, &simulation->pass));
    gz_end_epoch(simulation);
    GZ_TRY(gz_check_spawns(simulation));
    return engine->runtime.report.errors ? GRAZE_BAD_INPUT : GRAZE_OK;
}

/* A bare name that is no file here may be that of a bundled scene, as in `graze run pyramid`. */
static const char *locate_scene(gz_arena *arena, const char *path, bool is_text) {
    if (!is_text && !strchr(path, '/') && !gz_is_file(path)) {
        const char *bundled =
            gz_arena_format(arena, "%s/share/graze/scenes/%s%s", gz_install_prefix(), path,
                            strchr(path, '.') ? "" : ".scn");
        if (!bundled || gz_is_file(bundled)) {
            return bundled;
        }
    }
    return gz_arena_text(arena, path, strlen(path));
}

static graze_status load(graze_simulation *simulation, const graze_context *context,
                         const char *path, const char *xml, bool errors_only) {
    gz_engine *engine = &simulation->engine;
    GZ_TRY(gz_runtime_open(&engine->runtime, context));
    GZ_NEED(path = locate_scene(&engine->arena, path, xml));
    GZ_NEED(!xml || (simulation->xml = gz_arena_text(&engine->arena, xml, strlen(xml))));
    gz_graph *graph = simulation->graph = GZ_NEW(&engine->arena, gz_graph, 1);
    GZ_NEED(graph);
    *graph = (gz_graph){.engine = engine,
                        .runtime = &engine->runtime,
                        .arena = &engine->arena,
                        .scene_path = path,
                        .load = {.living = 1, .pending = true, .overridden = true, .xml = xml},
                        .edit = &graph->load,
                        .last_edit = &graph->load};
    GZ_NEED(graph->overrides_used = GZ_NEW(&engine->arena, bool, context->overrides.count));
    gz_message_filter filter;
    gz_start_filtering(&filter, &engine->runtime.report);
    filter.errors_only = errors_only;
    const graze_status status = compile(simulation);
    graph->load.xml = NULL;
    gz_stop_filtering(&filter);
    return status;
}

graze_status gz_simulation_load(const graze_context *context, const char *path, const char *xml,
                                graze_simulation **simulation) {
    const double start = gz_seconds();
    const uint64_t mode = gz_enter_float_mode();
    *simulation = gz_alloc(1, sizeof **simulation);
    const graze_status status =
        *simulation ? load(*simulation, context, path, xml, false) : GRAZE_OUT_OF_MEMORY;
    if (status == GRAZE_OK) {
        (*simulation)->load_seconds = gz_seconds() - start;
    } else {
        gz_simulation_free(*simulation);
        *simulation = NULL;
    }
    gz_restore_float_mode(mode);
    gz_report report = gz_context_report(context);
    return gz_conclude(&report, (gz_place){path, 0}, status);
}

static void free_lists(gz_slot_changes *changes) {
    gz_array_free(&changes->added);
    gz_array_free(&changes->removed);
    gz_array_free(&changes->changed);
}

static void release(graze_simulation *simulation) {
    gz_engine *engine = &simulation->engine;
    gz_query_index_free(simulation->queries);
    gz_collision_pass_free(simulation->pass);
    if (simulation->graph) {
        gz_graph_release(simulation->graph);
    }
    gz_mechanics_free(engine);
    gz_free_events(engine);
    gz_table_free(&engine->world.states);
    gz_table_free(&engine->world.models);
    gz_table_free(&engine->world.joints);
    gz_array_free(&engine->world.first_joints);
    free_lists(&engine->world.changes.joints);
    free_lists(&engine->world.changes.states);
    free_lists(&engine->world.changes.models);
    gz_runtime_close(&engine->runtime);
    gz_arena_free(&engine->arena);
}

void gz_simulation_free(graze_simulation *simulation) {
    if (simulation) {
        release(simulation);
        gz_free(simulation);
    }
}

/* Components point into the struct, so each of the two stands at its address while it is used. */
graze_status gz_simulation_reload(graze_simulation *simulation,
                                  graze_status (*finish)(graze_simulation *fresh, void *user),
                                  void *user) {
    graze_simulation kept = *simulation;
    const char *path = kept.graph->scene_path;
    *simulation = (graze_simulation){.load_seconds = kept.load_seconds,
                                     .past_epochs = kept.past_epochs + kept.engine.world.epoch};
    graze_status status = load(simulation, kept.engine.runtime.context, path, kept.xml, true);
    if (status == GRAZE_OK && simulation->fingerprint != kept.fingerprint) {
        status = gz_error(&simulation->engine.runtime.report, ((gz_place){path, 0}),
                          "the scene, its files or its overrides have changed since it was loaded");
    }
    status =
        status == GRAZE_OK && kept.engine.events ? gz_record_events(&simulation->engine) : status;
    status = status == GRAZE_OK ? finish(simulation, user) : status;
    if (status == GRAZE_OK) {
        const graze_simulation fresh = *simulation;
        *simulation = kept;
        kept = fresh;
    } else {
        kept.engine.runtime.report.errors += simulation->engine.runtime.report.errors;
    }
    release(simulation);
    *simulation = kept;
    return status;
}

static graze_status conclude(graze_simulation *simulation, graze_status status) {
    simulation->failure = status;
    return gz_conclude(&simulation->engine.runtime.report,
                       (gz_place){simulation->graph->scene_path, 0}, status);
}

graze_status gz_simulation_detect(graze_simulation *simulation) {
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status = gz_collision_pass_run(simulation->pass);
    gz_restore_float_mode(mode);
    return conclude(simulation, status);
}

static graze_status edit_and_step(graze_simulation *simulation) {
    GZ_TRY(gz_spawn_copies(simulation, 0));
    GZ_TRY(gz_run_remeshers(simulation, false));
    GZ_TRY(gz_follow_linked_attributes(simulation));
    GZ_TRY(gz_step(&simulation->engine, simulation->pass));
    GZ_TRY(gz_follow_linked_states(simulation));
    GZ_TRY(gz_run_remeshers(simulation, true));
    return gz_despawn_bodies(simulation);
}

graze_status gz_simulation_step(graze_simulation *simulation) {
    gz_engine *engine = &simulation->engine;
    if (simulation->failure != GRAZE_OK) {
        gz_say(&engine->runtime.report, GRAZE_ERROR, (gz_place){simulation->graph->scene_path, 0},
               "the simulation cannot go on after a failed step");
        return simulation->failure;
    }
    const double start = gz_seconds();
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status = edit_and_step(simulation);
    gz_restore_float_mode(mode);
    simulation->step_seconds += gz_seconds() - start;
    engine->seconds[GZ_PHASE_SOLVE] = simulation->step_seconds;
    for (int phase = 0; phase < GZ_PHASE_SOLVE; phase++) {
        engine->seconds[GZ_PHASE_SOLVE] -= engine->seconds[phase];
    }
    return conclude(simulation, status);
}

uint64_t gz_simulation_hash(const graze_simulation *simulation) {
    const gz_world *world = &simulation->engine.world;
    uint64_t hash = 0;
    for (uint32_t i = 0; i < world->states.count; i++) {
        const gz_state *state = gz_state_at(world, i);
        const size_t bytes = state->size * sizeof(double);
        if (!state->source) {
            continue;
        }
        hash = XXH3_64bits_withSeed(state->x, bytes * gz_position_width(state), hash);
        hash = XXH3_64bits_withSeed(state->v, bytes * gz_velocity_width(state), hash);
    }
    return hash;
}
