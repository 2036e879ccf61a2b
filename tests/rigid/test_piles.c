/* Stacks and heaps: they stand, sleep, wake, and give the same bits everywhere. */
#include "rigid_scenes.h"

#define STACK(count)                                                                               \
    "<Repeat index='i' count='" count                                                              \
    "'>" BODY("box{i}", "position='0 {0.5 + i} 0' mass='1'", CUBE) "</Repeat>"

#define HEAP                                                                                       \
    FLOOR "<Repeat index='i' count='300'>" BODY(                                                   \
        "a{i}",                                                                                    \
        "position='{i % 10 + 0.3 * random(i)} {0.5 + floor(i / 100) * 1.2} {floor(i / 10) % 10}' " \
        "rotation='{i} 20 0'",                                                                     \
        BOX("extents='0.3 0.15 0.2'"))                                                             \
        BODY("b{i}",                                                                               \
             "position='{i % 10} {1.1 + floor(i / 100) * 1.2} {floor(i / 10) % 10}' "              \
             "density='{500 + 9000 * random(i)}'",                                                 \
             BALL("radius='0.2' contactRestitution='0.3'")) "</Repeat>"

static trial *sleeping_stack(void) {
    trial *scene =
        load_scene(SCENE(FLOOR STACK("3") BODY("apart", "position='9 0.5 0' mass='2'", CUBE)));
    step_scene(scene, 100);
    assert_true(state_in(scene, "/box2")->asleep && scene->world->unchanged);
    return scene;
}

static void a_tower_stands_under_a_box_a_hundred_times_heavier(void **state) {
    (void)state;
    trial *scene = load_scene(
        SCENE_WITH("dt='0.0166667'", AWAKE FLOOR STACK("9")
                                         BODY("top", "position='0.02 9.5 0.01' mass='100'", CUBE)));
    step_scene(scene, 600);
    assert_vec3_near(position_of(scene, "/top"), gz_v3(0.02, 9.5, 0.01), 0.03);
    close_trial(scene);
}

static void a_small_cube_bears_a_slab_ten_thousand_times_heavier(void **state) {
    (void)state;
    trial *scene = load_scene(AT_60_HZ(
        FLOOR BODY("a", "position='0 0.01 0' mass='1'", BOX("extents='0.01 0.01 0.01'"))
            BODY("b", "position='0.001 0.03 0' mass='1e4'", BOX("extents='0.02 0.01 0.02'"))));
    for (int i = 0; i < 24; i++) {
        step_scene(scene, 10);
        assert_vec3_near(position_of(scene, "/b"), gz_v3(0.001, 0.03, 0), 4e-4);
    }
    close_trial(scene);
}

static void stacks_of_thin_plates_fall_asleep(void **state) {
    (void)state;
    static const double plates[][3] = {{7, 0.0845, 0.00917}, {8, 0.019, 0.00198}, {14, 0.3, 0.012}};
    for (size_t i = 0; i < GZ_COUNT(plates); i++) {
        const double width = plates[i][1], half = plates[i][2];
        trial *scene = after(180, format_text(AT_60_HZ(FLOOR "<Repeat index='i' count='%g'>" BODY(
                                                  "b{i}", "position='0 {%g * (2 * i + 1)} 0'",
                                                  BOX("extents='%g %g %g'")) "</Repeat>"),
                                              plates[i][0], half, width, half, width));
        assert_true(state_in(scene, "/b0")->asleep);
        close_trial(scene);
    }
}

static void a_sleeping_stack_keeps_its_contacts_and_forces(void **state) {
    (void)state;
    trial *scene = sleeping_stack();
    const uint64_t hash = graze_hash(scene->simulation);
    step_scene(scene, 50);
    assert_int_equal(graze_hash(scene->simulation), hash);
    assert_int_equal(scene->world->found.touches.count, 4);
    assert_vec3_near(force_on(scene, "/box0"), gz_v3(0, G, 0), 0.01 * G);
    close_trial(scene);
}

static void a_push_wakes_its_own_island_only(void **state) {
    (void)state;
    trial *scene = sleeping_stack();
    const double lift[6] = {0, 2 * G, 0};
    assert_ok(graze_apply_force(scene->simulation, index_of(scene, "/box2"), 0, lift));
    step_scene(scene, 2);
    assert_false(state_in(scene, "/box0")->asleep);
    assert_true(state_in(scene, "/apart")->asleep);
    assert_vec3_near(force_on(scene, "/apart"), gz_v3(0, 2 * G, 0), 0.01 * G);
    close_trial(scene);
}

static void an_applied_force_and_torque_last_one_step(void **state) {
    (void)state;
    trial *scene = load_scene(IN_SPACE(BODY("b", "mass='6'", CUBE)));
    step_scene(scene, 60);
    assert_ok(graze_apply_force(scene->simulation, 0, 0, (double[]){6, 0, 0, 0, 0, 1}));
    step_scene(scene, 100);
    assert_vec3_near(velocity_of(scene, "/b"), gz_v3(0.01, 0, 0), 1e-12);
    assert_vec3_near(spin_of(scene, "/b"), gz_v3(0, 0, 0.01), 1e-12);
    close_trial(scene);
}

