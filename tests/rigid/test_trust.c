/* Contact off the easy path: thin, pressed, whirling, rocking, nearly missed and nearly still. */
#include "rigid_scenes.h"

#define SPACE_AT_60_HZ(parts) SCENE_WITH("dt='0.0166667' gravity='0 0 0'", parts)
#define ICE FIXED("floor", "<PlaneCollisionModel contactFriction='0'/>")
#define SMALL_CUBE BOX("extents='0.1 0.1 0.1'")

static void millimetres_move_as_metres_do(void **state) {
    (void)state;
    const char *xml =
        SCENE_WITH("dt='0.0166667' gravity='0 {-9.81 * k} 0'",
                   "<Param name='k' value='%d'/>" FLOOR BODY(
                       "b", "position='0 {0.3 * k} 0' rotation='20 0 30'",
                       BOX("extents='{0.02 * k} {0.01 * k} {0.03 * k}' contactRestitution='0.4'")));
    trial *metres = after(25, format_text(xml, 1)),
          *millimetres = after(25, format_text(xml, 1000));
    assert_true(gz_length(spin_of(metres, "/b")) > 1);
    assert_vec3_near(gz_scale(position_of(millimetres, "/b"), 1e-3), position_of(metres, "/b"),
                     1e-4);
    close_trial(metres);
    close_trial(millimetres);
}

#define LEANING BODY("b", "position='0 0.8 0' rotation='10 0 20'", CUBE)

static void a_hasty_island_changes_no_bit_of_a_calm_one(void **state) {
    (void)state;
    trial *alone = after(40, AT_60_HZ(FLOOR LEANING));
    trial *beside = after(
        40, AT_60_HZ(FLOOR LEANING BODY("stick", "position='50 0.4 0' angularVelocity='0 0 100'",
                                        BOX("extents='0.3 0.01 0.01'"))));
    assert_memory_equal(state_in(alone, "/b")->x, state_in(beside, "/b")->x, 7 * sizeof(double));
    close_trial(alone);
    close_trial(beside);
}

static trial *pressed(const char *solver) {
    trial *scene = load_scene(
        format_text(AT_60_HZ("%s" FIXED("table", BOX("center='0 -0.005 0' extents='1 0.005 1'"))
                                 BODY("b", "position='0 0.01 0'", BOX("extents='0.01 0.01 0.01'"))),
                    solver));
    for (int i = 0; i < 30; i++) {
        assert_ok(graze_apply_force(scene->simulation, 0, 0, (double[6]){0, -50}));
        step_scene(scene, 1);
    }
    return scene;
}

static void a_force_does_not_press_a_cube_through_a_table(void **state) {
    (void)state;
    trial *scene = pressed("");
    assert_near(position_of(scene, "/b").y, 0.01, 2e-4);
    assert_near(force_on(scene, "/b").y, 50 + 0.008 * G, 0.1);
    assert_string_equal(scene->messages, "");
    close_trial(scene);
}

#define WHIRLING(solver)                                                                           \
    SPACE_AT_60_HZ(solver FIXED("wall", BOX("center='%g 0 0' extents='0.002 1 1'"))                \
                       BODY("b", "angularVelocity='0 0 600'", BOX("extents='0.003 0.3 0.003'")))

static void a_whirling_stick_strikes_a_thin_wall_only_if_it_reaches(void **state) {
    (void)state;
    trial *scene = after(10, format_text(WHIRLING(""), 0.31));
    assert_vec3_near(spin_of(scene, "/b"), gz_v3(0, 0, 600), 1e-3);
    assert_ok(try_scene(scene, format_text(WHIRLING(""), 0.25)));
    const double first = energy_of(scene);
    step_scene(scene, 10);
    assert_true(position_of(scene, "/b").x < -1 && energy_of(scene) < first);
    assert_string_equal(scene->messages, "");
    close_trial(scene);
}

static void too_few_substeps_are_told_with_the_step_and_the_node(void **state) {
    (void)state;
    trial *scene = after(3, format_text(WHIRLING("<RigidSolver maxSubsteps='8'/>"), 0.25));
    assert_contains(scene->messages, "/b: at step 1 it moves or turns too fast");
    close_trial(scene);
    scene = pressed("<RigidSolver substeps='4'/>");
    assert_contains(scene->messages, "its load is too great");
    close_trial(scene);
}

#define FLYER BODY("b", "position='%g 0.22 0' velocity='%g 0 0'", SMALL_CUBE)
#define WALL_OF_BOXES                                                                              \
    "<Repeat index='i' count='100'>" BODY(                                                         \
        "w{i}", "position='{i %% 10 / 5} {-floor(i / 10) / 5} 0'", SMALL_CUBE) "</Repeat>"

