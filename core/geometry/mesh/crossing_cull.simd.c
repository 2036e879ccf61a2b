/* Drops, eight at a time, the triangles that lie wholly on one side of the other's plane. */
#include "geometry/mesh/crossing_cull.h"
#include "geometry/tree/tree_lanes.h"

#include <float.h>

GZ_INLINE gz_lanes3 corners_of(const gz_rigid_mesh *mesh, const uint32_t triangles[GZ_TREE_WIDTH],
                               size_t corner) {
    const uint32_t *vertices = mesh->corners + corner;
    gz_lanes rows[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        rows[i] = gz_two_vertices(mesh->rounded, vertices[3 * (size_t)triangles[i]],
                                  vertices[3 * (size_t)triangles[i + 4]]);
    }
    return gz_transpose(rows);
}

GZ_INLINE gz_lanes norm1(gz_lanes3 a) {
    return gz_lanes_abs(a.x) + gz_lanes_abs(a.y) + gz_lanes_abs(a.z);
}

/* `error` bounds how far any difference of two corners is off. */
GZ_INLINE uint32_t on_one_side(const gz_lanes3 corners[3], const gz_lanes3 plane[3], float error) {
    const gz_lanes3 u = gz_sub3(plane[1], plane[0]), v = gz_sub3(plane[2], plane[0]);
    const gz_lanes3 normal = gz_cross3(u, v);
    gz_lanes size = gz_lanes_max(norm1(u), norm1(v)), heights[3];
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const gz_lanes3 offset = gz_sub3(corners[k], plane[0]);
        heights[k] = gz_dot3(normal, offset);
        size = gz_lanes_max(size, norm1(offset));
    }
    size += error;
    const gz_lanes doubt = 4 * error * size * size + FLT_MIN;
    const gz_lanes lowest = gz_lanes_min(heights[0], gz_lanes_min(heights[1], heights[2]));
    const gz_lanes highest = gz_lanes_max(heights[0], gz_lanes_max(heights[1], heights[2]));
    return gz_bits_above(gz_lanes_max(lowest, -highest), doubt);
}

size_t GZ_KERNEL(gz_cull_triangles)(const gz_mesh_pair *meshes, const gz_element_pair *pairs,
                                    size_t count, gz_element_pair *kept) {
    const gz_lanes3 turn[3] = {gz_splat3(meshes->turn.row[0]), gz_splat3(meshes->turn.row[1]),
                               gz_splat3(meshes->turn.row[2])};
    const gz_lanes3 shift = gz_splat3(meshes->shift);
    const float extent =
        meshes->a->tree.magnitude + meshes->b->tree.magnitude + (float)gz_length(meshes->shift);
    /* A mesh whose heights could overflow drops nothing. */
    const float error = extent < 1e11F ? 16 * FLT_EPSILON * extent : INFINITY;
    gz_element_pair *next = kept;
    for (size_t first = 0; first < count; first += GZ_TREE_WIDTH) {
        const size_t lanes = count - first < GZ_TREE_WIDTH ? count - first : GZ_TREE_WIDTH;
        uint32_t of_a[GZ_TREE_WIDTH] = {0}, of_b[GZ_TREE_WIDTH] = {0};
        for (size_t i = 0; i < lanes; i++) {
            of_a[i] = pairs[first + i].a;
            of_b[i] = pairs[first + i].b;
        }
        gz_lanes3 a[3], b[3];
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            a[k] = gz_add3(gz_apply3(turn, corners_of(meshes->a, of_a, k)), shift);
            b[k] = corners_of(meshes->b, of_b, k);
        }
        const uint32_t apart = on_one_side(a, b, error) | on_one_side(b, a, error);
        for (size_t i = 0; i < lanes; i++) {
            *next = pairs[first + i];
            next += !(apart >> i & 1);
        }
    }
    return (size_t)(next - kept);
}
