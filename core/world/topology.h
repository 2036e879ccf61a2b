/* A mesh with its lower elements derived. It never changes once built. */
#pragma once

#include "base/vec3.h"
#include "world/mesh.h"

/* The untransformed lattice behind a regular or sparse grid. */
typedef struct gz_grid {
    uint32_t points[3]; /* Along each axis. */
    gz_vec3 origin, spacing;
    /* Null for a regular grid. For each lattice cell, x fastest: its hexahedron, or GZ_NONE. */
    const uint32_t *hexahedron_in_cell;
    uint32_t boundary_count; /* A sparse grid's first hexahedra are those on its boundary. */
    const double *stiffness_factors; /* For each hexahedron; null for 1. */
} gz_grid;

typedef struct gz_topology {
    gz_mesh mesh;         /* Its points may be missing, where the state alone holds them. */
    uint32_t point_count; /* Above every index in it. Users check it against their state's size. */
    const gz_grid *grid;  /* Null unless it is one. */
} gz_topology;
