/* The public fits and overlap tests. */
#include "geometry/convex/distance.h"
#include "support/shapes.h"

#include <graze/geometry.h>

static gz_pose pose_of(const double center[3], const double q[4]) {
    return (gz_pose){gz_load3(center), {q[0], q[1], q[2], q[3]}};
}

static double product(const double v[3]) {
    return v[0] * v[1] * v[2];
}

static void assert_in_aabb(const graze_aabb *box, gz_vec3 point) {
    for (int k = 0; k < 3; k++) {
        assert_true(box->min[k] <= gz_axis(point, k) && gz_axis(point, k) <= box->max[k]);
    }
}

static void assert_fits_hold(const gz_vec3 *points, size_t count, gz_pose pose) {
    double placement[7];
    gz_store_pose(placement, pose);
    graze_sphere centroid, smallest;
    graze_aabb own, placed;
    graze_obb box;
    graze_ellipsoid egg;
    assert_ok(graze_fit_centroid_sphere(&points->x, count, &centroid));
    assert_ok(graze_fit_smallest_sphere(&points->x, count, &smallest));
    assert_ok(graze_fit_aabb(&points->x, count, NULL, &own));
    assert_ok(graze_fit_aabb(&points->x, count, placement, &placed));
    assert_ok(graze_fit_obb(&points->x, count, &box));
    assert_ok(graze_fit_ellipsoid(&points->x, count, &egg));
    const graze_aabb refitted = graze_refit_aabb(&own, placement);
    assert_true(smallest.radius <= centroid.radius * (1 + 1e-9));
    assert_true(gz_length(gz_load3(egg.radii)) <= 3 * smallest.radius + 1e-6);
    for (size_t i = 0; i < count; i++) {
        assert_true(gz_length(gz_sub(points[i], gz_load3(centroid.center))) <= centroid.radius);
        assert_true(gz_length(gz_sub(points[i], gz_load3(smallest.center))) <= smallest.radius);
        assert_in_aabb(&own, points[i]);
        assert_in_aabb(&placed, gz_to_world(pose, points[i]));
        assert_in_aabb(&refitted, gz_to_world(pose, points[i]));
        const gz_vec3 in_box = gz_to_local(pose_of(box.center, box.orientation), points[i]);
        const gz_vec3 in_egg = gz_to_local(pose_of(egg.center, egg.orientation), points[i]);
        double squared = 0;
        for (int k = 0; k < 3; k++) {
            assert_true(fabs(gz_axis(in_box, k)) <= box.extents[k]);
            squared += gz_axis(in_egg, k) == 0 ? 0 : pow(gz_axis(in_egg, k) / egg.radii[k], 2);
        }
        assert_true(squared <= 1);
    }
}

static void every_fit_contains_every_point(void **state) {
    (void)state;
    static const gz_vec3 shapes[] = {{1, 1, 1},       {5, 1, 0.2}, {1, 1, 1e-7}, {1, 2, 0},
                                     {1, 1e-9, 1e-9}, {3, 0, 0},   {0, 0, 0}};
    uint64_t seed = 51;
    for (int round = 0; round < 140; round++) {
        const gz_vec3 far = gz_scale(random_direction(&seed), round % 5 ? 1 : 1e4);
        const gz_pose pose = {far, round % 4 ? random_rotation(&seed) : GZ_QUAT_IDENTITY};
        gz_vec3 points[400];
        const size_t count = round < 7 ? 400 : 1 + (size_t)random_between(&seed, 0, 30);
        for (size_t i = 0; i < count; i++) {
            points[i] = gz_to_world(pose, gz_mul_each(random_direction(&seed), shapes[round % 7]));
        }
        assert_fits_hold(points, count, pose);
    }
}

