/* Round shapes that roll, whirl and rock, whose contacts travel. */
#include "rigid_scenes.h"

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
        cmocka_unit_test(a_disc_rests_on_a_globe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
