/* Checkpoints: the same bits under every response, and refusal of all that is not ours. */
#include "support/testing.h"

#include "base/file.h"
#include "output/checkpoint.h"

#include <string.h>

#define PILE                                                                                       \
    "<Node dt='0.02'><CollisionPipeline/><PlaneCollisionModel normal='0 1 0' d='0'/>"              \
    "<Repeat index='i' count='6'><Node><OBBCollisionModel extents='0.5 0.5 0.5'/>"                 \
    "<RigidBody position='{0.2 * random(i)} {0.5 + 1.01 * i} 0'/></Node></Repeat>"                 \
    "<Node><RigidBody position='0 70 0.3'/><SphereCollisionModel radius='0.5'/></Node></Node>"

/* A soft block dropped on a tilted floor. */
#define BLOCK(stages, solvers)                                                                     \
    "<Node dt='0.01'><CollisionPipeline/>" stages                                                  \
    "<MinProximityIntersection alarmDistance='0.2' contactDistance='0.05'/><Node>"                 \
    "<EulerImplicitSolver/>"                                                                       \
    "<RegularGridTopology n='3 2 2' min='0 0.3 0' max='2 1.3 1'/><MechanicalObject/>"              \
    "<UniformMass totalMass='1'/>"                                                                 \
    "<HexahedronFEMForceField youngModulus='200' poissonRatio='0.3'/>"                             \
    "<PointCollisionModel/>" solvers "</Node>"                                                     \
    "<Node><MeshTopology position='-9 -0.5 -9  -9 -0.5 20  20 1 -9' triangles='0 1 2'/>"           \
    "<MechanicalObject/><TriangleCollisionModel moving='0' simulated='0'/></Node></Node>"

enum {
    VERSION_AT = 8,
    LAST_STEP = 240
};

static gz_bytes checkpoint_after(const char *xml, uint64_t steps) {
    trial *run = load_scene(xml);
    step_scene(run, steps);
    assert_ok(gz_checkpoint_save(run->simulation, scratch_path("saved")));
    close_trial(run);
    gz_bytes bytes;
    assert_ok(gz_read_file(&(gz_report){0}, GZ_NOWHERE, scratch_path("saved"), &bytes));
    return bytes;
}

/* Saves and loads afresh every few steps, so that it meets each phase: falling, hitting, asleep. */
static void assert_resumes_exactly(const char *xml) {
    trial *unbroken = load_scene(xml), *resumed = load_scene(xml);
    size_t contacts = 0;
    for (uint64_t step = 0; step < LAST_STEP; step += 12) {
        assert_ok(gz_checkpoint_save(resumed->simulation, scratch_path("saved")));
        assert_ok(try_scene(resumed, xml));
        assert_ok(gz_checkpoint_resume(resumed->simulation, scratch_path("saved")));
        assert_null(strstr(resumed->messages, "checkpoint"));
        step_scene(unbroken, 12);
        step_scene(resumed, 12);
        assert_int_equal(graze_hash(resumed->simulation), graze_hash(unbroken->simulation));
        const gz_contact_set *found = &resumed->world->found, *wanted = &unbroken->world->found;
        assert_int_equal(found->forces.count, wanted->forces.count);
        assert_memory_equal(found->forces.items, wanted->forces.items,
                            wanted->forces.count * sizeof(gz_vec3));
        contacts += wanted->contacts.count;
    }
    assert_true(contacts > 0);
    assert_true(resumed->world->time == unbroken->world->time);
    close_trial(unbroken);
    close_trial(resumed);
}

static void impulses_resume_exactly(void **state) {
    (void)state;
    assert_resumes_exactly(PILE);
}

static void penalties_resume_exactly(void **state) {
    (void)state;
    assert_resumes_exactly(
        BLOCK("<CollisionResponse response='PenalityContactForceField'/>",
              "<CGLinearSolver iterations='10' tolerance='1e-9' threshold='1e-9' warmStart='1'/>"));
}

static void constraints_resume_exactly(void **state) {
    (void)state;
    assert_resumes_exactly(BLOCK(
        "<FreeMotionAnimationLoop/><LCPConstraintSolver maxIt='20' tolerance='1e-3' mu='0.3'/>"
        "<CollisionResponse response='FrictionContactConstraint' responseParams='mu=0.3'/>",
        "<SparseLDLSolver/><LinearSolverConstraintCorrection/>"));
}

