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

static void groups_large_enough_to_split_move_alike_everywhere(void **state) {
    (void)state;
    const char *laws[] = {"<RegularGridSpringForceField/>", "<HexahedronFEMForceField/>",
                          "<TetrahedronFEMForceField/><PlaneForceField d='0.1'/>",
                          "<HexahedronFEMForceField updateStiffnessMatrix='1'/>"};
    for (size_t i = 0; i < GZ_COUNT(laws); i++) {
        same_bits_everywhere(
            format_text("<Node><EulerImplicitSolver/><CGLinearSolver iterations='4'/>"
                        "<RegularGridTopology n='15 14 13'/><MechanicalObject/>"
                        "<UniformMass totalMass='9'/>%s"
                        "<FixedProjectiveConstraint indices='0-12'/></Node>",
                        laws[i]),
            2);
    }
}

/* Conjugate gradients that converge, with no blocks for these forces, against a factorisation. With
 * no frame to turn, a tilted box is none along the axes. */
static void forces_that_multiply_move_as_their_blocks_do(void **state) {
    (void)state;
    const char *scene = "<Node><EulerImplicitSolver rayleighStiffness='0.1'/>%s"
                        "<RegularGridTopology n='4 3 3' min='0 0 0' max='3 1.5 2'/>"
                        "<MechanicalObject rx='20'/><UniformMass totalMass='9'/>%s"
                        "<PlaneForceField normal='0.3 1 0.2' d='0.1' damping='3'/>"
                        "<FixedProjectiveConstraint indices='35'/></Node>";
    const char *hub = ""; /* More springs on one point than a lane holds. */
    for (int i = 1; i < 36; i++) {
        hub = format_text("%s 0 %d 9 0.1 1", hub, i);
    }
    const struct {
        const char *forces;
        size_t multipliers;
    } cases[] = {
        {format_text("<SpringForceField spring='%s'/>", hub), 1},
        {"<MeshSpringForceField stiffness='40' rayleighStiffness='0.2'/>", 1},
        {"<HexahedronFEMForceField youngModulus='50' rayleighStiffness='0.2'/>", 1},
        {"<HexahedronFEMForceField youngModulus='50' method='polar'/>"
         "<TetrahedronFEMForceField youngModulus='30' poissonRatio='0.2'/>",
         2},
        {"<HexahedronFEMForceField youngModulus='50' method='small'/>", 0},
        {"<Node><MechanicalObject/><SubsetMapping indices='9 2'/>"
         "<SpringForceField spring='0 1 30 1 0.5  1 1 30 1 0.5'/></Node>",
         1},
        {"<Node><MechanicalObject position='0.2 0.3 0.4  2.5 0.4 1.4'/><BarycentricMapping/>"
         "<SpringForceField spring='0 1 30 1 0.5'/></Node>",
         1},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        trial *products = load_scene(
            format_text(scene, "<CGLinearSolver iterations='300' tolerance='1e-14' threshold='0'/>",
                        cases[i].forces));
        trial *blocks = load_scene(format_text(scene, "<SparseLDLSolver/>", cases[i].forces));
        step_scene(products, 20);
        step_scene(blocks, 20);
        const gz_state *first = state_in(products, "/"), *second = state_in(blocks, "/");
        assert_int_equal(first->group->data->multipliers.count, cases[i].multipliers);
        assert_int_equal(second->group->data->multipliers.count, 0);
        for (size_t k = 0; k < first->size; k++) {
            assert_vec3_near(gz_state_point(first, k), gz_state_point(second, k), 1e-10);
        }
        close_trial(products);
        close_trial(blocks);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_spheres_move_alike_everywhere),
        cmocka_unit_test(separate_and_joined_groups_move_alike_everywhere),
        cmocka_unit_test(groups_large_enough_to_split_move_alike_everywhere),
        cmocka_unit_test(forces_that_multiply_move_as_their_blocks_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
