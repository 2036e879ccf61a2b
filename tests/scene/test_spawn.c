/* Spawn and Despawn. */
#include "support/testing.h"

#define BALL "<RigidBody position='{2 * i} 0 0'/><SphereCollisionModel radius='0.5'/>"

static size_t living(const trial *self) {
    size_t count = 0;
    for (size_t i = 0; i < graze_state_count(self->simulation); i++) {
        count += (size_t)graze_state_exists(self->simulation, i);
    }
    return count;
}

/* Ten steps of 0.01 add up to less than 0.1. */
static void a_copy_enters_with_the_first_step_at_or_after_its_time(void **state) {
    (void)state;
    trial *self =
        load_scene("<Node dt='0.01'><Spawn index='i' count='30' every='0.1' start='0.1'><Node>" BALL
                   "</Node></Spawn></Node>");
    assert_int_equal(graze_state_count(self->simulation), 0);
    for (size_t steps = 1; steps < 330; steps++) {
        step_scene(self, 1);
        assert_int_equal(living(self), steps > 300 ? 30 : (steps - 1) / 10);
    }
    assert_near(state_in(self, "/Node[30]")->x[0], 58, 0);
    close_trial(self);
}

static void a_copy_sees_params_and_overrides_as_in_a_repeat(void **state) {
    (void)state;
    static const char content[] =
        "<Node><RigidBody position='{0.1 * i} {height + i} 0'/><SphereCollisionModel radius='0.5'/></Node>"
        "<OBBCollisionModel center='{2 * i} -1 0'/>";
    static const char head[] = "<Node><CollisionPipeline/><Param name='height' value='1'/>";
    trial *runs[] = {open_trial(), open_trial()};
    for (int i = 0; i < 2; i++) {
        assert_ok(graze_context_override(runs[i]->context, "height", "2"));
        assert_ok(graze_context_override(runs[i]->context, "RigidBody.linearDamping", "1"));
        assert_ok(try_scene(
            runs[i], format_text(i ? "%s<Spawn index='i' count='1' every='0'>%s</Spawn></Node>"
                                   : "%s<Repeat index='i' count='1'>%s</Repeat></Node>",
                                 head, content)));
        step_scene(runs[i], 80);
    }
    assert_vec3_near(gz_load3(state_in(runs[1], "/Node")->x),
                     gz_load3(state_in(runs[0], "/Node")->x), 1e-9);
    assert_near(state_in(runs[1], "/Node")->x[1], 0.5, 0.01);
    close_trial(runs[0]);
    close_trial(runs[1]);
}

static void spawns_nest_and_include(void **state) {
    (void)state;
    write_scratch("ball.xml", "<Node><RigidBody position='0 0 0'/><SphereCollisionModel/></Node>");
    trial *self = load_scene(
        "<Node gravity='0 0 0'><Spawn index='i' count='2' every='0.05'><Node name='row{i}'>"
        "<Spawn index='j' count='3' every='0.01' start='{0.05 * i}'><include href='ball.xml' name='b{j}' position='{i} {j} 0'/></Spawn>"
        "</Node></Spawn></Node>");
    step_scene(self, 6);
    assert_int_equal(living(self), 4);
    step_scene(self, 10);
    assert_int_equal(living(self), 6);
    assert_vec3_near(gz_load3(state_in(self, "/row1/b2")->x), gz_v3(1, 2, 0), 0);
    close_trial(self);
}

static void deformable_copies_get_their_stages_and_solvers(void **state) {
    (void)state;
    trial *self = load_scene(
        "<Node gravity='0 -10 0'><CollisionPipeline/><Spawn index='i' count='2' every='0.05'><Node><EulerExplicitSolver/>"
        "<MechanicalObject position='{3 * i} 0 0'/><UniformMass/><SphereCollisionModel/></Node></Spawn></Node>");
    step_scene(self, 10);
    assert_near(state_in(self, "/Node")->v[1], -1, 1e-9);
    assert_near(state_in(self, "/Node[2]")->v[1], -0.5, 1e-9);
    close_trial(self);
}

static void a_fountain_without_end_uses_its_slots_again(void **state) {
    (void)state;
    trial *self = load_scene("<Node gravity='0 -10 0'><Despawn box='-1e9 -1 -1 1e9 1 1'/>"
                             "<Node><RigidBody motion='static' position='0 -5 0'/></Node>"
                             "<Spawn index='i'><Node name='b'>" BALL "</Node></Spawn></Node>");
    step_scene(self, 1000);
    /* A ball falls 1 m in 0.447 s. */
    assert_int_equal(living(self), 1 + 4);
    assert_int_equal(graze_state_count(self->simulation), 1 + 5);
    assert_near(state_in(self, "/b[100]")->x[0], 198, 0);
    close_trial(self);
}

static void faults_show_at_load(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"<Spawn start='9'>\n<Node><RigidBody mas='1'/></Node></Spawn>",
         "scene.scn:2: error: RigidBody"},
        {"<Spawn>\n<Node><RigidBody mass='1e40'/></Node></Spawn>", "scene.scn:2: error: RigidBody"},
        {"<Spawn index='i' count='1e9'><SphereCollisionModel radius='{9 - i}'/></Spawn>",
         "copy 999999999"},
        {"<Spawn><Spawn>\n<Nonsense/></Spawn></Spawn>", "scene.scn:2: error: unknown component"},
        {"<Spawn><CollisionPipeline/></Spawn>", "cannot be added in a run"},
        {"<Spawn index='1'><Node/></Spawn>", "\"index\" must be letters"},
        {"<Spawn count='1.5'/>", "whole number"},
        {"<Spawn every='0'/>", "must be above zero"},
        {"<Spawn every='1e-12'><Node/></Spawn>", "past the limit"},
        {"<Despawn/>", "it needs a \"box\""},
        {"<Despawn box='1 0 0 0 1 1'/>", "it needs a \"box\""},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        assert_contains(refusal_of(format_text("<Node>%s</Node>", cases[i][0])), cases[i][1]);
    }
}

static void a_fault_in_a_copy_between_fails_its_step(void **state) {
    (void)state;
    trial *self = load_scene(
        "<Node><Spawn index='i' count='3' every='0.01'><Node><RigidBody mass='{abs(i - 1)}'/></Node></Spawn></Node>");
    assert_int_equal(graze_step(self->simulation, 3), GRAZE_BAD_INPUT);
    assert_contains(self->messages, "its copy 1");
    assert_int_equal(living(self), 1);
    close_trial(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_enters_with_the_first_step_at_or_after_its_time),
        cmocka_unit_test(a_copy_sees_params_and_overrides_as_in_a_repeat),
        cmocka_unit_test(spawns_nest_and_include),
        cmocka_unit_test(deformable_copies_get_their_stages_and_solvers),
        cmocka_unit_test(a_fountain_without_end_uses_its_slots_again),
        cmocka_unit_test(faults_show_at_load),
        cmocka_unit_test(a_fault_in_a_copy_between_fails_its_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
