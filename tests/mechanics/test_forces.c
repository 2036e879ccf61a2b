/* Springs and loads: their forces against hand values, their stiffness against differences. */
#include "support/force_check.h"

#define BLOCK "<RegularGridTopology n='3 3 2' max='2 2 1'/><MechanicalObject/>"
#define SHEET "<RegularGridTopology n='4 3 1' max='3 2 0'/><MechanicalObject/>"
#define FRAMES "<MechanicalObject template='Rigid3' position='0 0 0 0 0 0 1  1 0 0 0 0 0 1'/>"

/* The force on a slot, from the velocity that a unit mass gains in one explicit second. */
static gz_vec3 force_on(const char *components, size_t slot) {
    trial *scene = load_scene(format_text(
        "<Node dt='1' gravity='0 0 0'><EulerExplicitSolver/>%s<UniformMass vertexMass='1'/></Node>",
        components));
    const double *v = state_in(scene, "/")->v + 3 * slot;
    const gz_vec3 before = gz_load3(v);
    step_scene(scene, 1);
    const gz_vec3 force = gz_sub(gz_load3(v), before);
    close_trial(scene);
    return force;
}

#define assert_force(components, slot, x, y, z)                                                    \
    assert_vec3_near(force_on(components, slot), gz_v3(x, y, z), 1e-12)

#define PAIR "<MechanicalObject position='0 0 0 3 4 0' velocity='0 0 0 0 5 7'/>"

static void a_spring_pulls_by_stretch_and_by_its_rate(void **state) {
    (void)state;
    assert_force(PAIR "<SpringForceField spring='0 1 10 0.5 2'/>", 0, 0.6 * 32, 0.8 * 32, 0);
    assert_force(PAIR "<SpringForceField spring='1 0 10 0.5 2'/>", 1, -0.6 * 32, -0.8 * 32, 0);
    assert_force(PAIR "<SpringForceField indices1='0' indices2='1' lengths='6' damping='0'/>", 0,
                 -60, -80, 0);
    assert_force(PAIR
                 "<SpringForceField indices1='0' indices2='1' lengths='6' elongationOnly='1'/>",
                 0, 0, 0, 0);
    assert_force("<MechanicalObject size='2'/><SpringForceField spring='0 1 10 1 2'/>", 0, 0, 0, 0);
}

/* Stretched to twice their length, all pull by their stiffness, whatever that length. */
static void mesh_springs_join_each_pair_once_with_a_law_for_unit_length(void **state) {
    (void)state;
    const double pull = 3 * (1 + 2 / sqrt(2) + 1 / sqrt(3));
    assert_force("<RegularGridTopology max='4 4 4'/><MechanicalObject restScale='0.5'/>"
                 "<MeshSpringForceField stiffness='3'/>",
                 0, pull, pull, pull);
    assert_force("<RegularGridTopology max='4 4 4'/><MechanicalObject scale='2'/>"
                 "<RegularGridSpringForceField stiffness='3'/>",
                 0, pull, pull, pull);
    assert_force(
        "<RegularGridTopology/><MechanicalObject scale='2'/>"
        "<RegularGridSpringForceField quadsStiffness='0' cubesStiffness='0' linesStiffness='3'/>",
        7, -3, -3, -3);
}

static void of_two_names_for_a_stiffness_the_later_in_the_alphabet_wins(void **state) {
    (void)state;
    const char *scene = "<MechanicalObject position='0 0 0 2 0 0 0 2 0' restScale='0.5'/>"
                        "<MeshTopology triangles='0 1 2'/><MeshSpringForceField %s/>";
    assert_force(format_text(scene, "stiffness='3' linesStiffness='5'"), 0, 3, 3, 0);
    assert_force(format_text(scene, "stiffness='0' trianglesStiffness='5'"), 0, 5, 5, 0);
}

static void bending_springs_span_the_shared_edges(void **state) {
    (void)state;
    assert_force("<MechanicalObject position='0 0 0 2 2 0 2 -2 0 4 0 0' restScale='0.5'/>"
                 "<MeshTopology triangles='0 2 1 1 2 3'/><TriangularBendingSprings stiffness='5'/>",
                 0, 10, 0, 0);
    assert_force(
        "<MechanicalObject position='0 0 0 2 0 0 4 0 0 0 1 0 2 1 0 4 1 0' restScale='0.5'/>"
        "<MeshTopology quads='0 1 4 3 1 2 5 4'/><QuadularBendingSprings stiffness='5'/>",
        5, -10, 0, 0);
    assert_force(SHEET "<FastTriangularBendingSprings/>", 5, 0, 0, 0);
}

#define TWISTED                                                                                    \
    "<MechanicalObject template='Rigid3' position='0 0 0 0 0 0 1  0.1 0.2 0 0 0 0.6 0.8'/>"

