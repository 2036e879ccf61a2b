/* Building the graph's components into the engine. */
#include "dynamics/mechanics.h"
#include "graph/settings.h"
#include "scene/load.h"

static graze_status take_slots(gz_table *table, uint32_t count, size_t item_size, gz_slots *added) {
    uint32_t first;
    GZ_NEED(gz_array_resize(added, count) && gz_table_take(table, count, item_size, &first));
    for (uint32_t i = 0; i < count; i++) {
        added->items[i] = first + i;
    }
    return GRAZE_OK;
}

static graze_status allocate_world(gz_graph *graph) {
    gz_engine *engine = graph->engine;
    gz_world *world = &engine->world;
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        at->ordinal = graph->role_counts[gz_role_of(at)]++;
    }
    engine->root = graph->root;
    GZ_TRY(take_slots(&world->states, graph->role_counts[GZ_ROLE_STATE], sizeof(gz_state),
                      &world->changes.states.added));
    GZ_TRY(take_slots(&world->models, graph->role_counts[GZ_ROLE_MODEL], sizeof(gz_model),
                      &world->changes.models.added));
    world->changes.mechanics = world->changes.settings = true;
    world->epoch++;
    return gz_mechanics_create(engine);
}

/* Bad input has been reported, and the work goes on so as to report more. */
static graze_status note(graze_status *outcome, graze_status status) {
    *outcome = status == GRAZE_OK ? *outcome : status;
    return status == GRAZE_BAD_INPUT ? GRAZE_OK : status;
}

static graze_status build_all(gz_graph *graph) {
    graze_status outcome = GRAZE_OK;
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        if (at->builder->flags & GZ_BUILD_FIRST) {
            GZ_TRY(note(&outcome, gz_build(at)));
        }
    }
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        if (gz_role_of(at) != GZ_ROLE_LOADER) {
            GZ_TRY(note(&outcome, gz_build(at)));
        }
    }
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        if (at->progress == GZ_UNBUILT) {
            GZ_TRY(gz_warn_of_missing_files(at));
        }
    }
    return graph->runtime->report.errors ? GRAZE_BAD_INPUT : outcome;
}

/* An implied one wins, as it is there only where the scene has none or the caller chose it. */
static gz_component *stage_in(const gz_graph *graph, const gz_node *top, gz_role role) {
    gz_component *first = top ? gz_peek(top, role, GZ_AT_OR_BELOW) : NULL, *chosen = first;
    if (graph->role_counts[role] == (first != NULL)) {
        return first;
    }
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        if (gz_role_of(at) == role && at->implied) {
            chosen = at;
        }
    }
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        if (gz_role_of(at) != role || at == chosen ||
            (at == first && role == GZ_ROLE_BROAD_PHASE)) {
            continue;
        }
        if (chosen) {
            gz_warn(at, "it is not used, as the scene's %s is %s", gz_role_name(role), chosen->tag);
        } else {
            gz_warn(at, "it is not used, as there is no CollisionPipeline in its node or above");
        }
    }
    return chosen;
}

static void *product_of(const gz_component *component) {
    return component ? component->product : NULL;
}

static void choose_stages(const gz_graph *graph) {
    gz_engine *engine = graph->engine;
    engine->loop = product_of(stage_in(graph, graph->root, GZ_ROLE_LOOP));
    engine->rigid_solver = product_of(stage_in(graph, graph->root, GZ_ROLE_RIGID_SOLVER));
    engine->pipeline = stage_in(graph, graph->root, GZ_ROLE_PIPELINE);
    const gz_node *top = engine->pipeline ? engine->pipeline->node : NULL;
    engine->broad_phase = stage_in(graph, top, GZ_ROLE_BROAD_PHASE);
    engine->narrow_phase = product_of(stage_in(graph, top, GZ_ROLE_NARROW_PHASE));
    engine->intersection = product_of(stage_in(graph, top, GZ_ROLE_INTERSECTION));
    engine->response = product_of(stage_in(graph, top, GZ_ROLE_RESPONSE));
}

graze_status gz_compile_scene(gz_graph *graph) {
    GZ_TRY(allocate_world(graph));
    GZ_TRY(build_all(graph));
    choose_stages(graph);
    GZ_TRY(gz_mechanics_update(graph->engine));
    graze_status outcome = GRAZE_OK;
    for (gz_component *at = NULL; (at = gz_next_component(graph, at));) {
        if (at->progress == GZ_BUILT && at->builder->prepare) {
            GZ_TRY(note(&outcome, at->builder->prepare(at->instance, at, graph->engine)));
        }
    }
    gz_mechanics_commit(graph->engine);
    return outcome;
}