static void a_near_miss_stays_a_miss(void **state) {
    (void)state;
    for (int i = 0; i < 8; i++) {
        const double start = -1 - 0.021 * i, speed = 4 + 3 * i;
        trial *post =
            after(20, format_text(SPACE_AT_60_HZ(FIXED("post", SMALL_CUBE) FLYER), start, speed));
        trial *wall = after(20, format_text(SPACE_AT_60_HZ(WALL_OF_BOXES FLYER), start, speed));
        assert_vec3_near(velocity_of(post, "/b"), gz_v3(speed, 0, 0), 1e-4);
        assert_vec3_near(velocity_of(wall, "/b"), gz_v3(speed, 0, 0), 1e-4);
        close_trial(post);
        close_trial(wall);
    }
}

/* The first gap closes exactly as the fifth step ends. */
static void restitution_holds_wherever_the_touch_falls_and_none_is_none(void **state) {
    (void)state;
    const char *xml =
        IN_SPACE(BODY("a", "velocity='2 0 0'", BOX("extents='0.5 0.1 0.1' contactRestitution='%d'"))
                     BODY("b", "position='%.17g 0 0'", BOX("extents='0.5 0.1 0.1'")));
    for (int i = 0; i < 12; i++) {
        const int restitution = i % 2;
        trial *scene = after(30, format_text(xml, restitution, 1.1 + 0.0019 * (i - restitution)));
        assert_vec3_near(velocity_of(scene, "/b"), gz_v3(1 + restitution, 0, 0), 0.005);
        assert_vec3_near(spin_of(scene, "/b"), gz_v3(0, 0, 0), 0.02);
        close_trial(scene);
    }
}

static void an_egg_on_ice_rocks_on_and_gains_nothing(void **state) {
    (void)state;
    trial *scene =
        load_scene(AT_60_HZ(ICE BODY("b", "position='0 0.11 0' rotation='0 0 15' mass='1'",
                                     "<EllipsoidCollisionModel radii='0.2 0.1 0.15'/>")));
    const double first = energy_of(scene), at_rest = 0.1 * G;
    for (int i = 0; i < 600; i++) {
        step_scene(scene, 1);
        assert_true(energy_of(scene) < 1.01 * first);
    }
    assert_true(energy_of(scene) - at_rest > 0.4 * (first - at_rest));
    close_trial(scene);
}

static void a_rider_keeps_its_place_on_a_turntable(void **state) {
    (void)state;
    trial *scene = after(
        600,
        AT_60_HZ(BODY("table", "motion='kinematic' position='0 -0.1 0' angularVelocity='0 4 0'",
                      "<CylinderCollisionModel radius='1' halfLength='0.1'/>")
                     BODY("b", "position='0.2 0.02 0' velocity='0 0 -0.8' angularVelocity='0 4 0'",
                          BOX("extents='0.02 0.02 0.02'"))));
    assert_near(hypot(position_of(scene, "/b").x, position_of(scene, "/b").z), 0.2, 0.004);
    close_trial(scene);
}

static void a_small_fast_ball_rolls_level(void **state) {
    (void)state;
    trial *scene = after(
        240,
        AT_60_HZ(FLOOR BODY("b", "position='0 0.01 0' velocity='2 0 0' angularVelocity='0 0 -200'",
                            BALL("radius='0.01'"))));
    assert_vec3_near(position_of(scene, "/b"), gz_v3(8, 0.01, 0), 0.01);
    assert_near(position_of(scene, "/b").y, 0.01, 1e-4);
    close_trial(scene);
}

static void bodies_that_start_in_overlap_part_without_speed(void **state) {
    (void)state;
    trial *scene =
        after(120, IN_SPACE(BODY("a", "", CUBE) BODY("b", "position='0.6 0.2 0.1'", CUBE)));
    assert_near(gz_length(gz_sub(position_of(scene, "/b"), position_of(scene, "/a"))), 1.1, 0.1);
    assert_true(energy_of(scene) < 1000 * 0.02 * 0.02);
    close_trial(scene);
}

