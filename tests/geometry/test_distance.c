/* Signed distances: known answers, and what must hold for any two shapes. */
#include "geometry/convex/distance.h"
#include "support/shapes.h"

enum {
    ROUNDS = 60 * GZ_PLANE * GZ_PLANE
};

static const gz_vec3 origin = {0, 0, 0}, upright = {0, 0, 0};

static gz_separation between(const sample *a, const sample *b) {
    const gz_convex first = place_sample(a), second = place_sample(b);
    return gz_distance(&first, &second);
}

static double tolerance_of(const sample *a, const sample *b) {
    const double radius_a = sample_radius(a), radius_b = sample_radius(b);
    return 3e-5 * gz_min(radius_a, radius_b) + 1e-8 * gz_max(radius_a, radius_b);
}

/* The gap along the normal bounds the distance from below; for shapes that are apart, two points
 * on them bound it from above. */
static gz_separation assert_consistent(const sample *a, const sample *b) {
    const gz_separation found = between(a, b);
    const double tolerance = tolerance_of(a, b);
    assert_near(gz_length(found.normal), 1, 1e-12);
    assert_near(sample_gap(a, b, found.normal), found.distance, tolerance);
    assert_vec3_near(found.on_b, gz_add_scaled(found.on_a, found.normal, found.distance),
                     tolerance);
    assert_near(gz_max(sample_excess(a, found.on_a), 0), 0, 30 * tolerance);
    assert_near(gz_max(sample_excess(b, found.on_b), 0), 0, 30 * tolerance);
    return found;
}

static void assert_distance(sample a, sample b, double distance) {
    assert_near(assert_consistent(&a, &b).distance, distance, 1e-9);
    assert_near(assert_consistent(&b, &a).distance, distance, 1e-9);
}

static void for_each_pair(void (*check)(uint64_t *seed, sample *a, sample *b)) {
    uint64_t seed = 4;
    for (int round = 0; round < ROUNDS; round++) {
        gz_arena arena = {0};
        sample a, b;
        random_pair(&seed, &arena, round, &a, &b);
        check(&seed, &a, &b);
        gz_arena_free(&arena);
    }
}

static void check_optimal(uint64_t *seed, sample *a, sample *b) {
    const gz_separation found = assert_consistent(a, b);
    for (int probe = 0; probe < 60 && found.distance < 0; probe++) {
        const double spread = pow(10, 1 - probe % 5);
        const gz_vec3 other = gz_add_scaled(found.normal, random_direction(seed), spread);
        const double gap = sample_gap(a, b, gz_unit_or(other, found.normal));
        assert_true(gap <= found.distance + tolerance_of(a, b));
    }
}

static void no_direction_parts_two_shapes_more_than_the_normal(void **state) {
    (void)state;
    for_each_pair(check_optimal);
}

static void check_symmetric(uint64_t *seed, sample *a, sample *b) {
    (void)seed;
    const gz_separation there = between(a, b), back = between(b, a);
    assert_near(back.distance, there.distance, tolerance_of(a, b));
    assert_near(sample_gap(a, b, gz_neg(back.normal)), there.distance, tolerance_of(a, b));
}

static void a_distance_is_the_same_in_either_order(void **state) {
    (void)state;
    for_each_pair(check_symmetric);
}

static void check_moved(uint64_t *seed, sample *a, sample *b) {
    const double before = between(a, b).distance;
    const gz_vec3 far = random_vec3(seed, -1e4, 1e4);
    const gz_pose motion = {far, random_rotation(seed)};
    a->pose = gz_pose_mul(motion, a->pose);
    b->pose = gz_pose_mul(motion, b->pose);
    assert_near(assert_consistent(a, b).distance, before, tolerance_of(a, b));
}

static void moving_both_shapes_changes_no_distance(void **state) {
    (void)state;
    for_each_pair(check_moved);
}

static void check_reach(uint64_t *seed, sample *a, sample *b) {
    (void)seed;
    const gz_convex first = place_sample(a), second = place_sample(b);
    const double distance = between(a, b).distance, margin = 2 * tolerance_of(a, b);
    gz_separation found;
    assert_true(gz_distance_within(&first, &second, distance + margin, &found));
    assert_false(gz_distance_within(&first, &second, distance - margin, &found));
}

static void a_pair_is_dropped_only_beyond_the_reach(void **state) {
    (void)state;
    for_each_pair(check_reach);
}

static void a_distance_scales_with_the_shapes(void **state) {
    (void)state;
    uint64_t seed = 9;
    for (int round = 0; round < 1000; round++) {
        sample a = random_sample(&seed, NULL, (gz_shape_kind)(GZ_SPHERE + round % 5));
        sample b = random_sample(&seed, NULL, (gz_shape_kind)(GZ_SPHERE + round / 5 % 5));
        b.pose.position = random_vec3(&seed, -1, 1);
        const double before = between(&a, &b).distance, scale = round / 25 % 2 ? 1e-12 : 1e25;
        a.shape.size = gz_scale(a.shape.size, scale);
        b.shape.size = gz_scale(b.shape.size, scale);
        b.pose.position = gz_scale(b.pose.position, scale);
        assert_near(between(&a, &b).distance / scale, before, 3e-5);
    }
}

