/* Manifolds: where their points are, and that they last. */
#include "geometry/convex/manifold.h"
#include "support/shapes.h"

static const gz_vec3 origin = {0, 0, 0}, upright = {0, 0, 0}, unit = {1, 1, 1};

static gz_manifold manifold_of(sample a, sample b, double reach) {
    const gz_convex first = place_sample(&a), second = place_sample(&b);
    gz_manifold manifold;
    const bool found = gz_find_manifold(&first, &second, reach, &manifold);
    assert_int_equal(found, manifold.count > 0);
    return manifold;
}

static void assert_points(gz_manifold manifold, const gz_vec3 *on_a, uint32_t count,
                          double distance) {
    assert_int_equal(manifold.count, count);
    for (uint32_t i = 0; i < count; i++) {
        double nearest = INFINITY;
        for (uint32_t k = 0; k < count; k++) {
            nearest = gz_min(nearest, gz_length(gz_sub(manifold.points[k].on_a, on_a[i])));
        }
        assert_near(nearest, 0, 1e-7);
        assert_near(manifold.points[i].distance, distance, 1e-9);
    }
}

static void every_manifold_lies_on_its_shapes_and_holds_the_deepest_point(void **state) {
    (void)state;
    uint64_t seed = 21;
    for (int round = 0; round < 8000; round++) {
        gz_arena arena = {0};
        sample a, b;
        random_pair(&seed, &arena, round, &a, &b);
        const gz_convex first = place_sample(&a), second = place_sample(&b);
        const double distance = gz_distance(&first, &second).distance;
        const double size = gz_min(sample_radius(&a), sample_radius(&b));
        const gz_manifold manifold = manifold_of(a, b, 0.03);
        double least = INFINITY;
        for (uint32_t k = 0; k < manifold.count; k++) {
            least = gz_min(least, manifold.points[k].distance);
            assert_true(manifold.points[k].distance <= 0.03);
            assert_true(sample_excess(&a, manifold.points[k].on_a) < 0.05 * size);
            assert_true(sample_excess(&b, gz_manifold_on_b(&manifold, k)) < 0.05 * size);
            for (uint32_t j = 0; j < k; j++) {
                assert_int_not_equal(manifold.points[j].id, manifold.points[k].id);
            }
        }
        assert_near(gz_min(least, 0.03), gz_min(distance, 0.03), 1e-4 * size);
        gz_arena_free(&arena);
    }
}

static void boxes_meet_at_the_corners_of_their_overlap(void **state) {
    (void)state;
    const sample lower = solid_at(GZ_BOX, unit, origin, upright);
    const gz_vec3 corners[] = {{0.5, 1, -1}, {1, 1, -1}, {1, 1, 0.75}, {0.5, 1, 0.75}};
    for (int step = -1; step <= 1; step++) {
        const sample upper = solid_at(GZ_BOX, unit, gz_v3(1.5, 2 + 0.01 * step, -0.25), upright);
        const gz_manifold manifold = manifold_of(lower, upper, 0.02);
        assert_points(manifold, corners, 4, 0.01 * step);
        assert_vec3_near(manifold.normal, gz_v3(0, 1, 0), 1e-15);
    }
    assert_int_equal(
        manifold_of(lower, solid_at(GZ_BOX, unit, gz_v3(0, 2.021, 0), upright), 0.02).count, 0);
}

static void a_lying_capsule_or_cylinder_rests_on_both_ends(void **state) {
    (void)state;
    const sample table = solid_at(GZ_BOX, gz_v3(2, 1, 2), gz_v3(0, -1, 0), upright);
    const gz_vec3 over_the_edge[] = {{0.5, 0, 0}, {2, 0, 0}};
    const gz_vec3 side_by_side[] = {{0.5, 0.74, 0}, {2, 0.74, 0}};
    for (gz_shape_kind kind = GZ_CAPSULE; kind <= GZ_CYLINDER; kind++) {
        const gz_vec3 size = {0.25, 1, 0}, lying = {0, 0, 90};
        const sample log = solid_at(kind, size, gz_v3(1.5, 0.24, 0), lying);
        assert_points(manifold_of(table, log, 0.02), over_the_edge, 2, -0.01);
        assert_points(manifold_of(solid_at(kind, size, gz_v3(1, 0.49, 0), lying),
                                  solid_at(kind, size, gz_v3(1.5, 0.98, 0), lying), 0.02),
                      side_by_side, 2, -0.01);
    }
}

