/* The public calls that read, move and push states. */
#include "api/null.h"
#include "api/sized.h"
#include "collision/query/query.h"
#include "dynamics/mapping.h"
#include "graph/graph.h"
#include "output/measures.h"
#include "scene/simulation.h"
#include "world/state_edit.h"

#include <string.h>

static graze_status require_state(graze_simulation *simulation, size_t index, gz_state **state) {
    gz_engine *engine = &simulation->engine;
    if (index >= engine->world.states.count) {
        return gz_error(&engine->runtime.report, GZ_NOWHERE,
                        "there is no state %zu: the scene has %u, counted from 0", index,
                        engine->world.states.count);
    }
    *state = gz_state_at(&engine->world, index);
    return (*state)->source ? GRAZE_OK
                            : gz_error(&engine->runtime.report, GZ_NOWHERE,
                                       "there is no state %zu: it has been removed" GZ_HINT
                                       "graze_state_exists tells which numbers are in use",
                                       index);
}

static graze_status require_point(graze_simulation *simulation, size_t index, size_t point,
                                  gz_state **state) {
    GZ_TRY(require_state(simulation, index, state));
    if (point >= (*state)->size) {
        return gz_refuse((*state)->source, "there is no point %zu: it has %u, counted from 0",
                         point, (*state)->size);
    }
    return GRAZE_OK;
}

/* `values` may be null. */
static graze_status require_finite(const gz_state *state, const char *what, const double *values,
                                   size_t count) {
    for (size_t i = 0; values && i < count; i++) {
        if (!isfinite(values[i])) {
            return gz_refuse(state->source, "the %s given is not finite", what);
        }
    }
    return GRAZE_OK;
}

size_t graze_state_count(const graze_simulation *simulation) {
    if (!simulation) {
        return 0;
    }
    return simulation->engine.world.states.count;
}

int graze_state_exists(const graze_simulation *simulation, size_t index) {
    if (!simulation) {
        return 0;
    }
    return gz_table_holds(&simulation->engine.world.states, index);
}

static graze_status find_state(graze_simulation *simulation, const char *path, size_t *index) {
    GZ_TRY(gz_index_nodes(simulation->graph));
    const gz_node *node =
        *path == '/' ? gz_node_at(simulation->graph->root, path, strlen(path)) : NULL;
    const gz_component *state = node ? gz_peek(node, GZ_ROLE_STATE, GZ_IN_NODE) : NULL;
    if (!state) {
        return gz_find_state(&simulation->engine, path, index); /* It words the error. */
    }
    *index = state->ordinal;
    return GRAZE_OK;
}

graze_status graze_find_state(graze_simulation *simulation, const char *node, size_t *index) {
    GZ_REQUIRE_HANDLE(simulation);
    GZ_REQUIRE(gz_report_of(simulation), node);
    GZ_REQUIRE(gz_report_of(simulation), index);
    return gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE,
                       find_state(simulation, node, index));
}

graze_status graze_list_bodies(graze_simulation *simulation, const char *node, size_t *indices,
                               size_t room, size_t *count) {
    GZ_REQUIRE_HANDLE(simulation);
    GZ_REQUIRE(gz_report_of(simulation), count);
    if (room > 0) {
        GZ_REQUIRE(gz_report_of(simulation), indices);
    }
    gz_node *top;
    GZ_TRY(gz_conclude(&simulation->engine.runtime.report, GZ_NOWHERE,
                       gz_index_nodes(simulation->graph)));
    GZ_TRY(gz_require_node(simulation->graph->root, node ? node : "/", &top));
    *count = 0;
    for (const gz_node *at = top; at; at = gz_next_node(at, top)) {
        const gz_component *state = gz_peek(at, GZ_ROLE_STATE, GZ_IN_NODE);
        if (state && gz_state_at(&simulation->engine.world, state->ordinal)->body &&
            (*count)++ < room) {
            indices[*count - 1] = state->ordinal;
        }
    }
    return GRAZE_OK;
}

graze_hold *graze_hold_states(graze_simulation *simulation) {
    if (!simulation) {
        return NULL;
    }
    return gz_hold_memory(simulation->engine.world.x);
}

void graze_release_states(graze_hold *hold) {
    gz_drop_memory(hold);
}

graze_status graze_read_state(graze_simulation *simulation, size_t index, graze_state *state) {
    GZ_REQUIRE_HANDLE(simulation);
    GZ_REQUIRE(gz_report_of(simulation), state);
    gz_report *report = &simulation->engine.runtime.report;
    gz_state *own;
    GZ_TRY(require_state(simulation, index, &own));
    const graze_state full = {.count = own->size,
                              .position_width = (uint32_t)gz_position_width(own),
                              .velocity_width = (uint32_t)gz_velocity_width(own),
                              .node = gz_node_path(own->source->node),
                              .positions = own->x,
                              .velocities = own->v};
    if (!full.node) {
        return gz_conclude(report, GZ_NOWHERE, GRAZE_OUT_OF_MEMORY);
    }
    return gz_give_sized(report, "graze_state", state, &full, sizeof full);
}

/* The box of a model that is not `moving` is never refitted, so it would miss its collisions. */
static graze_status require_moving_models(const gz_state *state) {
    const gz_node *top = state->source->node;
    for (const gz_node *node = state->frozen ? top : NULL; node; node = gz_next_node(node, top)) {
        for (const gz_component *each = node->components; each; each = each->next) {
            const bool is_model = each->builder && each->builder->role == GZ_ROLE_MODEL;
            const gz_model *model = is_model ? each->product : NULL;
            if (model && model->state && gz_master_state(model->state) == state &&
                !(model->flags & GZ_MODEL_MOVING)) {
                return gz_refuse(each, "it has moving=\"0\", so its state cannot be moved" GZ_HINT
                                       "an obstacle that you move needs only simulated=\"0\"");
            }
        }
    }
    return GRAZE_OK;
}