static void a_checkpoint_holds_the_forces_for_its_next_step_and_no_others(void **state) {
    (void)state;
    const char *xml = "<Node dt='0.5' gravity='0 0 0'><EulerExplicitSolver/>"
                      "<MechanicalObject position='0 0 0' externalForce='8 0 0'/>"
                      "<UniformMass totalMass='2'/></Node>";
    for (uint64_t saved_at = 0; saved_at < 2; saved_at++) {
        gz_free(checkpoint_after(xml, saved_at).data);
        trial *run = load_scene(xml);
        assert_ok(graze_apply_force(run->simulation, 0, 0, (double[]){100, 0, 0}));
        assert_ok(gz_checkpoint_resume(run->simulation, scratch_path("saved")));
        step_scene(run, 3);
        assert_near(gz_state_at(run->world, 0)->v[0], 8 * 0.5 / 2, 1e-12);
        close_trial(run);
    }
}

static const char *messages_on_restoring(const char *xml, gz_bytes bytes, graze_status expected) {
    trial *run = load_scene(xml);
    assert_int_equal(gz_checkpoint_restore(run->simulation, "saved", bytes.data, bytes.size),
                     expected);
    close_trial(run);
    return run->messages;
}

static void any_changed_or_missing_byte_is_refused(void **state) {
    (void)state;
    const gz_bytes bytes = checkpoint_after(PILE, 5);
    trial *run = load_scene(PILE);
    for (size_t at = 0; at < bytes.size; at++) {
        assert_int_equal(gz_checkpoint_restore(run->simulation, "saved", bytes.data, at),
                         GRAZE_BAD_INPUT);
        bytes.data[at] ^= 1;
        assert_int_equal(gz_checkpoint_restore(run->simulation, "saved", bytes.data, bytes.size),
                         GRAZE_BAD_INPUT);
        bytes.data[at] ^= 1;
    }
    assert_contains(run->messages, "damaged");
    close_trial(run);
    gz_free(bytes.data);
}

static void a_checkpoint_of_another_scene_is_refused(void **state) {
    (void)state;
    const gz_bytes bytes = checkpoint_after("<Node dt='0.01'/>", 1);
    assert_contains(messages_on_restoring("<Node dt='0.02'/>", bytes, GRAZE_BAD_INPUT),
                    "another scene");
    gz_free(bytes.data);
}

static void a_later_format_is_named(void **state) {
    (void)state;
    const gz_bytes bytes = checkpoint_after(PILE, 1);
    bytes.data[VERSION_AT] = 9;
    gz_checkpoint_seal(bytes.data, bytes.size);
    assert_contains(messages_on_restoring(PILE, bytes, GRAZE_BAD_INPUT), "format version 9");
    gz_free(bytes.data);
}

/* `distance` counts from the name of a chunk to the byte that is changed. */
static void assert_chunk_dropped(const char *name, ptrdiff_t distance) {
    const gz_bytes bytes = checkpoint_after(PILE, 100);
    char *found = memmem(bytes.data, bytes.size, name, strlen(name));
    assert_non_null(found);
    found[distance] = 99;
    gz_checkpoint_seal(bytes.data, bytes.size);
    trial *run = load_scene(PILE);
    assert_ok(gz_checkpoint_restore(run->simulation, "saved", bytes.data, bytes.size));
    assert_contains(run->messages, "warning: the checkpoint is from another release");
    step_scene(run, 10);
    assert_int_equal(run->world->step, 110);
    assert_near(gz_state_at(run->world, 0)->x[1], 0.5, 0.02);
    close_trial(run);
    gz_free(bytes.data);
}

static void a_cache_of_another_release_is_dropped_with_a_warning(void **state) {
    (void)state;
    const ptrdiff_t version = -20, first_model = sizeof "contacts" - 1 + sizeof(uint64_t);
    assert_chunk_dropped("RigidSolver", version);
    assert_chunk_dropped("contacts", version);
    assert_chunk_dropped("contacts", first_model);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(impulses_resume_exactly),
        cmocka_unit_test(penalties_resume_exactly),
        cmocka_unit_test(constraints_resume_exactly),
        cmocka_unit_test(a_checkpoint_holds_the_forces_for_its_next_step_and_no_others),
        cmocka_unit_test(any_changed_or_missing_byte_is_refused),
        cmocka_unit_test(a_checkpoint_of_another_scene_is_refused),
        cmocka_unit_test(a_later_format_is_named),
        cmocka_unit_test(a_cache_of_another_release_is_dropped_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
