/* A quick look at pairs of triangles from two rigid meshes, before the exact test. */
#pragma once

#include "geometry/mesh/crossing.h"

typedef struct gz_mesh_pair {
    const gz_rigid_mesh *a, *b;
    gz_mat3 turn; /* From a's frame to b's. */
    gz_vec3 shift;
} gz_mesh_pair;

/* Keeps the pairs that may cross, and returns their number. */
GZ_DECLARE_KERNEL(size_t, gz_cull_triangles,
                  (const gz_mesh_pair *meshes, const gz_element_pair *pairs, size_t count,
                   gz_element_pair *kept));
