/* Each allocation of an addition or a removal fails in turn, and the run goes on with the same
 * bits. */
#include "support/testing.h"

#define FRAGMENTS SOURCE_DIR "/tests/samples/fragments/"

static const char pile[] =
    "<Node><CollisionPipeline/><PlaneCollisionModel/><Repeat index='i' count='3'>"
    "<Node><RigidBody position='{0.1 * i} {0.5 + i} 0'/><OBBCollisionModel extents='0.5 0.5 0.5'/></Node>"
    "</Repeat></Node>";
static const char soft[] =
    "<Node><CollisionPipeline/><MinProximityIntersection alarmDistance='0.2' contactDistance='0.1'/>"
    "<CollisionResponse response='PenalityContactForceField'/>"
    "<Node><EulerImplicitSolver/><CGLinearSolver iterations='10' tolerance='1e-9' threshold='1e-9'/>"
    "<MechanicalObject position='0 1 0'/><UniformMass totalMass='1'/><SphereCollisionModel/></Node>"
    "<Node><MechanicalObject position='0 -1 0'/><SphereCollisionModel simulated='0'/></Node></Node>";

static long allocations, failing;

static bool gate(void) {
    return ++allocations != failing;
}

static graze_status edit(trial *self, const char *fragment) {
    return fragment ? graze_add(self->simulation, "/", fragment)
                    : graze_remove(self->simulation, "/Node[2]");
}

static void start(trial *self, const char *scene) {
    assert_ok(try_scene(self, scene));
    step_scene(self, 3);
}

static uint64_t hash_later(trial *self) {
    step_scene(self, 3);
    return graze_hash(self->simulation);
}

/* Without a fragment, a node is removed. After a failure the call is also made again. */
static void fail_each_allocation(const char *scene, const char *fragment) {
    trial *self = open_trial();
    assert_ok(graze_context_set_threads(self->context, 1));
    start(self, scene);
    const size_t count = graze_state_count(self->simulation);
    const uint64_t untouched = hash_later(self);
    assert_ok(edit(self, fragment));
    const uint64_t edited = hash_later(self);
    long refused = 0;
    for (failing = 1, allocations = 1; allocations >= failing - 1; failing++) {
        start(self, scene);
        allocations = 0;
        gz_set_allocation_gate(gate);
        const graze_status status = edit(self, fragment);
        gz_set_allocation_gate(NULL);
        if (status == GRAZE_OK) {
            continue;
        }
        refused++;
        assert_int_equal(status, GRAZE_OUT_OF_MEMORY);
        assert_contains(self->messages, "out of memory");
        assert_int_equal(graze_state_count(self->simulation), count);
        assert_int_equal(hash_later(self), untouched);
        assert_ok(edit(self, fragment));
        assert_int_equal(hash_later(self), edited);
    }
    assert_true(refused > 0);
    close_trial(self);
}

static void a_failed_addition_changes_nothing(void **state) {
    fail_each_allocation(pile, read_text(*state));
}

static void nor_does_one_among_deformable_objects(void **state) {
    (void)state;
    fail_each_allocation(soft, read_text(FRAGMENTS "spring.xml"));
}

static void nor_does_one_that_brings_the_first_body(void **state) {
    (void)state;
    fail_each_allocation("<Node/>", read_text(FRAGMENTS "ball.xml"));
}

static void a_failed_removal_changes_nothing(void **state) {
    (void)state;
    fail_each_allocation(pile, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(a_failed_addition_changes_nothing, FRAGMENTS "ball.xml"),
        cmocka_unit_test_prestate(a_failed_addition_changes_nothing, FRAGMENTS "meshes.xml"),
        cmocka_unit_test_prestate(a_failed_addition_changes_nothing, FRAGMENTS "spawn.xml"),
        cmocka_unit_test_prestate(a_failed_addition_changes_nothing, FRAGMENTS "spring.xml"),
        cmocka_unit_test(nor_does_one_among_deformable_objects),
        cmocka_unit_test(nor_does_one_that_brings_the_first_body),
        cmocka_unit_test(a_failed_removal_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
