/* Where each mapping puts its points, and that forces and stiffness come back through it. */
#include "support/force_check.h"

#define CHILD(components) "<Node name='child'>" components "</Node>"
#define INSIDE "<MechanicalObject position='0.2 0.3 0.1  0.7 0.1 0.1  1.5 0.4 -0.3'/>"
#define FRAMES                                                                                     \
    "<MechanicalObject template='Rigid3' position='1 0 0 0 0 1 1  0 5 0 0 0 0 1' "                 \
    "velocity='0 0 1 0 0 2  0 0 0 0 0 0'/>"
#define GRID "<RegularGridTopology n='3 2 2'/><MechanicalObject/>"

static void assert_child_point(const char *components, uint32_t size, uint32_t index, gz_vec3 x,
                               gz_vec3 v) {
    trial *scene = load_scene(under_solver(components));
    const gz_state *child = state_in(scene, "/child");
    assert_int_equal(child->size, size);
    assert_vec3_near(gz_state_point(child, index), x, 1e-14);
    assert_vec3_near(gz_load3(child->v + index * gz_velocity_width(child)), v, 1e-14);
    close_trial(scene);
}

static void frames_carry_their_points(void **state) {
    (void)state;
    const gz_vec3 still = {0}, at = {1, 3, 0}, moving = {-6, 0, 1};
    assert_child_point(FRAMES CHILD("<MechanicalObject position='3 0 0'/><RigidMapping/>"), 1, 0,
                       at, moving);
    assert_child_point(
        FRAMES CHILD("<MechanicalObject position='1 3 0'/><RigidMapping globalToLocalCoords='1'/>"),
        1, 0, at, moving);
    assert_child_point(FRAMES CHILD("<MechanicalObject template='Rigid3' dx='3'/><RigidMapping/>"),
                       1, 0, at, moving);
    assert_child_point(
        FRAMES CHILD("<MechanicalObject/>"
                     "<RigidMapping initialPoints='1 0 0 3 0 0' rigidIndexPerPoint='1 0'/>"),
        2, 1, at, moving);
    assert_child_point(
        FRAMES CHILD("<MechanicalObject position='3 0 0'/><RigidMapping indexFromEnd='1'/>"), 1, 0,
        gz_v3(3, 5, 0), still);
    assert_child_point(FRAMES CHILD("<MechanicalObject/><IdentityMapping/>"), 2, 1, gz_v3(0, 5, 0),
                       still);
    assert_child_point(
        FRAMES CHILD("<MechanicalObject/><TubularMapping nbPointsOnEachCircle='4' radius='2'/>"), 8,
        5, gz_v3(0, 5, 2), still);
    assert_child_point(
        "<MechanicalObject template='Rigid3' position='0 0 0 0 0 0 1  4 0 0 0 0 0 1' "
        "velocity='0 0 0 0 0 0  0 0 32 0 0 0'/>" CHILD(
            "<MechanicalObject position='0.25 0.5 0'/><BeamLinearMapping/>"),
        1, 0, gz_v3(1, 2, 0), gz_v3(0, 0, 5));
    /* Equally far from both frames, so it has half the first one's velocity. */
    assert_child_point(FRAMES CHILD("<MechanicalObject position='0.5 2.5 0'/><SkinningMapping/>"),
                       1, 0, gz_v3(0.5, 2.5, 0), gz_v3(-2.5, -0.5, 0.5));
}

static void a_subset_is_listed_or_a_range_or_matched(void **state) {
    (void)state;
    const gz_vec3 still = {0}, fourth = {0.5, 1, 0};
    assert_child_point(GRID CHILD("<MechanicalObject/><SubsetMapping indices='9 4'/>"), 2, 1,
                       fourth, still);
    assert_child_point(GRID CHILD("<MechanicalObject/><SubsetMapping first='2' last='6'/>"), 5, 2,
                       fourth, still);
    assert_child_point(
        GRID CHILD("<MechanicalObject position='0.52 1 0'/><SubsetMapping radius='0.1'/>"), 1, 0,
        fourth, still);
}

static gz_vec3 affine(gz_vec3 p) {
    return gz_v3(2 * p.x + p.y, p.y - 3 * p.z + 1, p.x + p.z);
}

static void embedded_points_follow_any_affine_motion(void **state) {
    (void)state;
    static const char *const meshes[] = {
        GRID,
        "<MechanicalObject position='0 0 0 1 0 0 0 1 0 0 0 1 1 1 1'/>"
        "<MeshTopology tetrahedra='0 1 2 3 1 2 3 4'/>",
        "<MechanicalObject position='0 0 0 1 0 0 0 1 0 0 0 1 1 1 1'/>"
        "<TetrahedronSetTopologyContainer tetrahedra='0 1 2 3 1 2 3 4'/>",
        "<MechanicalObject position='0 0 0 1 0 0 1 1 0 0 1 0 0 0 1 1 0 1 1 1 1 0 1 1'/>"
        "<MeshTopology hexahedra='0-7'/>",
    };
    const gz_vec3 points[] = {{0.2, 0.3, 0.1}, {0.7, 0.1, 0.1}, {1.5, 0.4, -0.3}};
    for (size_t i = 0; i < GZ_COUNT(meshes); i++) {
        trial *scene = load_scene(
            under_solver(format_text("%s" CHILD(INSIDE "<BarycentricMapping/>"), meshes[i])));
        gz_state *parent = state_in(scene, "/");
        for (size_t k = 0; k < parent->size; k++) {
            gz_store3(parent->x + 3 * k, affine(gz_state_point(parent, k)));
        }
        step_scene(scene, 1);
        for (size_t k = 0; k < GZ_COUNT(points); k++) {
            assert_vec3_near(gz_state_point(state_in(scene, "/child"), k), affine(points[k]),
                             1e-14);
        }
        close_trial(scene);
    }
}

