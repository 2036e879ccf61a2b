/* A mesh with its lower elements derived. Only a remesh changes it. */
#pragma once

#include "base/vec3.h"
#include "world/mesh.h"

/* The untransformed lattice behind a regular or sparse grid. */
typedef struct gz_grid gz_grid;
struct gz_grid {
    uint32_t points[3]; /* Along each axis. */
    gz_vec3 origin, spacing;
    /* Null for a regular grid. For each lattice cell, x fastest: its hexahedron, or GZ_NONE. */
    const uint32_t *hexahedron_in_cell;
    graze_indices boundary_cells;    /* A sparse grid's lattice cells that its surface touches. */
    const double *stiffness_factors; /* For each hexahedron; null for 1. */
    /* Where one cell holds several hexahedra, a finer lattice tells which of them has a point. */
    const gz_grid *finest;
};

typedef struct gz_topology {
    gz_mesh mesh;         /* Its points may be missing, where the state alone holds them. */
    uint32_t point_count; /* Above every index in it. Users check it against their state's size. */
    const gz_grid *grid;  /* Null unless it is one. */
    uint32_t columns, rows; /* The cells along x and y that set the pattern of split elements. */
    uint32_t held_kinds;    /* A bit for each gz_cell_kind that it can be given; none for a grid. */
    bool
        dynamic; /* One of SOFA's dynamic topologies, which derive and search by their own rules. */
} gz_topology;

/* The hexahedron that holds `point`, or else the nearest, or GZ_NONE if the grid has none.
 * `fractions` gets the point's place along its x, y and z edges: 0 to 1 inside it. */
uint32_t gz_locate_in_grid(const gz_grid *grid, gz_vec3 point, gz_vec3 *fractions);
