/* MechanicalObject's transforms, and how each mass is shared out. */
#include "support/testing.h"

static trial *in_root(const char *components) {
    return load_scene(format_text("<Node dt='1' gravity='0 0 0'>%s</Node>", components));
}

static void points_are_scaled_then_turned_then_moved(void **state) {
    (void)state;
    trial *scene = in_root("<MechanicalObject position='1 0 0' velocity='1 0 0' scale='2' rz='90' "
                           "translation='0 0 5' restScale='0.5' dx2='7'/>");
    const gz_state *points = state_in(scene, "/");
    assert_vec3_near(gz_load3(points->x), gz_v3(7, 2, 5), 1e-14);
    assert_vec3_near(gz_load3(points->rest), gz_v3(0, 1, 2.5), 1e-14);
    assert_vec3_near(gz_load3(points->v), gz_v3(1, 0, 0), 0);
    close_trial(scene);
}

static void a_state_takes_its_topologys_points_and_repeats_its_velocity(void **state) {
    (void)state;
    trial *scene = in_root("<MechanicalObject velocity='0 3 0'/><RegularGridTopology n='3 2 2'/>");
    const gz_state *points = state_in(scene, "/");
    assert_int_equal(points->size, 12);
    assert_vec3_near(gz_state_point(points, 10), gz_v3(0.5, 1, 1), 0);
    assert_vec3_near(gz_load3(points->v + 33), gz_v3(0, 3, 0), 0);
    close_trial(scene);
}

static void a_frame_turns_about_the_worlds_axes(void **state) {
    (void)state;
    trial *scene = in_root(
        "<EulerExplicitSolver/>"
        "<MechanicalObject template='Rigid3' rx='90' velocity='0 0 0 0 0 0.7853981633974483'/>"
        "<UniformMass totalMass='1'/>");
    step_scene(scene, 2);
    const gz_quat turn = gz_load_pose(state_in(scene, "/")->x).rotation;
    assert_vec3_near(gz_rotate(turn, gz_v3(1, 2, 0)), gz_v3(0, 1, 2), 1e-14);
    close_trial(scene);
}

/* The velocity of a number after a unit impulse on point 0, which is the inverse mass. */
static double response(const char *components, const char *force, size_t number) {
    trial *scene = in_root(
        format_text("<EulerExplicitSolver/><CGLinearSolver tolerance='1e-14' threshold='0'/>%s"
                    "<ConstantForceField indices='0' forces='%s'/>",
                    components, force));
    step_scene(scene, 1);
    const double speed = state_in(scene, "/")->v[number];
    close_trial(scene);
    return speed;
}

#define TETRAHEDRON                                                                                \
    "<MechanicalObject position='0 0 0 3 0 0 0 2 0 0 0 1'/><MeshTopology tetrahedra='0 1 2 3'/>"

static void each_mass_is_shared_as_its_tag_says(void **state) {
    (void)state;
    assert_near(response(TETRAHEDRON "<UniformMass totalMass='8' vertexMass='5'/>", "1 0 0", 0),
                0.5, 1e-15);
    assert_near(response(TETRAHEDRON "<UniformMass vertexMass='5'/>", "1 0 0", 0), 0.2, 1e-15);
    assert_near(response(TETRAHEDRON "<UniformMass totalMass='8' indices='0 1'/>", "1 0 0", 0),
                0.25, 1e-15);
    assert_near(response(TETRAHEDRON "<DiagonalMass massDensity='20'/>", "1 0 0", 0), 0.2, 1e-15);
    assert_near(response("<RegularGridTopology n='3 2 2' max='4 1 1'/><MechanicalObject/>"
                         "<DiagonalMass totalMass='32'/>",
                         "1 0 0", 0),
                0.5, 1e-15);
    assert_near(response(TETRAHEDRON "<MeshMatrixMass massDensity='20' lumping='1'/>", "1 0 0", 0),
                0.2, 1e-15);
}

