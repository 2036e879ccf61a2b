/* Each allocation fails in turn. The sanitizer build also finds any leak on the way out. */
#include "support/testing.h"

#include "output/checkpoint.h"

#include <glob.h>
#include <stdatomic.h>
#include <string.h>

#define SAMPLES SOURCE_DIR "/tests/samples/scenes/"
#define REGRESSION SOURCE_DIR "/tests/regression/"

static atomic_long allocations, failing;
static const char *checkpoint;

static bool gate(void) {
    return ++allocations != failing;
}

typedef graze_status job(trial *self, const char *subject, uint64_t *result);

/* A job may do without the memory, but then its result must be the same. */
static void fail_each_allocation(job *run, const char *subject, uint32_t threads) {
    trial *self = open_trial();
    assert_ok(graze_context_set_threads(self->context, threads));
    uint64_t expected = 0, result = 0;
    if (run(self, subject, &expected) != GRAZE_OK) {
        fail_msg("%s", self->messages);
    }
    long refused = 0;
    for (failing = 0; allocations >= failing || !failing;) {
        failing++;
        allocations = 0;
        self->messages[0] = '\0';
        gz_set_allocation_gate(gate);
        const graze_status status = run(self, subject, &result);
        gz_set_allocation_gate(NULL);
        refused += status != GRAZE_OK;
        if (status == GRAZE_OK
                ? result != expected
                : status != GRAZE_OUT_OF_MEMORY || !strstr(self->messages, "out of memory")) {
            fail_msg("%s, allocation %ld: status %d\n%s", subject, (long)failing, status,
                     self->messages);
        }
    }
    assert_true(refused > 3);
    close_trial(self);
}

static graze_status save_and_resume(graze_simulation *simulation) {
    GZ_TRY(gz_checkpoint_save(simulation, checkpoint));
    return gz_checkpoint_resume(simulation, checkpoint);
}

static graze_status simulate(trial *self, const char *scene, uint64_t *hash) {
    gz_report report = gz_context_report(self->context);
    graze_simulation *simulation = NULL;
    graze_status status = graze_load_file(self->context, scene, &simulation);
    status = status ? status : graze_step(simulation, 3);
    status = status ? status : gz_conclude(&report, GZ_NOWHERE, save_and_resume(simulation));
    status = status ? status : graze_step(simulation, 1);
    *hash = status ? 0 : graze_hash(simulation);
    graze_simulation_free(simulation);
    return status;
}

static void a_simulation_fails_cleanly(void **state) {
    checkpoint = scratch_path("saved");
    fail_each_allocation(simulate, *state, 1);
}

/* `state` is a pattern of paths. In the larger scenes some allocations fail inside tasks. */
static void simulations_fail_cleanly_on_two_threads(void **state) {
    checkpoint = scratch_path("saved");
    glob_t scenes;
    assert_int_equal(glob(*state, 0, NULL, &scenes), 0);
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        fail_each_allocation(simulate, scenes.gl_pathv[i], 2);
    }
    globfree(&scenes);
}

static graze_status pair_boxes(trial *self, const char *name, uint64_t *total) {
    enum {
        BOXES = 700,
        FRAMES = 5
    };
    static graze_box boxes[BOXES];
    graze_broad *broad = NULL;
    graze_status status = graze_broad_create(self->context, name, &broad);
    uint64_t seed = 1;
    *total = 0;
    for (uint32_t frame = 0; frame < FRAMES && status == GRAZE_OK; frame++) {
        for (uint32_t i = 0; i < (frame ? 10 : BOXES); i++) {
            boxes[i].id = i;
            for (int axis = 0; axis < 3; axis++) {
                boxes[i].min[axis] = (float)random_between(&seed, 0, 12);
                boxes[i].max[axis] = boxes[i].min[axis] + (i % 100 ? 1.0F : 9.0F);
            }
        }
        const graze_pair *pairs;
        size_t count = 0;
        status = graze_broad_find_pairs(broad, boxes, BOXES, &pairs, &count);
        *total += count;
    }
    graze_broad_free(broad);
    return status;
}

static void a_broad_phase_fails_cleanly(void **state) {
    fail_each_allocation(pair_boxes, *state, 1);
    fail_each_allocation(pair_boxes, *state, 2);
}

static graze_status set_up(trial *self, const char *scene, uint64_t *hash) {
    graze_context *context;
    graze_simulation *simulation = NULL;
    graze_status status = graze_context_create(&context);
    if (status != GRAZE_OK) {
        strcpy(self->messages, "out of memory, before there is a callback to say so");
        return status;
    }
    graze_context_on_message(context, self->context->callback, self);
    status = graze_context_add_path(context, SAMPLES);
    status = status ? status : graze_context_override(context, "Node.dt", "1");
    status = status ? status : graze_load_string(context, scene, "scene", &simulation);
    *hash = status ? 0 : graze_hash(simulation);
    graze_simulation_free(simulation);
    graze_context_free(context);
    return status;
}

static void a_new_context_fails_cleanly(void **state) {
    (void)state;
    fail_each_allocation(set_up, "<Node><MechanicalObject/></Node>", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_context_fails_cleanly),
        cmocka_unit_test_prestate(a_simulation_fails_cleanly, SAMPLES "bodies.scn"),
        cmocka_unit_test_prestate(a_simulation_fails_cleanly, SAMPLES "penalty.scn"),
        cmocka_unit_test_prestate(a_simulation_fails_cleanly, SAMPLES "friction.scn"),
        cmocka_unit_test_prestate(a_simulation_fails_cleanly, SAMPLES "cloth.scn"),
        cmocka_unit_test_prestate(a_simulation_fails_cleanly, SAMPLES "guests.scn"),
        cmocka_unit_test_prestate(simulations_fail_cleanly_on_two_threads,
                                  REGRESSION "scenes/*.scn"),
        cmocka_unit_test_prestate(simulations_fail_cleanly_on_two_threads,
                                  REGRESSION "steady/*.scn"),
        cmocka_unit_test_prestate(a_broad_phase_fails_cleanly, "AutoBroadPhase"),
        cmocka_unit_test_prestate(a_broad_phase_fails_cleanly, "BruteForceBroadPhase"),
        cmocka_unit_test_prestate(a_broad_phase_fails_cleanly, "SpatialHashBroadPhase"),
        cmocka_unit_test_prestate(a_broad_phase_fails_cleanly, "SweepBroadPhase"),
        cmocka_unit_test_prestate(a_broad_phase_fails_cleanly, "TreeBroadPhase"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
