/* Joints against closed forms. */
#include "joint_scenes.h"

static void a_double_pendulum_keeps_its_energy_also_without_a_pipeline(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node dt='0.005'>" LUMP("a", "0.5 0 0", "2") LUMP("b", "1 0 0.5", "1")
            JOINT("Hinge", "top", "body1='@/a' anchor='0 0 0' axis='0 0 1'")
                JOINT("Ball", "knee", "body1='@/a' body2='@/b' anchor='1 0 0'") "</Node>");
    double lowest = 0;
    for (int i = 0; i < 200; i++) {
        assert_near(step_for_gap(scene, 10), 0, 1e-5);
        assert_near(energy_of(scene), 0, 0.02 * 2 * G);
        lowest = gz_min(lowest, position_of(scene, "/b").y);
    }
    assert_true(lowest < -1);
    close_trial(scene);
}

static void motors_cannot_change_a_free_mechanisms_momentum(void **state) {
    (void)state;
    trial *scene = load_scene(IN_SPACE(
        BODY("a", "mass='3' inertia='0.1 0.2 0.25' angularVelocity='1 2 3'", "")
            LUMP("b", "1 0 0", "1") LUMP("c", "1 1 0", "2") JOINT(
                "Hinge", "h",
                "body1='@/a' body2='@/b' anchor='0.5 0 0' axis='1 1 1' targetSpeed='4' maxForce='5'")
                JOINT(
                    "Slider", "s",
                    "body1='@/c' body2='@/b' anchor='1 0.5 0' limits='-0.2 0.2' targetSpeed='1' maxForce='9'")));
    step_scene(scene, 500);
    assert_vec3_near(total_momentum(scene), gz_v3(0.1, 0.4, 0.75), 1e-4);
    assert_vec3_near(
        gz_add_scaled(gz_add_scaled(velocity_of(scene, "/b"), velocity_of(scene, "/a"), 3),
                      velocity_of(scene, "/c"), 2),
        gz_v3(0, 0, 0), 1e-9);
    assert_near(joint_at(scene, "/s").position, 0.2, 1e-4);
    close_trial(scene);
}

static void a_chain_does_not_stretch_under_ten_thousand_times_a_links_mass(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(
        "<Repeat index='i' count='21'><Node name='l{i}'><RigidBody position='{0.2*i + 0.1} 0 0' rotation='0 0 90' mass='{1 + 9999*floor(i/20)}'/>"
        "<CapsuleCollisionModel radius='0.03' halfLength='0.06'/></Node></Repeat>" JOINT("Ball", "top", "body2='@/l0' anchor='0 0 0'") "<Repeat index='i' count='20'>" JOINT(
            "Ball", "j{i}",
            "body1='@/l{i}' body2='@/l{i + 1}' anchor='{0.2*i + 0.2} 0 0'") "</Repeat>"));
    assert_near(step_for_gap(scene, 215), 0, 1e-3);
    assert_near(position_of(scene, "/l20").x, -4.1, 0.05); /* Half a period later. */
    close_trial(scene);
}

static void a_bridge_shares_its_load_between_its_ends(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(
        BODY("a", "position='0.5 -0.25 0' mass='1' linearDamping='5'", "")
            LUMP("load", "1 -0.5 0", "500") LUMP("b", "1.5 -0.25 0", "1")
                JOINT("Hinge", "left", "body2='@/a' anchor='0 0 0' axis='0 0 1'")
                    JOINT("Hinge", "right", "body2='@/b' anchor='2 0 0' axis='0 0 1'") JOINT(
                        "Hinge", "one", "body1='@/a' body2='@/load' anchor='1 -0.5 0' axis='0 0 1'")
                        JOINT("Hinge", "two",
                              "body1='@/b' body2='@/load' anchor='1 -0.5 0' axis='0 0 1'")));
    assert_near(step_for_gap(scene, 100), 0, 1e-5);
    assert_vec3_near(gz_load3(joint_at(scene, "/left").force), gz_v3(-501 * G, 251 * G, 0), 0.1);
    assert_vec3_near(gz_load3(joint_at(scene, "/right").force), gz_v3(501 * G, 251 * G, 0), 0.1);
    close_trial(scene);
}

