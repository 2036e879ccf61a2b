/* Bodies that come, go and change: what wakes, and what leaves no trace. */
#include "rigid_scenes.h"

#include "output/checkpoint.h"

#define STACK(name, x)                                                                             \
    "<Repeat index='i' count='3'>" BODY(name "{i}", "position='" x " {0.5 + i} 0' mass='1'",       \
                                        CUBE) "</Repeat>"
#define SHELF FIXED("shelf", BOX("center='20 1 0' extents='1 0.1 1'"))
#define BOOK BODY("book", "position='20 1.6 0' mass='1'", CUBE)
#define YARD SCENE("<RigidSolver/>" FLOOR STACK("a", "0") STACK("b", "9") SHELF BOOK)

static trial *sleeping_yard(void) {
    trial *scene = load_scene(YARD);
    step_scene(scene, 100);
    assert_true(scene->world->unchanged);
    return scene;
}

static bool sleeps(trial *scene, const char *node) {
    return state_in(scene, node)->asleep;
}

static void assert_same_body(trial *one, trial *other, const char *node) {
    assert_memory_equal(state_in(one, node)->x, state_in(other, node)->x, 7 * sizeof(double));
    assert_memory_equal(state_in(one, node)->v, state_in(other, node)->v, 6 * sizeof(double));
}

static void removing_a_support_wakes_what_rested_on_it_and_no_more(void **state) {
    (void)state;
    trial *scene = sleeping_yard();
    assert_ok(graze_remove(scene->simulation, "/a0"));
    assert_ok(graze_remove(scene->simulation, "/shelf"));
    step_scene(scene, 10);
    assert_near(velocity_of(scene, "/a2").y, -G * 0.1, 0.01);
    assert_near(velocity_of(scene, "/book").y, -G * 0.1, 1e-9);
    assert_true(sleeps(scene, "/b0") && sleeps(scene, "/b2"));
    assert_vec3_near(force_on(scene, "/b1"), gz_v3(0, G, 0), 0.01 * G);
    step_scene(scene, 200);
    assert_near(position_of(scene, "/a2").y, 1.5, 0.01);
    assert_true(sleeps(scene, "/a2"));
    close_trial(scene);
}

static void an_addition_wakes_only_what_it_comes_to_touch(void **state) {
    (void)state;
    trial *scene = sleeping_yard();
    assert_ok(
        graze_add(scene->simulation, "/", BODY("ball", "position='0 5 0'", BALL("radius='0.1'"))));
    assert_ok(graze_add(scene->simulation, "/",
                        FIXED("wall", BOX("center='10.01 1 0' extents='0.5 1 1'"))));
    step_scene(scene, 20);
    assert_true(sleeps(scene, "/a2") && sleeps(scene, "/b0") && !sleeps(scene, "/ball"));
    step_scene(scene, 50);
    assert_true(!sleeps(scene, "/a0") && sleeps(scene, "/b0"));
    assert_ok(graze_add(scene->simulation, "/",
                        FIXED("wedge", BOX("center='20.9 1.6 0' extents='0.5 0.2 1'"))));
    step_scene(scene, 100);
    assert_near(position_of(scene, "/book").x, 19.9, 0.02);
    close_trial(scene);
}

/* The newcomer takes the slots of a heavy sleeper, at the same place and with the same features. */
static void a_reused_slot_inherits_nothing(void **state) {
    (void)state;
    const char *light = BODY("box", "position='0 0.5 0' mass='1'", CUBE);
    trial *used = load_scene(SCENE(FLOOR BODY("old", "position='0 0.5 0' mass='1000'", CUBE)));
    trial *fresh = load_scene(format_text(SCENE(FLOOR "%s"), light));
    step_scene(used, 100);
    assert_ok(graze_remove(used->simulation, "/old"));
    assert_ok(graze_add(used->simulation, "/", light));
    assert_int_equal(index_of(used, "/box"), 0);
    for (int i = 0; i < 60; i++) {
        step_scene(used, 1);
        step_scene(fresh, 1);
        assert_same_body(used, fresh, "/box");
        assert_int_equal(sleeps(used, "/box"), sleeps(fresh, "/box"));
    }
    close_trial(used);
    close_trial(fresh);
}