static void a_joint_is_soft_only_along_its_free_axes_and_within_its_limits(void **state) {
    (void)state;
    const double angle = 2 * atan2(0.6, 0.8);
    const char *joint =
        TWISTED "<JointSpringForceField spring='BEGIN_SPRING 0 1 FREE_AXIS 1 0 0 0 0 1 "
                "KS_T 2 30 KS_R 3 40 KS_B 7 R_LIM_Z -1 %s END_SPRING'/>";
    assert_force(format_text(joint, "2"), 0, 0.2, 6, 0);
    assert_force(format_text(joint, "2"), 1, 0, 0, 3 * angle);
    assert_force(format_text(joint, "1"), 3, 0, 0, -7 * (angle - 1));
}

static void walls_push_by_depth(void **state) {
    (void)state;
    const char *point =
        "<MechanicalObject position='0 -2 0' velocity='1 0 0'/><%s stiffness='10' damping='3'/>";
    assert_force(format_text(point, "PlaneForceField"), 0, -6, 20, 0);
    assert_force(format_text(point, "PlaneForceField d='-2'"), 0, 0, 0, 0);
    assert_force(format_text(point, "PlaneForceField d='-3' bilateral='1'"), 0, 3, -10, 0);
    assert_near(gz_length(force_on(format_text(point, "PlaneForceField maxForce='4'"), 0)), 4,
                1e-14);
    assert_force(format_text(point, "SphereForceField radius='3'"), 0, -3, -10, 0);
    assert_force(format_text(point, "EllipsoidForceField vradius='1 4 1'"), 0, -1.5, -5, 0);
    assert_force(
        format_text(point,
                    "ConicalForceField coneHeight='0 0 9' coneCenter='0 0 -2' coneAngle='0'"),
        0, 0, 20, 0);
}

#define TRIANGLE "<MechanicalObject position='0 0 0 3 0 0 0 4 0'/><MeshTopology triangles='0 1 2'/>"

#define SHELL                                                                                      \
    "<MechanicalObject position='0 0 0 3 0 0 0 2 0 0 0 1'/>"                                       \
    "<MeshTopology triangles='0 2 1 0 1 3 0 3 2 1 2 3'/>"

static void loads_are_shared_among_their_points(void **state) {
    (void)state;
    assert_force(TRIANGLE "<ConstantForceField totalForce='3 6 9'/>", 2, 1, 2, 3);
    assert_force(TRIANGLE "<ConstantForceField indices='0' indexFromEnd='1' forces='3 6 9'/>", 2, 3,
                 6, 9);
    assert_force(TRIANGLE
                 "<LinearForceField points='1' times='-1 3' forces='0 0 0 8 0 0' force='2'/>",
                 1, 4, 0, 0);
    assert_force(TRIANGLE "<TrianglePressureForceField triangleList='0' pressure='1 0 0'/>", 1, 2,
                 0, 0);
    assert_force(TRIANGLE "<EdgePressureForceField edges='1 2' pressure='2 0 0'/>", 1, 5, 0, 0);
    assert_force(SHEET
                 "<QuadPressureForceField normal='1 0 0' dmin='-1' dmax='1.5' pressure='0 0 4'/>",
                 5, 0, 0, 2);
    assert_force(TRIANGLE "<EdgePressureForceField edges='0 1' binormal='0 0 5' p_intensity='2'/>",
                 1, 0, 3, 0);
    assert_force("<MechanicalObject size='2' externalForce='0 0 0 1 2 3'/>", 1, 1, 2, 3);
    /* The shell's volume of 1 is a quarter of what the fluid wants. */
    assert_force(SHELL
                 "<TaitSurfacePressureForceField p0='2' B='8' gamma='1.5' injectedVolume='3'/>",
                 3, 0, 0, 9);
    assert_force(TRIANGLE "<SurfacePressureForceField pressure='5'/>", 0, 0, 0, 10);
    assert_force(PAIR "<UniformVelocityDampingForceField dampingCoefficient='0.2'/>", 1, 0, -1,
                 -1.4);
    assert_force(PAIR "<DiagonalVelocityDampingForceField dampingCoefficient='0 2 1'/>", 1, 0, -10,
                 -7);
}

static void implicit_drag_and_own_rayleigh_terms_enter_the_matrix(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node dt='0.5' gravity='0 0 0'><EulerImplicitSolver/><CGLinearSolver/>"
        "<MechanicalObject velocity='1 0 0'/><UniformMass totalMass='1' rayleighMass='2'/>"
        "<UniformVelocityDampingForceField dampingCoefficient='4' implicit='1'/>"
        "<RestShapeSpringsForceField stiffness='8' rayleighStiffness='0.25'/></Node>");
    step_scene(scene, 1);
    assert_near(state_in(scene, "/")->v[0], 1 - (2.0 + 2) / (1 + 1 + 2 + 2 + 1), 1e-15);
    close_trial(scene);
}