/* The corners of a box, and a crowd along one diagonal that would mislead a covariance. */
static void fill_box(gz_vec3 points[108], gz_vec3 half, gz_pose pose) {
    for (int i = 0; i < 108; i++) {
        const gz_vec3 corner = {i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1};
        const gz_vec3 local = i < 8 ? corner : gz_scale(gz_v3(1, 1, 1), i / 108.0);
        points[i] = gz_to_world(pose, gz_mul_each(local, half));
    }
}

static void the_fits_round_a_box_are_the_known_ones(void **state) {
    (void)state;
    uint64_t seed = 52;
    for (int round = 0; round < 10; round++) {
        const gz_vec3 center = random_vec3(&seed, -9, 9);
        gz_vec3 points[108];
        fill_box(points, gz_v3(1, 2, 2), (gz_pose){center, random_rotation(&seed)});
        graze_sphere ball;
        graze_obb box;
        graze_ellipsoid egg;
        assert_ok(graze_fit_smallest_sphere(&points->x, 108, &ball));
        assert_ok(graze_fit_obb(&points->x, 108, &box));
        assert_ok(graze_fit_ellipsoid(&points->x, 108, &egg));
        assert_near(ball.radius, 3, 1e-12);
        assert_vec3_near(gz_load3(ball.center), center, 1e-9);
        assert_near(product(box.extents), 4, 1e-9);
        assert_near(product(egg.radii), 4 * sqrt(27), 1e-4);
    }
}

static void the_centroid_sphere_follows_the_crowd(void **state) {
    (void)state;
    const double points[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 8, 0, 0};
    graze_sphere ball;
    assert_ok(graze_fit_centroid_sphere(points, 4, &ball));
    assert_vec3_near(gz_load3(ball.center), gz_v3(2, 0, 0), 0);
    assert_near(ball.radius, 6, 1e-14);
}

/* The best box round a regular tetrahedron lies on none of its faces: those are twice as large. */
static void a_box_is_refined_beyond_the_faces_of_the_hull(void **state) {
    (void)state;
    uint64_t seed = 53;
    for (int round = 0; round < 20; round++) {
        const gz_quat turn = random_rotation(&seed);
        gz_vec3 points[] = {{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}};
        for (int i = 0; i < 4; i++) {
            points[i] = gz_rotate(turn, points[i]);
        }
        graze_obb box;
        assert_ok(graze_fit_obb(&points->x, 4, &box));
        assert_near(product(box.extents), 1, 1e-3);
    }
}

static void bad_points_are_refused(void **state) {
    (void)state;
    graze_sphere ball = {.radius = 7};
    graze_aabb box;
    graze_obb turned;
    const double sound[3] = {0, 0, 0}, wild[3] = {0, INFINITY, 0}, no_turn[7] = {0};
    assert_int_equal(graze_fit_smallest_sphere(sound, 0, &ball), GRAZE_BAD_INPUT);
    assert_int_equal(graze_fit_centroid_sphere(wild, 1, &ball), GRAZE_BAD_INPUT);
    assert_int_equal(graze_fit_obb(NULL, 1, &turned), GRAZE_BAD_INPUT);
    assert_int_equal(graze_fit_ellipsoid(sound, 1, NULL), GRAZE_BAD_INPUT);
    assert_int_equal(graze_fit_aabb(sound, 1, no_turn, &box), GRAZE_BAD_INPUT);
    assert_near(ball.radius, 7, 0);
}

