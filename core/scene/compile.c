/* Building the graph's components into the engine. */
#include "dynamics/mapping.h"
#include "dynamics/mechanics.h"
#include "graph/settings.h"
#include "scene/load.h"

static graze_status refuse_replay(gz_graph *graph) {
    return gz_error(&graph->runtime->report, ((gz_place){graph->scene_path, 0}),
                    "the checkpoint holds an addition that this scene cannot make again");
}

/* The run of slots that an edit takes in one of the world's tables. */
typedef struct slot_run {
    gz_table *table;
    size_t item_size;
    gz_slots *added;
    uint32_t count, next;
} slot_run;

/* The lowest, or in a replay the one at `wanted`. */
static graze_status take_run(gz_graph *graph, slot_run *run, const uint32_t *wanted) {
    run->next = run->count ? gz_table_find_run(run->table, wanted ? *wanted : 0, run->count) : 0;
    if (wanted && (run->next != *wanted || (uint64_t)run->next + run->count > run->table->count)) {
        return refuse_replay(graph);
    }
    GZ_NEED(gz_array_reserve(run->added, run->added->count + run->count) &&
            gz_table_take(run->table, run->next, run->count, run->item_size));
    return GRAZE_OK;
}

/* To the added components with this role, from `start` on. They are listed at once, so that a
 * rollback finds them. */
static graze_status give_slots(gz_graph *graph, size_t start, gz_role role, slot_run *run,
                               const uint32_t *wanted, uint32_t *first) {
    GZ_TRY(take_run(graph, run, wanted));
    *first = run->next;
    for (size_t i = start; run->next - *first < run->count; i++) {
        gz_component *at = graph->added.items[i];
        if (gz_role_of(at) == role && at->removed) {
            gz_table_give_back(run->table, run->next++, run->item_size);
        } else if (gz_role_of(at) == role) {
            run->added->items[run->added->count++] = at->ordinal = run->next++;
        }
    }
    return GRAZE_OK;
}

/* What had been removed when the journal was saved is not built again. */
static void prune(gz_graph *graph, size_t start, const uint8_t *gone) {
    for (size_t i = start; i < graph->added.count; i++) {
        gz_component *at = graph->added.items[i];
        const bool with_node = at->node->edit == at->edit && gz_is_gone(gone, at->node->serial);
        if (gz_is_gone(gone, at->serial) && !with_node && gz_is_joint(at)) {
            gz_detach_component(at);
        }
    }
    gz_node *kept = NULL;
    for (gz_node *node; (node = gz_next_added_node(graph, kept));) {
        if (gz_is_gone(gone, node->serial)) {
            gz_detach_node(node);
        } else {
            kept = node;
        }
    }
}

static graze_status list_parts(gz_graph *graph, const gz_replay *replay) {
    gz_edit *edit = graph->edit;
    const size_t start = graph->added.count, gone_size = edit->parts / 8 + 1;
    gz_world *world = &graph->engine->world;
    slot_run states = {&world->states, sizeof(gz_state), &world->changes.states.added, 0, 0};
    slot_run models = {&world->models, sizeof(gz_model), &world->changes.models.added, 0, 0};
    slot_run joints = {&world->joints, sizeof(gz_joint), &world->changes.joints.added, 0, 0};
    GZ_NEED(edit->gone = GZ_NEW(graph->arena, uint8_t, gone_size));
    for (gz_component *at = NULL; (at = gz_next_added(graph, at));) {
        GZ_NEED(gz_array_push(&graph->added, at));
        states.count += gz_role_of(at) == GZ_ROLE_STATE;
        models.count += gz_role_of(at) == GZ_ROLE_MODEL;
        joints.count += gz_role_of(at) == GZ_ROLE_JOINT;
    }
    if (replay && replay->gone_size) {
        GZ_TRY(replay->gone_size == gone_size ? GRAZE_OK : refuse_replay(graph));
        prune(graph, start, replay->gone);
    }
    GZ_TRY(give_slots(graph, start, GZ_ROLE_STATE, &states, replay ? &replay->first_state : NULL,
                      &edit->first_state));
    GZ_TRY(give_slots(graph, start, GZ_ROLE_MODEL, &models, replay ? &replay->first_model : NULL,
                      &edit->first_model));
    return give_slots(graph, start, GZ_ROLE_JOINT, &joints, replay ? &replay->first_joint : NULL,
                      &edit->first_joint);
}

