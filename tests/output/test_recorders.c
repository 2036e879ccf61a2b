/* Every recorder, as each of its allocations fails in turn. */
#include "support/testing.h"

#include "output/checkpoint.h"
#include "output/measures.h"
#include "output/recorder.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

static const char scene[] =
    "<Node gravity='0 -10 0'><CollisionPipeline/>"
    "<PlaneCollisionModel normal='0 1 0' d='0'/><Node><RigidBody position='0 1 0'/>"
    "<CapsuleCollisionModel radius='0.5' halfLength='0.5'/>"
    "<ConvexHullCollisionModel points='0 0 0  1 0 0  0 1 0  0 0 1'/></Node><Node>"
    "<TriangleCollisionModel position='5 0 0  6 0 0  5 1 0' triangles='0 1 2'/>"
    "</Node></Node>";

static size_t allowance;

static bool within_allowance(void) {
    return allowance-- != 0;
}

static void *allocate_for_json(size_t size) {
    return gz_allocation_allowed() ? malloc(size) : NULL;
}

static graze_status record(gz_engine *engine, const gz_format *format, const char *path) {
    gz_recorder recorder = {.format = format, .path = path};
    graze_status status = gz_recorder_open(&recorder, engine, "scene", 1);
    recorder.first_step = 0; /* As if it had seen the step, so that it records the boxes. */
    for (int frame = 0; frame < 2 && status == GRAZE_OK; frame++) {
        status = gz_recorder_frame(&recorder);
    }
    return gz_recorder_close(&recorder,
                             status == GRAZE_OK ? gz_recorder_finish(&recorder) : status);
}

/* A null format stands for a checkpoint. */
static void fail_each_allocation(trial *run, const gz_format *format) {
    for (size_t allowed = 0;; allowed++) {
        const char *path = write_scratch("output.pvd", "earlier");
        allowance = allowed;
        gz_set_allocation_gate(within_allowance);
        const graze_status status = format ? record(&run->simulation->engine, format, path)
                                           : gz_checkpoint_save(run->simulation, path);
        gz_set_allocation_gate(NULL);
        assert_int_equal(glob(scratch_path(".graze*"), 0, NULL, &(glob_t){0}), GLOB_NOMATCH);
        assert_int_equal(strcmp(read_text(path), "earlier") != 0, status == GRAZE_OK);
        if (allowance <= allowed) {
            assert_ok(status);
            return;
        }
        assert_true(status == GRAZE_OUT_OF_MEMORY || status == GRAZE_OK);
    }
}

static void running_out_of_memory_leaves_the_earlier_file(void **state) {
    (void)state;
    const gz_format *const formats[] = {&gz_states_format,
                                        &gz_contacts_format,
                                        &gz_forces_format,
                                        &gz_trace_format,
                                        &gz_player_format,
                                        &gz_vtk_format,
                                        NULL};
    json_set_alloc_funcs(allocate_for_json, free);
    for (size_t i = 0; i < GZ_COUNT(formats); i++) {
        trial *run = load_scene(scene);
        step_scene(run, 1);
        fail_each_allocation(run, formats[i]);
        close_trial(run);
    }
}

static void energy_counts_bodies_and_masses(void **state) {
    (void)state;
    trial *run =
        load_scene("<Node gravity='0 -10 0'><Node>"
                   "<RigidBody position='0 3 0' velocity='4 0 0' rotation='0 0 90' mass='2' "
                   "angularVelocity='1 0 0' inertia='5 6 7'/>"
                   "<SphereCollisionModel radius='1'/></Node><Node><EulerExplicitSolver/>"
                   "<MechanicalObject position='0 1 0  0 2 0' velocity='0 0 2  0 0 0'/>"
                   "<UniformMass totalMass='6'/></Node></Node>");
    const gz_energy energy = gz_measure_energy(&run->simulation->engine);
    assert_near(energy.kinetic, (2 * 16 + 6 * 1 + 3 * 4) / 2.0, 1e-9);
    assert_near(energy.gravitational, 10 * (2 * 3 + 3 * 1 + 3 * 2), 1e-9);
    close_trial(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(running_out_of_memory_leaves_the_earlier_file),
        cmocka_unit_test(energy_counts_bodies_and_masses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
