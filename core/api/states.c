/* The public calls that read, move and push states. */
#include "api/sized.h"
#include "dynamics/mapping.h"
#include "output/measures.h"
#include "scene/simulation.h"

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
    return simulation->engine.world.states.count;
}

int graze_state_exists(const graze_simulation *simulation, size_t index) {
    return gz_table_holds(&simulation->engine.world.states, index);
}

graze_status graze_find_state(graze_simulation *simulation, const char *node, size_t *index) {
    gz_engine *engine = &simulation->engine;
    return gz_conclude(&engine->runtime.report, GZ_NOWHERE, gz_find_state(engine, node, index));
}

graze_status graze_read_state(graze_simulation *simulation, size_t index, graze_state *state) {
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

static graze_status set_position(gz_state *state, size_t point, const double *position) {
    GZ_TRY(require_moving_models(state));
    double *x = state->x + point * gz_position_width(state);
    if (state->kind == GZ_VEC3) {
        gz_store3(x, gz_load3(position));
        return GRAZE_OK;
    }
    const gz_pose pose = gz_load_pose(position);
    const gz_quat q = pose.rotation;
    if (!isnormal(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)) {
        return gz_refuse(state->source, "the orientation given is zero, or cannot be normalised");
    }
    gz_store_pose(x, (gz_pose){pose.position, gz_quat_unit(q)});
    return GRAZE_OK;
}

graze_status graze_set_state(graze_simulation *simulation, size_t index, size_t point,
                             const double *position, const double *velocity) {
    gz_state *state;
    GZ_TRY(require_point(simulation, index, point, &state));
    if (state->mapped) {
        return gz_refuse(state->source, "it follows a mapping, so it cannot be moved" GZ_HINT
                                        "move the state that it is mapped from");
    }
    const size_t width = gz_velocity_width(state);
    GZ_TRY(require_finite(state, "position", position, gz_position_width(state)));
    GZ_TRY(require_finite(state, "velocity", velocity, width));
    if (position) {
        GZ_TRY(set_position(state, point, position));
    }
    if (velocity) {
        memmove(state->v + point * width, velocity, width * sizeof *velocity);
    }
    state->asleep = false;
    gz_mechanics_update_mapped(&simulation->engine);
    return GRAZE_OK;
}

graze_status graze_apply_force(graze_simulation *simulation, size_t index, size_t point,
                               const double *force) {
    gz_engine *engine = &simulation->engine;
    gz_state *state;
    GZ_TRY(require_point(simulation, index, point, &state));
    if (!force) {
        return gz_refuse(state->source, "the force given is null");
    }
    const size_t width = gz_velocity_width(state);
    GZ_TRY(require_finite(state, "force", force, width));
    if (!gz_applied_forces(engine)) {
        return gz_conclude(&engine->runtime.report, GZ_NOWHERE, GRAZE_OUT_OF_MEMORY);
    }
    for (size_t i = 0; i < width; i++) {
        engine->world.applied[state->offset + point * width + i] += force[i];
    }
    state->asleep = false;
    return GRAZE_OK;
}
