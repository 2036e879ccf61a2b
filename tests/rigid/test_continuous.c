/* Fast bodies: what is in their way stops them, and nothing else does. */
#include "rigid_scenes.h"

#define BULLET(name, attributes) BODY(name, "mass='1' " attributes, BALL("radius='0.02'"))
#define WALL(x) FIXED("wall", BOX("extents='0.005 2 2' center='" x " 0 0'"))

static trial *fired(const char *xml) {
    trial *scene = load_scene(xml);
    step_scene(scene, 10);
    return scene;
}

static void a_bullet_stops_at_a_thin_wall_only_if_continuous(void **state) {
    (void)state;
    const char *xml =
        IN_SPACE("<RigidSolver continuous='%d'/>" WALL("10") BULLET("b", "velocity='300 0 0'"));
    trial *scene = fired(format_text(xml, 1));
    assert_near(position_of(scene, "/b").x, 9.975, 1e-3);
    close_trial(scene);
    scene = fired(format_text(xml, 0));
    assert_near(position_of(scene, "/b").x, 30, 1e-9);
    close_trial(scene);
}

static void two_bullets_meet_head_on(void **state) {
    (void)state;
    trial *scene = fired(IN_SPACE(BULLET("a", "velocity='300 0 0'")
                                      BULLET("b", "position='10 0 0' velocity='-100 0 0'")));
    assert_vec3_near(velocity_of(scene, "/a"), gz_v3(100, 0, 0), 0.01);
    assert_near(position_of(scene, "/b").x - position_of(scene, "/a").x, 0.04, 2e-3);
    close_trial(scene);
}

static void a_struck_body_does_not_pass_the_wall_behind_it(void **state) {
    (void)state;
    trial *scene = fired(IN_SPACE(WALL("3.5") BULLET("struck", "position='3.2 0 0'") BODY(
        "b", "position='0.3 0 0' velocity='300 0 0' mass='1'",
        BALL("radius='0.02' contactRestitution='1'")) BULLET("far", "position='0 9 0'")));
    assert_true(position_of(scene, "/struck").x < 3.48);
    close_trial(scene);
}

static void a_bullet_passes_close_by_an_obstacle_and_stops_beyond(void **state) {
    (void)state;
    trial *scene = fired(IN_SPACE(FIXED("post", BOX("extents='0.2 1 1' center='7 1.03 0'"))
                                      WALL("8") BULLET("b", "velocity='300 0 0'")));
    assert_vec3_near(position_of(scene, "/b"), gz_v3(7.975, 0, 0), 1e-3);
    close_trial(scene);
}

/* The balls meet with their centres 30 degrees off the line of flight. */
static void a_glancing_blow_takes_the_normal_of_the_meeting(void **state) {
    (void)state;
    trial *scene = fired(IN_SPACE(
        FIXED("post",
              BALL("radius='0.98' center='8.9 -0.5 0' contactFriction='0' contactRestitution='1'"))
            BULLET("b", "velocity='300 0 0'")));
    assert_vec3_near(velocity_of(scene, "/b"), gz_v3(-150, 150 * sqrt(3), 0), 0.5);
    close_trial(scene);
}

static void a_ricochet_never_leaves_its_box(void **state) {
    (void)state;
    trial *scene = load_scene(IN_SPACE(
        FIXED("room", "<TriangleCollisionModel position='" CUBE_POINTS "' quads='" CUBE_QUADS "'/>")
            BODY("b", "position='0.5 0.5 0.5' velocity='170 90 -40'",
                 BALL("radius='0.02' contactRestitution='0.95'"))));
    for (int i = 0; i < 300; i++) {
        step_scene(scene, 1);
        const gz_vec3 out = gz_abs_each(gz_sub(position_of(scene, "/b"), gz_v3(0.5, 0.5, 0.5)));
        assert_near(gz_max(out.x, gz_max(out.y, out.z)), 0, 0.49);
    }
    close_trial(scene);
}

#define TILE BOX("center='{floor(i / 2)} -0.5 {i %% 2}' extents='0.5 0.5 0.5' contactFriction='0'")
#define TILES "<Repeat index='i' count='24'>" FIXED("tile{i}", TILE) "</Repeat>"

