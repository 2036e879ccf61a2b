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
        assert_near(velocity_of(scene, "/ram").x, 0, 0.02 * 9);
        assert_near(gz_length(velocity_of(scene, "/ram")), 0, 0.05 * 9);
        assert_string_equal(scene->messages, "");
        close_trial(scene);
    }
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
        cmocka_unit_test(a_ball_that_falls_on_a_raft_of_boxes_stays_down),
        cmocka_unit_test(an_elastic_blow_runs_down_a_long_loose_row),
        cmocka_unit_test(a_small_elastic_ball_keeps_its_height),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
