/* Convex hulls of every dimension. */
#include "support/shapes.h"

static const gz_hull *hull_of(gz_arena *arena, const gz_vec3 *points, size_t count) {
    const gz_hull *hull = NULL;
    assert_ok(gz_hull_build(arena, &points[0].x, count, &hull));
    return hull;
}

static double volume_of(const gz_hull *hull) {
    double volume = 0;
    for (uint32_t i = 0; i < hull->face_count; i++) {
        const uint32_t *corners = hull->corners + hull->faces[i].first;
        for (uint32_t k = 2; k < hull->faces[i].count; k++) {
            volume += gz_mat3_determinant(
                (gz_mat3){{hull->vertices[corners[0]], hull->vertices[corners[k - 1]],
                           hull->vertices[corners[k]]}});
        }
    }
    return volume / 6;
}

static void a_turned_lattice_in_single_precision_has_six_faces(void **state) {
    (void)state;
    uint64_t seed = 41;
    for (int round = 0; round < 50; round++) {
        gz_arena arena = {0};
        const gz_quat turn = round ? random_rotation(&seed) : GZ_QUAT_IDENTITY;
        gz_vec3 points[64];
        for (int i = 0; i < 64; i++) {
            const gz_vec3 p = gz_rotate(turn, gz_v3(i & 3, i >> 2 & 3, i >> 4));
            points[i] = gz_v3((float)p.x, (float)p.y, (float)p.z);
        }
        const gz_hull *hull = hull_of(&arena, points, 64);
        assert_int_equal(hull->face_count, 6);
        assert_near(volume_of(hull), 27, 1e-4);
        gz_arena_free(&arena);
    }
}

static void the_support_is_the_farthest_of_all_the_points(void **state) {
    (void)state;
    uint64_t seed = 42;
    static const double heights[] = {1, 1e-4, 1e-9, 1e-12, 0};
    for (int round = 0; round < 60; round++) {
        gz_arena arena = {0};
        const gz_quat turn = round % 4 ? random_rotation(&seed) : GZ_QUAT_IDENTITY;
        gz_vec3 points[300];
        for (int i = 0; i < 300; i++) {
            const gz_vec3 on_can = {cos(i >> 1), sin(i >> 1), i & 1};
            const gz_vec3 p = round % 3 ? random_direction(&seed) : on_can;
            points[i] = gz_rotate(turn, gz_v3(p.x, p.y, p.z * heights[round % 5]));
        }
        const gz_hull *hull = hull_of(&arena, points, 300);
        for (int probe = 0; probe < 40; probe++) {
            const gz_vec3 along = probe ? random_direction(&seed) : gz_rotate(turn, gz_v3(0, 0, 1));
            const double height = gz_dot(along, hull->vertices[gz_hull_support(hull, along)]);
            const gz_hull_face *face = &hull->faces[(uint32_t)probe % hull->face_count];
            for (int i = 0; i < 300; i++) {
                assert_true(gz_dot(along, points[i]) <= height + 1e-11);
                assert_true(gz_dot(face->normal, points[i]) <= face->offset + 1e-5);
            }
        }
        gz_arena_free(&arena);
    }
}

static void flat_straight_and_single_points_make_lesser_hulls(void **state) {
    (void)state;
    gz_arena arena = {0};
    const gz_vec3 points[] = {{1, 1, 1}, {1, 1, 1}, {3, 3, 3}, {2, 2, 2},
                              {3, 3, 0}, {1, 1, 0}, {2, 2, 1}};
    const struct {
        size_t count;
        uint32_t dimension, vertices, faces;
    } cases[] = {{1, 0, 1, 0}, {2, 0, 1, 0}, {4, 1, 2, 0}};
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        const gz_hull *hull = hull_of(&arena, points, cases[i].count);
        assert_int_equal(hull->dimension, cases[i].dimension);
        assert_int_equal(hull->vertex_count, cases[i].vertices);
        assert_int_equal(hull->face_count, cases[i].faces);
    }
    const gz_hull *flat = hull_of(&arena, points, 7);
    assert_int_equal(flat->dimension, 2);
    assert_int_equal(flat->face_count, 2);
    assert_near(fabs(flat->faces[0].normal.x), sqrt(0.5), 1e-12);
    assert_vec3_near(flat->faces[0].normal, gz_neg(flat->faces[1].normal), 0);
    gz_arena_free(&arena);
}

static void no_points_or_a_wild_one_is_refused(void **state) {
    (void)state;
    gz_arena arena = {0};
    const gz_hull *hull = NULL;
    assert_int_equal(gz_hull_build(&arena, (double[]){0, 0, 0}, 0, &hull), GRAZE_BAD_INPUT);
    assert_int_equal(gz_hull_build(&arena, (double[]){0, NAN, 0}, 1, &hull), GRAZE_BAD_INPUT);
    assert_int_equal(gz_hull_build(&arena, (double[]){0, 0, 1e300}, 1, &hull), GRAZE_BAD_INPUT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_turned_lattice_in_single_precision_has_six_faces),
        cmocka_unit_test(the_support_is_the_farthest_of_all_the_points),
        cmocka_unit_test(flat_straight_and_single_points_make_lesser_hulls),
        cmocka_unit_test(no_points_or_a_wild_one_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
