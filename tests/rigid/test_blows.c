/* Blows that must pass through other bodies, which sweeps alone carry too slowly. */
#include "rigid_scenes.h"

#define SPACE_AT_60_HZ(parts) SCENE_WITH("dt='0.0166667' gravity='0 0 0'", parts)
#define ROW(shape)                                                                                 \
    "<Repeat index='i' count='%d'>" BODY("b{i}", "mass='1' position='{%g * i} 0 0'",               \
                                         shape) "</Repeat>"

static void a_heavy_ram_stops_dead_behind_light_bodies(void **state) {
    (void)state;
    const char *xml =
        SPACE_AT_60_HZ(ROW(CUBE) FIXED("wall", BOX("center='%d 0 0' extents='0.5 2 2'"))
                           BODY("ram", "mass='100' position='-1.4 0 0' velocity='9 0 0'", CUBE));
    static const int counts[] = {1, 5, 40};
    for (size_t i = 0; i < GZ_COUNT(counts); i++) {
        trial *scene = after(20, format_text(xml, counts[i], 1.0, counts[i]));
        assert_near(velocity_of(scene, "/ram").x, 0, (counts[i] > 1 ? 0.002 : 0.02) * 9);
        assert_near(gz_length(velocity_of(scene, "/ram")), 0, 0.05 * 9);
        assert_string_equal(scene->messages, "");
        close_trial(scene);
    }
}

static void assert_row_moves_at(trial *scene, int count, double speed, double tolerance) {
    for (int i = 0; i < count; i++) {
        assert_vec3_near(velocity_of(scene, format_text("/b%d", i)), gz_v3(speed, 0, 0), tolerance);
    }
    assert_string_equal(scene->messages, "");
    close_trial(scene);
}

static void a_struck_row_moves_off_as_one(void **state) {
    (void)state;
    const char *xml =
        SPACE_AT_60_HZ(ROW("%s") BODY("a", "%s position='-1.01 0 0' velocity='%g 0 0'", "%s"));
    static const char *const shapes[] = {CUBE, BALL("radius='0.5'")};
    for (int i = 0; i < 4; i++) {
        const char *shape = shapes[i % 2];
        const double speed = i < 2 ? 6 : 0.2;
        assert_row_moves_at(after(12, format_text(xml, 40, 1.0, shape, "mass='1'", speed, shape)),
                            40, speed / 41, 0.002 * speed);
        assert_row_moves_at(
            after(12, format_text(xml, 40, 1.0, shape, "motion='kinematic'", speed, shape)), 40,
            speed, 0.01 * speed);
    }
}

static void a_train_stops_dead_at_a_wall_which_bears_all_its_momentum(void **state) {
    (void)state;
    const char *xml = SPACE_AT_60_HZ("<Repeat index='i' count='%d'>" BODY(
        "b{i}", "mass='1' position='{-i} 0 0' velocity='6 0 0'",
        CUBE) "</Repeat>" BODY("wall", "motion='static' position='1.25 0 0'", CUBE));
    static const int counts[] = {5, 40, 100};
    for (size_t i = 0; i < GZ_COUNT(counts); i++) {
        trial *scene = load_scene(format_text(xml, counts[i]));
        double momentum = 0;
        for (int step = 0; step < 12; step++) {
            step_scene(scene, 1);
            momentum += force_on(scene, "/wall").x * scene->world->dt;
        }
        assert_near(momentum, 6 * counts[i], 0.005 * 6 * counts[i]);
        assert_row_moves_at(scene, counts[i], 0, 0.005 * 6);
    }
    same_bits_everywhere(format_text(xml, 12), 6);
}

static void a_column_that_falls_on_its_foot_stays_down(void **state) {
    (void)state;
    trial *scene = load_scene(AT_60_HZ(FLOOR "<Repeat index='i' count='40'>" BODY(
        "b{i}", "position='0 {i + 0.7} 0' velocity='0 -6 0'", CUBE) "</Repeat>"));
    for (int step = 0; step < 45; step++) {
        step_scene(scene, 1);
        assert_true(step < 2 || position_of(scene, "/b39").y < 39.5 + 0.02);
        assert_true(position_of(scene, "/b39").y > 39.5 - 0.05 && velocity_of(scene, "/b39").y < 1);
    }
    close_trial(scene);
}