static void sleepers_fall_when_their_support_is_taken_away(void **state) {
    (void)state;
    trial *scene = sleeping_stack();
    const double elsewhere[7] = {-9, 0.5, 0, 0, 0, 0, 1};
    assert_ok(graze_set_state(scene->simulation, index_of(scene, "/box0"), 0, elsewhere, NULL));
    step_scene(scene, 150);
    assert_near(position_of(scene, "/box2").y, 1.5, 0.01);
    close_trial(scene);
}

static void a_moving_body_wakes_what_it_strikes(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(FLOOR STACK("1") BODY(
        "ram", "motion='kinematic' position='-3 0.5 0' velocity='1 0 0'", CUBE)));
    step_scene(scene, 100);
    assert_true(state_in(scene, "/box0")->asleep);
    step_scene(scene, 200);
    assert_near(position_of(scene, "/box0").x, 1, 0.01);
    close_trial(scene);
}

static void a_concave_mesh_moves_and_holds_a_ball(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(
        FLOOR BODY("cup", "position='0 0.3 0' mass='2'",
                   "<TriangleCollisionModel position='" CUBE_POINTS "' quads='" CUP_QUADS "'/>")
            BODY("ball", "position='0.5 2 0.5' mass='1'", BALL("radius='0.2'"))));
    step_scene(scene, 200);
    assert_vec3_near(position_of(scene, "/ball"), gz_v3(0.5, 0.2, 0.5), 0.02);
    assert_vec3_near(force_on(scene, "/cup"), gz_v3(0, 2 * G, 0), 0.02 * G);
    close_trial(scene);
}

#define TRAY BODY("tray", "position='0 0.1 0' mass='50'", BOX("extents='6 0.1 6'"))
#define ON_TRAY                                                                                    \
    BODY("b{i}", "position='{i % 10 - 4.5} 0.5 {floor(i / 10) - 4.5}' mass='1'",                   \
         BALL("radius='0.3'"))

static void a_tray_carries_more_bodies_than_there_are_colours(void **state) {
    (void)state;
    trial *scene =
        load_scene(SCENE(FLOOR TRAY "<Repeat index='i' count='100'>" ON_TRAY "</Repeat>"));
    step_scene(scene, 30);
    assert_near(position_of(scene, "/b99").y, 0.5, 2e-3);
    assert_vec3_near(force_on(scene, "/b99"), gz_v3(0, G, 0), 0.01 * G);
    close_trial(scene);
}

static void a_heap_has_the_same_bits_everywhere(void **state) {
    (void)state;
    same_bits_everywhere(SCENE_WITH("dt='0.0166667'", HEAP), 70);
}

static void expect_exact_resume(const char *xml) {
    write_scratch("heap.scn", xml);
    assert_int_equal(run_graze("run heap.scn --steps 150 --checkpoint half").exit_code, 0);
    json_t *whole = graze_json("run heap.scn --steps 200 --contacts whole.csv");
    json_t *resumed = graze_json("run heap.scn --steps 200 --resume half --contacts resumed.csv");
    assert_true(json_equal(json_object_get(whole, "hash"), json_object_get(resumed, "hash")));
    assert_string_equal(read_text(scratch_path("whole.csv")),
                        read_text(scratch_path("resumed.csv")));
    json_decref(whole);
    json_decref(resumed);
}

static void a_resumed_heap_ends_as_an_unbroken_one(void **state) {
    (void)state;
    expect_exact_resume(SCENE_WITH("dt='0.0166667'", HEAP));
}

static void a_stack_resumed_asleep_is_struck_as_an_unbroken_one(void **state) {
    (void)state;
    expect_exact_resume(SCENE(
        FIXED("ground",
              "<TriangleCollisionModel position='-9 0 -9  9 0 -9  9 0 9  -9 0 9' quads='0 1 2 3'/>")
            STACK("4") BODY("shot", "position='0.3 18 0.2' mass='3'", BALL("radius='0.3'"))));
}

static void absurd_speeds_end_without_a_crash(void **state) {
    (void)state;
    trial *scene = load_scene(SCENE(FLOOR STACK("2") BODY(
        "b", "position='0 9 0' velocity='0 -1e200 0' angularVelocity='1e30 1e9 0'",
        BOX("extents='1 2 3'"))));
    assert_int_equal(graze_step(scene->simulation, 5), GRAZE_DIVERGED);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tower_stands_under_a_box_a_hundred_times_heavier),
        cmocka_unit_test(a_small_cube_bears_a_slab_ten_thousand_times_heavier),
        cmocka_unit_test(stacks_of_thin_plates_fall_asleep),
        cmocka_unit_test(a_sleeping_stack_keeps_its_contacts_and_forces),
        cmocka_unit_test(a_push_wakes_its_own_island_only),
        cmocka_unit_test(an_applied_force_and_torque_last_one_step),
        cmocka_unit_test(sleepers_fall_when_their_support_is_taken_away),
        cmocka_unit_test(a_moving_body_wakes_what_it_strikes),
        cmocka_unit_test(a_concave_mesh_moves_and_holds_a_ball),
        cmocka_unit_test(a_tray_carries_more_bodies_than_there_are_colours),
        cmocka_unit_test(a_heap_has_the_same_bits_everywhere),
        cmocka_unit_test(a_resumed_heap_ends_as_an_unbroken_one),
        cmocka_unit_test(a_stack_resumed_asleep_is_struck_as_an_unbroken_one),
        cmocka_unit_test(absurd_speeds_end_without_a_crash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
