#include "scene/spawn.h"

#include "collision/gaps.h"
#include "graph/spawn.h"
#include "scene/edit.h"
#include "scene/message_filter.h"

#include <float.h>
#include <string.h>

/* Of nodes and components that one Spawn adds in one step: the limit of a scene. */
static const double most_parts = 20e6;
/* Of a step: a copy that is due this little later counts as due, since 0.1 has no exact double. */
static const double time_slack = 1e-6;

static gz_spawn *spawn_at(const gz_graph *graph, size_t index) {
    const gz_component *component = graph->spawners.items[index];
    return gz_role_of(component) == GZ_ROLE_SPAWN ? component->product : NULL;
}

/* How many copies have entered once a step has started at `time`. */
static double copies_due(const gz_world *world, const gz_spawn *spawn, double time) {
    /* The clock is a sum of steps, each with its rounding. */
    const double rounding = gz_min((double)world->step * DBL_EPSILON * fabs(time), world->dt / 4);
    const double since = time - spawn->start + time_slack * world->dt + rounding;
    return since < 0          ? 0
           : spawn->every > 0 ? gz_min(floor(since / spawn->every) + 1, spawn->count)
                              : spawn->count;
}

/* `together` copies enter in this step. */
static graze_status queue_copy(gz_graph *graph, gz_component *spawn, uint64_t copy,
                               double together) {
    gz_edit *edit;
    GZ_TRY(gz_open_edit(graph, spawn->node, &edit));
    edit->spawn = spawn;
    edit->copy = copy;
    edit->overridden = spawn->edit->overridden;
    const graze_status status = gz_queue_addition(graph);
    if (status == GRAZE_BAD_INPUT) {
        gz_say_of(spawn, GRAZE_NOTE, "this is in its copy %llu", (unsigned long long)copy);
    }
    GZ_TRY(status);
    return together * (edit->parts ? edit->parts : 1) > most_parts
               ? gz_refuse(
                     spawn,
                     "%.0f copies in one step are past the limit of 20 million components" GZ_HINT
                     "raise \"every\" or \"start\"",
                     together)
               : GRAZE_OK;
}

/* Queues one copy of each Spawn from `first` on, and so of the ones that these hold: the first
 * copy, or the last. If `fingerprint` is not null, the copies are added to it. */
static graze_status queue_samples(gz_graph *graph, size_t first, bool last, uint64_t *fingerprint) {
    const gz_world *world = &graph->engine->world;
    for (size_t i = first; i < graph->spawners.count; i++) {
        const gz_spawn *spawn = spawn_at(graph, i);
        if (!spawn || spawn->count == 0) {
            continue;
        }
        const uint64_t copy = last && spawn->count < 0x1p53 ? (uint64_t)spawn->count - 1 : 0;
        const double at_once =
            copies_due(world, spawn, gz_max(world->time, spawn->start) + world->dt);
        GZ_TRY(queue_copy(graph, graph->spawners.items[i], copy, at_once));
        if (fingerprint) {
            gz_enter_edit(graph, graph->last_edit);
            const graze_status status = gz_fingerprint_edit(graph, fingerprint);
            gz_enter_edit(graph, &graph->load);
            GZ_TRY(status);
        }
    }
    return GRAZE_OK;
}

static graze_status queue_fragment(gz_graph *graph, gz_node *parent, const char *xml) {
    gz_edit *edit;
    GZ_TRY(gz_open_edit(graph, parent, &edit));
    GZ_NEED(edit->xml = gz_arena_text(&edit->arena, xml, strlen(xml)));
    return gz_queue_addition(graph);
}

/* Tries the first copies and then the last: of the load's Spawns, or of those in a fragment. */
static graze_status try_samples(graze_simulation *simulation, gz_node *parent, const char *xml) {
    gz_graph *graph = simulation->graph;
    const size_t first = xml ? graph->spawners.count : 0;
    bool links_out = false;
    /* A copy that has links may be linked to the one before it, so the last cannot stand alone. */
    for (int last = 0; last < 2 && !links_out; last++) {
        graze_status status = xml ? queue_fragment(graph, parent, xml) : GRAZE_OK;
        const size_t links = graph->links.count;
        if (status == GRAZE_OK) {
            status =
                queue_samples(graph, first, last, xml || last ? NULL : &simulation->fingerprint);
        }
        for (size_t i = links; i < graph->links.count; i++) {
            links_out |= graph->links.items[i].from->edit != graph->links.items[i].to->edit &&
                         gz_role_of(graph->links.items[i].to) == GZ_ROLE_STATE;
        }
        status = status == GRAZE_OK ? gz_prepare_epoch(simulation) : status;
        gz_roll_back(simulation);
        GZ_TRY(status);
    }
    return simulation->failure;
}