static void slides_smoothly(const char *shape, double speed) {
    trial *scene = load_scene(
        format_text(SCENE(AWAKE TILES BODY("b", "position='0.1 0.3 0.4' velocity='%g 0 0'", "%s")),
                    speed, shape));
    for (int i = 0; i < 150; i++) {
        step_scene(scene, 1);
        assert_near(position_of(scene, "/b").y, 0.3, 5e-4);
    }
    assert_vec3_near(velocity_of(scene, "/b"), gz_v3(speed, 0, 0), 0.005 * speed);
    close_trial(scene);
}

static void flush_boxes_have_no_seams(void **state) {
    (void)state;
    static const char *const shapes[] = {
        BOX("extents='0.3 0.3 0.3'"), BALL("radius='0.3'"),
        "<CylinderCollisionModel radius='0.3' halfLength='0.3'/>",
        "<CapsuleCollisionModel radius='0.3' halfLength='0.2' rotation='0 0 90'/>"};
    for (size_t i = 0; i < GZ_COUNT(shapes); i++) {
        slides_smoothly(shapes[i], 7);
        slides_smoothly(shapes[i], 0.4);
    }
}

#define BRICK(x, y, z)                                                                             \
    "<TriangleCollisionModel position='-" x " -" y " -" z "  " x " -" y " -" z "  " x " " y " -" z \
    "  -" x " " y " -" z "  -" x " -" y " " z "  " x " -" y " " z "  " x " " y " " z "  -" x " " y \
    " " z "' quads='" CUBE_QUADS "' contactFriction='0'/>"

/* At this step it sinks in enough to tilt, and it lies across a seam for most of the way. */
static void a_small_block_keeps_its_speed_over_tiles(void **state) {
    (void)state;
    const char *xml = SCENE_WITH(
        "dt='0.0333333'",
        "<Repeat index='i' count='30'>" BODY(
            "t{i}", "motion='static' position='{floor(i / 3) / 10} -0.02 {i %% 3 / 10}'",
            "%s") "</Repeat>" BODY("b",
                                   "position='0.004 0.02 0.09' rotation='0 30 0' velocity='0.32 0 0.04'",
                                   "%s"));
    static const char *const tiles[] = {BOX("extents='0.05 0.02 0.05' contactFriction='0'"),
                                        BRICK("0.05", "0.02", "0.05")};
    static const char *const blocks[] = {
        BOX("extents='0.03 0.02 0.03'"), BRICK("0.03", "0.02", "0.03"),
        "<CylinderCollisionModel radius='0.03' halfLength='0.02'/>"};
    for (size_t i = 0; i < GZ_COUNT(tiles) * GZ_COUNT(blocks); i++) {
        trial *scene = after(60, format_text(xml, tiles[i % 2], blocks[i / 2]));
        assert_vec3_near(velocity_of(scene, "/b"), gz_v3(0.32, 0, 0.04), 0.005 * 0.32);
        close_trial(scene);
    }
}

static void a_real_step_in_the_ground_still_stops_a_box(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(
        FIXED("floor", "<PlaneCollisionModel contactFriction='0'/>")
            FIXED("step", BOX("center='2 -0.48 0' extents='0.5 0.5 1'"))
                BODY("b", "position='0 0.05 0' velocity='1 0 0'", BOX("extents='0.5 0.05 0.5'"))));
    step_scene(scene, 200);
    assert_true(position_of(scene, "/b").x < 1.01);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bullet_stops_at_a_thin_wall_only_if_continuous),
        cmocka_unit_test(two_bullets_meet_head_on),
        cmocka_unit_test(a_struck_body_does_not_pass_the_wall_behind_it),
        cmocka_unit_test(a_bullet_passes_close_by_an_obstacle_and_stops_beyond),
        cmocka_unit_test(a_glancing_blow_takes_the_normal_of_the_meeting),
        cmocka_unit_test(a_ricochet_never_leaves_its_box),
        cmocka_unit_test(flush_boxes_have_no_seams),
        cmocka_unit_test(a_small_block_keeps_its_speed_over_tiles),
        cmocka_unit_test(a_real_step_in_the_ground_still_stops_a_box),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
