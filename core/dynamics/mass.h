/* A mass: plain data, which compiling adds into its group's arrays. */
#pragma once

#include "dynamics/mechanics.h"

/* It is the `product` of a component of GZ_ROLE_MASS. */
typedef struct gz_mass {
    gz_component *source;
    gz_state *state;
    const double *lumped;   /* For each point: the mass that gravity pulls on. */
    const double *diagonal; /* Of the mass matrix, for each point; null if it is `lumped`. */
    /* Of a frame, for each unit of its mass. It is never turned with the frame. Null for points. */
    const gz_mat3 *inertia;
    bool inertia_for_each;     /* Else one serves every frame. */
    graze_indices edges;       /* Pairs of points that the mass matrix couples, */
    const double *edge_masses; /* and by how much. */
    double rayleigh_mass;
    bool separate_gravity; /* Gravity is added to the velocity after the solve. */
} gz_mass;

static inline gz_mat3 gz_inertia_of(const gz_mass *mass, size_t frame) {
    return mass->inertia ? mass->inertia[mass->inertia_for_each ? frame : 0] : GZ_MAT3_IDENTITY;
}

/* While building: makes it its component's product. It lies within the instance, and `derive` may
 * fill it in. */
graze_status gz_add_mass(gz_engine *engine, gz_mass *mass);
