/* The mechanics of an object while others come and go beside it. */
#include "support/testing.h"

#include <glob.h>
#include <string.h>

#define NEIGHBOUR                                                                                  \
    "<Node name='new'><EulerImplicitSolver/><CGLinearSolver warmStart='1'/>"                       \
    "<MechanicalObject position='90 0 0  91 0 0'/><UniformMass totalMass='1'/>"                    \
    "<SpringForceField spring='0 1 50 0 2'/>"                                                      \
    "<Node><MechanicalObject/><IdentityMapping/></Node></Node>"

static void assert_same_states(const trial *plain, const trial *edited, const char *path) {
    for (uint32_t i = 0; i < plain->world->states.count; i++) {
        const gz_state *a = gz_state_at(plain->world, i), *b = gz_state_at(edited->world, i);
        if (memcmp(a->x, b->x, a->size * gz_position_width(a) * sizeof *a->x) != 0 ||
            memcmp(a->v, b->v, a->size * gz_velocity_width(a) * sizeof *a->v) != 0) {
            fail_msg("%s: state %u at step %d", path, i, (int)plain->world->step);
        }
    }
}

static void run_beside_edits(const char *path) {
    trial *plain = load_file(path), *edited = load_file(path);
    for (int round = 0; round < 24; round++) {
        /* The force waits in the old layout. */
        assert_ok(graze_apply_force(plain->simulation, 0, 0, (double[6]){1}));
        assert_ok(graze_apply_force(edited->simulation, 0, 0, (double[6]){1}));
        if (round % 3 == 0) {
            assert_ok(graze_add(edited->simulation, "/", NEIGHBOUR));
        } else if (round % 3 == 1) {
            assert_ok(graze_remove(edited->simulation, "/new"));
        } else { /* Refused only once its solver has no linear one, or its system is laid out. */
            const char *xml = round % 2 ? "<Node><EulerImplicitSolver/><MechanicalObject/></Node>"
                                        : "<Node><EulerImplicitSolver/><SVDLinearSolver/>"
                                          "<MechanicalObject size='1001'/></Node>";
            assert_int_equal(graze_add(edited->simulation, "/", xml), GRAZE_BAD_INPUT);
        }
        step_scene(plain, 1);
        step_scene(edited, 1);
        assert_same_states(plain, edited, path);
    }
    close_trial(plain);
    close_trial(edited);
}

static void every_method_keeps_its_bits_beside_edits(void **state) {
    (void)state;
    glob_t scenes;
    assert_int_equal(glob(SOURCE_DIR "/tests/regression/scenes/*.scn", 0, NULL, &scenes), 0);
    for (size_t i = 0; i < scenes.gl_pathc; i++) {
        run_beside_edits(scenes.gl_pathv[i]);
    }
    globfree(&scenes);
}

#define YIELDING                                                                                   \
    "<Node name='kept'><EulerImplicitSolver/><CGLinearSolver warmStart='1' iterations='3'/>"       \
    "<RegularGridTopology n='2 2 3' max='1 1 2'/><MechanicalObject/><UniformMass totalMass='5'/>"  \
    "<TetrahedronFEMForceField youngModulus='200' plasticMaxThreshold='0.5'/>"                     \
    "<LinearVelocityProjectiveConstraint indices='0' keyTimes='0 9' velocities='1 0 0  0 9 0'/>"   \
    "</Node>"

/* Its slices move up when the first object goes, and into new arrays as bodies fill them. */
static void strain_warm_start_and_path_survive_a_new_layout(void **state) {
    (void)state;
    trial *alone = load_scene("<Node>" YIELDING "</Node>");
    trial *edited = load_scene("<Node>" NEIGHBOUR YIELDING "</Node>");
    for (int round = 0; round < 20; round++) {
        assert_ok(graze_apply_force(alone->simulation, 0, 5, (double[]){0, 0, 9}));
        assert_ok(graze_apply_force(edited->simulation, 2, 5, (double[]){0, 0, 9}));
        assert_ok(round == 5 ? graze_remove(edited->simulation, "/new")
                             : graze_add(edited->simulation, "/", "<Node><RigidBody/></Node>"));
        step_scene(alone, 1);
        step_scene(edited, 1);
    }
    assert_memory_equal(gz_state_at(alone->world, 0)->x, gz_state_at(edited->world, 2)->x,
                        sizeof(double[12][3]));
    close_trial(alone);
    close_trial(edited);
}

static void a_body_does_not_inherit_the_force_on_the_last_in_its_slot(void **state) {
    (void)state;
    trial *scene = load_scene("<Node gravity='0 0 0'><Node name='old'><RigidBody/></Node></Node>");
    assert_ok(graze_apply_force(scene->simulation, 0, 0, (double[6]){5}));
    assert_ok(graze_remove(scene->simulation, "/old"));
    assert_ok(graze_add(scene->simulation, "/", "<Node name='new'><RigidBody/></Node>"));
    step_scene(scene, 1);
    assert_near(gz_state_at(scene->world, 0)->v[0], 0, 0);
    close_trial(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_keeps_its_bits_beside_edits),
        cmocka_unit_test(strain_warm_start_and_path_survive_a_new_layout),
        cmocka_unit_test(a_body_does_not_inherit_the_force_on_the_last_in_its_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