static void a_block_of_boxes_that_lands_as_a_whole_stays_down(void **state) {
    (void)state;
    const char *xml = AT_60_HZ(FLOOR "<Repeat index='i' count='%d'>" BODY(
        "b{i}", "position='{i %% 4} {floor(i / %d) + 0.7} {floor(i %% %d / 4)}' velocity='0 -6 0'",
        CUBE) "</Repeat>");
    static const int counts[][2] = {{64, 16}, {48, 48}}; /* In all, and in a layer. */
    for (size_t i = 0; i < GZ_COUNT(counts); i++) {
        trial *scene = load_scene(format_text(xml, counts[i][0], counts[i][1], counts[i][1]));
        for (int step = 0; step < 15; step++) {
            step_scene(scene, 1);
            for (uint32_t k = 0; k < scene->world->states.count; k++) {
                assert_true(gz_state_at(scene->world, k)->v[1] < 0.01 * 6);
            }
        }
        close_trial(scene);
    }
}

static void a_row_that_is_pushed_over_the_floor_does_not_surge(void **state) {
    (void)state;
    trial *scene = after(
        5,
        format_text(
            AT_60_HZ(FLOOR "<Repeat index='i' count='%d'>" BODY(
                "b{i}", "position='{i} 0.5 0'",
                CUBE) "</Repeat>" BODY("ram",
                                       "motion='kinematic' position='-1.15 0.5 0' velocity='2.5 0 0'",
                                       CUBE)),
            80));
    for (int step = 0; step < 40; step++) {
        step_scene(scene, 1);
        assert_near(velocity_of(scene, "/b79").x, 2.5, 0.15 * 2.5);
    }
    close_trial(scene);
}

static void a_ball_bounces_off_a_belt_with_some_of_its_speed(void **state) {
    (void)state;
    trial *scene = after(5, IN_SPACE(FIXED("belt", "<PlaneCollisionModel surfaceVelocity='1 0 0'/>")
                                         BODY("b", "position='0 0.6 0' velocity='0 -4 0'",
                                              BALL("radius='0.5' contactRestitution='0.5'"))));
    assert_vec3_near(velocity_of(scene, "/b"), gz_v3(2.0 / 7, 2, 0), 1e-3); /* It rolls. */
    close_trial(scene);
}

static void a_ball_that_falls_on_a_raft_of_boxes_stays_down(void **state) {
    (void)state;
    const char *xml = AT_60_HZ(FLOOR "<Repeat index='i' count='49'>" BODY(
        "w{i}", "mass='1' position='{i %% 7 - 3} 0.5 {floor(i / 7) - 3}'",
        CUBE) "</Repeat>" BODY("b", "mass='1' position='0 %g 0' velocity='0 -6 0'",
                               BALL("radius='0.4'")));
    for (int i = 0; i < 5; i++) {
        trial *scene = load_scene(format_text(xml, 1.6 + 0.02 * i));
        for (int step = 0; step < 15; step++) {
            step_scene(scene, 1);
            assert_true(velocity_of(scene, "/b").y < 0.03 * 6);
        }
        assert_near(position_of(scene, "/b").y, 1.4, 0.01);
        close_trial(scene);
    }
}

/* The blow crosses 25 gaps in a step. */
static void an_elastic_blow_runs_down_a_long_loose_row(void **state) {
    (void)state;
    const char *ball = BALL("radius='0.5' contactRestitution='1'");
    trial *scene =
        after(6, format_text(SPACE_AT_60_HZ(ROW("%s") BODY(
                                 "a", "mass='1' position='-2 0 0' velocity='75 0 0'", "%s")),
                             40, 1.05, ball, ball));
    assert_vec3_near(velocity_of(scene, "/b39"), gz_v3(75, 0, 0), 0.5);
    assert_string_equal(scene->messages, "");
    close_trial(scene);
}

/* It is never more than a few steps from the floor, and bounces some twenty times. */
static void a_small_elastic_ball_keeps_its_height(void **state) {
    (void)state;
    trial *scene = load_scene(AT_60_HZ(FLOOR BODY("b", "mass='1' position='0 0.02 0'",
                                                  BALL("radius='0.005' contactRestitution='1'"))));
    step_scene(scene, 130);
    assert_near(energy_of(scene) / G - 0.005, 0.015, 0.02 * 0.015);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heavy_ram_stops_dead_behind_light_bodies),
        cmocka_unit_test(a_struck_row_moves_off_as_one),
        cmocka_unit_test(a_train_stops_dead_at_a_wall_which_bears_all_its_momentum),
        cmocka_unit_test(a_column_that_falls_on_its_foot_stays_down),
        cmocka_unit_test(a_block_of_boxes_that_lands_as_a_whole_stays_down),
        cmocka_unit_test(a_row_that_is_pushed_over_the_floor_does_not_surge),
        cmocka_unit_test(a_ball_bounces_off_a_belt_with_some_of_its_speed),
        cmocka_unit_test(a_ball_that_falls_on_a_raft_of_boxes_stays_down),
        cmocka_unit_test(an_elastic_blow_runs_down_a_long_loose_row),
        cmocka_unit_test(a_small_elastic_ball_keeps_its_height),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
