/* Mechanisms whose loops are many, or nearly singular: nets, and chains that start taut. */
#include "joint_scenes.h"

#include <string.h>

/* Beads of 1 kg, 0.25 m apart in a level square. `tie` is a joint between two neighbours, whose
 * places are "{x} 0 {z}" and "{u} 0 {w}". */
static const char *square_of(int side, const char *bead, const char *tie) {
    return format_text(
        "<Repeat index='i' count='%d'><Repeat index='k' count='%d'><Node name='b{i}_{k}'>"
        "<RigidBody position='{i/4} 0 {k/4}' mass='1' %s/><SphereCollisionModel radius='0.1'/>"
        "</Node></Repeat></Repeat>"
        "<Repeat index='i' count='%d'><Repeat index='k' count='%d'><Repeat index='d' count='2'>"
        "<Node><Param name='a' value='{d*i + (1 - d)*k}'/><Param name='b' value='{d*k + (1 - d)*i}'/>"
        "<Param name='x' value='{a/4}'/><Param name='z' value='{b/4}'/>"
        "<Param name='u' value='{(a + d)/4}'/><Param name='w' value='{(b + 1 - d)/4}'/>"
        "<%s body1='@/b{a}_{b}' body2='@/b{a + d}_{b + 1 - d}'/></Node></Repeat></Repeat></Repeat>",
        side, side, bead, side - 1, side, tie);
}

#define MIDWAY "anchor='{(x + u)/2} 0 {(z + w)/2}'"
#define EYES "BallJoint " MIDWAY
#define ROPES "DistanceJoint anchor='{x} 0 {z}' anchor2='{u} 0 {w}' limits='0 0.25'"
/* Joints to the corners of a square of 10, called c0 to c3. */
#define CORNERS(kind, more)                                                                        \
    "<Repeat index='c' count='4'><Node name='c{c}'><Param name='i' value='{9*(c%%2)}'/>"           \
    "<Param name='k' value='{9*floor(c/2)}'/>" JOINT(                                              \
        kind, "j", "body2='@/b{i}_{k}' " more) "</Node></Repeat>"
#define PINS CORNERS("Ball", "anchor='{i/4} 0 {k/4}'")
#define DAMPED "linearDamping='4' angularDamping='4'"

static gz_vec3 force_at_corners(trial *scene) {
    gz_vec3 sum = {0, 0, 0};
    for (int i = 0; i < 4; i++) {
        sum = gz_add(sum, gz_load3(joint_at(scene, format_text("/c%d/j", i)).force));
    }
    return sum;
}

static void a_chain_that_starts_taut_stops_a_heavy_load(void **state) {
    (void)state;
    trial *scene = load_scene(AT_60_HZ(
        "<Repeat index='i' count='21'><Param name='load' value='{max(1 - abs(i - 7), 0)}'/>"
        "<Node name='l{i}'><RigidBody position='{0.2*i + 0.1} 0 0' rotation='0 0 90' "
        "mass='{1 + 99*load}' velocity='0 {-5*load} 0'/>"
        "<CapsuleCollisionModel radius='0.03' halfLength='0.06'/></Node></Repeat>"
        "<Repeat index='i' count='20'>"
        "<BallJoint body1='@/l{i}' body2='@/l{i + 1}' anchor='{0.2*i + 0.2} 0 0'/></Repeat>"
        "<BallJoint body2='@/l0' anchor='0 0 0'/><BallJoint body2='@/l20' anchor='4.2 0 0'/>"));
    assert_near(step_without_gain(scene, 20, 0), 0, 3e-3);
    assert_near(position_of(scene, "/l7").y, 0, 0.05);
    close_trial(scene);
}

static void a_flat_net_that_strikes_a_ball_gains_no_energy_at_any_size(void **state) {
    (void)state;
    static const struct {
        int side;
        const char *tie;
    } nets[] = {{5, EYES}, {10, EYES}, {10, "HingeJoint axis='0 0 1' " MIDWAY}};
    for (size_t i = 0; i < GZ_COUNT(nets); i++) {
        trial *scene = load_scene(
            format_text(AT_60_HZ("%s" FIXED("ball", BALL("center='0.6 -1 0.6' radius='0.4'"))),
                        square_of(nets[i].side, "velocity='0 -4 0'", nets[i].tie)));
        assert_near(step_without_gain(scene, 20, 0), 0, 6e-3);
        assert_true(position_of(scene, "/b2_2").y > -0.7);
        close_trial(scene);
    }
}

static void a_net_of_ropes_on_springs_comes_to_rest_with_its_weight_on_them(void **state) {
    (void)state;
    trial *scene = load_scene(format_text(
        SCENE("%s" CORNERS("Distance", "anchor='{2.5*i - 10.125} 20 {2.5*k - 10.125}' "
                                       "anchor2='{i/4} 0 {k/4}' stiffness='5000' damping='200'")),
        square_of(10, DAMPED, ROPES)));
    const double rest = joint_at(scene, "/c0/j").position;
    step_scene(scene, 1000);
    assert_true(state_in(scene, "/b5_5")->asleep);
    assert_vec3_near(force_at_corners(scene), gz_v3(0, 100 * G, 0), 1);
    const graze_joint spring = joint_at(scene, "/c0/j");
    assert_near(gz_length(gz_load3(spring.force)) / (spring.position - rest), 5000, 25);
    close_trial(scene);
}