static void a_standing_cylinder_rests_on_a_square_in_its_rim(void **state) {
    (void)state;
    const gz_manifold manifold =
        manifold_of(solid_at(GZ_PLANE, origin, origin, upright),
                    solid_at(GZ_CYLINDER, unit, gz_v3(0, 1, 0), gz_v3(0, 33, 0)), 0.02);
    gz_vec3 sum = origin;
    assert_int_equal(manifold.count, 4);
    for (uint32_t k = 0; k < 4; k++) {
        assert_near(gz_length(manifold.points[k].on_a), 1, 1e-12);
        sum = gz_add(sum, manifold.points[k].on_a);
    }
    assert_vec3_near(sum, origin, 1e-12);
}

static void assert_same_points(const gz_manifold *before, const gz_manifold *now, double within) {
    assert_int_equal(now->count, before->count);
    for (uint32_t k = 0; k < now->count; k++) {
        uint32_t same = 0;
        while (same + 1 < before->count && before->points[same].id != now->points[k].id) {
            same++;
        }
        assert_int_equal(before->points[same].id, now->points[k].id);
        assert_vec3_near(before->points[same].on_a, now->points[k].on_a, within);
    }
}

static void ids_outlast_the_jitter_of_a_flush_stack(void **state) {
    (void)state;
    uint64_t seed = 22;
    gz_arena arena = {0};
    double corners[24];
    for (int i = 0; i < 24; i++) {
        corners[i] = i / 3 >> i % 3 & 1 ? 1 : -1;
    }
    sample block = solid_at(GZ_HULL, unit, origin, upright);
    assert_ok(gz_hull_build(&arena, corners, 8, &block.shape.hull));
    const sample kinds[] = {solid_at(GZ_BOX, unit, origin, upright), block};
    for (int round = 0; round < 400; round++) {
        const sample lower = kinds[round % 2];
        sample upper = lower;
        upper.pose.position = gz_v3(round / 2 % 2, 1.999, 0);
        const gz_manifold before = manifold_of(lower, upper, 0.02);
        upper.pose.position = gz_add(upper.pose.position, random_vec3(&seed, -3e-4, 3e-4));
        upper.pose.rotation = gz_quat_from_rotation_vector(random_vec3(&seed, -3e-4, 3e-4));
        const gz_manifold now = manifold_of(lower, upper, 0.02);
        assert_int_equal(before.count, 4);
        assert_same_points(&before, &now, 0.005);
    }
    gz_arena_free(&arena);
}

static void the_one_point_of_a_ball_has_taken_no_corners_place(void **state) {
    (void)state;
    const gz_shape ball = {.kind = GZ_SPHERE, .size = {1, 1, 1}};
    const gz_convex a = gz_place_shape(&ball, GZ_POSE_IDENTITY);
    const gz_convex b = gz_place_shape(&ball, (gz_pose){{0, 1.9, 0}, {0, 0, 0, 1}});
    const gz_separation nearest = gz_distance(&a, &b);
    gz_manifold manifold = {.reshaped = true};
    gz_manifold_at(&a, &b, &nearest, 0, &manifold);
    assert_int_equal(manifold.count, 1);
    assert_false(manifold.reshaped);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_manifold_lies_on_its_shapes_and_holds_the_deepest_point),
        cmocka_unit_test(boxes_meet_at_the_corners_of_their_overlap),
        cmocka_unit_test(a_lying_capsule_or_cylinder_rests_on_both_ends),
        cmocka_unit_test(a_standing_cylinder_rests_on_a_square_in_its_rim),
        cmocka_unit_test(ids_outlast_the_jitter_of_a_flush_stack),
        cmocka_unit_test(the_one_point_of_a_ball_has_taken_no_corners_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
