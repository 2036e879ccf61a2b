#include "scene/edit.h"

#include "dynamics/mapping.h"
#include "dynamics/mechanics.h"
#include "scene/live.h"
#include "scene/remesh.h"
#include "step/events.h"

#include <string.h>

graze_status gz_open_edit(gz_graph *graph, gz_node *parent, gz_edit **edit) {
    GZ_TRY(gz_index_nodes(graph));
    GZ_NEED(*edit = gz_alloc(1, sizeof **edit));
    **edit =
        (gz_edit){.previous = graph->last_edit, .living = 1, .pending = true, .parent = parent};
    graph->last_edit = graph->last_edit->next = *edit;
    return GRAZE_OK;
}

static graze_status take_snapshot(gz_graph *graph, const gz_state *state) {
    gz_edit *edit = graph->edit;
    for (size_t i = 0; i < edit->snapshots.count; i++) {
        if (edit->snapshots.items[i].state.index == state->index) {
            return GRAZE_OK;
        }
    }
    const size_t positions = state->size * gz_position_width(state),
                 velocities = state->size * gz_velocity_width(state);
    const gz_snapshot snapshot = {gz_table_id(&graph->engine->world.states, state->index),
                                  GZ_NEW(graph->arena, double, positions + velocities),
                                  positions + velocities};
    GZ_NEED(snapshot.numbers && gz_array_push(&edit->snapshots, snapshot));
    memcpy(snapshot.numbers, state->x, positions * sizeof *state->x);
    memcpy(snapshot.numbers + positions, state->v, velocities * sizeof *state->v);
    return GRAZE_OK;
}

/* A spring or mapping takes its rest shape from where the older states stand now. */
static graze_status take_snapshots(gz_graph *graph, size_t first_link) {
    for (size_t i = first_link; i < graph->links.count; i++) {
        const gz_component *to = graph->links.items[i].to;
        const gz_state *state =
            gz_role_of(to) == GZ_ROLE_STATE && to->edit != graph->edit ? to->product : NULL;
        for (; state; state = state->mapping ? state->mapping->input : NULL) {
            GZ_TRY(take_snapshot(graph, state));
        }
    }
    return GRAZE_OK;
}

static graze_status queue_current(gz_graph *graph, const gz_replay *replay) {
    const size_t errors = graph->runtime->report.errors, links = graph->links.count;
    graph->attempts++;
    gz_name_map_free(&graph->components);
    GZ_TRY(gz_read_edit(graph));
    if (graph->edit == &graph->load && !graph->load.has_spawn) {
        gz_refuse_unused_overrides(graph);
    }
    GZ_TRY(gz_build_edit(graph, replay));
    gz_settle_live_links(graph);
    return graph->runtime->report.errors > errors ? GRAZE_BAD_INPUT : take_snapshots(graph, links);
}

graze_status gz_queue_edit(gz_graph *graph, const gz_replay *replay) {
    gz_enter_edit(graph, graph->last_edit);
    const graze_status status = queue_current(graph, replay);
    gz_enter_edit(graph, &graph->load);
    return status;
}

graze_status gz_queue_addition(gz_graph *graph) {
    const gz_world *world = &graph->engine->world;
    const gz_slots *added = &world->changes.states.added;
    GZ_TRY(gz_queue_edit(graph, NULL));
    for (size_t i = 0; i < added->count && !graph->engine->rigid_solver; i++) {
        gz_edit *edit;
        if (gz_state_at(world, added->items[i])->body) {
            GZ_TRY(gz_open_edit(graph, graph->root, &edit));
            GZ_TRY(gz_queue_edit(graph, NULL));
        }
    }
    return GRAZE_OK;
}

static graze_status prepare(gz_graph *graph, gz_component *component) {
    if (component->progress != GZ_BUILT || !component->builder->prepare) {
        return GRAZE_OK;
    }
    gz_enter_edit(graph, component->edit);
    const graze_status status =
        component->builder->prepare(component->instance, component, graph->engine);
    gz_enter_edit(graph, &graph->load);
    return status;
}

static graze_status prepare_components(gz_graph *graph, graze_status *outcome) {
    if (!graph->engine->world.changes.mechanics) {
        for (size_t i = 0; i < graph->added.count; i++) {
            gz_component *at = graph->added.items[i];
            GZ_TRY(gz_is_stage(at) ? GRAZE_OK : gz_go_on(outcome, prepare(graph, at)));
        }
        return GRAZE_OK;
    }
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        const bool mechanics = gz_is_mechanics(at);
        graph->has_mechanics |= mechanics;
        if (mechanics || (at->edit->pending && !gz_is_stage(at))) {
            GZ_TRY(gz_go_on(outcome, prepare(graph, at)));
        }
    }
    return GRAZE_OK;
}

static bool list_all(const gz_table *table, gz_slots *slots) {
    for (uint32_t i = 0; i < table->count; i++) {
        if (gz_table_holds(table, i) && !gz_array_push(slots, i)) {
            return false;
        }
    }
    return true;
}