static void a_parallelogram_with_a_crank_to_spare_swings_as_one_pendulum(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(
        LUMP("bar", "1.8 -0.6 0", "2") "<Repeat index='i' count='3'>" LUMP("c{i}",
                                                                           "{i + 0.4} -0.3 0", "1")
            JOINT("Hinge", "top{i}", "body2='@/c{i}' anchor='{i} 0 0' axis='0 0 1'") JOINT(
                "Hinge", "pin{i}",
                "body1='@/c{i}' body2='@/bar' anchor='{i + 0.8} -0.6 0' axis='0 0 1'") "</Repeat>"));
    const double before = energy_of(scene);
    for (int i = 0; i < 100; i++) {
        assert_near(step_for_gap(scene, 10), 0, 1e-4);
        assert_near(energy_of(scene), before, 0.02 * 3.5 * G * 0.4);
        assert_near(joint_at(scene, "/top0").position, joint_at(scene, "/top2").position, 1e-4);
    }
    close_trial(scene);
}

static void a_rope_is_slack_until_it_is_taut_and_never_bounces(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(LUMP("a", "0 -0.5 0", "3") JOINT(
        "Distance", "rope", "body2='@/a' anchor='0 0 0' anchor2='0 -0.5 0' limits='0 2'")));
    step_scene(scene, 50);
    assert_near(joint_at(scene, "/rope").speed, G / 2, 1e-6);
    assert_near(joint_at(scene, "/rope").force[1], 0, 1e-9);
    step_scene(scene, 10);
    assert_near(joint_at(scene, "/rope").position, 2, 1e-6);
    assert_near(joint_at(scene, "/rope").force[1], 3 * G, 1e-3);
    close_trial(scene);
}

static void springs_in_a_loop_share_a_load_and_any_stiffness_is_stable(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(
        LUMP("a", "0 -1 0", "3") LUMP("b", "5 0 0", "3")
            JOINT("Distance", "soft",
                  "body2='@/a' anchor='0 0 0' anchor2='0 -1 0' stiffness='100' damping='20'")
                JOINT("Distance", "hard",
                      "body2='@/a' anchor='0 -2 0' anchor2='0 -1 0' stiffness='200' damping='20'")
                    JOINT("Slider", "stiff",
                          "body2='@/b' anchor='5 0 0' stiffness='1e15' rest='0.1'")));
    step_scene(scene, 300);
    assert_near(position_of(scene, "/a").y, -1 - G / 100, 1e-4);
    assert_near(joint_at(scene, "/hard").force[1], 2 * G, 0.05);
    assert_near(joint_at(scene, "/stiff").position, 0.1, 1e-6);
    close_trial(scene);
}

static void
a_motor_works_against_friction_and_a_spring_up_to_a_limit_many_turns_away(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(LUMP("a", "0 0 0", "1") JOINT(
        "Hinge", "h",
        "body2='@/a' anchor='0 0 0' limits='-1 40' targetSpeed='20' maxForce='50' friction='2' stiffness='0.1' damping='0.2'")));
    step_scene(scene, 100);
    const graze_joint running = joint_at(scene, "/h");
    assert_near(running.speed, 20, 1e-9);
    assert_near(running.effort, 2 + 0.2 * 20 + 0.1 * running.position, 0.02);
    step_scene(scene, 300);
    assert_near(joint_at(scene, "/h").position, 40, 1e-6);
    assert_near(joint_at(scene, "/h").effort, 50, 1e-6);
    assert_false(state_in(scene, "/a")->asleep);
    close_trial(scene);
}

