/* Flight, friction and bounces, against the laws of mechanics. */
#include "rigid_scenes.h"

static void a_thrown_body_follows_the_parabola(void **state) {
    (void)state;
    trial *scene = after(100, SCENE(BODY("b", "velocity='3 5 0'", CUBE)));
    assert_vec3_near(position_of(scene, "/b"), gz_v3(3, 5 - G / 2, 0), 1e-12);
    close_trial(scene);
}

static void damping_is_an_exponential_decay(void **state) {
    (void)state;
    trial *scene = after(
        100,
        IN_SPACE(BODY(
            "b", "velocity='1 0 0' angularVelocity='0 1 0' linearDamping='1' angularDamping='2'",
            CUBE)));
    assert_near(velocity_of(scene, "/b").x, exp(-1), 1e-12);
    assert_near(spin_of(scene, "/b").y, exp(-2), 1e-12);
    close_trial(scene);
}

static void a_fast_tumble_keeps_its_momentum_energy_and_centre(void **state) {
    (void)state;
    trial *scene = load_scene(IN_SPACE(
        BODY("b", "angularVelocity='3 60 1'", BOX("extents='1 0.3 0.02' center='2 0 1'"))));
    const gz_state *body = state_in(scene, "/b");
    const gz_vec3 momentum = angular_momentum(body);
    const double energy = gz_body_kinetic_energy(body);
    step_scene(scene, 1000);
    assert_vec3_near(angular_momentum(body), momentum, 1e-9 * gz_length(momentum));
    assert_near(gz_body_kinetic_energy(body), energy, 1e-4 * energy);
    assert_vec3_near(gz_state_center(body, 0), gz_v3(2, 0, 1), 1e-10);
    close_trial(scene);
}

/* A symmetric top's axis circles its momentum, (1, 2, 0), at the rate of that over the moment. */
static void a_free_top_precesses_at_eulers_rate(void **state) {
    (void)state;
    trial *scene = after(100, IN_SPACE(BODY("b", "inertia='1 2 1' angularVelocity='1 1 0'", CUBE)));
    const gz_vec3 up = {0, 1, 0};
    assert_vec3_near(gz_rotate(gz_load_pose(state_in(scene, "/b")->x).rotation, up),
                     gz_rotate(gz_quat_from_rotation_vector(gz_v3(1, 2, 0)), up), 1e-4);
    close_trial(scene);
}

static void a_sliding_box_stops_after_the_braking_distance(void **state) {
    (void)state;
    trial *scene = after(200, SCENE(FLOOR BODY("b", "position='0 0.1 0' velocity='4 0 3'",
                                               BOX("extents='0.8 0.1 0.3'"))));
    const double distance = 25 / (2 * 0.5 * G);
    assert_vec3_near(position_of(scene, "/b"), gz_v3(0.8 * distance, 0.1, 0.6 * distance), 0.03);
    close_trial(scene);
}

static void friction_holds_up_to_its_limit_and_no_further(void **state) {
    (void)state;
    const char *xml =
        SCENE_WITH("dt='0.01' gravity='%g -10 0'",
                   AWAKE FLOOR BODY("b", "position='0 0.1 0'", BOX("extents='0.5 0.1 0.5'")));
    trial *scene = after(200, format_text(xml, 4.9));
    assert_near(position_of(scene, "/b").x, 0, 1e-3);
    assert_ok(try_scene(scene, format_text(xml, 5.1)));
    step_scene(scene, 200);
    assert_near(velocity_of(scene, "/b").x, 0.1 * 2, 0.005);
    close_trial(scene);
}

