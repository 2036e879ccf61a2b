/* Which triangles cut each other. */
#pragma once

#include "geometry/tree/tree.h"

/* Closed triangles, so touching counts. Either may have no area. */
bool gz_triangles_cross(const gz_vec3 a[3], const gz_vec3 b[3]);

/* A mesh that only moves as a whole, so that its tree is never refitted. */
typedef struct gz_rigid_mesh {
    const double *vertices;  /* 3 numbers to a vertex. Borrowed. */
    const uint32_t *corners; /* 3 valid vertices to a triangle. Borrowed. */
    uint32_t vertex_count, triangle_count;
    gz_tree tree;
    float *rounded; /* The vertices in single precision. */
} gz_rigid_mesh;

/* Builds the tree, given the other fields. False if memory runs out; free it even then. */
bool gz_rigid_mesh_build(gz_rigid_mesh *mesh, gz_volume volume, graze_simd simd);
void gz_rigid_mesh_free(gz_rigid_mesh *mesh);

/* The pairs of triangles, one of each mesh, that cross. */
uint64_t gz_count_crossings(const gz_rigid_mesh *a, gz_pose pose_a, const gz_rigid_mesh *b,
                            gz_pose pose_b, graze_simd simd);