static void stiffness_is_the_derivative_of_force(void **state) {
    (void)state;
    static const char *const fields[] = {
        BLOCK "<MeshSpringForceField stiffness='10'/>",
        BLOCK "<MeshSpringForceField stiffness='10' noCompression='1'/>"
              "<FixedProjectiveConstraint indices='2 3'/>",
        BLOCK "<RegularGridSpringForceField/>"
              "<FixedPlaneProjectiveConstraint direction='0.6 0.8 0' indices='1 4'/>",
        "<RegularGridTopology n='9 9 9' max='8 8 8'/><MechanicalObject/>"
        "<RegularGridSpringForceField/>",
        SHEET "<TriangularBendingSprings/>",
        SHEET "<QuadularBendingSprings/>",
        SHEET "<TriangleBendingSprings/>",
        SHEET "<QuadBendingSprings/>",
        SHEET "<FastTriangularBendingSprings/>",
        BLOCK "<RestShapeSpringsForceField points='1 4' stiffness='3 5' activeDirections='1 0 1'/>",
        BLOCK "<PlaneForceField normal='0.6 0.8 0' d='1.1'/>",
        BLOCK "<SphereForceField radius='1.7'/>",
        TRIANGLE "<SurfacePressureForceField pressure='3'/>",
        SHELL "<TaitSurfacePressureForceField p0='2' B='8' gamma='3'/>",
        FRAMES "<SpringForceField spring='0 1 10 0 0.5'/>",
        "<Node name='a'>" BLOCK "</Node><Node name='b'>" TRIANGLE "</Node>"
        "<SpringForceField object1='@b' object2='@a' spring='1 0 10 0 1  2 7 20 0 1'/>",
    };
    for (size_t i = 0; i < GZ_COUNT(fields); i++) {
        assert_stiffness_matches(under_solver(fields[i]), 0.1, 1e-7);
    }
}

/* These leave out how their axes turn, which matters only under load. */
static void springs_between_frames_have_their_derivative_at_rest(void **state) {
    (void)state;
    assert_stiffness_matches(
        under_solver(FRAMES "<RestShapeSpringsForceField angularStiffness='7'/>"), 0, 1e-7);
    assert_stiffness_matches(
        under_solver(FRAMES "<JointSpringForceField spring='BEGIN_SPRING 0 1 "
                            "FREE_AXIS 0 1 0 0 1 1 KS_R 50 900 REST_T 1 0 0 END_SPRING'/>"),
        0, 1e-7);
}

static void bad_forces_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {PAIR "<SpringForceField spring='0 2 1 1 1'/>", "holds 2"},
        {PAIR "<SpringForceField spring='0 0.5 1 1 1'/>", "not both indices"},
        {PAIR "<SpringForceField indices1='0 1' indices2='1'/>", "has 2 points"},
        {PAIR "<MeshTopology edges='0 5'/><MeshSpringForceField/>", "the state has 2"},
        {TRIANGLE "<RegularGridSpringForceField/>", "needs a RegularGridTopology"},
        {TRIANGLE "<TrianglePressureForceField triangleList='1'/>", "lists element 1"},
        {TRIANGLE "<ConstantForceField forces='1 2 3 4 5 6'/>", "has 6 numbers"},
        {TRIANGLE "<LinearForceField times='0 1' forces='1 2 3'/>", "2 key times"},
        {FRAMES "<JointSpringForceField spring='BEGIN_SPRING 0 2 END_SPRING'/>", "has frame 2"},
        {FRAMES "<JointSpringForceField spring='BEGIN_SPRING 0 1 KS 1'/>",
         "cannot be read at \"KS\""},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        assert_contains(refusal_of(under_solver(cases[i][0])), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spring_pulls_by_stretch_and_by_its_rate),
        cmocka_unit_test(mesh_springs_join_each_pair_once_with_a_law_for_unit_length),
        cmocka_unit_test(of_two_names_for_a_stiffness_the_later_in_the_alphabet_wins),
        cmocka_unit_test(bending_springs_span_the_shared_edges),
        cmocka_unit_test(a_joint_is_soft_only_along_its_free_axes_and_within_its_limits),
        cmocka_unit_test(walls_push_by_depth),
        cmocka_unit_test(loads_are_shared_among_their_points),
        cmocka_unit_test(implicit_drag_and_own_rayleigh_terms_enter_the_matrix),
        cmocka_unit_test(stiffness_is_the_derivative_of_force),
        cmocka_unit_test(springs_between_frames_have_their_derivative_at_rest),
        cmocka_unit_test(bad_forces_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