static void a_slab_on_a_slope_does_not_creep(void **state) {
    (void)state;
    const char *xml = SCENE_WITH(
        "dt='0.01' gravity='%g -10 0'",
        FLOOR BODY("b", "position='0 0.1 0' rotation='0 %d 0'", BOX("extents='0.5 0.1 0.5'")));
    for (int i = 0; i < 12; i++) {
        trial *scene = after(200, format_text(xml, 3.4 + 0.125 * i, i % 2 * 30));
        assert_near(position_of(scene, "/b").x, 0, 1e-3);
        assert_true(state_in(scene, "/b")->asleep);
        close_trial(scene);
    }
}

static void a_skidding_ball_and_cylinder_end_up_rolling(void **state) {
    (void)state;
    trial *scene = after(
        150, SCENE(FLOOR BODY("ball", "position='0 0.5 0' velocity='7 0 0'", BALL("radius='0.5'"))
                       BODY("can", "position='0 0.5 5' velocity='6 0 0' rotation='90 0 0'",
                            "<CylinderCollisionModel radius='0.5'/>")));
    assert_vec3_near(velocity_of(scene, "/ball"), gz_v3(5, 0, 0), 0.01);
    assert_vec3_near(spin_of(scene, "/ball"), gz_v3(0, 0, -10), 0.02);
    assert_vec3_near(velocity_of(scene, "/can"), gz_v3(4, 0, 0), 0.02);
    close_trial(scene);
}

static void a_flat_box_bounces_straight_to_the_square_of_its_restitution(void **state) {
    (void)state;
    trial *scene =
        after(70, SCENE(FLOOR BODY("b", "position='0 2.1 0'",
                                   BOX("extents='0.5 0.1 0.3' contactRestitution='0.7'"))));
    const double speed = velocity_of(scene, "/b").y;
    assert_near(position_of(scene, "/b").y - 0.1 + speed * speed / (2 * G), 0.49 * 2, 0.01);
    assert_vec3_near(spin_of(scene, "/b"), gz_v3(0, 0, 0), 0.01);
    close_trial(scene);
}

static void an_impact_below_the_threshold_does_not_bounce(void **state) {
    (void)state;
    const char *xml = IN_SPACE(
        FLOOR BODY("b", "position='0 1.1 0' velocity='0 %g 0'", BALL("contactRestitution='1'")));
    trial *scene = after(50, format_text(xml, -0.49));
    assert_near(velocity_of(scene, "/b").y, 0, 1e-3);
    assert_ok(try_scene(scene, format_text(xml, -0.51)));
    step_scene(scene, 50);
    assert_near(velocity_of(scene, "/b").y, 0.51, 1e-5);
    close_trial(scene);
}

#define ELASTIC_BALL BALL("contactRestitution='1'")
#define ROW_OF_FIVE                                                                                \
    "<Repeat index='i' count='5'>" BODY("b{i}", "position='{2 * i}  0 0'", ELASTIC_BALL) "</Repeat>"

static void a_blow_passes_down_a_row_of_touching_balls(void **state) {
    (void)state;
    trial *scene = after(100, IN_SPACE(ROW_OF_FIVE BODY(
                                  "cue", "position='11 0 0' velocity='-3 0 0'", ELASTIC_BALL)));
    assert_vec3_near(velocity_of(scene, "/b0"), gz_v3(-3, 0, 0), 1e-4);
    assert_near(position_of(scene, "/b0").x, -2, 1e-3);
    assert_vec3_near(velocity_of(scene, "/b3"), gz_v3(0, 0, 0), 1e-4);
    assert_vec3_near(velocity_of(scene, "/cue"), gz_v3(0, 0, 0), 1e-4);
    close_trial(scene);
}

static void contact_forces_account_for_the_change_of_momentum(void **state) {
    (void)state;
    trial *scene = load_scene(
        SCENE(FLOOR BODY("b", "position='0 1 0' rotation='20 0 30' velocity='2 -3 0' mass='2'",
                         BOX("extents='0.3 0.2 0.4' contactRestitution='0.4'"))));
    for (int i = 0; i < 100; i++) {
        const gz_vec3 before = velocity_of(scene, "/b");
        step_scene(scene, 1);
        const gz_vec3 net = gz_scale(gz_sub(velocity_of(scene, "/b"), before), 2 / 0.01);
        assert_vec3_near(gz_add(force_on(scene, "/b"), gz_v3(0, -2 * G, 0)), net, 0.01);
    }
    close_trial(scene);
}

