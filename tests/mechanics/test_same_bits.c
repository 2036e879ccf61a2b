/* One result on every thread count, SIMD level and broad phase. */
#include "support/testing.h"

#include "dynamics/mechanics/data.h"

#include <string.h>

static void many_spheres_move_alike_everywhere(void **state) {
    (void)state;
    const char *path = SOURCE_DIR "/scenes/many-spheres.scn";
    const uint64_t hash = same_bits_everywhere(read_text(path), 60);
    const char *phases[] = {"BruteForceBroadPhase", "AutoBroadPhase"};
    for (size_t i = 0; i < GZ_COUNT(phases); i++) {
        json_t *run = graze_json("run %s --steps 60 --broad-phase %s", path, phases[i]);
        const json_t *last = json_array_get(json_object_get(run, "frames"), 0);
        assert_true(json_integer_value(json_object_get(last, "contacts")) > 150);
        assert_string_equal(json_string_value(json_object_get(run, "hash")),
                            format_text("%016llx", (unsigned long long)hash));
        json_decref(run);
    }
}

static void separate_and_joined_groups_move_alike_everywhere(void **state) {
    (void)state;
    const char *scene = read_text(SOURCE_DIR "/scenes/jellies.scn");
    same_bits_everywhere(scene, 50);
    const int length = (int)(strstr(scene, "<CollisionPipeline") - scene);
    same_bits_everywhere(
        format_text("%.*s<DefaultCollisionGroupManager/>%s", length, scene, scene + length), 50);
}

static void a_group_large_enough_to_split_moves_alike_everywhere(void **state) {
    (void)state;
    same_bits_everywhere(
        "<Node><EulerImplicitSolver/><CGLinearSolver/><RegularGridTopology n='13 12 11'/>"
        "<MechanicalObject/><UniformMass totalMass='9'/><RegularGridSpringForceField/>"
        "<FixedProjectiveConstraint indices='0-12'/></Node>",
        3);
}

/* Elements of no stiffness change only how the matrix is stored. The ellipsoid's blocks are not
 * symmetric. */
static void a_matrix_of_edges_moves_as_one_of_blocks(void **state) {
    (void)state;
    const char *scene =
        "<Node><EulerImplicitSolver/>%s<RegularGridTopology n='4 3 3' min='0 0 0' max='3 2 2'/>"
        "<MechanicalObject rx='20'/><UniformMass totalMass='9'/>"
        "<MeshSpringForceField stiffness='40' rayleighStiffness='0.2'/>"
        "<PlaneForceField normal='0.3 1 0.2' d='0.1' damping='3'/>"
        "<EllipsoidForceField center='1 0 1' vradius='2 1.5 3' stiffness='20'/>"
        "<Node><MechanicalObject/><SubsetMapping indices='9 2'/>"
        "<SpringForceField spring='0 1 30 1 0.5  1 1 30 1 0.5'/></Node>%s</Node>";
    const char *solvers[] = {"<CGLinearSolver iterations='5'/>", "<SparseLDLSolver/>"};
    for (size_t i = 0; i < GZ_COUNT(solvers); i++) {
        trial *edges = load_scene(format_text(scene, solvers[i], ""));
        trial *blocks = load_scene(
            format_text(scene, solvers[i], "<HexahedronFEMForceField youngModulus='0'/>"));
        step_scene(edges, 20);
        step_scene(blocks, 20);
        const gz_state *first = state_in(edges, "/"), *second = state_in(blocks, "/");
        assert_true(first->group->data->edges && !second->group->data->edges);
        for (size_t k = 0; k < first->size; k++) {
            assert_vec3_near(gz_state_point(first, k), gz_state_point(second, k), 1e-11);
        }
        close_trial(edges);
        close_trial(blocks);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_spheres_move_alike_everywhere),
        cmocka_unit_test(separate_and_joined_groups_move_alike_everywhere),
        cmocka_unit_test(a_group_large_enough_to_split_moves_alike_everywhere),
        cmocka_unit_test(a_matrix_of_edges_moves_as_one_of_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