static void only_true_rest_is_sleep(void **state) {
    (void)state;
    const char *coasting = AT_60_HZ("<RigidSolver %s/>" FLOOR BODY(
        "b", "position='0 0.5 0' velocity='0.003 0 0' angularVelocity='0 0 -0.006'",
        BALL("radius='0.5'")));
    trial *scene = after(300, format_text(coasting, ""));
    assert_near(position_of(scene, "/b").x, 0.015, 1e-4);
    close_trial(scene);
    scene = after(300, format_text(coasting, "sleepSpeed='0.05' sleepTime='2'"));
    assert_near(position_of(scene, "/b").x, 0.006, 2e-4);
    close_trial(scene);
    scene = after(300, SCENE_WITH("dt='0.0166667' gravity='0.0342 -9.81 0'",
                                  FLOOR BODY("b", "position='0 0.5 0'", BALL("radius='0.5'"))));
    assert_near(position_of(scene, "/b").x, 5.0 / 7 * 0.0342 * 25 / 2, 0.003);
    close_trial(scene);
    scene =
        after(400, AT_60_HZ(FLOOR BODY("b", "position='0 1.1 0' rotation='0 0 0.01'",
                                       "<CapsuleCollisionModel radius='0.1' halfLength='1'/>")));
    assert_near(position_of(scene, "/b").y, 0.1, 0.01);
    close_trial(scene);
}

static void bodies_do_not_sleep_while_they_are_parted(void **state) {
    (void)state;
    trial *scene = after(240, SPACE_AT_60_HZ("<RigidSolver sleepTime='0.1'/>" BODY("a", "", CUBE)
                                                 BODY("b", "position='0.1 0 0'", CUBE)));
    assert_near(position_of(scene, "/b").x - position_of(scene, "/a").x, 1.02, 0.03);
    close_trial(scene);
}

static void a_mesh_passes_close_over_a_large_island(void **state) {
    (void)state;
    const char *xml = SPACE_AT_60_HZ(WALL_OF_BOXES BODY(
        "b", "position='%g 0.11 -0.1' velocity='%g 0 0'",
        "<TriangleCollisionModel position='" CUBE_POINTS "' quads='" CUBE_QUADS "'/>"));
    for (int i = 0; i < 8; i++) {
        const double speed = 4 + 3 * i;
        trial *wall = after(20, format_text(xml, -1.5 - 0.021 * i, speed));
        assert_vec3_near(velocity_of(wall, "/b"), gz_v3(speed, 0, 0), 1e-4);
        close_trial(wall);
    }
}

/* All move, so that no blow would stand out. */
static void a_mesh_passes_close_over_a_large_island_that_moves(void **state) {
    (void)state;
    const char *xml = SPACE_AT_60_HZ("<Repeat index='i' count='100'>" BODY(
        "w{i}", "position='{i %% 10 / 5} {-floor(i / 10) / 5} 0' velocity='%g 0 0'",
        SMALL_CUBE) "</Repeat>" BODY("b", "mass='1' position='%g 0.11 -0.1' velocity='%g 0 0'",
                                     "<TriangleCollisionModel position='" CUBE_POINTS
                                     "' quads='" CUBE_QUADS "'/>"));
    for (int i = 0; i < 6; i++) {
        const double speed = 3 + 2 * i;
        trial *wall = after(20, format_text(xml, -speed, -1.5 - 0.021 * i, speed));
        assert_vec3_near(velocity_of(wall, "/b"), gz_v3(speed, 0, 0), 1e-4);
        close_trial(wall);
    }
}

static void a_stack_of_small_plates_does_not_sink_at_first(void **state) {
    (void)state;
    trial *scene = after(60, AT_60_HZ(FLOOR "<Repeat index='i' count='8'>" BODY(
                                 "b{i}", "position='0 {0.0008 + 0.0016 * i} 0'",
                                 BOX("extents='0.007 0.0008 0.007'")) "</Repeat>"));
    assert_near(position_of(scene, "/b7").y, 0.012, 0.003 * 0.012);
    assert_true(state_in(scene, "/b7")->asleep);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(millimetres_move_as_metres_do),
        cmocka_unit_test(a_hasty_island_changes_no_bit_of_a_calm_one),
        cmocka_unit_test(a_force_does_not_press_a_cube_through_a_table),
        cmocka_unit_test(a_whirling_stick_strikes_a_thin_wall_only_if_it_reaches),
        cmocka_unit_test(too_few_substeps_are_told_with_the_step_and_the_node),
        cmocka_unit_test(a_near_miss_stays_a_miss),
        cmocka_unit_test(restitution_holds_wherever_the_touch_falls_and_none_is_none),
        cmocka_unit_test(an_egg_on_ice_rocks_on_and_gains_nothing),
        cmocka_unit_test(a_rider_keeps_its_place_on_a_turntable),
        cmocka_unit_test(a_small_fast_ball_rolls_level),
        cmocka_unit_test(bodies_that_start_in_overlap_part_without_speed),
        cmocka_unit_test(only_true_rest_is_sleep),
        cmocka_unit_test(bodies_do_not_sleep_while_they_are_parted),
        cmocka_unit_test(a_mesh_passes_close_over_a_large_island),
        cmocka_unit_test(a_mesh_passes_close_over_a_large_island_that_moves),
        cmocka_unit_test(a_stack_of_small_plates_does_not_sink_at_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
