/* Triangle against triangle by orientations, and mesh against mesh by their trees. */
#include "geometry/mesh/crossing.h"

#include "base/memory.h"
#include "geometry/mesh/crossing_cull.h"

#include <float.h>

static double norm1(gz_vec3 a) {
    return fabs(a.x) + fabs(a.y) + fabs(a.z);
}

/* Whether their projections on this axis miss each other. A zero axis parts nothing. */
static bool parted_by(gz_vec3 axis, const gz_vec3 a[3], const gz_vec3 b[3]) {
    double low[2] = {INFINITY, INFINITY}, high[2] = {-INFINITY, -INFINITY};
    for (int k = 0; k < 3; k++) {
        const double along[2] = {gz_dot(axis, gz_sub(a[k], a[0])),
                                 gz_dot(axis, gz_sub(b[k], a[0]))};
        for (int side = 0; side < 2; side++) {
            low[side] = gz_min(low[side], along[side]);
            high[side] = gz_max(high[side], along[side]);
        }
    }
    return low[0] > high[1] || low[1] > high[0];
}

/* For triangles that share a plane or lack one. Their differences form a convex body; if the
 * origin is outside it, it is nearest to a face, to an edge or to a corner. */
static bool parted_by_any_axis(const gz_vec3 a[3], const gz_vec3 b[3]) {
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            const gz_vec3 edge_a = gz_sub(a[(i + 1) % 3], a[i]);
            const gz_vec3 edge_b = gz_sub(b[(j + 1) % 3], b[j]), between = gz_sub(b[j], a[i]);
            if (parted_by(gz_cross(edge_a, edge_b), a, b) || parted_by(between, a, b) ||
                parted_by(gz_cross(edge_a, gz_cross(between, edge_a)), a, b) ||
                parted_by(gz_cross(edge_b, gz_cross(between, edge_b)), a, b)) {
                return true;
            }
        }
    }
    return false;
}

typedef struct sides {
    unsigned above, below; /* A bit for each corner that is so beyond doubt. */
} sides;

static sides sides_of(const gz_vec3 corners[3], const gz_vec3 plane[3]) {
    const gz_vec3 u = gz_sub(plane[1], plane[0]), v = gz_sub(plane[2], plane[0]);
    const gz_vec3 normal = gz_cross(u, v);
    const double doubt = 8 * DBL_EPSILON * norm1(u) * norm1(v);
    sides found = {0, 0};
    for (int k = 0; k < 3; k++) {
        const gz_vec3 offset = gz_sub(corners[k], plane[0]);
        const double height = gz_dot(normal, offset), error = doubt * norm1(offset);
        found.above |= (unsigned)(height > error) << k;
        found.below |= (unsigned)(height < -error) << k;
    }
    return found;
}

static double orientation(gz_vec3 a, gz_vec3 b, gz_vec3 c, gz_vec3 d) {
    return gz_dot(gz_sub(d, a), gz_cross(gz_sub(b, a), gz_sub(c, a)));
}

/* Guigue and Devillers, "Fast and Robust Triangle-Triangle Overlap Test Using Orientation
 * Predicates": each triangle has one corner alone on its side of the other's plane. */
static bool intervals_overlap(const gz_vec3 a[3], unsigned a_above, const gz_vec3 b[3],
                              unsigned b_above) {
    static const int lone_corner[8] = {0, 0, 1, 2, 2, 1, 0, 0};
    const int i = lone_corner[a_above], j = lone_corner[b_above];
    const int turn_a = b_above >> j & 1 ? 1 : 2, turn_b = a_above >> i & 1 ? 1 : 2;
    const gz_vec3 q1 = a[(i + turn_a) % 3], r1 = a[(i + 2 * turn_a) % 3];
    const gz_vec3 q2 = b[(j + turn_b) % 3], r2 = b[(j + 2 * turn_b) % 3];
    return orientation(a[i], q1, b[j], q2) <= 0 && orientation(a[i], r1, r2, b[j]) <= 0;
}

bool gz_triangles_cross(const gz_vec3 a[3], const gz_vec3 b[3]) {
    const sides of_a = sides_of(a, b);
    if (of_a.above == 7 || of_a.below == 7) {
        return false;
    }
    const sides of_b = sides_of(b, a);
    if (of_b.above == 7 || of_b.below == 7) {
        return false;
    }
    if (((of_a.above | of_a.below) & (of_b.above | of_b.below)) == 7) {
        return intervals_overlap(a, of_a.above, b, of_b.above);
    }
    return !parted_by_any_axis(a, b);
}

bool gz_rigid_mesh_build(gz_rigid_mesh *mesh, gz_volume volume, graze_simd simd) {
    mesh->tree = (gz_tree){0};
    const size_t numbers = 3 * (size_t)mesh->vertex_count;
    float *rounded = mesh->rounded = gz_alloc(numbers + 1, sizeof *rounded);
    if (!rounded || !mesh->triangle_count) {
        return rounded;
    }
    if (!gz_tree_create(&mesh->tree, mesh->triangle_count, volume)) {
        return false;
    }
    for (size_t i = 0; i < numbers; i++) {
        rounded[i] = (float)mesh->vertices[i];
    }
    gz_tree_fit(&mesh->tree, &(gz_elements){rounded, rounded, mesh->corners, 3}, simd);
    return true;
}

void gz_rigid_mesh_free(gz_rigid_mesh *mesh) {
    gz_tree_free(&mesh->tree);
    gz_free(mesh->rounded);
    mesh->rounded = NULL;
}

typedef struct tally {
    gz_mesh_pair meshes;
    graze_simd simd;
    uint64_t crossings;
} tally;

static gz_vec3 corner_of(const gz_rigid_mesh *mesh, size_t triangle, size_t corner) {
    return gz_load3(mesh->vertices + 3 * (size_t)mesh->corners[3 * triangle + corner]);
}

static bool pair_crosses(const gz_mesh_pair *meshes, gz_element_pair pair) {
    gz_vec3 a[3], b[3];
    for (size_t k = 0; k < 3; k++) {
        a[k] = gz_add(gz_mat3_apply(meshes->turn, corner_of(meshes->a, pair.a, k)), meshes->shift);
        b[k] = corner_of(meshes->b, pair.b, k);
    }
    return gz_triangles_cross(a, b);
}

static bool count_batch(void *context, const gz_element_pair *pairs, size_t count) {
    tally *self = context;
    gz_element_pair kept[GZ_MOST_VISITED];
    count = GZ_KERNEL_FOR(self->simd, gz_cull_triangles)(&self->meshes, pairs, count, kept);
    for (size_t i = 0; i < count; i++) {
        self->crossings += pair_crosses(&self->meshes, kept[i]);
    }
    return true;
}

uint64_t gz_count_crossings(const gz_rigid_mesh *a, gz_pose pose_a, const gz_rigid_mesh *b,
                            gz_pose pose_b, graze_simd simd) {
    if (!a->triangle_count || !b->triangle_count) {
        return 0;
    }
    const gz_pose a_in_b = gz_pose_relative(pose_b, pose_a);
    tally self = {{a, b, gz_quat_matrix(a_in_b.rotation), a_in_b.position}, simd, 0};
    gz_tree_find_pairs(&(gz_tree_search){.a = &a->tree,
                                         .b = &b->tree,
                                         .a_in_b = &a_in_b,
                                         .visit = count_batch,
                                         .context = &self},
                       simd);
    return self.crossings;
}
