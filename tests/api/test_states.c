/* Reading, moving and pushing states through graze.h. */
#include "support/testing.h"

#include <pthread.h>

#define CRATE                                                                                      \
    "<Node dt='0.01' gravity='0 -10 0'><CollisionPipeline/>"                                       \
    "<Node name='floor'><PlaneCollisionModel normal='0 1 0' d='0'/></Node>"                        \
    "<Node name='crate'><RigidBody position='0 1 0' mass='2'/>"                                    \
    "<OBBCollisionModel extents='1 1 1'/></Node></Node>"

#define FRAME                                                                                      \
    "<Node dt='0.5' gravity='0 0 0'><Node name='frame'><EulerExplicitSolver/>"                     \
    "<MechanicalObject template='Rigid3d' position='0 0 0 0 0 0 1'/><UniformMass totalMass='4'/>"  \
    "<Node name='tip'><MechanicalObject position='1 0 0'/><RigidMapping/></Node></Node></Node>"

enum {
    STEPS_TO_SLEEP = 200
};

static graze_state read_state(trial *run, size_t index) {
    graze_state state = {.size = sizeof state};
    assert_ok(graze_read_state(run->simulation, index, &state));
    return state;
}

static void states_are_found_by_their_node(void **state) {
    (void)state;
    trial *run = load_scene(FRAME);
    size_t index;
    assert_int_equal(graze_state_count(run->simulation), 2);
    assert_ok(graze_find_state(run->simulation, "/frame/tip", &index));
    assert_int_equal(index, 1);
    assert_string_equal(read_state(run, 1).node, "/frame/tip");
    assert_int_equal(read_state(run, 1).position_width, 3);
    assert_int_equal(read_state(run, 0).position_width, 7);
    assert_int_equal(graze_find_state(run->simulation, "/fram", &index), GRAZE_BAD_INPUT);
    assert_contains(run->messages, "did you mean \"/frame\"");
    close_trial(run);
}

static void a_caller_gets_only_the_fields_that_it_knows(void **state) {
    (void)state;
    trial *run = load_scene(FRAME);
    graze_state older = {.size = offsetof(graze_state, node), .node = "untouched"};
    assert_ok(graze_read_state(run->simulation, 0, &older));
    assert_int_equal(older.velocity_width, 6);
    assert_string_equal(older.node, "untouched");
    assert_int_equal(graze_read_state(run->simulation, 0, &(graze_state){0}), GRAZE_BAD_INPUT);
    close_trial(run);
}

static void moving_a_frame_moves_what_is_mapped_from_it(void **state) {
    (void)state;
    trial *run = load_scene(FRAME);
    const double quarter_turn_unnormalised[] = {5, 0, 0, 0, 0, 3, 3};
    assert_ok(graze_set_state(run->simulation, 0, 0, quarter_turn_unnormalised, NULL));
    assert_vec3_near(gz_load3(read_state(run, 1).positions), gz_v3(5, 1, 0), 1e-12);
    close_trial(run);
}

static void a_force_acts_for_one_step_also_through_a_mapping(void **state) {
    (void)state;
    trial *run = load_scene(FRAME);
    assert_ok(graze_apply_force(run->simulation, 0, 0, (double[6]){8}));
    assert_ok(graze_apply_force(run->simulation, 1, 0, (double[3]){16}));
    step_scene(run, 3);
    assert_near(read_state(run, 0).velocities[0], (8 + 16) * 0.5 / 4, 1e-12);
    close_trial(run);
}

static void a_sleeping_body_wakes_when_moved_or_pushed(void **state) {
    (void)state;
    trial *run = load_scene(CRATE);
    step_scene(run, STEPS_TO_SLEEP);
    assert_true(gz_state_at(run->world, 0)->asleep);
    assert_ok(graze_apply_force(run->simulation, 0, 0, (double[6]){0, 220, 0}));
    step_scene(run, 1);
    assert_near(read_state(run, 0).velocities[1], (220 / 2.0 - 10) * 0.01, 0.02);

    step_scene(run, STEPS_TO_SLEEP);
    assert_true(gz_state_at(run->world, 0)->asleep);
    assert_ok(graze_set_state(run->simulation, 0, 0, (double[]){0, 9, 0, 0, 0, 0, 1}, NULL));
    step_scene(run, 50);
    assert_near(read_state(run, 0).velocities[1], -5, 1e-3);
    assert_int_equal(graze_contact_count(run->simulation), 0);
    close_trial(run);
}

static void a_sleeping_body_falls_when_its_static_support_is_moved(void **state) {
    (void)state;
    trial *run = load_scene(
        "<Node dt='0.01' gravity='0 -10 0'><CollisionPipeline/>"
        "<Node><RigidBody motion='static'/><OBBCollisionModel extents='1 1 1'/></Node>"
        "<Node><RigidBody position='0 2 0'/><OBBCollisionModel extents='1 1 1'/></Node></Node>");
    step_scene(run, STEPS_TO_SLEEP);
    assert_true(gz_state_at(run->world, 1)->asleep);
    assert_ok(graze_set_state(run->simulation, 0, 0, (double[]){0, -3, 0, 0, 0, 0, 1}, NULL));
    step_scene(run, STEPS_TO_SLEEP);
    assert_near(read_state(run, 1).positions[1], -1, 0.01);
    close_trial(run);
}