/* The matrix is I plus all ones, whose inverse is I less a fifth of all ones. */
static void a_consistent_mass_couples_the_corners(void **state) {
    (void)state;
    assert_near(response(TETRAHEDRON "<MeshMatrixMass massDensity='20'/>", "1 0 0", 0), 0.8, 1e-14);
    assert_near(response(TETRAHEDRON "<MeshMatrixMass massDensity='20'/>", "1 0 0", 3), -0.2,
                1e-14);
}

static void a_rigid_file_gives_mass_and_inertia(void **state) {
    (void)state;
    write_scratch("top.rigid",
                  "Xsp 3.0\r\n\r\nmass 2\r\nvolm 9\r\ninrt 2 1 0 1 2 0 0 0 1\r\ncenter 1 1 1\r\n");
    const char *top = "<MechanicalObject template='Rigid3'/><UniformMass filename='top.rigid'/>";
    assert_near(response(top, "1 0 0 0 0 0", 0), 0.5, 1e-15);
    assert_near(response(top, "0 0 0 1 0 0", 3), 1. / 3, 1e-15);
    assert_near(response(top, "0 0 0 1 0 0", 4), -1. / 6, 1e-15);
    write_scratch("top.rigid", "Xsp 3.0\nmass 2\ninrt 2 1 x\n");
    assert_contains(refusal_of(format_text("<Node>%s</Node>", top)), "top.rigid:3: error");
}

static void every_mass_falls_at_the_rate_of_gravity(void **state) {
    (void)state;
    const char *masses[] = {"<MeshMatrixMass/>", "<DiagonalMass separateGravity='1'/>",
                            "<Node><MechanicalObject/><IdentityMapping/><MeshMatrixMass/></Node>"};
    for (size_t i = 0; i < GZ_COUNT(masses); i++) {
        trial *scene = load_scene(format_text(
            "<Node dt='0.5' gravity='0 0 -4'><EulerImplicitSolver/><CGLinearSolver/>" TETRAHEDRON
            "%s</Node>",
            masses[i]));
        step_scene(scene, 2);
        assert_vec3_near(gz_load3(state_in(scene, "/")->v + 6), gz_v3(0, 0, -4), 1e-13);
        close_trial(scene);
    }
}

static void a_mass_left_out_takes_the_old_default_with_a_warning(void **state) {
    (void)state;
    trial *scene = in_root(TETRAHEDRON "<UniformMass/>");
    assert_contains(scene->messages, "old default");
    close_trial(scene);
    assert_near(response(TETRAHEDRON "<UniformMass/>", "1 0 0", 0), 4, 1e-15);
}

static void bad_states_and_masses_are_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"<MechanicalObject template='Vec4'/>", "\"Vec4\" is not supported"},
        {"<MechanicalObject position='1 2 3 4'/>", "no multiple of 3"},
        {"<MechanicalObject size='2000000000'/>", "past the limit"},
        {"<MechanicalObject/><UniformMass vertexMass='-1'/>", "is negative"},
        {"<MechanicalObject/><UniformMass totalMass='1' indices='1'/>", "\"indices\" holds 1"},
        {"<MechanicalObject/><DiagonalMass/>", "there is no topology"},
        {"<MechanicalObject size='3'/><MeshTopology triangles='0 1 2'/><DiagonalMass/>", "no size"},
        {"<RigidBody mass='1'/><UniformMass totalMass='1'/>", "needs a MechanicalObject"},
    };
    for (size_t i = 0; i < GZ_COUNT(cases); i++) {
        assert_contains(refusal_of(format_text("<Node>%s</Node>", cases[i][0])), cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_are_scaled_then_turned_then_moved),
        cmocka_unit_test(a_state_takes_its_topologys_points_and_repeats_its_velocity),
        cmocka_unit_test(a_frame_turns_about_the_worlds_axes),
        cmocka_unit_test(each_mass_is_shared_as_its_tag_says),
        cmocka_unit_test(a_consistent_mass_couples_the_corners),
        cmocka_unit_test(a_rigid_file_gives_mass_and_inertia),
        cmocka_unit_test(every_mass_falls_at_the_rate_of_gravity),
        cmocka_unit_test(a_mass_left_out_takes_the_old_default_with_a_warning),
        cmocka_unit_test(bad_states_and_masses_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
