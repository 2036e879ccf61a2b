/* Blows on links, which their whole mechanisms answer. */
#include "joint_scenes.h"

static void a_heavy_body_that_lands_on_a_light_foot_does_not_bounce(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(
        FLOOR BODY("trunk", "position='0 0.5 0' mass='1000' inertia='9 9 9' velocity='0 -3 0'", "")
            BODY("foot", "position='0 0.06 0' mass='1' velocity='0 -3 0'", BALL("radius='0.05'"))
                JOINT("Fixed", "leg", "body1='@/trunk' body2='@/foot' anchor='0 0.1 0'")));
    for (int i = 0; i < 60; i++) {
        step_scene(scene, 1);
        assert_near(position_of(scene, "/foot").y, 0.0475, 0.004);
        assert_true(velocity_of(scene, "/trunk").y < 0.1);
    }
    assert_near(position_of(scene, "/foot").y, 0.05, 5e-4);
    assert_near(force_on(scene, "/foot").y, 1001 * G, 0.01 * 1001 * G);
    close_trial(scene);
}

#define FOOT(name, x)                                                                              \
    BODY(name, "position='" x " 0.11 0' mass='1' velocity='0 -3 0'",                               \
         BALL("radius='0.05' contactRestitution='0.5'"))                                           \
    JOINT("Fixed", name "_leg", "body1='@/trunk' body2='@/" name "' anchor='0 0 0'")

static void a_heavy_body_bounces_on_two_light_feet_and_its_legs_bear_the_blow(void **state) {
    (void)state;
    trial *scene = load_scene(IN_SPACE(
        FLOOR BODY("trunk", "position='0 0.5 0' mass='50' inertia='1 1 1' velocity='0 -3 0'", "")
            FOOT("left", "-1") FOOT("right", "1")));
    double impulse = 0;
    for (int i = 0; i < 10; i++) {
        step_scene(scene, 1);
        impulse -= 0.01 * joint_at(scene, "/left_leg").force[1];
    }
    assert_vec3_near(velocity_of(scene, "/trunk"), gz_v3(0, 1.5, 0), 0.01);
    assert_near(position_of(scene, "/left").y, 0.05 + 1.5 * 0.08, 2e-3);
    assert_near(impulse, 25 * (3 + 1.5), 1);
    close_trial(scene);
}

static void a_ball_bounces_off_a_door_as_its_hinge_lets_it(void **state) {
    (void)state;
    trial *scene = after(
        10, IN_SPACE(BODY("door", "position='0.5 0 0' mass='10' inertia='1 1 1'",
                          BOX("extents='0.5 0.5 0.02' contactRestitution='1' contactFriction='0'"))
                         BODY("ball", "position='0.2 0 0.2' mass='5' velocity='0 0 -3'",
                              BALL("radius='0.05'"))
                             JOINT("Hinge", "hinge", "body2='@/door' anchor='0 0 0'")));
    const double mass = (1 + 10 * 0.5 * 0.5) / (0.2 * 0.2); /* Of the door, where it is struck. */
    assert_near(velocity_of(scene, "/ball").z, 3 * (mass - 5) / (mass + 5), 1e-3);
    assert_near(0.2 * joint_at(scene, "/hinge").speed, 3 * 2 * 5 / (mass + 5), 1e-3);
    close_trial(scene);
}

static void a_mechanism_that_strikes_itself_keeps_its_energy(void **state) {
    (void)state;
    trial *scene = after(
        20,
        IN_SPACE(BODY("a", "mass='1' velocity='2 0 0'", BALL("radius='0.1' contactRestitution='1'"))
                     BODY("b", "position='0.4 0 0' mass='1'", BALL("radius='0.1'"))
                         LUMP("rail", "0 1 0", "2")
                             JOINT("Fixed", "weld", "body1='@/rail' body2='@/b' anchor='0 0 0'")
                                 JOINT("Slider", "slide",
                                       "body1='@/rail' body2='@/a' anchor='0 0 0' axis='1 0 0'")));
    assert_near(energy_of(scene), 2, 0.01);
    assert_near(joint_at(scene, "/slide").speed, -2, 0.05);
    close_trial(scene);
}

static void light_knots_that_a_heavy_load_snatches_straight_gain_no_energy(void **state) {
    (void)state;
    static const char *const ropes[] = {"", "limits='0 0.3'"};
    for (int i = 0; i < 4; i++) {
        const int knots = i < 2 ? 1 : 6;
        trial *scene = load_scene(format_text(
            SCENE("<Param name='n' value='%d'/>" BODY(
                "k0", "motion='static'",
                "") "<Repeat index='i' count='{n + 1}'>" LUMP("k{i + 1}",
                                                              "{0.18*(i + 1)} {0.24*(i%%2 - 1)} 0",
                                                              "{1 + 999*floor(i/n)}")
                      JOINT("Distance", "j{i}",
                            "body1='@/k{i}' body2='@/k{i + 1}' anchor='{0.18*i} {-0.24*(i%%2)} 0' "
                            "anchor2='{0.18*(i + 1)} {0.24*(i%%2 - 1)} 0' %s") "</Repeat>"),
            knots, ropes[i % 2]));
        for (int step = 0; step < 10; step++) {
            step_without_gain(scene, 15, 0.1 * 1000 * G * 0.3);
            assert_true(joint_at(scene, "/j0").position < 0.31);
        }
        close_trial(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heavy_body_that_lands_on_a_light_foot_does_not_bounce),
        cmocka_unit_test(a_heavy_body_bounces_on_two_light_feet_and_its_legs_bear_the_blow),
        cmocka_unit_test(a_ball_bounces_off_a_door_as_its_hinge_lets_it),
        cmocka_unit_test(a_mechanism_that_strikes_itself_keeps_its_energy),
        cmocka_unit_test(light_knots_that_a_heavy_load_snatches_straight_gain_no_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
