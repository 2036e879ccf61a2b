/* A body's mass and inertia, against the textbook's formulas. */
#include "rigid_scenes.h"

#include "base/elementary.h"

static void expect_body(const char *attributes, const char *shapes, double mass, gz_vec3 center,
                        gz_vec3 moments) {
    trial *scene = load_scene(format_text(SCENE(BODY("b", "%s", "%s")), attributes, shapes));
    const gz_state *state = state_in(scene, "/b");
    const gz_pose pose = gz_body_pose(state);
    const gz_mat3 axes = gz_quat_matrix(pose.rotation);
    const gz_mat3 inertia = gz_mat3_mul(gz_mat3_mul(axes, gz_mat3_diagonal(state->body->moments)),
                                        gz_mat3_transpose(axes));
    assert_near(state->body->mass, mass, 1e-12 * mass);
    assert_vec3_near(pose.position, center, 1e-12);
    for (int i = 0; i < 3; i++) {
        assert_vec3_near(inertia.row[i], gz_mat3_diagonal(moments).row[i], 1e-10 * mass);
    }
    close_trial(scene);
}

static void each_solid_has_its_textbook_moments(void **state) {
    (void)state;
    const gz_vec3 origin = {0, 0, 0};
    const double ball = 1000 * 4 * GZ_PI / 3;
    expect_body("", BALL("radius='1'"), ball, origin, gz_scale(gz_v3(0.4, 0.4, 0.4), ball));
    expect_body("mass='3'", BOX("extents='1 2 3'"), 3, origin, gz_v3(13, 10, 5));
    expect_body("mass='5'", "<EllipsoidCollisionModel radii='1 2 3'/>", 5, origin,
                gz_v3(13, 10, 5));
    expect_body("density='1'", "<CylinderCollisionModel radius='2' halfLength='3'/>", 24 * GZ_PI,
                origin, gz_scale(gz_v3(4, 2, 4), 24 * GZ_PI));
    /* A barrel of 2 pi, and two caps of 4 pi / 3 with 2/5 + 1 + 3/4 about the middle. */
    const double across = 2 * (1.0 / 4 + 1.0 / 3) + 4.0 / 3 * 2.15, along = 1 + 4.0 / 3 * 0.4;
    expect_body("density='1'", "<CapsuleCollisionModel radius='1' halfLength='1'/>", 10 * GZ_PI / 3,
                origin, gz_scale(gz_v3(across, along, across), GZ_PI));
}

static void a_hull_and_a_closed_mesh_weigh_as_the_box_they_are(void **state) {
    (void)state;
    const gz_vec3 center = {1, 2, 3}, moments = {208, 160, 80};
    expect_body("density='1'", "<ConvexHullCollisionModel scale='2 4 6' points='" CUBE_POINTS "'/>",
                48, center, moments);
    expect_body("density='1'",
                "<TriangleCollisionModel scale='2 4 6' position='" CUBE_POINTS
                "' quads='" CUBE_QUADS "'/>",
                48, center, moments);
}

static void an_open_mesh_is_a_sheet(void **state) {
    (void)state;
    expect_body("mass='12'",
                "<TriangleCollisionModel position='0 0 0  1 0 0  1 2 0  0 2 0' quads='0 1 2 3'/>",
                12, gz_v3(0.5, 1, 0), gz_v3(4, 1, 5));
}

static void a_compound_follows_the_parallel_axis_theorem(void **state) {
    (void)state;
    expect_body("density='6'",
                CUBE FIXED("part", BOX("extents='0.5 0.5 0.5' center='4 0 0' rotation='90 0 0'")),
                12, gz_v3(2, 0, 0), gz_v3(2, 50, 50));
    expect_body("mass='3'", BOX("extents='1 2 3' rotation='0 0 90'"), 3, gz_v3(0, 0, 0),
                gz_v3(10, 13, 5));
}

static void given_moments_replace_those_of_the_shapes(void **state) {
    (void)state;
    expect_body("mass='2' inertia='1 2 3'", BALL("center='0 1 0'"), 2, gz_v3(0, 1, 0),
                gz_v3(1, 2, 3));
}

static void impossible_bodies_are_refused_by_attribute(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"mass='0'", "motion=\"static\""},
        {"mass='-1'", "mass"},
        {"mass='1e200'", "mass"},
        {"mass='1' density='2'", "not both"},
        {"orientation='0 0 0 1' rotation='1 0 0'", "not both"},
        {"motion='static' velocity='1 0 0'", "kinematic"},
        {"inertia='1 0 1'", "inertia"},
    };
    for (size_t i = 0; i < GZ_COUNT(faults); i++) {
        assert_contains(refusal_of(format_text(SCENE(BODY("b", "%s", CUBE)), faults[i][0])),
                        faults[i][1]);
    }
    assert_contains(refusal_of(SCENE(BODY("b", "", "<PlaneCollisionModel/>"))), "dynamic body");
    assert_contains(refusal_of(SCENE(BODY("b", "", "<RigidBody/>"))), "a state already");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_solid_has_its_textbook_moments),
        cmocka_unit_test(a_hull_and_a_closed_mesh_weigh_as_the_box_they_are),
        cmocka_unit_test(an_open_mesh_is_a_sheet),
        cmocka_unit_test(a_compound_follows_the_parallel_axis_theorem),
        cmocka_unit_test(given_moments_replace_those_of_the_shapes),
        cmocka_unit_test(impossible_bodies_are_refused_by_attribute),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
