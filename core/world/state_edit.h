/* What a caller or a controller does to some points of a state. Each wakes it. */
#pragma once

#include "world/world.h"

#include <string.h>

/* Either array may be null. */
typedef struct gz_point_values {
    gz_state *state;
    size_t first, count;
    const double *positions, *velocities;
} gz_point_values;

static inline bool gz_can_normalise_frames(gz_point_values given) {
    for (size_t i = 0; given.positions && given.state->kind == GZ_RIGID3 && i < given.count; i++) {
        const gz_quat q = gz_load_pose(given.positions + 7 * i).rotation;
        if (!isnormal(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w)) {
            return false;
        }
    }
    return true;
}

static inline void gz_set_points(gz_point_values given) {
    gz_state *state = given.state;
    if (given.positions) {
        const size_t width = gz_position_width(state);
        double *x = memmove(state->x + given.first * width, given.positions,
                            given.count * width * sizeof *x);
        for (size_t i = 0; state->kind == GZ_RIGID3 && i < given.count; i++, x += width) {
            gz_store_pose(x, (gz_pose){gz_load3(x), gz_quat_unit(gz_load_pose(x).rotation)});
        }
    }
    if (given.velocities) {
        const size_t width = gz_velocity_width(state);
        memmove(state->v + given.first * width, given.velocities,
                given.count * width * sizeof(double));
    }
    state->asleep = false;
}

/* The forces stand in the place of the velocities. The world has its `applied`. */
static inline void gz_push_points(gz_world *world, gz_point_values given) {
    const size_t width = gz_velocity_width(given.state);
    double *applied = world->applied + given.state->offset + given.first * width;
    for (size_t i = 0; i < given.count * width; i++) {
        applied[i] += given.velocities[i];
    }
    given.state->asleep = false;
}
