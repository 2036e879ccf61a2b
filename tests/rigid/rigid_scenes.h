/* Short forms for scenes of rigid bodies, and for reading them. */
#pragma once

#include "support/testing.h"

#define G 9.81
#define SCENE_WITH(root, parts) "<Node " root "><CollisionPipeline/>" parts "</Node>"
#define SCENE(parts) SCENE_WITH("dt='0.01'", parts)
#define IN_SPACE(parts) SCENE_WITH("dt='0.01' gravity='0 0 0'", parts)
#define AT_60_HZ(parts) SCENE_WITH("dt='0.0166667'", parts)
#define AWAKE "<RigidSolver sleep='false'/>"
#define FIXED(name, shapes) "<Node name='" name "'>" shapes "</Node>"
#define BODY(name, attributes, shapes) FIXED(name, "<RigidBody " attributes "/>" shapes)
#define FLOOR FIXED("floor", "<PlaneCollisionModel/>")
#define BALL(attributes) "<SphereCollisionModel " attributes "/>"
#define BOX(attributes) "<OBBCollisionModel " attributes "/>"
#define CUBE BOX("extents='0.5 0.5 0.5'")

/* A cube from 0 to 1, and one open at the top. */
#define CUBE_POINTS "0 0 0  1 0 0  1 1 0  0 1 0  0 0 1  1 0 1  1 1 1  0 1 1"
#define CUP_QUADS "0 3 2 1  4 5 6 7  0 1 5 4  1 2 6 5  0 4 7 3"
#define CUBE_QUADS CUP_QUADS "  2 3 7 6"

static inline gz_vec3 position_of(trial *scene, const char *node) {
    return gz_load3(state_in(scene, node)->x);
}

static inline gz_vec3 velocity_of(trial *scene, const char *node) {
    return gz_load3(state_in(scene, node)->v);
}

static inline gz_vec3 spin_of(trial *scene, const char *node) {
    return gz_load3(state_in(scene, node)->v + 3);
}

static inline size_t index_of(trial *scene, const char *node) {
    return state_in(scene, node)->index;
}

/* The sum of the contact forces on a body. */
static inline gz_vec3 force_on(trial *scene, const char *node) {
    const gz_state *state = state_in(scene, node);
    const gz_contact_set *found = &scene->world->found;
    gz_vec3 sum = {0, 0, 0};
    for (size_t t = 0; t < found->touches.count; t++) {
        const gz_touch touch = found->touches.items[t];
        const int sign = (gz_model_at(scene->world, touch.b)->state == state) -
                         (gz_model_at(scene->world, touch.a)->state == state);
        for (uint32_t i = 0; i < touch.count; i++) {
            sum = gz_add_scaled(sum, found->forces.items[touch.first + i], sign);
        }
    }
    return sum;
}

static inline trial *after(uint64_t steps, const char *xml) {
    trial *scene = load_scene(xml);
    step_scene(scene, steps);
    return scene;
}

static inline gz_vec3 angular_momentum(const gz_state *state) {
    const gz_quat axes = gz_body_pose(state).rotation;
    return gz_rotate(axes,
                     gz_mul_each(state->body->moments, gz_unrotate(axes, gz_load3(state->v + 3))));
}

/* Kinetic and potential, of every dynamic body. */
static inline double energy_of(const trial *scene) {
    double sum = 0;
    for (uint32_t i = 0; i < scene->world->states.count; i++) {
        const gz_state *state = gz_state_at(scene->world, i);
        if (state->body->motion == GZ_DYNAMIC) {
            sum += gz_body_kinetic_energy(state) -
                   state->body->mass * gz_dot(scene->world->gravity, gz_state_center(state, 0));
        }
    }
    return sum;
}