/* Only the far corner of the second triangle moves. */
static void a_point_takes_the_face_that_holds_it_or_else_the_nearest_centre(void **state) {
    (void)state;
    const char *scene =
        "<MechanicalObject position='0 0 0 9 0 0 0 9 0 6 6 0' velocity='0 0 0 0 0 0 0 0 0 0 0 3'/>"
        "<MeshTopology triangles='0 1 2 1 3 2'/>" CHILD(
            "<MechanicalObject position='%s'/><BarycentricMapping/>");
    assert_child_point(format_text(scene, "4.4 4.4 0"), 1, 0, gz_v3(4.4, 4.4, 0), gz_v3(0, 0, 0));
    assert_child_point(format_text(scene, "5 5 0"), 1, 0, gz_v3(5, 5, 0), gz_v3(0, 0, 1));
    assert_child_point(format_text(scene, "4.4 4.4 2"), 1, 0, gz_v3(4.4, 4.4, 0),
                       gz_v3(0, 0, -0.2));
}

#define SPRINGS "<SpringForceField spring='0 1 10 0 0.1  2 1 20 0 0.3'/>"

#define SPRING_TO_CHILD "<SpringForceField object1='@.' object2='@child' spring='11 0 10 0 1'/>"

static void stiffness_on_mapped_states_reaches_the_unknowns(void **state) {
    (void)state;
    static const char *const scenes[] = {
        GRID CHILD(INSIDE "<BarycentricMapping/>" SPRINGS),
        GRID CHILD("<MechanicalObject/><SubsetMapping indices='7 2 5'/>" SPRINGS),
        GRID CHILD(INSIDE
                   "<BarycentricMapping/>" CHILD("<MechanicalObject/><IdentityMapping/>" SPRINGS)),
        GRID CHILD(INSIDE "<BarycentricMapping/>") SPRING_TO_CHILD,
        FRAMES CHILD(
            INSIDE "<RigidMapping rigidIndexPerPoint='0 1 0' geometricStiffness='Exact'/>" SPRINGS),
    };
    for (size_t i = 0; i < GZ_COUNT(scenes); i++) {
        assert_stiffness_matches(under_solver(scenes[i]), 0.05, 1e-7);
    }
    assert_stiffness_matches(
        under_solver(FRAMES CHILD(INSIDE "<SkinningMapping/><RestShapeSpringsForceField/>")), 0,
        1e-7);
}

/* A frame of unit inertia, with a force of 8 along an arm of 1 and a torque of 1 across it. */
static double spin_with(const char *mapping, double pull) {
    trial *scene = load_scene(format_text(
        "<Node dt='0.25' gravity='0 0 0'><EulerImplicitSolver/><CGLinearSolver threshold='0'/>"
        "<MechanicalObject template='Rigid3'/><UniformMass totalMass='1'/>"
        "<Node name='child'><MechanicalObject position='1 0 0'/><RigidMapping %s/>"
        "<ConstantForceField forces='%g 0 0'/></Node>"
        "<ConstantForceField forces='0 0 0 0 0 1'/></Node>",
        mapping, pull));
    step_scene(scene, 1);
    const double spin = state_in(scene, "/")->v[5];
    close_trial(scene);
    return spin;
}

static void stabilised_geometric_stiffness_keeps_only_what_restores(void **state) {
    (void)state;
    assert_near(spin_with("", 8), 0.25, 1e-12);
    assert_near(spin_with("geometricStiffness='Exact'", -8), 0.25 / 0.5, 1e-12);
    assert_near(spin_with("geometricStiffness='Stabilized'", 8), 0.25 / 1.5, 1e-12);
    assert_near(spin_with("geometricStiffness='Stabilized'", -8), 0.25, 1e-12);
    assert_near(spin_with("geometricStiffness='Exact' isMechanical='0'", 8), 0.25, 1e-12);
}

static void bad_mappings_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {GRID "<IdentityMapping/>", "no state above"},
        {GRID "<IdentityMapping input='@.'/>", "follow itself"},
        {GRID CHILD(INSIDE "<BarycentricMapping/><BarycentricMapping/>"), "already follows"},
        {GRID CHILD(INSIDE "<RigidMapping/>"), "must be a Rigid3"},
        {GRID CHILD(INSIDE "<SubsetMapping/>"), "no input point is within"},
        {GRID CHILD(INSIDE "<SubsetMapping indices='12'/>"), "holds 12"},
        {FRAMES CHILD(INSIDE "<RigidMapping index='2'/>"), "holds 2"},
        {INSIDE CHILD(INSIDE "<BarycentricMapping/>"), "no topology"},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        assert_contains(refusal_of(under_solver(cases[i][0])), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_carry_their_points),
        cmocka_unit_test(a_subset_is_listed_or_a_range_or_matched),
        cmocka_unit_test(embedded_points_follow_any_affine_motion),
        cmocka_unit_test(a_point_takes_the_face_that_holds_it_or_else_the_nearest_centre),
        cmocka_unit_test(stiffness_on_mapped_states_reaches_the_unknowns),
        cmocka_unit_test(stabilised_geometric_stiffness_keeps_only_what_restores),
        cmocka_unit_test(bad_mappings_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
