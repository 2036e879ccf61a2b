/* Trees against brute force, for each kind of volume and SIMD level. */
#include "random_shapes.h"

#include "geometry/convex/distance.h"
#include "geometry/mesh/crossing.h"

#include <string.h>

enum {
    MOST = 600
};

/* Loose triangles, points or lines. */
typedef struct soup {
    uint32_t count, arity;
    double vertices[9 * MOST];
    float rounded[9 * MOST + 1];
    uint32_t corners[3 * MOST];
    gz_tree tree;
} soup;

static soup first, second;
static uint8_t reports[MOST][MOST];

static void scatter(soup *self, uint64_t *seed, gz_vec3 centre, double size, graze_simd simd) {
    gz_vec3 place = centre;
    for (uint32_t i = 0; i < self->count * self->arity; i++) {
        place = i % self->arity ? place : gz_add(centre, random_point(seed, 1));
        gz_store3(self->vertices + 3 * i, gz_add(place, random_point(seed, size)));
        self->corners[i] = i;
    }
    for (size_t i = 0; i < GZ_COUNT(self->vertices); i++) {
        self->rounded[i] = (float)self->vertices[i];
    }
    const gz_elements elements = {self->rounded, self->rounded, self->corners, self->arity};
    gz_tree_fit(&self->tree, &elements, simd);
}

static void start(soup *self, uint32_t count, uint32_t arity, gz_volume volume) {
    gz_tree_free(&self->tree);
    self->count = count;
    self->arity = arity;
    assert_true(gz_tree_create(&self->tree, count, volume));
}

static int free_soups(void **unused) {
    (void)unused;
    gz_tree_free(&first.tree);
    gz_tree_free(&second.tree);
    return 0;
}

static gz_convex element_of(const soup *self, uint32_t index, gz_pose pose) {
    gz_vec3 corners[3];
    for (uint32_t k = 0; k < self->arity; k++) {
        corners[k] = gz_to_world(pose, gz_load3(self->vertices + 3 * (index * self->arity + k)));
    }
    return gz_place_corners(corners, (int)self->arity);
}

static bool note_pairs(void *context, const gz_element_pair *pairs, size_t count) {
    (void)context;
    assert_in_range(count, 1, GZ_MOST_VISITED);
    for (size_t i = 0; i < count; i++) {
        reports[pairs[i].a][pairs[i].b]++;
    }
    return true;
}

/* Returns the number of pairs that were reported though out of reach. */
static size_t check_search(const soup *a, const soup *b, gz_tree_search search, graze_simd simd) {
    memset(reports, 0, sizeof reports);
    search.a = &a->tree;
    search.b = a == b ? NULL : &b->tree;
    search.visit = note_pairs;
    do {
        assert_true(gz_tree_find_pairs(&search, simd));
    } while (++search.slice < search.slices);
    size_t extras = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        const gz_convex one = element_of(a, i, search.a_in_b ? *search.a_in_b : GZ_POSE_IDENTITY);
        for (uint32_t j = 0; j < b->count; j++) {
            const gz_convex other = element_of(b, j, GZ_POSE_IDENTITY);
            const bool wanted = a != b || i < j;
            const bool near = wanted && gz_length(gz_sub(one.center, other.center)) < 1 &&
                              gz_distance(&one, &other).distance <= search.reach;
            assert_in_range(reports[i][j], near, wanted);
            extras += reports[i][j] && !near;
        }
    }
    return extras;
}

static void a_search_reports_each_near_pair_once(void **unused) {
    (void)unused;
    static const uint32_t counts[] = {1, 2, 8, 9, 64, 65, 130, 520};
    uint64_t seed = 1;
    for (uint32_t round = 0; round < 36; round++) {
        const gz_volume volume = (gz_volume)(round % 3);
        const graze_simd simd = round / 3 % (gz_widest_simd() + 1);
        const gz_vec3 centre = gz_v3(round % 4 == 3 ? 1e5 : 0, 0, 0);
        start(&first, counts[round % 8], 1 + round / 2 % 3, volume);
        start(&second, counts[(round * 3 + 1) % 7], 1 + round / 4 % 3, volume);
        scatter(&first, &seed, centre, 0.1, simd);
        scatter(&second, &seed, centre, 0.05, simd);
        gz_pose pose = random_pose(&seed, 0.3);
        pose.position = gz_add(pose.position, gz_sub(centre, gz_rotate(pose.rotation, centre)));
        const gz_tree_search search = {.reach = 0.1, .slices = round % 5};
        check_search(&first, &second, search, simd);
        check_search(&second, &second, search, simd);
        check_search(&first, &second, (gz_tree_search){.a_in_b = &pose, .reach = 0.1}, simd);
    }
}