static void of_two_motors_on_one_door_the_stronger_wins(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(
        LUMP("a", "0.5 0 0", "1") JOINT("Hinge", "weak",
                                        "body2='@/a' anchor='0 1 0' targetSpeed='-1' maxForce='3'")
            JOINT("Hinge", "strong", "body2='@/a' anchor='0 -1 0' targetSpeed='2' maxForce='10'")));
    step_scene(scene, 100);
    assert_near(joint_at(scene, "/weak").speed, 2, 1e-4);
    assert_near(joint_at(scene, "/weak").effort, -3, 1e-3);
    assert_near(joint_at(scene, "/strong").effort, 3, 0.01);
    close_trial(scene);
}

static void a_slider_reaches_its_target_and_its_limits_in_any_unit(void **state) {
    (void)state;
    for (int power = -4; power <= 4; power += 4) {
        trial *scene = after(
            300,
            format_text(
                IN_SPACE(
                    "<Param name='u' value='1e%d'/>" BODY(
                        "a", "mass='1' inertia='{u*u} {u*u} {u*u}'", "")
                        BODY("b", "mass='1' inertia='{u*u} {u*u} {u*u}'", "") JOINT(
                            "Slider", "driven",
                            "body2='@/a' anchor='0 0 0' targetPosition='{u/20}' maxForce='{100*u}'")
                            JOINT("Slider", "outside",
                                  "body2='@/b' anchor='0 0 0' limits='{u} {2*u}'")),
                power));
        const double unit = power < 0 ? 1e-4 : power > 0 ? 1e4 : 1;
        assert_near(joint_at(scene, "/driven").position / unit, 0.05, 1e-8);
        assert_near(joint_at(scene, "/outside").position / unit, 1, 1e-8);
        close_trial(scene);
    }
}

static void a_ball_keeps_within_its_cone_and_its_twist(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(BODY(
        "a",
        "position='0.5 0 0' mass='1' inertia='0.02 0.1 0.1' angularVelocity='9 4 0' velocity='0 0 -2'",
        "") JOINT("Ball", "b",
                  "body2='@/a' anchor='0 0 0' axis='1 0 0' cone='0.6' limits='-0.2 0.3'")));
    double cone = 0, twist = 0;
    for (int i = 0; i < 300; i++) {
        step_scene(scene, 1);
        const gz_joint_reading reading = gz_read_joint(gz_joint_at(scene->world, 0), 0);
        cone = gz_max(cone, reading.position);
        twist = gz_max(twist, fabs(reading.twist - 0.05));
    }
    assert_near(cone, 0.6, 1e-3);
    assert_near(twist, 0.25, 1e-3);
    close_trial(scene);
}

static void a_weld_breaks_above_its_torque_and_then_its_bodies_meet(void **state) {
    (void)state;
#define SHELF(most)                                                                                \
    SCENE(BODY("wall", "motion='static'", CUBE) BODY("a", "position='0 2 0' mass='1'", CUBE)       \
              JOINT("Fixed", "weld",                                                               \
                    "body1='@/wall' body2='@/a' anchor='1 2 0' breakTorque='" most "'"))
    trial *scene = load_scene(SHELF("9.9"));
    assert_string_equal(events_of(scene, 100), "");
    assert_near(joint_at(scene, "/weld").torque[2], -G, 1e-6);
    assert_true(state_in(scene, "/a")->asleep);
    assert_ok(try_scene(scene, SHELF("9.7")));
    assert_contains(events_of(scene, 100), "1 break /weld \n");
    assert_true(joint_at(scene, "/weld").broken && joint_at(scene, "/weld").torque[2] == 0);
    assert_near(position_of(scene, "/a").y, 1, 0.01);
    close_trial(scene);
}

