/* How anchors move, and the penalty forces between them for one step. */
#pragma once

#include "dynamics/mapping.h"

/* A point, or the centre of a frame. */
static inline gz_anchor gz_anchor_on(const gz_state *state, uint32_t point) {
    return (gz_anchor){state->index, 1, {point}, .weights = {state->kind == GZ_VEC3}};
}

gz_vec3 gz_anchor_position(const gz_world *world, const gz_anchor *anchor);
/* By a vector of velocities or displacements whose mapped part is filled in. */
gz_vec3 gz_anchor_motion(const gz_world *world, const gz_anchor *anchor, const double *vector);
/* gz_pull_term for the anchor's motion along `direction`. */
bool gz_pull_anchor(const gz_world *world, const gz_anchor *anchor, gz_vec3 direction,
                    gz_row_kind kind, gz_terms *terms, size_t first);

static inline gz_vec3 gz_anchor_offset(const gz_world *world, const gz_anchor *a,
                                       const gz_anchor *b) {
    return gz_sub(gz_anchor_position(world, b), gz_anchor_position(world, a));
}

static inline double gz_row_gap(const gz_world *world, const gz_constraint_row *row) {
    return gz_dot(gz_anchor_offset(world, &row->a, &row->b), row->normal) - row->rest;
}

/* Rows with the law GZ_PENALTY. Only states in a group are pushed. */
typedef GZ_ARRAY(gz_constraint_row) gz_penalties;

/* The response empties and fills this list; each gz_solve_groups applies what it then holds. */
gz_penalties *gz_penalties_of(gz_engine *engine);

/* After a solve: the group that treated it implicitly, or null. */
gz_group *gz_penalty_owner(const gz_engine *engine, const gz_constraint_row *penalty);
