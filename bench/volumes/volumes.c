/* Passes two rippled rings through each other, and prints for each bounding volume how many pairs
 * of triangles its trees leave to be tested, and what the trees cost. */
#include "geometry/mesh/crossing.h"

#include <stdio.h>
#include <time.h>

enum {
    AROUND = 200,
    ACROSS = 50,
    VERTICES = AROUND * ACROSS,
    TRIANGLES = 2 * VERTICES,
    POSES = 40,
    REFITS = 20,
};

static double vertices[3 * VERTICES];
static uint32_t corners[3 * TRIANGLES];

static void make_ring(void) {
    for (uint32_t i = 0; i < VERTICES; i++) {
        const uint32_t row = i / ACROSS, column = i % ACROSS;
        const double u = 2 * M_PI * row / AROUND, v = 2 * M_PI * column / ACROSS;
        const double tube = 0.3 + 0.04 * sin(7 * u + 3 * v), reach = 1 + tube * cos(v);
        gz_store3(vertices + 3 * i, gz_v3(reach * cos(u), tube * sin(v), reach * sin(u)));
        const uint32_t beside = row * ACROSS + (column + 1) % ACROSS;
        const uint32_t ahead = (i + ACROSS) % VERTICES, opposite = (beside + ACROSS) % VERTICES;
        const uint32_t halves[6] = {i, beside, opposite, i, opposite, ahead};
        for (uint32_t k = 0; k < 6; k++) {
            corners[6 * i + k] = halves[k];
        }
    }
}

static gz_pose pose_number(int number) {
    const gz_vec3 turn = {0.37 * number, 0.11 * number, 1.5};
    return (gz_pose){{0.05 * number, 0.1, 0}, gz_quat_from_rotation_vector(turn)};
}

static double processor_ms(void) {
    return 1e3 * (double)clock() / CLOCKS_PER_SEC;
}

static bool count_pairs(void *total, const gz_element_pair *pairs, size_t count) {
    (void)pairs;
    *(size_t *)total += count;
    return true;
}

static void print_row(const char *name, gz_rigid_mesh *ring, double build_ms, graze_simd simd) {
    const gz_elements elements = {ring->rounded, ring->rounded, corners, 3};
    const double start = processor_ms();
    for (int i = 0; i < REFITS; i++) {
        gz_tree_fit(&ring->tree, &elements, simd);
    }
    const double refitted = processor_ms();
    uint64_t crossings = 0;
    for (int i = 0; i < POSES; i++) {
        crossings += gz_count_crossings(ring, pose_number(i), ring, GZ_POSE_IDENTITY, simd);
    }
    const double counted = processor_ms();
    size_t candidates = 0;
    for (int i = 0; i < POSES; i++) {
        const gz_pose pose = pose_number(i);
        const gz_tree_search search = {&ring->tree, &ring->tree, &pose, .visit = count_pairs,
                                       .context = &candidates};
        gz_tree_find_pairs(&search, simd);
    }
    printf("| `%s` | %llu | %.1f | %.2f | %.3f | %.3f |\n", name, (unsigned long long)crossings,
           (double)candidates / (double)crossings, build_ms, (refitted - start) / REFITS,
           (counted - refitted) / POSES);
}

int main(void) {
    static const char *const names[] = {"aabb", "obb", "sphere"};
    const graze_simd simd = gz_widest_simd();
    make_ring();
    printf("Two rings of %d triangles, in %d poses.\n\n", TRIANGLES, POSES);
    puts("| Volume | Crossings | Candidates per crossing | Build, ms | Refit, ms | Query, ms |");
    puts("|---|---|---|---|---|---|");
    for (gz_volume volume = GZ_VOLUME_AABB; volume <= GZ_VOLUME_SPHERE; volume++) {
        gz_rigid_mesh ring = {vertices, corners, VERTICES, TRIANGLES, .rounded = NULL};
        const double start = processor_ms();
        const bool built = gz_rigid_mesh_build(&ring, volume, simd);
        if (built) {
            print_row(names[volume], &ring, processor_ms() - start, simd);
        }
        gz_rigid_mesh_free(&ring);
        if (!built) {
            fputs("error: out of memory\n", stderr);
            return 1;
        }
    }
    return 0;
}