static void a_keyed_body_carries_what_hangs_on_it_and_what_lies_on_it(void **state) {
    (void)state;
    trial *scene = load_scene(
        SCENE(BODY("lift", "motion='kinematic'", CUBE)
                  BODY("box", "position='0 1 0' mass='1'", CUBE) LUMP("lamp", "0 -2 0", "1")
                      JOINT("Ball", "hook", "body1='@/lift' body2='@/lamp' anchor='0 -1 0'")
                          KEYS("/lift", "position", "2 4", "0 0 0  0 0.5 0")
                              KEYS("/lift", "orientation", "4 6", "0 0 0 1  0 -0.6 0 -0.8")));
    step_scene(scene, 190);
    assert_true(state_in(scene, "/lamp")->asleep && state_in(scene, "/box")->asleep);
    step_scene(scene, 110);
    assert_near(position_of(scene, "/lamp").y, -1.75, 1e-6);
    assert_near(position_of(scene, "/box").y, 1.25, 0.01);
    step_scene(scene, 200);
    assert_vec3_near(spin_of(scene, "/lift"), gz_v3(0, gz_atan2(0.6, 0.8), 0), 1e-9);
    assert_near(spin_of(scene, "/box").y, gz_atan2(0.6, 0.8), 0.01);
    close_trial(scene);
}

static void looping_keys_repeat_without_lag(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(LUMP("a", "0 0 0", "5") JOINT(
        "Slider", "s",
        "body2='@/a' anchor='0 0 0' targetPosition='0' maxForce='5000'") "<Keyframes object='@s' attribute='targetPosition' times='0 1 2' values='0 0.5 0' loop='true'/>"));
    step_scene(scene, 560);
    assert_near(joint_at(scene, "/s").position, 0.2, 1e-6);
    assert_near(joint_at(scene, "/s").effort, 5 * G, 1e-3);
    close_trial(scene);
}

static void a_fast_body_that_crosses_a_sensor_begins_and_ends_in_one_step(void **state) {
    (void)state;
    trial *scene = load_scene(
        IN_SPACE(FIXED("gate", BOX("center='2.5 0 0' extents='0.01 1 1' sensor='true'"))
                     FIXED("aside", BALL("center='3.5 0.3 0.3' radius='0.3' sensor='true'"))
                         BODY("shot", "velocity='100 0 0'", BALL("radius='0.1'"))));
    assert_string_equal(events_of(scene, 10), "3 begin /gate /shot\n3 end /gate /shot\n");
    assert_near(velocity_of(scene, "/shot").x, 100, 0);
    close_trial(scene);
}

static void a_sensor_has_no_mass_and_meets_no_other(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(FLOOR FIXED("zone", BALL("radius='3' sensor='true'")) BODY(
        "box", "position='0 0.5 0'", CUBE FIXED("feeler", BALL("center='0 2 0' sensor='true'")))));
    assert_near(state_in(scene, "/box")->body->mass, 1000, 1e-9);
    assert_string_equal(events_of(scene, 200), "1 begin /floor /box\n1 begin /zone /box\n");
    assert_true(state_in(scene, "/box")->asleep);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_double_pendulum_keeps_its_energy_also_without_a_pipeline),
        cmocka_unit_test(motors_cannot_change_a_free_mechanisms_momentum),
        cmocka_unit_test(a_chain_does_not_stretch_under_ten_thousand_times_a_links_mass),
        cmocka_unit_test(a_bridge_shares_its_load_between_its_ends),
        cmocka_unit_test(a_parallelogram_with_a_crank_to_spare_swings_as_one_pendulum),
        cmocka_unit_test(a_rope_is_slack_until_it_is_taut_and_never_bounces),
        cmocka_unit_test(springs_in_a_loop_share_a_load_and_any_stiffness_is_stable),
        cmocka_unit_test(a_motor_works_against_friction_and_a_spring_up_to_a_limit_many_turns_away),
        cmocka_unit_test(of_two_motors_on_one_door_the_stronger_wins),
        cmocka_unit_test(a_slider_reaches_its_target_and_its_limits_in_any_unit),
        cmocka_unit_test(a_ball_keeps_within_its_cone_and_its_twist),
        cmocka_unit_test(a_weld_breaks_above_its_torque_and_then_its_bodies_meet),
        cmocka_unit_test(a_keyed_body_carries_what_hangs_on_it_and_what_lies_on_it),
        cmocka_unit_test(looping_keys_repeat_without_lag),
        cmocka_unit_test(a_fast_body_that_crosses_a_sensor_begins_and_ends_in_one_step),
        cmocka_unit_test(a_sensor_has_no_mass_and_meets_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
