/* Making the rows of Lagrangian constraints. */
#include "dynamics/constraint.h"

#include "dynamics/mechanics/data.h"

static void hold_fixed_points(const gz_projection *projection, double *vector) {
    const size_t width = gz_velocity_width(projection->state);
    for (size_t i = 0; i < projection->fixed.count; i++) {
        double *point = vector + projection->state->offset + projection->fixed.values[i] * width;
        for (size_t axis = 0; axis < width; axis++) {
            point[axis] = projection->fixed_axes >> axis & 1 ? 0 : point[axis];
        }
    }
}

void gz_project_everywhere(gz_engine *engine, double *vector) {
    uint32_t group_count;
    gz_group *groups = gz_groups(engine, &group_count);
    for (uint32_t i = 0; i < group_count; i++) {
        gz_project(&groups[i], vector);
    }
    for (size_t i = 0; i < engine->mechanics->projections.count; i++) {
        const gz_projection *projection = engine->mechanics->projections.items[i];
        if (!projection->state->group) {
            hold_fixed_points(projection, vector);
            if (projection->project_change) {
                projection->project_change(projection, vector);
            }
        }
    }
}

/* Null unless the anchor is on a RigidBody, which has no part in a vector. */
static const gz_state *body_under(const gz_world *world, const gz_anchor *anchor) {
    const gz_state *state = anchor->state == GZ_NONE ? NULL : gz_state_at(world, anchor->state);
    return state && state->body ? state : NULL;
}

static gz_vec3 arm_on_body(const gz_state *body, const gz_anchor *anchor) {
    const gz_pose *principal = body->body->principal;
    return gz_rotate(gz_load_pose(body->x).rotation,
                     principal ? gz_sub(anchor->local, principal->position) : anchor->local);
}

/* Only a dynamic body yields. */
static bool pull_body(const gz_state *body, const gz_anchor *anchor, gz_vec3 direction,
                      gz_terms *terms) {
    const uint32_t slot = gz_slot(body, 0);
    const gz_term turning = {gz_cross(arm_on_body(body, anchor), direction), slot + 1};
    return body->body->motion != GZ_DYNAMIC ||
           (gz_pull_term(body, (gz_term){direction, slot}, GZ_CONSTRAINT_ROW, terms, 0) &&
            gz_pull_term(body, turning, GZ_CONSTRAINT_ROW, terms, 0));
}

bool gz_constrain_anchor(gz_constraint_set *set, const gz_anchor *anchor, gz_mat3 directions,
                         uint32_t rows) {
    const gz_state *body = body_under(set->world, anchor);
    for (uint32_t row = 0; row < rows; row++) {
        if (!(body ? pull_body(body, anchor, directions.row[row], &set->rows[row])
                   : gz_pull_anchor(set->world, anchor, directions.row[row], GZ_CONSTRAINT_ROW,
                                    &set->rows[row], 0))) {
            return false;
        }
    }
    return true;
}

bool gz_constrain_slot(gz_constraint_set *set, const gz_state *state, uint32_t slot,
                       gz_mat3 directions, uint32_t rows) {
    for (uint32_t row = 0; row < rows; row++) {
        const gz_term term = {directions.row[row], slot};
        if (!gz_pull_term(state, term, GZ_CONSTRAINT_ROW, &set->rows[row], 0)) {
            return false;
        }
    }
    return true;
}

bool gz_close_block(gz_constraint_set *set, gz_constraint_block block) {
    const size_t first = set->terms.count, count = set->rows[0].count;
    if (first + count > UINT32_MAX || !gz_array_resize(&set->terms, first + count)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        gz_block_term *term = &set->terms.items[first + i];
        *term = (gz_block_term){.slot = set->rows[0].items[i].slot};
        for (uint32_t row = 0; row < block.rows; row++) {
            term->rows.row[row] = set->rows[row].items[i].value;
        }
    }
    set->rows[0].count = set->rows[1].count = set->rows[2].count = 0;
    block.first_term = (uint32_t)first;
    block.term_count = (uint32_t)count;
    return gz_array_push(&set->blocks, block);
}

bool gz_constrain_pair(gz_constraint_set *set, const gz_anchor *a, const gz_anchor *b,
                       gz_mat3 directions, gz_constraint_block block) {
    return gz_constrain_anchor(set, a, gz_mat3_scale(directions, -1), block.rows) &&
           gz_constrain_anchor(set, b, directions, block.rows) && gz_close_block(set, block);
}

bool gz_constrain_offset(gz_constraint_set *set, const gz_anchor *a, const gz_anchor *b,
                         gz_vec3 offset, gz_vec3 impulse, double gain) {
    const gz_vec3 drift = gz_sub(gz_anchor_offset(set->world, a, b), offset);
    const gz_constraint_block block = {.law = GZ_BILATERAL,
                                       .rows = 3,
                                       .violation =
                                           gz_violation(set, drift, gz_free_approach(set, a, b)),
                                       .impulse = impulse,
                                       .gain = gain};
    return gz_constrain_pair(set, a, b, GZ_MAT3_IDENTITY, block);
}

gz_vec3 gz_free_motion(const gz_constraint_set *set, const gz_anchor *anchor) {
    const gz_state *body = body_under(set->world, anchor);
    return body ? gz_add(gz_load3(body->v),
                         gz_cross(gz_load3(body->v + 3), arm_on_body(body, anchor)))
                : gz_anchor_motion(set->world, anchor, set->free_velocity);
}

gz_vec3 gz_free_approach(const gz_constraint_set *set, const gz_anchor *a, const gz_anchor *b) {
    return gz_sub(gz_free_motion(set, b), gz_free_motion(set, a));
}

gz_vec3 gz_violation(const gz_constraint_set *set, gz_vec3 offset, gz_vec3 rate) {
    const double dt = set->world->dt;
    return set->on_velocities ? gz_add_scaled(rate, offset, 1 / dt)
                              : gz_add_scaled(offset, rate, dt);
}