static void volumes_that_only_touch_overlap(void **state) {
    (void)state;
    for (int apart = 0; apart < 2; apart++) {
        const double x = 3 + apart * 1e-9;
        assert_int_equal(
            graze_spheres_overlap(&(graze_sphere){{0, 0, 0}, 2}, &(graze_sphere){{x, 4, 0}, 3}),
            !apart);
        assert_int_equal(graze_aabbs_overlap(&(graze_aabb){{0, 0, 0}, {3, 1, 1}},
                                             &(graze_aabb){{x, 1, 1}, {4, 2, 2}}),
                         !apart);
        assert_int_equal(graze_obbs_overlap(&(graze_obb){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}},
                                            &(graze_obb){{x, 0, 0}, {0, 0, 1, 1}, {5, 2, 1}}),
                         !apart);
        assert_int_equal(graze_obb2s_overlap(&(graze_obb2){{0, 0}, {1, 0}, {1, 1}},
                                             &(graze_obb2){{x, 0}, {0, 1}, {5, 2}}),
                         !apart);
        assert_int_equal(
            graze_ellipsoids_overlap(&(graze_ellipsoid){{0, 0, 0}, {0, 0, 0, 1}, {1, 4, 2}},
                                     &(graze_ellipsoid){{x, 0, 0}, {0, 0, 1, 1}, {5, 2, 1}}),
            !apart);
    }
}

static graze_obb obb_of(const sample *box) {
    const gz_vec3 at = box->pose.position, half = box->shape.size;
    const gz_quat q = box->pose.rotation;
    return (graze_obb){{at.x, at.y, at.z}, {q.x, q.y, q.z, q.w}, {half.x, half.y, half.z}};
}

/* The hull of a box's corners takes another way through the code than its separating axes. */
static double distance_of_hulls(const sample *a, const sample *b) {
    gz_arena arena = {0};
    gz_convex hulls[2];
    for (int k = 0; k < 2; k++) {
        gz_vec3 points[108];
        gz_shape shape = {.kind = GZ_HULL};
        fill_box(points, (k ? b : a)->shape.size, GZ_POSE_IDENTITY);
        assert_ok(gz_hull_build(&arena, &points->x, 8, &shape.hull));
        hulls[k] = gz_place_shape(&shape, (k ? b : a)->pose);
    }
    const double distance = gz_distance(&hulls[0], &hulls[1]).distance;
    gz_arena_free(&arena);
    return distance;
}

static void the_separating_axes_agree_with_the_distance_parallel_edges_too(void **state) {
    (void)state;
    uint64_t seed = 54;
    for (int round = 0; round < 1500; round++) {
        sample a, b;
        random_pair(&seed, NULL, GZ_BOX + GZ_PLANE * GZ_BOX, &a, &b);
        const double distance = distance_of_hulls(&a, &b);
        const graze_obb first = obb_of(&a), second = obb_of(&b);
        assert_true(fabs(distance) < 1e-9 || graze_obbs_overlap(&first, &second) == (distance < 0));
    }
}

static void rectangles_overlap_as_tall_boxes_do(void **state) {
    (void)state;
    uint64_t seed = 55;
    for (int round = 0; round < 2000; round++) {
        graze_obb2 flat[2];
        graze_obb tall[2];
        for (int k = 0; k < 2; k++) {
            const gz_vec3 at = random_vec3(&seed, -2, 2), half = random_vec3(&seed, 0, 2);
            flat[k] = (graze_obb2){{at.x, at.y}, {cos(at.z), sin(at.z)}, {half.x, half.y}};
            tall[k] = (graze_obb){
                {at.x, at.y, 0}, {0, 0, sin(at.z / 2), cos(at.z / 2)}, {half.x, half.y, 1}};
        }
        assert_int_equal(graze_obb2s_overlap(&flat[0], &flat[1]),
                         graze_obbs_overlap(&tall[0], &tall[1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fit_contains_every_point),
        cmocka_unit_test(the_fits_round_a_box_are_the_known_ones),
        cmocka_unit_test(the_centroid_sphere_follows_the_crowd),
        cmocka_unit_test(a_box_is_refined_beyond_the_faces_of_the_hull),
        cmocka_unit_test(bad_points_are_refused),
        cmocka_unit_test(volumes_that_only_touch_overlap),
        cmocka_unit_test(the_separating_axes_agree_with_the_distance_parallel_edges_too),
        cmocka_unit_test(rectangles_overlap_as_tall_boxes_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