static graze_status check_setting(gz_point_values given) {
    const gz_state *state = given.state;
    if (state->mapped) {
        return gz_refuse(state->source, "it follows a mapping, so it cannot be moved" GZ_HINT
                                        "move the state that it is mapped from");
    }
    GZ_TRY(
        require_finite(state, "position", given.positions, given.count * gz_position_width(state)));
    GZ_TRY(require_finite(state, "velocity", given.velocities,
                          given.count * gz_velocity_width(state)));
    GZ_TRY(given.positions ? require_moving_models(state) : GRAZE_OK);
    return gz_can_normalise_frames(given)
               ? GRAZE_OK
               : gz_refuse(state->source, "the orientation given is zero, or cannot be normalised");
}

static void apply_setting(graze_simulation *simulation, gz_point_values given) {
    gz_set_points(given);
    if (given.positions) {
        gz_query_index_note_move(simulation->queries, given.state);
    }
}

graze_status graze_set_state(graze_simulation *simulation, size_t index, size_t point,
                             const double *position, const double *velocity) {
    GZ_REQUIRE_HANDLE(simulation);
    gz_point_values given = {NULL, point, 1, position, velocity};
    GZ_TRY(require_point(simulation, index, point, &given.state));
    GZ_TRY(check_setting(given));
    apply_setting(simulation, given);
    gz_mechanics_update_mapped(&simulation->engine);
    return GRAZE_OK;
}

/* Makes it the setting of this whole state, whose values follow those of the last. */
static graze_status take_next(graze_simulation *simulation, size_t index, gz_point_values *given) {
    if (given->state && given->positions) {
        given->positions += given->count * gz_position_width(given->state);
    }
    if (given->state && given->velocities) {
        given->velocities += given->count * gz_velocity_width(given->state);
    }
    GZ_TRY(require_state(simulation, index, &given->state));
    given->count = given->state->size;
    return GRAZE_OK;
}

graze_status graze_set_states(graze_simulation *simulation, const size_t *indices, size_t count,
                              const double *positions, const double *velocities) {
    GZ_REQUIRE_HANDLE(simulation);
    if (count > 0) {
        GZ_REQUIRE(gz_report_of(simulation), indices);
    }
    gz_point_values checked = {.positions = positions, .velocities = velocities}, given = checked;
    for (size_t i = 0; i < count; i++) {
        GZ_TRY(take_next(simulation, indices[i], &checked));
        GZ_TRY(check_setting(checked));
    }
    for (size_t i = 0; i < count; i++) {
        GZ_TRY(take_next(simulation, indices[i], &given));
        apply_setting(simulation, given);
    }
    gz_mechanics_update_mapped(&simulation->engine);
    return GRAZE_OK;
}

/* Returns the place after the copy, or null for a null `to`. */
static double *copy_out(double *to, const double *from, size_t count) {
    return to && count ? mempcpy(to, from, count * sizeof *to) : to;
}

graze_status graze_get_states(graze_simulation *simulation, const size_t *indices, size_t count,
                              double *positions, double *velocities) {
    GZ_REQUIRE_HANDLE(simulation);
    if (count > 0) {
        GZ_REQUIRE(gz_report_of(simulation), indices);
    }
    for (size_t i = 0; i < count; i++) {
        gz_state *state;
        GZ_TRY(require_state(simulation, indices[i], &state));
        positions = copy_out(positions, state->x, state->size * gz_position_width(state));
        velocities = copy_out(velocities, state->v, state->size * gz_velocity_width(state));
    }
    return GRAZE_OK;
}

/* The forces stand in the place of the velocities. */
static graze_status check_forces(gz_engine *engine, gz_point_values given) {
    if (!given.velocities) {
        return gz_refuse(given.state->source, "the force given is null");
    }
    GZ_TRY(require_finite(given.state, "force", given.velocities,
                          given.count * gz_velocity_width(given.state)));
    return gz_conclude(&engine->runtime.report, GZ_NOWHERE,
                       gz_applied_forces(engine) ? GRAZE_OK : GRAZE_OUT_OF_MEMORY);
}

graze_status graze_apply_force(graze_simulation *simulation, size_t index, size_t point,
                               const double *force) {
    GZ_REQUIRE_HANDLE(simulation);
    gz_point_values given = {.first = point, .count = 1, .velocities = force};
    GZ_TRY(require_point(simulation, index, point, &given.state));
    GZ_TRY(check_forces(&simulation->engine, given));
    gz_push_points(&simulation->engine.world, given);
    return GRAZE_OK;
}

graze_status graze_apply_forces(graze_simulation *simulation, const size_t *indices, size_t count,
                                const double *forces) {
    GZ_REQUIRE_HANDLE(simulation);
    if (count > 0) {
        GZ_REQUIRE(gz_report_of(simulation), indices);
    }
    if (count > 0) {
        GZ_REQUIRE(gz_report_of(simulation), forces);
    }
    gz_point_values checked = {.velocities = forces}, given = checked;
    for (size_t i = 0; i < count; i++) {
        GZ_TRY(take_next(simulation, indices[i], &checked));
        GZ_TRY(check_forces(&simulation->engine, checked));
    }
    for (size_t i = 0; i < count; i++) {
        GZ_TRY(take_next(simulation, indices[i], &given));
        gz_push_points(&simulation->engine.world, given);
    }
    return GRAZE_OK;
}