static void shapes_with_sizes_of_zero_still_have_a_unit_normal(void **state) {
    (void)state;
    uint64_t seed = 10;
    for (int round = 0; round < 25 * 64 * 2; round++) {
        const int zeros = round / 25;
        const gz_vec3 size_a = {zeros & 1, zeros >> 1 & 1, zeros >> 2 & 1};
        const gz_vec3 size_b = {zeros >> 3 & 1, zeros >> 4 & 1, zeros >> 5 & 1};
        const gz_vec3 place = zeros & 64 ? random_vec3(&seed, -1, 1) : origin;
        const sample a = solid_at((gz_shape_kind)(GZ_SPHERE + round % 5), size_a, origin, upright);
        const sample b = solid_at((gz_shape_kind)(GZ_SPHERE + round / 5 % 5), size_b, place,
                                  gz_scale(place, 90));
        const gz_separation found = between(&a, &b);
        assert_near(gz_length(found.normal), 1, 1e-12);
        assert_near(sample_gap(&a, &b, found.normal), found.distance, 1e-5);
        assert_near(gz_dot(found.on_a, found.normal), sample_height(&a, found.normal), 1e-5);
    }
}

static void concentric_shapes_part_the_shortest_way(void **state) {
    (void)state;
    const sample ball = solid_at(GZ_SPHERE, gz_v3(0.5, 0, 0), origin, upright);
    const sample egg = solid_at(GZ_ELLIPSOID, gz_v3(3, 1, 2), origin, upright);
    const sample rod = solid_at(GZ_CYLINDER, gz_v3(0.25, 4, 0), origin, upright);
    const sample pill = solid_at(GZ_CAPSULE, gz_v3(0.125, 2, 0), origin, upright);
    assert_distance(ball, ball, -1);
    assert_distance(egg, ball, -1.5);
    assert_distance(egg, egg, -2);
    assert_distance(rod, rod, -0.5);
    assert_distance(rod, pill, -0.375);
    assert_distance(pill, solid_at(GZ_CAPSULE, gz_v3(0.5, 1, 0), origin, gz_v3(0, 0, 90)), -0.625);
}

static void crossed_box_edges_and_facing_corners_are_exact(void **state) {
    (void)state;
    const gz_vec3 unit = {1, 1, 1};
    const sample ridge = solid_at(GZ_BOX, unit, origin, gz_v3(45, 0, 0));
    assert_distance(ridge, solid_at(GZ_BOX, unit, gz_v3(0, 3, 0), gz_v3(0, 0, 45)), 3 - sqrt(8));
    assert_distance(ridge, solid_at(GZ_BOX, unit, gz_v3(0, 2.8, 0), gz_v3(0, 0, 45)),
                    2.8 - sqrt(8));
    assert_distance(solid_at(GZ_BOX, unit, origin, upright),
                    solid_at(GZ_BOX, unit, gz_v3(3, 4, 4), upright), 3);
}

static void curved_shapes_have_exact_normals(void **state) {
    (void)state;
    /* The ellipsoid x^2/9 + y^2/36 + z^2/9 = 1 passes through (2, 4, 1), facing (2, 1, 1). */
    const gz_vec3 point = {2, 4, 1}, normal = gz_scale(gz_v3(2, 1, 1), 1 / sqrt(6));
    const sample egg = solid_at(GZ_ELLIPSOID, gz_v3(3, 6, 3), origin, upright);
    for (int step = -1; step <= 1; step++) {
        const gz_vec3 mirrored = gz_add_scaled(gz_scale(point, 2), normal, 0.1 * step);
        const sample twin = solid_at(GZ_ELLIPSOID, gz_v3(3, 6, 3), mirrored, upright);
        const gz_separation found = between(&egg, &twin);
        assert_near(found.distance, 0.1 * step, 1e-12);
        assert_vec3_near(found.normal, normal, 1e-8);
        assert_vec3_near(found.on_a, point, 1e-7);
    }
}

static void a_grain_on_a_vast_box_keeps_its_depth(void **state) {
    (void)state;
    const sample ground = solid_at(GZ_BOX, gz_v3(2e6, 1, 2e6), gz_v3(0, -1, 0), upright);
    for (gz_shape_kind kind = GZ_SPHERE; kind <= GZ_ELLIPSOID; kind++) {
        const sample grain =
            solid_at(kind, gz_v3(1e-3, 2e-3, 1e-3), gz_v3(700, 0.9e-3, -90), gz_v3(80, 20, 5));
        const gz_separation found = between(&ground, &grain);
        assert_near(found.distance, -sample_height(&grain, gz_v3(0, -1, 0)), 1e-7);
        assert_vec3_near(found.normal, gz_v3(0, 1, 0), 1e-6);
    }
}

static void a_plane_is_solid_all_the_way_down(void **state) {
    (void)state;
    const sample wall = solid_at(GZ_PLANE, origin, gz_v3(1, 5, 5), gz_v3(0, 0, -90));
    const sample can = solid_at(GZ_CYLINDER, gz_v3(1, 2, 0), gz_v3(-100, 0, 0), gz_v3(0, 0, 30));
    const gz_separation found = between(&can, &wall);
    assert_near(found.distance, -101 - 1 - sqrt(0.75), 1e-12);
    assert_vec3_near(found.normal, gz_v3(-1, 0, 0), 1e-12);
    assert_near(found.on_b.x, 1, 1e-12);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_direction_parts_two_shapes_more_than_the_normal),
        cmocka_unit_test(a_distance_is_the_same_in_either_order),
        cmocka_unit_test(moving_both_shapes_changes_no_distance),
        cmocka_unit_test(a_pair_is_dropped_only_beyond_the_reach),
        cmocka_unit_test(a_distance_scales_with_the_shapes),
        cmocka_unit_test(shapes_with_sizes_of_zero_still_have_a_unit_normal),
        cmocka_unit_test(concentric_shapes_part_the_shortest_way),
        cmocka_unit_test(crossed_box_edges_and_facing_corners_are_exact),
        cmocka_unit_test(curved_shapes_have_exact_normals),
        cmocka_unit_test(a_grain_on_a_vast_box_keeps_its_depth),
        cmocka_unit_test(a_plane_is_solid_all_the_way_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
