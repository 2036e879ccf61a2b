/* Round shapes that roll, whirl and rock, whose contacts travel. */
#include "rigid_scenes.h"

#include "base/elementary.h"

/* Its diagonal passes under the origin, and nearly along x. */
#define SHEET                                                                                      \
    FIXED("floor", "<TriangleCollisionModel position='-9 0 -0.4  -9 0 9  9 0 0.4  9 0 -9' "        \
                   "triangles='0 1 2  0 2 3'/>")

static void a_rod_rolls_along_the_edge_between_two_triangles(void **state) {
    (void)state;
    static const char *const kinds[] = {"Cylinder", "Capsule"};
    for (size_t i = 0; i < GZ_COUNT(kinds); i++) {
        trial *scene = after(
            120,
            format_text(AT_60_HZ(SHEET BODY("b",
                                            "position='0 0.02 0' rotation='90 0 0' "
                                            "velocity='0.4 0 0' angularVelocity='0 0 -20'",
                                            "<%sCollisionModel radius='0.02' halfLength='0.1'/>")),
                        kinds[i]));
        assert_vec3_near(velocity_of(scene, "/b"), gz_v3(0.4, 0, 0), 0.004);
        close_trial(scene);
    }
}

static void a_rod_that_whirls_on_its_end_gains_nothing(void **state) {
    (void)state;
    const char *xml = AT_60_HZ(FIXED("ice", "<PlaneCollisionModel contactFriction='0'/>") BODY(
        "b", "position='0 %.9g 0' rotation='60 0 0' angularVelocity='0 %d %d'",
        "<CapsuleCollisionModel radius='0.03' halfLength='0.15'/>"));
    for (int i = 0; i < 6; i++) {
        trial *scene = load_scene(format_text(xml, 0.03 + 0.15 / 2, 20 + 20 * i, 150 - 60 * i));
        const double first = energy_of(scene);
        for (int step = 0; step < 90; step++) {
            step_scene(scene, 1);
            assert_true(energy_of(scene) < 1.02 * first);
        }
        close_trial(scene);
    }
}

/* Ice has no torque about the vertical, nor about the top's own axis. */
static void a_top_on_ice_keeps_both_spins_and_its_energy(void **state) {
    (void)state;
    trial *scene =
        load_scene(AT_60_HZ(FIXED("ice", "<PlaneCollisionModel contactFriction='0'/>") BODY(
            "b", "position='0 0.049449 0' rotation='0 0 11.2' angularVelocity='-43.8 163.7 0'",
            "<CapsuleCollisionModel radius='0.021' halfLength='0.029'/>")));
    const gz_state *top = state_in(scene, "/b");
    const double energy = energy_of(scene), upright = angular_momentum(top).y;
    const double own = gz_unrotate(gz_load_pose(top->x).rotation, spin_of(scene, "/b")).y;
    step_scene(scene, 180);
    assert_near(energy_of(scene) / energy, 0.996, 0.005);
    assert_near(angular_momentum(top).y / upright, 1, 0.001);
    assert_near(gz_unrotate(gz_load_pose(top->x).rotation, spin_of(scene, "/b")).y / own, 1, 0.005);
    close_trial(scene);
}

static void a_top_stays_up_on_a_raft_of_many_boxes(void **state) {
    (void)state;
    trial *scene = after(
        150,
        AT_60_HZ(FLOOR "<Repeat index='i' count='36'>" BODY(
            "w{i}", "mass='1' position='{(i % 6 - 3) * 0.4} 0.1 {(floor(i / 6) - 3) * 0.4}'",
            BOX("extents='0.2 0.1 0.2'")) "</Repeat>" BODY("b",
                                                           "mass='0.05' position='0 0.22132 0' rotation='0 0 15' angularVelocity='-51.8 193.2 0'",
                                                           "<CylinderCollisionModel radius='0.03' halfLength='0.003'/>"
                                                           "<CapsuleCollisionModel radius='0.002' halfLength='0.02'/>")));
    const gz_vec3 axis = gz_rotate(gz_load_pose(state_in(scene, "/b")->x).rotation, gz_v3(0, 1, 0));
    assert_near(acos(axis.y) * 180 / GZ_PI, 15, 2);
    close_trial(scene);
}

static void a_small_roller_keeps_its_speed(void **state) {
    (void)state;
    const char *xml = AT_60_HZ(FLOOR BODY(
        "b", "position='0 %.9g 0' rotation='0 0 %.9g' velocity='0 0 0.3' angularVelocity='16 0 0'",
        "<ConeCollisionModel radius='0.02' topRadius='%g' height='0.04'/>"));
    for (int i = 0; i < 3; i++) {
        const double top = 0.02 - 0.002 * i, lean = atan((0.02 - top) / 0.04);
        trial *scene = after(
            120, format_text(xml, (0.02 + top) / 2 * cos(lean), 90 + lean * 180 / GZ_PI, top));
        const double speed = gz_length(velocity_of(scene, "/b"));
        step_scene(scene, 300);
        assert_near(gz_length(velocity_of(scene, "/b")) / speed, 1, 0.001);
        close_trial(scene);
    }
}

static void a_disc_rests_on_a_globe(void **state) {
    (void)state;
    trial *scene = after(240, AT_60_HZ(FIXED("globe", BALL("radius='12' center='0 -12 0'")) BODY(
                                  "b", "position='0.001 0.02 0'",
                                  "<CylinderCollisionModel radius='0.05' halfLength='0.02'/>")));
    assert_vec3_near(position_of(scene, "/b"), gz_v3(0.001, 0.02, 0), 5e-4);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rod_rolls_along_the_edge_between_two_triangles),
        cmocka_unit_test(a_rod_that_whirls_on_its_end_gains_nothing),
        cmocka_unit_test(a_top_on_ice_keeps_both_spins_and_its_energy),
        cmocka_unit_test(a_top_stays_up_on_a_raft_of_many_boxes),
        cmocka_unit_test(a_small_roller_keeps_its_speed),
        cmocka_unit_test(a_disc_rests_on_a_globe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