graze_status gz_check_spawns(graze_simulation *simulation) {
    if (!simulation->graph->load.has_spawn) {
        return GRAZE_OK;
    }
    GZ_TRY(try_samples(simulation, NULL, NULL));
    gz_refuse_unused_overrides(simulation->graph);
    return GRAZE_OK;
}

static graze_status add_fragment(graze_simulation *simulation, gz_node *parent, const char *xml) {
    gz_graph *graph = simulation->graph;
    GZ_TRY(queue_fragment(graph, parent, xml));
    bool has_spawn = false;
    for (const gz_edit *edit = graph->last_edit; edit->pending; edit = edit->previous) {
        has_spawn |= edit->has_spawn;
    }
    if (has_spawn) {
        gz_roll_back(simulation);
        GZ_TRY(try_samples(simulation, parent, xml));
        GZ_TRY(queue_fragment(graph, parent, xml));
    }
    return gz_commit(simulation);
}

graze_status gz_add_fragment(graze_simulation *simulation, gz_node *parent, const char *xml) {
    gz_message_filter filter;
    gz_start_filtering(&filter, &simulation->engine.runtime.report);
    const graze_status status = add_fragment(simulation, parent, xml);
    if (status != GRAZE_OK) {
        filter.errors_only = true;
        gz_roll_back(simulation);
    }
    gz_stop_filtering(&filter);
    return status;
}

static graze_status add_due_copies(graze_simulation *simulation, uint32_t least) {
    gz_graph *graph = simulation->graph;
    const gz_world *world = &graph->engine->world;
    for (size_t i = 0; i < graph->spawners.count; i++) {
        gz_spawn *spawn = spawn_at(graph, i);
        const double due =
            spawn ? gz_max(copies_due(world, spawn, world->time), gz_min(least, spawn->count)) : 0;
        for (; spawn && (double)spawn->next < due; spawn->next++) {
            GZ_TRY(queue_copy(graph, graph->spawners.items[i], spawn->next,
                              due - (double)spawn->next));
            /* An edit with mechanics has an epoch to itself, as when the journal makes it again. */
            GZ_TRY(world->changes.mechanics ? gz_commit(simulation) : GRAZE_OK);
        }
    }
    return graph->last_edit->pending ? gz_commit(simulation) : GRAZE_OK;
}

graze_status gz_spawn_copies(graze_simulation *simulation, uint32_t least) {
    gz_message_filter filter;
    gz_start_filtering(&filter, &simulation->engine.runtime.report);
    filter.errors_only = true;
    const graze_status status = add_due_copies(simulation, least);
    if (status != GRAZE_OK) {
        gz_roll_back(simulation);
    }
    gz_stop_filtering(&filter);
    return status;
}

/* The part that all the Despawns' boxes have in common. False if there is no Despawn. */
static bool common_box(const gz_graph *graph, gz_aabb *common) {
    bool found = false;
    for (size_t i = 0; i < graph->spawners.count; i++) {
        if (gz_role_of(graph->spawners.items[i]) == GZ_ROLE_DESPAWN) {
            const gz_aabb *box = graph->spawners.items[i]->product;
            *common = found ? (gz_aabb){gz_max_each(common->min, box->min),
                                        gz_min_each(common->max, box->max)}
                            : *box;
            found = true;
        }
    }
    return found;
}

static bool is_outside(gz_vec3 point, gz_aabb box) {
    return point.x < box.min.x || point.y < box.min.y || point.z < box.min.z ||
           point.x > box.max.x || point.y > box.max.y || point.z > box.max.z;
}

graze_status gz_despawn_bodies(graze_simulation *simulation) {
    const gz_world *world = &simulation->engine.world;
    gz_aabb box = {0};
    if (!common_box(simulation->graph, &box)) {
        return GRAZE_OK;
    }
    GZ_ARRAY(gz_node *) nodes = {0};
    graze_status status = GRAZE_OK;
    for (uint32_t i = 0; i < world->states.count && status == GRAZE_OK; i++) {
        const gz_state *state = gz_state_at(world, i);
        if (state->body && state->body->motion == GZ_DYNAMIC &&
            is_outside(gz_state_center(state, 0), box) &&
            !gz_array_push(&nodes, state->source->node)) {
            status = GRAZE_OUT_OF_MEMORY;
        }
    }
    if (status == GRAZE_OK && nodes.count) {
        status = gz_gaps_catch_up(gz_gaps_of(simulation->pass), &simulation->engine);
        status = status ? status : gz_remove_nodes(simulation, nodes.items, nodes.count);
    }
    gz_array_free(&nodes);
    return status;
}