static void a_search_reports_few_far_pairs(void **unused) {
    (void)unused;
    uint64_t seed = 2;
    for (gz_volume volume = GZ_VOLUME_AABB; volume <= GZ_VOLUME_SPHERE; volume++) {
        start(&first, 300, 3, volume);
        scatter(&first, &seed, gz_v3(0, 0, 0), 0.1, gz_widest_simd());
        const size_t all_pairs = 300 * 299 / 2;
        assert_in_range(check_search(&first, &first, (gz_tree_search){0}, gz_widest_simd()), 0,
                        all_pairs / 100);
    }
}

static void a_tree_is_rebuilt_only_once_it_has_decayed(void **unused) {
    (void)unused;
    start(&first, MOST, 1, GZ_VOLUME_AABB);
    for (int step = 0; step < 3; step++) {
        uint64_t same_shape = 3;
        scatter(&first, &same_shape, gz_v3(10 * step, 0, 0), 0, GRAZE_SIMD_SCALAR);
        assert_int_equal(first.tree.builds, 1);
    }
    uint64_t other_shape = 4;
    scatter(&first, &other_shape, gz_v3(0, 0, 0), 0, GRAZE_SIMD_SCALAR);
    assert_int_equal(first.tree.builds, 2);
    check_search(&first, &first, (gz_tree_search){.reach = 0.1}, GRAZE_SIMD_SCALAR);
}

static void a_half_space_finds_the_points_below_it(void **unused) {
    (void)unused;
    uint64_t seed = 5;
    start(&first, 333, 1, GZ_VOLUME_AABB);
    scatter(&first, &seed, gz_v3(0, 0, 0), 0, GRAZE_SIMD_SCALAR);
    const gz_pose plane = random_pose(&seed, 0.2);
    memset(reports, 0, sizeof reports);
    assert_true(gz_tree_find_below(
        &(gz_tree_search){.b = &first.tree, .a_in_b = &plane, .reach = 0.1, .visit = note_pairs}));
    for (uint32_t i = 0; i < first.count; i++) {
        assert_int_equal(reports[0][i],
                         gz_to_local(plane, gz_load3(first.vertices + 3 * i)).y <= 0.1);
    }
}

static void crossings_are_counted_as_by_brute_force(void **unused) {
    (void)unused;
    uint64_t seed = 6;
    for (uint32_t round = 0; round < 9; round++) {
        const graze_simd simd = round / 3 % (gz_widest_simd() + 1);
        start(&first, 100, 3, GZ_VOLUME_AABB);
        scatter(&first, &seed, gz_v3(0, 0, 0), 0.3, simd);
        gz_rigid_mesh mesh = {first.vertices, first.corners, 300, 100, .rounded = NULL};
        assert_true(gz_rigid_mesh_build(&mesh, (gz_volume)(round % 3), simd));
        const gz_pose poses[2] = {random_pose(&seed, 0.2), random_pose(&seed, 0.2)};
        uint64_t expected = 0;
        for (uint32_t i = 0; i < 100 * 100; i++) {
            const gz_convex a = element_of(&first, i / 100, poses[0]);
            const gz_convex b = element_of(&first, i % 100, poses[1]);
            expected += gz_distance(&a, &b).distance < 1e-9;
        }
        assert_true(expected > 10);
        assert_int_equal(gz_count_crossings(&mesh, poses[0], &mesh, poses[1], simd), expected);
        gz_rigid_mesh_free(&mesh);
    }
}

/* Corners on a small lattice make touching, coplanar and flat triangles common. */
static void triangles_that_touch_or_lack_area_cross_when_their_distance_is_zero(void **unused) {
    (void)unused;
    uint64_t seed = 7;
    for (int round = 0; round < 20000; round++) {
        gz_vec3 corners[6];
        for (int k = 0; k < 6; k++) {
            const gz_vec3 point = random_point(&seed, 1.49);
            corners[k] = gz_v3(rint(point.x), rint(point.y), round % 2 ? rint(point.z) : 0);
        }
        const gz_convex a = gz_place_corners(corners, 3), b = gz_place_corners(corners + 3, 3);
        assert_int_equal(gz_triangles_cross(corners, corners + 3),
                         gz_distance(&a, &b).distance < 1e-6);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_reports_each_near_pair_once),
        cmocka_unit_test(a_search_reports_few_far_pairs),
        cmocka_unit_test(a_tree_is_rebuilt_only_once_it_has_decayed),
        cmocka_unit_test(a_half_space_finds_the_points_below_it),
        cmocka_unit_test(crossings_are_counted_as_by_brute_force),
        cmocka_unit_test(triangles_that_touch_or_lack_area_cross_when_their_distance_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, free_soups);
}
