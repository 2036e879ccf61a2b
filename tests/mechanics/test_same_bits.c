/* One result on every thread count, SIMD level and broad phase. */
#include "support/testing.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_spheres_move_alike_everywhere),
        cmocka_unit_test(separate_and_joined_groups_move_alike_everywhere),
        cmocka_unit_test(a_group_large_enough_to_split_moves_alike_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
