/* Contact points tied to states, and the penalty forces between them for one step. */
#pragma once

#include "dynamics/mapping.h"

/* A point that moves with a state. It holds no pointer and no padding, so it can be archived. */
typedef struct gz_anchor {
    uint32_t state; /* Its index in the world, or GZ_NONE for a point fixed in the world. */
    uint32_t count; /* Of `points`: 1 to 4, and 1 on a frame. */
    uint32_t points[4];
    union {
        double weights[4]; /* On points. */
        gz_vec3 local;     /* In a frame, or in the world. */
    };
} gz_anchor;

gz_vec3 gz_anchor_position(const gz_world *world, const gz_anchor *anchor);
/* By a vector of velocities or displacements whose mapped part is filled in. */
gz_vec3 gz_anchor_motion(const gz_world *world, const gz_anchor *anchor, const double *vector);
/* Adds a force at the anchor to its own state's part of a vector. */
void gz_anchor_add_force(const gz_world *world, const gz_anchor *anchor, gz_vec3 force, double *f);
/* gz_pull_term for the anchor's motion along `direction`. */
bool gz_pull_anchor(const gz_world *world, const gz_anchor *anchor, gz_vec3 direction,
                    gz_row_kind kind, gz_terms *terms, size_t first);

/* While gap = (b - a) . normal - rest is negative, b gets -stiffness * gap * normal, and a the
 * opposite. Only states in a group are pushed. */
typedef struct gz_penalty {
    gz_anchor a, b;
    gz_vec3 normal;
    double rest, stiffness;
    /* The index of the group whose solver treats it implicitly; with GZ_NONE it is a constant force
     * from the start of the step, unless a group manager joins the two groups. */
    uint32_t group;
    uint32_t contact; /* The response's own. */
} gz_penalty;

typedef GZ_ARRAY(gz_penalty) gz_penalties;

/* The response empties and fills this list; each gz_solve_groups applies what it then holds. */
gz_penalties *gz_penalties_of(gz_engine *engine);

/* After a solve: the group that treated it implicitly, or null. */
gz_group *gz_penalty_owner(const gz_engine *engine, const gz_penalty *penalty);

static inline double gz_penalty_gap(const gz_world *world, const gz_penalty *penalty) {
    const gz_vec3 apart =
        gz_sub(gz_anchor_position(world, &penalty->b), gz_anchor_position(world, &penalty->a));
    return gz_dot(apart, penalty->normal) - penalty->rest;
}
