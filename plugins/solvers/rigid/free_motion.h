/* How a body moves over some time if it touches nothing. */
#pragma once

#include "solver.h"

typedef struct free_motion {
    gz_vec3 velocity, spin; /* At the end. */
    gz_quat turn;           /* In world axes. */
} free_motion;

static inline gz_vec3 divide_each(gz_vec3 a, gz_vec3 b) {
    return gz_v3(a.x / b.x, a.y / b.y, a.z / b.z);
}

/* From gravity and the caller's force. */
gz_vec3 acceleration_of(const solver *self, const gz_state *state);
/* The angular acceleration from the caller's torque, if the world has `applied`. */
gz_vec3 applied_turning(const solver *self, const gz_state *state);
/* The angular acceleration that its own spin gives it. */
gz_vec3 wobble_of(const gz_state *state);
/* For a dynamic body. */
free_motion move_freely(const solver *self, const gz_state *state, double dt);

/* The same without the turn, and far quicker; false unless the body only coasts and turns slowly.
 */
bool coast_slowly(const solver *self, const gz_state *state, double dt, free_motion *end);

static inline bool is_pushed(const gz_world *world, const gz_state *state) {
    bool pushed = false;
    for (size_t i = 0; i < 6 && world->applied; i++) {
        pushed |= world->applied[state->offset + i] != 0;
    }
    return pushed;
}

/* The quaternion of a rotation vector, not normalised. */
static inline gz_quat turn_by(gz_vec3 angle) {
    const double squared = gz_length_squared(angle);
    if (squared > 0.01) { /* Below a tenth of a radian, four terms are enough. */
        return gz_quat_from_rotation_vector(angle);
    }
    /* The series of tan(a / 2) / a. */
    const double s = 0.5 + squared * (1.0 / 24 + squared * (1.0 / 240 + squared * 17 / 40320));
    return (gz_quat){angle.x * s, angle.y * s, angle.z * s, 1};
}
