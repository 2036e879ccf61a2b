/* Making the rows of Lagrangian constraints. */
#include "dynamics/constraint.h"

#include "dynamics/mechanics/anchor.h"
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

/* Where the terms of the block being made start. */
static size_t first_open_term(const gz_constraint_set *set) {
    const gz_constraint_block *last =
        set->blocks.count ? &set->blocks.items[set->blocks.count - 1] : NULL;
    return last ? (size_t)last->first_term + last->term_count : 0;
}

static inline bool merge_rows(gz_constraint_set *set, size_t first, uint32_t slot, gz_mat3 rows) {
    for (gz_block_term *term = set->terms.items; first < set->terms.count; first++) {
        if (term[first].slot == slot) {
            gz_add_block(&term[first].rows, rows);
            return true;
        }
    }
    return gz_array_push(&set->terms, (gz_block_term){.rows = rows, .slot = slot});
}

/* As gz_pull_term, for the rows of a block at once: their slots are the same. */
static bool pull_rows(gz_constraint_set *set, size_t first, const gz_state *state, uint32_t slot,
                      const gz_mat3 *rows, uint32_t count) {
    const gz_mapping *mapping = state->mapping;
    if (!mapping) {
        return merge_rows(set, first, slot, *rows);
    }
    if (!mapping->map_constraints) {
        return true;
    }
    slot -= gz_slot(state, 0);
    gz_mat3 pulled = {0};
    bool enough = true;
    for (size_t k = 0; enough && k < mapping->row_length; k++) {
        const gz_jacobian_entry *entry = &mapping->entries[slot * mapping->row_length + k];
        for (uint32_t row = 0; row < count; row++) {
            pulled.row[row] = gz_mat3_apply_transposed(entry->block, rows->row[row]);
        }
        enough = pull_rows(set, first, entry->state, gz_slot(entry->state, 0) + entry->slot,
                           &pulled, count);
    }
    gz_term parents[3][GZ_MOST_PARENTS];
    uint32_t parent_count = 0;
    for (uint32_t row = 0; !mapping->entries && row < count; row++) {
        parent_count = mapping->pull_term(mapping, (gz_term){rows->row[row], slot}, parents[row]);
    }
    const gz_state *input = mapping->input;
    for (uint32_t i = 0, base = gz_slot(input, 0); enough && i < parent_count; i++) {
        const gz_vec3 none = {0};
        pulled = (gz_mat3){{parents[0][i].value, count > 1 ? parents[1][i].value : none,
                            count > 2 ? parents[2][i].value : none}};
        enough = input->mapping
                     ? pull_rows(set, first, input, base + parents[0][i].slot, &pulled, count)
                     : merge_rows(set, first, base + parents[0][i].slot, pulled);
    }
    return enough;
}

bool gz_constrain_slot(gz_constraint_set *set, const gz_state *state, uint32_t slot,
                       gz_mat3 directions, uint32_t rows) {
    for (uint32_t row = rows; row < 3; row++) {
        directions.row[row] = gz_v3(0, 0, 0);
    }
    return pull_rows(set, first_open_term(set), state, slot, &directions, rows);
}

static bool constrain_frame(gz_constraint_set *set, const gz_state *state, uint32_t frame,
                            gz_vec3 arm, gz_mat3 directions, uint32_t rows) {
    const gz_vec3 *along = directions.row;
    const gz_mat3 turning = {
        {gz_cross(arm, along[0]), gz_cross(arm, along[1]), gz_cross(arm, along[2])}};
    return gz_constrain_slot(set, state, gz_slot(state, frame), directions, rows) &&
           gz_constrain_slot(set, state, gz_slot(state, frame) + 1, turning, rows);
}

bool gz_constrain_anchor(gz_constraint_set *set, const gz_anchor *anchor, gz_mat3 directions,
                         uint32_t rows) {
    if (anchor->state == GZ_NONE) {
        return true;
    }
    const gz_state *state = gz_state_at(set->world, anchor->state);
    if (state->body) { /* Only a dynamic one yields. */
        return state->body->motion != GZ_DYNAMIC ||
               constrain_frame(set, state, 0, arm_on_body(state, anchor), directions, rows);
    }
    if (state->kind == GZ_RIGID3) {
        return constrain_frame(set, state, anchor->points[0], arm_of(state, anchor), directions,
                               rows);
    }
    bool enough = true;
    for (uint32_t i = 0; enough && i < anchor->count; i++) {
        enough = gz_constrain_slot(set, state, gz_slot(state, anchor->points[i]),
                                   gz_mat3_scale(directions, anchor->weights[i]), rows);
    }
    return enough;
}

bool gz_close_block(gz_constraint_set *set, gz_constraint_block block) {
    block.first_term = (uint32_t)first_open_term(set);
    block.term_count = (uint32_t)(set->terms.count - block.first_term);
    return set->terms.count <= UINT32_MAX && gz_array_push(&set->blocks, block);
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