static void an_obstacle_collides_where_it_is_put_unless_it_may_not_move(void **state) {
    (void)state;
    trial *run = load_scene(
        "<Node><CollisionPipeline/><Repeat index='i' count='3'><Node>"
        "<MechanicalObject position='{9 * i} 0 0'/>"
        "<SphereCollisionModel radius='1' simulated='{max(0, 1 - i)}' moving='{min(1, 2 - i)}'/>"
        "</Node></Repeat></Node>");
    const double beside_the_first[] = {1.5, 0, 0};
    step_scene(run, 3);
    assert_int_equal(graze_contact_count(run->simulation), 0);
    assert_ok(graze_set_state(run->simulation, 1, 0, beside_the_first, NULL));
    assert_int_equal(graze_set_state(run->simulation, 2, 0, beside_the_first, NULL),
                     GRAZE_BAD_INPUT);
    assert_contains(run->messages, "moving=\"0\"");
    step_scene(run, 1);
    assert_int_equal(graze_contact_count(run->simulation), 1);
    close_trial(run);
}

static void the_contacts_carry_the_weight(void **state) {
    (void)state;
    trial *run = load_scene(CRATE);
    step_scene(run, 30);
    graze_contact contact = {.size = sizeof contact};
    double weight = 0;
    assert_int_equal(graze_contact_count(run->simulation), 4);
    for (size_t i = 0; i < 4; i++) {
        assert_ok(graze_read_contact(run->simulation, i, &contact));
        assert_string_equal(contact.nodes[1], "/crate");
        assert_near(contact.normal[1], 1, 1e-12);
        weight += contact.force[1];
    }
    assert_near(weight, 20, 0.1);
    assert_int_equal(graze_read_contact(run->simulation, 4, &contact), GRAZE_BAD_INPUT);
    close_trial(run);
}

static void bad_arguments_change_nothing(void **state) {
    (void)state;
    trial *run = load_scene(FRAME);
    graze_simulation *simulation = run->simulation;
    const uint64_t before = graze_hash(simulation);
    const double fine[7] = {1, 1, 1, 0, 0, 0, 1}, unturned[7] = {1, 1, 1}, nan[7] = {1, NAN};
    const graze_status statuses[] = {
        graze_set_state(simulation, 2, 0, fine, NULL),
        graze_set_state(simulation, 0, 1, fine, NULL),
        graze_set_state(simulation, 1, 0, fine, NULL),
        graze_set_state(simulation, 0, 0, fine, nan),
        graze_set_state(simulation, 0, 0, unturned, fine),
        graze_apply_force(simulation, 0, 0, nan),
        graze_apply_force(simulation, 0, 0, NULL),
    };
    for (size_t i = 0; i < GZ_COUNT(statuses); i++) {
        assert_int_equal(statuses[i], GRAZE_BAD_INPUT);
    }
    step_scene(run, 1);
    assert_int_equal(graze_hash(simulation), before);
    close_trial(run);
}

typedef struct thrower {
    graze_context *context;
    double speed;
    uint64_t hash; /* 0 after a failure. */
} thrower;

static void *throw_into_pile(void *argument) {
    static const char scene[] =
        "<Node dt='0.01'><CollisionPipeline/><PlaneCollisionModel normal='0 1 0' d='0'/>"
        "<Repeat index='i' count='60'><Node><OBBCollisionModel extents='0.5 0.5 0.5'/>"
        "<RigidBody position='{1.1 * (i % 10)} {0.5 + floor(i / 10)} 0'/></Node></Repeat></Node>";
    thrower *self = argument;
    graze_simulation *simulation = NULL;
    const bool done = !graze_load_string(self->context, scene, "pile.scn", &simulation) &&
                      !graze_set_state(simulation, 0, 0, NULL, (double[6]){self->speed}) &&
                      !graze_step(simulation, 60);
    self->hash = done ? graze_hash(simulation) : 0;
    graze_simulation_free(simulation);
    return NULL;
}

static void two_simulations_in_two_threads_do_not_touch_each_other(void **state) {
    (void)state;
    graze_context *context;
    assert_ok(graze_context_create(&context));
    assert_ok(graze_context_set_threads(context, 2));
    thrower together[] = {{context, 5, 0}, {context, 9, 0}};
    pthread_t threads[2];
    /* Together first, so that the two also race to open the plugins. */
    for (int i = 0; i < 2; i++) {
        assert_int_equal(pthread_create(&threads[i], NULL, throw_into_pile, &together[i]), 0);
    }
    for (int i = 0; i < 2; i++) {
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    }
    assert_int_not_equal(together[0].hash, together[1].hash);
    for (int i = 0; i < 2; i++) {
        thrower alone = {context, together[i].speed, 0};
        throw_into_pile(&alone);
        assert_int_equal(together[i].hash, alone.hash);
    }
    graze_context_free(context);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_simulations_in_two_threads_do_not_touch_each_other),
        cmocka_unit_test(states_are_found_by_their_node),
        cmocka_unit_test(a_caller_gets_only_the_fields_that_it_knows),
        cmocka_unit_test(moving_a_frame_moves_what_is_mapped_from_it),
        cmocka_unit_test(a_force_acts_for_one_step_also_through_a_mapping),
        cmocka_unit_test(a_sleeping_body_wakes_when_moved_or_pushed),
        cmocka_unit_test(a_sleeping_body_falls_when_its_static_support_is_moved),
        cmocka_unit_test(an_obstacle_collides_where_it_is_put_unless_it_may_not_move),
        cmocka_unit_test(the_contacts_carry_the_weight),
        cmocka_unit_test(bad_arguments_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