static void a_net_bears_a_thousand_times_a_beads_mass(void **state) {
    (void)state;
    trial *scene = load_scene(
        format_text(SCENE("%s" PINS BODY("load", "position='1.125 0.6 1.125' mass='1000' " DAMPED,
                                         BALL("radius='0.5'"))),
                    square_of(10, DAMPED, EYES)));
    assert_near(step_for_gap(scene, 150), 0, 5e-3);
    assert_near(force_at_corners(scene).y, 1100 * G, 0.1 * 1100 * G);
    assert_near(velocity_of(scene, "/load").y, 0, 0.1); /* It does not bob for ever. */
    close_trial(scene);
}

static void a_free_net_of_uneven_links_keeps_its_momentum(void **state) {
    (void)state;
    trial *scene = load_scene(format_text(
        IN_SPACE("%s"), square_of(10,
                                  "inertia='0.002 0.004 0.005' velocity='{k/4} {sin(i)} {-i/4}' "
                                  "angularVelocity='{3*cos(k)} 1 {3*cos(i)}'",
                                  EYES)));
    const gz_vec3 before = total_momentum(scene);
    assert_near(step_without_gain(scene, 100, 0), 0, 2e-3);
    assert_vec3_near(total_momentum(scene), before, 1e-3 * gz_length(before));
    close_trial(scene);
}

static void a_net_follows_a_turning_support_and_closes_gently_when_that_jumps(void **state) {
    (void)state;
    trial *scene = load_scene(
        format_text(IN_SPACE("%s" BODY("frame", "motion='kinematic'", "")
                                 CORNERS("Ball", "body1='@/frame' anchor='{i/4} 0 {k/4}'")
                                     KEYS("/frame", "orientation", "0 1", "0 0 0 1  0 0.6 0 0.8")),
                    square_of(10, DAMPED, EYES)));
    step_scene(scene, 100);
    assert_vec3_near(position_of(scene, "/b9_0"), gz_v3(2.25 * 0.28, 0, -2.25 * 0.96), 2e-3);
    step_scene(scene, 20);
    assert_ok(graze_add(scene->simulation, "/", KEYS("/frame", "position", "0", "0 1 0")));
    for (int i = 0; i < 60; i++) {
        step_scene(scene, 1);
        assert_near(velocity_of(scene, "/b0_0").y, 0, 6);
    }
    assert_near(widest_gap(scene), 0, 2e-3);
    close_trial(scene);
}

static void a_net_that_tears_resumes_with_the_same_bits_on_any_threads(void **state) {
    (void)state;
    const char *xml = format_text(
        SCENE("%s" PINS BODY("shot", "position='1.125 1.5 1.125' mass='50' velocity='0 -5 0'",
                             BALL("radius='0.2'"))),
        square_of(10, "", EYES " breakForce='{8000 + 1e9*max(abs(x - 1) + abs(z - 1) - 0.3, 0)}'"));
    trial *scene = load_scene(xml);
    assert_null(strstr(events_of(scene, 5), "break"));
    assert_contains(assert_resumes(scene, xml), "break");
    assert_resumes(scene, xml);
    close_trial(scene);
    same_bits_everywhere(format_text(SCENE("%s" PINS), square_of(50, "", EYES)), 2);
}

static void a_net_hangs_on_a_bead_that_is_stopped_and_drops_what_is_cut_loose(void **state) {
    (void)state;
    const char *xml = format_text(SCENE("%s" FIXED("ball", BALL("center='1 -0.7 1' radius='0.5'"))),
                                  square_of(11, DAMPED, EYES));
    trial *scene = after(25, xml);
    const gz_vec3 stopped = position_of(scene, "/b4_4");
    assert_ok(graze_set_attribute(scene->simulation, "/b4_4/RigidBody.motion", "static"));
    assert_ok(graze_remove(scene->simulation, "/ball"));
    assert_ok(graze_remove(scene->simulation, "/b0_1"));
    assert_ok(graze_remove(scene->simulation, "/b1_0"));
    assert_resumes(scene, xml);
    assert_vec3_near(position_of(scene, "/b4_4"), stopped, 0);
    assert_near(gz_length(gz_sub(position_of(scene, "/b4_5"), stopped)), 0.2, 0.053);
    assert_near(velocity_of(scene, "/b0_0").y, -G / 4, 0.3);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_that_starts_taut_stops_a_heavy_load),
        cmocka_unit_test(a_flat_net_that_strikes_a_ball_gains_no_energy_at_any_size),
        cmocka_unit_test(a_net_of_ropes_on_springs_comes_to_rest_with_its_weight_on_them),
        cmocka_unit_test(a_net_bears_a_thousand_times_a_beads_mass),
        cmocka_unit_test(a_free_net_of_uneven_links_keeps_its_momentum),
        cmocka_unit_test(a_net_follows_a_turning_support_and_closes_gently_when_that_jumps),
        cmocka_unit_test(a_net_that_tears_resumes_with_the_same_bits_on_any_threads),
        cmocka_unit_test(a_net_hangs_on_a_bead_that_is_stopped_and_drops_what_is_cut_loose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