static graze_status enrol(gz_graph *graph, gz_component *component) {
    const gz_role role = gz_role_of(component);
    graph->engine->world.changes.mechanics |= gz_is_mechanics(component);
    if (gz_keeps_settings(component)) {
        GZ_NEED(component->settings =
                    gz_copy_settings(graph->arena, component->settings, component->setting_count));
    }
    if (role == GZ_ROLE_STATE) {
        gz_state_at(&graph->engine->world, component->ordinal)->gravity = component->node->gravity;
    } else if (role == GZ_ROLE_MODEL && component->progress == GZ_BUILT) {
        const gz_model *model = component->product;
        if (model->state && !(model->flags & GZ_MODEL_MOVING)) {
            gz_master_state(model->state)->frozen = true;
        }
    } else if (gz_is_stage(component)) {
        GZ_NEED(gz_array_push(&graph->stages, component));
    } else if (role == GZ_ROLE_SPAWN || role == GZ_ROLE_DESPAWN || role == GZ_ROLE_REMESHER) {
        GZ_NEED(gz_array_push(&graph->spawners, component));
    } else if (role == GZ_ROLE_CONTROLLER) {
        GZ_NEED(gz_array_push(&graph->engine->controllers, component));
    } else if (component->progress == GZ_UNBUILT) {
        GZ_TRY(gz_warn_of_missing_files(component));
    }
    return GRAZE_OK;
}

/* The components from `start` on, of those that the epoch adds. */
static graze_status build_all(gz_graph *graph, size_t start) {
    gz_component **first = graph->added.items + start,
                 **end = graph->added.items + graph->added.count;
    graze_status outcome = GRAZE_OK;
    for (gz_component **at = first; at < end; at++) {
        if (((*at)->builder->flags & GZ_BUILD_FIRST) && !(*at)->removed) {
            GZ_TRY(gz_go_on(&outcome, gz_build(*at)));
        }
    }
    for (gz_component **at = first; at < end; at++) {
        if (gz_role_of(*at) != GZ_ROLE_LOADER && !(*at)->removed) {
            GZ_TRY(gz_go_on(&outcome, gz_build(*at)));
        }
    }
    for (gz_component **at = first; at < end; at++) {
        GZ_TRY((*at)->removed ? GRAZE_OK : enrol(graph, *at));
    }
    return outcome;
}

/* An implied one wins, as it is there only where the scene has none or the caller chose it. */
static gz_component *stage_in(const gz_graph *graph, const gz_node *top, gz_role role) {
    gz_component *first = NULL, *implied = NULL;
    for (size_t i = 0; i < graph->stages.count; i++) {
        gz_component *at = graph->stages.items[i];
        if (gz_role_of(at) == role) {
            first = !first && gz_node_within(at->node, top) && top ? at : first;
            implied = at->implied ? at : implied;
        }
    }
    gz_component *chosen = implied ? implied : first;
    for (size_t i = 0; i < graph->stages.count; i++) {
        const gz_component *at = graph->stages.items[i];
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

graze_status gz_build_edit(gz_graph *graph, const gz_replay *replay) {
    const size_t stages = graph->stages.count, start = graph->added.count;
    GZ_NEED(gz_array_reserve(&graph->added, start));
    GZ_TRY(list_parts(graph, replay));
    GZ_TRY(build_all(graph, start));
    if (!graph->edit->parent) {
        choose_stages(graph);
    } else if (graph->stages.count > stages) {
        graph->engine->rigid_solver = graph->stages.items[stages]->product;
    }
    return GRAZE_OK;
}
