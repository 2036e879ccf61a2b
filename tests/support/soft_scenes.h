/* Pieces of scenes with rigid bodies and soft objects, at default settings. */
#pragma once

#include "contact_scenes.h"

#define GROUND "<Node name='ground'><PlaneCollisionModel/></Node>"

static inline const char *mixed_scene(double dt, const char *gravity, const char *parts) {
    return format_text("<Node dt='%g' gravity='%s'><CollisionPipeline/>%s</Node>", dt, gravity,
                       parts);
}

/* A grid of finite elements; `grid` has its n, min and max. */
static inline const char *jelly(const char *name, const char *grid, double mass, double modulus) {
    return format_text("<Node name='%s'><EulerImplicitSolver rayleighStiffness='0.01'/>"
                       "<SparseLDLSolver/><RegularGridTopology %s/><MechanicalObject/>"
                       "<UniformMass totalMass='%g'/>"
                       "<HexahedronFEMForceField youngModulus='%g' poissonRatio='0.3'/>"
                       "<TriangleCollisionModel/></Node>",
                       name, grid, mass, modulus);
}

static inline const char *crate(const char *name, const char *body, const char *shape) {
    return format_text("<Node name='%s'><RigidBody %s/><OBBCollisionModel %s/></Node>", name, body,
                       shape);
}

static inline gz_vec3 mean_of(const gz_state *state, const double *numbers, size_t width) {
    gz_vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < state->size; i++) {
        sum = gz_add_scaled(sum, gz_load3(numbers + i * width), 1.0 / state->size);
    }
    return sum;
}

static inline gz_vec3 centre_of(trial *self, const char *node) {
    const gz_state *state = state_in(self, node);
    return mean_of(state, state->x, gz_position_width(state));
}

static inline gz_vec3 mean_velocity(trial *self, const char *node) {
    const gz_state *state = state_in(self, node);
    return mean_of(state, state->v, gz_velocity_width(state));
}
