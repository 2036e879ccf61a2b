/* Friction against rolling and spinning, over a whole face, and from a surface that moves. */
#include "rigid_scenes.h"

#include "support/parts.h"

static void rolling_and_spinning_slow_at_their_rates_and_stop(void **state) {
    (void)state;
    trial *scene =
        after(100, SCENE(AWAKE FLOOR BODY(
                       "ball", "position='0 0.2 0' velocity='0 0 1' angularVelocity='5 0 0'",
                       BALL("radius='0.2' rollingFriction='0.01'"))
                             BODY("top", "position='3 0.2 0' angularVelocity='0 9 0'",
                                  BALL("radius='0.2' spinningFriction='0.006'"))));
    assert_vec3_near(velocity_of(scene, "/ball"), gz_v3(0, 0, 1 - 5.0 / 7 * G * 0.01 / 0.2), 0.003);
    assert_vec3_near(spin_of(scene, "/top"), gz_v3(0, 9 - 2.5 * G * 0.006 / 0.04, 0), 0.03);
    step_scene(scene, 250);
    assert_near(gz_length(spin_of(scene, "/ball")) + gz_length(spin_of(scene, "/top")), 0, 1e-4);
    close_trial(scene);
}

/* It holds up to a slope of its length over the radius. */
static void rolling_friction_holds_a_ball_on_a_slope_up_to_its_limit(void **state) {
    (void)state;
    const char *xml = SCENE_WITH(
        "dt='0.01' gravity='%g -10 0'",
        AWAKE FLOOR BODY("b", "position='0 0.1 0'", BALL("radius='0.1' rollingFriction='0.02'")));
    trial *scene = after(300, format_text(xml, 1.9));
    assert_near(position_of(scene, "/b").x, 0, 5e-4);
    assert_ok(try_scene(scene, format_text(xml, 2.1)));
    step_scene(scene, 300);
    assert_near(velocity_of(scene, "/b").x, 5.0 / 7 * 0.1 * 3, 0.01);
    close_trial(scene);
}

static void a_disc_is_braked_as_by_uniform_pressure(void **state) {
    (void)state;
    trial *scene =
        after(50, SCENE(FLOOR BODY("b", "position='0 0.005 0' angularVelocity='0 50 0'",
                                   "<CylinderCollisionModel radius='0.1' halfLength='0.005'/>")));
    assert_near(spin_of(scene, "/b").y, 50 - 4.0 / 3 * 0.5 * G / 0.1 * 0.5, 0.3);
    close_trial(scene);
}

static void a_belt_drags_along_its_own_axis_and_wakes_its_load_when_started(void **state) {
    (void)state;
    trial *scene = after(
        100,
        SCENE(FIXED("belt", BOX("name='top' center='0 -0.1 0' rotation='0 90 0' extents='9 0.1 1'"))
                  BODY("b", "position='0 0.1 0'", BOX("extents='0.3 0.1 0.3'"))));
    assert_true(state_in(scene, "/b")->asleep);
    assert_ok(graze_set_attribute(scene->simulation, "/belt/top.surfaceVelocity", "2 5 0"));
    step_scene(scene, 20);
    assert_vec3_near(velocity_of(scene, "/b"), gz_v3(0, 0, -0.5 * G * 0.2), 0.02);
    step_scene(scene, 150);
    assert_vec3_near(velocity_of(scene, "/b"), gz_v3(0, 0, -2), 1e-3);
    close_trial(scene);
}

#define GRAINS(material)                                                                                                                           \
    AT_60_HZ(FLOOR "<Repeat index='i' count='128'>" BODY(                                                                                          \
        "g{i}",                                                                                                                                    \
        "position='{0.022 * (i % 4) + 0.002 * random(i)} {0.011 + 0.021 * floor(i / 16)} {0.022 * (floor(i / 4) % 4) + 0.002 * random(i + 999)}'", \
        BALL("radius='0.01' " material)) "</Repeat>")

static double height_of_heap(const char *xml) {
    trial *scene = after(90, xml);
    double top = 0;
    for (uint32_t i = 0; i < scene->world->states.count; i++) {
        top = gz_max(top, gz_state_at(scene->world, i)->x[1]);
    }
    close_trial(scene);
    return top;
}

static void grains_form_a_heap_only_with_rolling_friction(void **state) {
    (void)state;
    assert_true(height_of_heap(GRAINS("")) < 0.03);
    assert_true(height_of_heap(GRAINS("rollingFriction='0.005' spinningFriction='0.003'")) > 0.04);
}

static void such_grains_have_the_same_bits_everywhere_and_when_resumed(void **state) {
    (void)state;
    const char *xml = GRAINS("rollingFriction='0.003'");
    same_bits_everywhere(xml, 10);
    write_scratch("grains.scn", xml);
    assert_int_equal(run_graze("run grains.scn --steps 15 --checkpoint half").exit_code, 0);
    json_t *whole = graze_json("run grains.scn --steps 20");
    json_t *resumed = graze_json("run grains.scn --steps 20 --resume half");
    assert_true(json_equal(json_object_get(whole, "hash"), json_object_get(resumed, "hash")));
    json_decref(whole);
    json_decref(resumed);
}

static void what_would_ignore_them_refuses_them(void **state) {
    (void)state;
    assert_contains(refusal_of(SCENE("<MechanicalObject/>" BALL("rollingFriction='0.1'"))),
                    "rollingFriction");
    assert_contains(
        refusal_of(SCENE("<CollisionResponse response='PenalityContactForceField'/>" BODY(
            "b", "", BALL("surfaceVelocity='1 0 0'")))),
        "ImpulseResponse");
}

/* A ring from r to R has a lever of 2/3 (R^3 - r^3) / (R^2 - r^2), and a squared radius of
 * gyration of (R^2 + r^2) / 2. */
static void meshes_brake_and_are_braked_by_the_faces_that_touch(void **state) {
    (void)state;
    const char *xml = SCENE(
        FIXED("floor",
              "<TriangleCollisionModel position='-9 0 -9  -9 0 9  9 0 9  9 0 -9' quads='0 1 2 3'/>")
            BODY("b", "position='0 0.1 0' angularVelocity='0 9 0'", "<%s/>"));
    for (int i = 0; i < 3; i++) {
        const double r = i == 2 ? 0.8 : i * 0.3, profile[] = {r, -0.1, 1, -0.1, 1, 0.1, r, 0.1};
        const char *model = i ? model_of(turned_part(profile, 4, true, 64), "ring")
                              : "CylinderCollisionModel radius='1' halfLength='0.1'";
        trial *scene = after(50, format_text(xml, model));
        const double lever = 2.0 / 3 * (1 - r * r * r) / (1 - r * r);
        assert_near(spin_of(scene, "/b").y, 9 - 0.5 * G * lever / ((1 + r * r) / 2) * 0.5, 0.08);
        close_trial(scene);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rolling_and_spinning_slow_at_their_rates_and_stop),
        cmocka_unit_test(rolling_friction_holds_a_ball_on_a_slope_up_to_its_limit),
        cmocka_unit_test(a_disc_is_braked_as_by_uniform_pressure),
        cmocka_unit_test(a_belt_drags_along_its_own_axis_and_wakes_its_load_when_started),
        cmocka_unit_test(grains_form_a_heap_only_with_rolling_friction),
        cmocka_unit_test(such_grains_have_the_same_bits_everywhere_and_when_resumed),
        cmocka_unit_test(what_would_ignore_them_refuses_them),
        cmocka_unit_test(meshes_brake_and_are_braked_by_the_faces_that_touch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
