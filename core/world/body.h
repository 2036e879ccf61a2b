/* A RigidBody. Its state's position is the frame that the scene gave, and its velocity is that of
 * the centre of mass, with the spin in world axes. */
#pragma once

#include "world/state.h"

typedef enum gz_motion {
    GZ_DYNAMIC,
    GZ_KINEMATIC, /* Keeps its velocity, whatever it meets. */
    GZ_STATIC,
} gz_motion;

/* The mass and its distribution are known once the body is prepared, and only if it is dynamic. */
struct gz_body {
    double mass;
    gz_vec3 moments; /* Principal, about the centre of mass. */
    /* The centre of mass and the principal axes, in the body's frame; null for that frame. */
    const gz_pose *principal;
    float linear_damping, angular_damping;
    uint32_t first_model, model_end : 30; /* Its shapes are among these models. */
    uint32_t motion : 2;                  /* A gz_motion. */
};

/* The centre of mass and the principal axes, in the world. */
static inline gz_pose gz_body_pose(const gz_state *state) {
    const gz_pose frame = gz_load_pose(state->x);
    return state->body->principal ? gz_pose_mul(frame, *state->body->principal) : frame;
}

/* The point whose velocity a state holds, and about which torques are taken. */
static inline gz_vec3 gz_state_center(const gz_state *state, size_t index) {
    return state->body ? gz_body_pose(state).position : gz_state_point(state, index);
}

/* Zero unless it is dynamic. */
static inline double gz_body_kinetic_energy(const gz_state *state) {
    const gz_vec3 spin = gz_unrotate(gz_body_pose(state).rotation, gz_load3(state->v + 3));
    return (state->body->mass * gz_length_squared(gz_load3(state->v)) +
            gz_dot(state->body->moments, gz_mul_each(spin, spin))) /
           2;
}