static void a_static_body_does_not_move_like_the_last_in_its_slot(void **state) {
    (void)state;
    trial *scene =
        load_scene(SCENE(FLOOR BODY("sled", "position='0 0.5 0' velocity='5 0 0'", CUBE)));
    step_scene(scene, 5);
    assert_ok(graze_remove(scene->simulation, "/sled"));
    assert_ok(graze_add(scene->simulation, "/",
                        BODY("plinth", "position='0 0.5 0' motion='static'", CUBE)));
    assert_ok(graze_add(scene->simulation, "/", BODY("box", "position='0 1.5 0'", CUBE)));
    step_scene(scene, 50);
    assert_vec3_near(position_of(scene, "/box"), gz_v3(0, 1.5, 0), 0.005);
    close_trial(scene);
}

/* Edits elsewhere shift the sleepers' contacts up and down, and their cached forces must follow. */
static void edits_elsewhere_do_not_change_how_a_stack_wakes(void **state) {
    (void)state;
    trial *scenes[2] = {sleeping_yard(), sleeping_yard()};
    graze_simulation *edited = scenes[1]->simulation;
    assert_int_equal(graze_add(edited, "/", BODY("bad", "mass='1e40'", CUBE)), GRAZE_BAD_INPUT);
    assert_int_equal(graze_add(edited, "/",
                               BODY("bad", "position='9 3.5 0'",
                                    BOX("contactResponse='FrictionContactConstraint'"))),
                     GRAZE_BAD_INPUT);
    assert_ok(graze_remove(edited, "/a1"));
    step_scene(scenes[1], 30);
    assert_ok(graze_add(edited, "/", STACK("c", "-9")));
    step_scene(scenes[1], 30);
    const double shove[6] = {30, 0, 10};
    for (int i = 0; i < 2; i++) {
        assert_true(sleeps(scenes[i], "/b0"));
        assert_ok(graze_apply_force(scenes[i]->simulation, index_of(scenes[i], "/b2"), 0, shove));
        step_scene(scenes[i], 20);
    }
    assert_true(position_of(scenes[0], "/b2").x > 9.001);
    assert_same_body(scenes[0], scenes[1], "/b0");
    assert_same_body(scenes[0], scenes[1], "/b2");
    close_trial(scenes[0]);
    close_trial(scenes[1]);
}

/* A resumed run works on every island, and an unbroken one passes over the dormant. */
static void a_run_resumed_after_each_edit_has_the_bits_of_an_unbroken_one(void **state) {
    (void)state;
    trial *scenes[2] = {sleeping_yard(), sleeping_yard()};
    const char *path = scratch_path("yard.checkpoint");
    bool present[8] = {false};
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        const int n = (int)random_between(&seed, 0, 8);
        const double x = 9 * (n % 3) + random_between(&seed, -0.4, 0.4);
        const uint64_t steps = (uint64_t)random_between(&seed, 0, 150);
        const char *body =
            format_text(BODY("n%d", "position='%g %d 0' mass='1'", CUBE), n, x, 4 + n);
        for (int i = 0; i < 2; i++) {
            graze_simulation *simulation = scenes[i]->simulation;
            assert_ok(present[n] ? graze_remove(simulation, format_text("/n%d", n))
                                 : graze_add(simulation, "/", body));
            if (i == 1) {
                assert_ok(gz_checkpoint_save(simulation, path));
                assert_ok(gz_checkpoint_resume(simulation, path));
            }
            step_scene(scenes[i], steps);
        }
        present[n] = !present[n];
        assert_int_equal(graze_hash(scenes[0]->simulation), graze_hash(scenes[1]->simulation));
    }
    close_trial(scenes[0]);
    close_trial(scenes[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(removing_a_support_wakes_what_rested_on_it_and_no_more),
        cmocka_unit_test(an_addition_wakes_only_what_it_comes_to_touch),
        cmocka_unit_test(a_reused_slot_inherits_nothing),
        cmocka_unit_test(a_static_body_does_not_move_like_the_last_in_its_slot),
        cmocka_unit_test(edits_elsewhere_do_not_change_how_a_stack_wakes),
        cmocka_unit_test(a_run_resumed_after_each_edit_has_the_bits_of_an_unbroken_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
