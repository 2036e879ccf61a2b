/* The arithmetic of anchors, inline for the loops over every contact. */
#pragma once

#include "dynamics/penalty.h"

static inline gz_vec3 arm_of(const gz_state *state, const gz_anchor *anchor) {
    return gz_rotate(gz_load_pose(state->x + 7 * (size_t)anchor->points[0]).rotation,
                     anchor->local);
}

static inline gz_vec3 interpolate(const gz_anchor *anchor, const double *points) {
    gz_vec3 sum = {0};
    for (uint32_t i = 0; i < anchor->count; i++) {
        sum = gz_add_scaled(sum, gz_load3(points + 3 * (size_t)anchor->points[i]),
                            anchor->weights[i]);
    }
    return sum;
}

static inline gz_vec3 anchor_position(const gz_world *world, const gz_anchor *anchor) {
    if (anchor->state == GZ_NONE) {
        return anchor->local;
    }
    const gz_state *state = gz_state_at(world, anchor->state);
    if (state->kind == GZ_VEC3) {
        return interpolate(anchor, state->x);
    }
    return gz_add(gz_state_point(state, anchor->points[0]), arm_of(state, anchor));
}

/* The anchor's row on its own state. Returns the number of terms. */
static inline uint32_t anchor_terms(const gz_state *state, const gz_anchor *anchor,
                                    gz_vec3 direction, gz_term terms[4]) {
    if (state->kind == GZ_RIGID3) {
        const uint32_t slot = gz_slot(state, anchor->points[0]);
        terms[0] = (gz_term){direction, slot};
        terms[1] = (gz_term){gz_cross(arm_of(state, anchor), direction), slot + 1};
        return 2;
    }
    for (uint32_t i = 0; i < anchor->count; i++) {
        terms[i] =
            (gz_term){gz_scale(direction, anchor->weights[i]), gz_slot(state, anchor->points[i])};
    }
    return anchor->count;
}