static void a_kinematic_platform_carries_its_load(void **state) {
    (void)state;
    trial *scene =
        after(200, SCENE(BODY("lift", "motion='kinematic' velocity='0.5 0.2 0'",
                              BOX("extents='3 0.5 3'")) BODY("b", "position='0 1 0'", CUBE)));
    assert_vec3_near(position_of(scene, "/lift"), gz_v3(1, 0.4, 0), 1e-12);
    assert_vec3_near(velocity_of(scene, "/b"), gz_v3(0.5, 0.2, 0), 1e-3);
    assert_near(position_of(scene, "/b").y, 1.4, 2e-3);
    close_trial(scene);
}

static void a_model_without_response_is_detected_but_not_felt(void **state) {
    (void)state;
    trial *scene = after(
        50, SCENE(FIXED("zone", BALL("radius='5' contactResponse='nullptr'")) BODY("b", "", CUBE)));
    assert_int_equal(scene->world->found.touches.count, 1);
    assert_near(position_of(scene, "/b").y, -G / 8, 1e-12);
    close_trial(scene);
}

static void a_stiff_penalty_contact_is_stable_and_carries_the_weight(void **state) {
    (void)state;
    trial *scene = after(
        300, SCENE("<CollisionResponse response='PenalityContactForceField'/>" FIXED(
                 "floor", "<PlaneCollisionModel contactStiffness='1000'/>")
                       BODY("b", "position='0 1.05 0' mass='2'", BALL("contactStiffness='1000'"))));
    assert_near(position_of(scene, "/b").y, 1 - 2 * G / 1e6, 1e-6);
    assert_vec3_near(force_on(scene, "/b"), gz_v3(0, 2 * G, 0), 0.01);
    close_trial(scene);
}

static void a_mechanical_object_without_a_solver_is_an_obstacle(void **state) {
    (void)state;
    const char *xml =
        SCENE("<ConvexIntersection/><ImpulseResponse/>" BODY("b", "position='0 1.5 0'", CUBE)
                  FIXED("soft", "<MechanicalObject/>" BALL("simulated='%d'")));
    for (int simulated = 0; simulated < 2; simulated++) {
        trial *scene = after(20, format_text(xml, simulated));
        assert_near(position_of(scene, "/b").y, 1.5, 1e-3);
        close_trial(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thrown_body_follows_the_parabola),
        cmocka_unit_test(damping_is_an_exponential_decay),
        cmocka_unit_test(a_fast_tumble_keeps_its_momentum_energy_and_centre),
        cmocka_unit_test(a_free_top_precesses_at_eulers_rate),
        cmocka_unit_test(a_sliding_box_stops_after_the_braking_distance),
        cmocka_unit_test(friction_holds_up_to_its_limit_and_no_further),
        cmocka_unit_test(a_slab_on_a_slope_does_not_creep),
        cmocka_unit_test(a_skidding_ball_and_cylinder_end_up_rolling),
        cmocka_unit_test(a_flat_box_bounces_straight_to_the_square_of_its_restitution),
        cmocka_unit_test(an_impact_below_the_threshold_does_not_bounce),
        cmocka_unit_test(a_blow_passes_down_a_row_of_touching_balls),
        cmocka_unit_test(contact_forces_account_for_the_change_of_momentum),
        cmocka_unit_test(a_kinematic_platform_carries_its_load),
        cmocka_unit_test(a_model_without_response_is_detected_but_not_felt),
        cmocka_unit_test(a_stiff_penalty_contact_is_stable_and_carries_the_weight),
        cmocka_unit_test(a_mechanical_object_without_a_solver_is_an_obstacle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