/* To a stage that comes after the load, all that exists is new. */
static graze_status prepare_late_stage(gz_graph *graph, gz_component *stage) {
    gz_world *world = &graph->engine->world;
    const gz_changes changes = world->changes;
    world->changes = (gz_changes){.mechanics = true, .settings = true};
    const graze_status status = list_all(&world->states, &world->changes.states.added) &&
                                        list_all(&world->models, &world->changes.models.added) &&
                                        list_all(&world->joints, &world->changes.joints.added)
                                    ? prepare(graph, stage)
                                    : GRAZE_OUT_OF_MEMORY;
    gz_array_free(&world->changes.states.added);
    gz_array_free(&world->changes.models.added);
    gz_array_free(&world->changes.joints.added);
    world->changes = changes;
    return status;
}

static graze_status prepare_stages(graze_simulation *simulation, graze_status outcome) {
    gz_graph *graph = simulation->graph;
    gz_graph_end_building(graph); /* First, so that the stages' tables take its place. */
    graph->stages_prepared = true;
    for (size_t i = 0; i < graph->stages.count; i++) {
        gz_component *stage = graph->stages.items[i];
        const bool late = stage->edit->pending && stage->edit != &graph->load;
        GZ_TRY(stage->removed ? GRAZE_OK
                              : gz_go_on(&outcome, late ? prepare_late_stage(graph, stage)
                                                        : prepare(graph, stage)));
    }
    GZ_TRY(outcome);
    return simulation->pass ? gz_collision_pass_prepare(simulation->pass) : GRAZE_OK;
}

static void raise_epoch(gz_graph *graph) {
    gz_world *world = &graph->engine->world;
    if (world->epoch++ && (world->changes.mechanics || graph->has_mechanics)) {
        gz_number_nodes(graph->root);
    }
}

graze_status gz_prepare_epoch(graze_simulation *simulation) {
    gz_graph *graph = simulation->graph;
    const gz_world *world = &graph->engine->world;
    graze_status outcome = GRAZE_OK;
    raise_epoch(graph);
    GZ_TRY(gz_mechanics_update(graph->engine));
    GZ_TRY(prepare_components(graph, &outcome));
    GZ_TRY(outcome == GRAZE_OK ? gz_go_on(&outcome, gz_check_remeshers(graph)) : GRAZE_OK);
    const gz_state *broken =
        world->changes.mechanics && outcome == GRAZE_OK ? gz_diverged_state(graph->engine) : NULL;
    if (broken) {
        return gz_refuse(broken->source, "its positions or velocities are not finite at the start");
    }
    /* The load reports all that it can; a later edit leaves the stages alone once it has failed. */
    return outcome == GRAZE_OK || graph->load.pending ? prepare_stages(simulation, outcome)
                                                      : outcome;
}

static void clear(gz_slot_changes *changes) {
    changes->added.count = changes->removed.count = changes->changed.count = 0;
}

void gz_end_epoch(graze_simulation *simulation) {
    gz_graph *graph = simulation->graph;
    gz_world *world = &graph->engine->world;
    gz_mechanics_commit(graph->engine);
    gz_forget_removed(graph->engine);
    gz_graph_end_epoch(graph);
    clear(&world->changes.states);
    clear(&world->changes.models);
    clear(&world->changes.joints);
    world->changes.mechanics = world->changes.settings = world->changes.undo = false;
    world->changes.attributes_only = false;
    graph->stages_prepared = false;
    graph->state_slots = world->states.count;
    graph->model_slots = world->models.count;
    graph->joint_slots = world->joints.count;
}

graze_status gz_commit(graze_simulation *simulation) {
    GZ_TRY(gz_prepare_epoch(simulation));
    gz_end_epoch(simulation);
    return GRAZE_OK;
}

static void invert(gz_table *table, size_t item_size, uint32_t count_before,
                   gz_slot_changes *changes) {
    const gz_slots added = changes->added;
    changes->added = changes->removed;
    changes->removed = added;
    for (size_t i = 0; i < added.count; i++) {
        gz_table_give_back(table, added.items[i], item_size);
    }
    table->count = count_before;
}

void gz_roll_back(graze_simulation *simulation) {
    gz_graph *graph = simulation->graph;
    gz_world *world = &graph->engine->world;
    gz_mechanics_revert(graph->engine);
    for (const gz_edit *edit = graph->last_edit; edit->pending; edit = edit->previous) {
        while (edit->first_node) {
            gz_detach_node(edit->first_node);
        }
        while (edit->first_component) {
            if (gz_role_of(edit->first_component) == GZ_ROLE_RIGID_SOLVER) {
                graph->engine->rigid_solver = NULL;
            }
            gz_detach_component(edit->first_component);
        }
    }
    invert(&world->states, sizeof(gz_state), graph->state_slots, &world->changes.states);
    invert(&world->models, sizeof(gz_model), graph->model_slots, &world->changes.models);
    invert(&world->joints, sizeof(gz_joint), graph->joint_slots, &world->changes.joints);
    world->changes.undo = true;
    raise_epoch(graph);
    if (graph->stages_prepared) {
        const graze_status status = prepare_stages(simulation, GRAZE_OK);
        simulation->failure = status == GRAZE_OK ? simulation->failure : status;
    }
    gz_end_epoch(simulation);
}
