/* Live links, templates and mappings onto measures. */
#include "support/force_check.h"

#include <string.h>

#define SOLVER "<EulerImplicitSolver/><CGLinearSolver/>"
#define TETRAHEDRA                                                                                 \
    "<TetrahedronSetTopologyContainer position='0 0 0 1 0 0 0 1 0 0 0 1 1 1 1' "                   \
    "tetrahedra='0 1 2 3 1 2 3 4'/><MechanicalObject name='points'/><UniformMass totalMass='1'/>"
#define MEASURED(mapping)                                                                          \
    TETRAHEDRA "<Node><MechanicalObject template='Vec1'/><" mapping                                \
               "/><RestShapeSpringsForceField/></Node>"
#define OGDEN                                                                                      \
    TETRAHEDRA                                                                                     \
    "<TetrahedronHyperelasticityFEMForceField materialName='Ogden' ParameterSet='30 -2.5 70'/>"

static void stiffness_is_the_derivative_of_force(void **state) {
    (void)state;
    static const char *const fields[] = {
        MEASURED("DistanceMapping geometricStiffness='Exact'"),
        MEASURED("SquareDistanceMapping geometricStiffness='1'"),
        MEASURED(
            "DistanceFromTargetMapping targetPositions='2 3 4 -1 0 2' geometricStiffness='Exact'"),
        MEASURED("DistanceToPlaneMapping planeNormal='1 2 3'"),
        MEASURED("AreaMapping geometricStiffness='Exact'"),
        MEASURED("VolumeMapping geometricStiffness='Exact'"),
        OGDEN,
    };
    for (size_t i = 0; i < GZ_COUNT(fields); i++) {
        assert_stiffness_matches(under_solver(fields[i]), 0.1, 1e-6);
    }
    assert_stiffness_matches(under_solver(OGDEN), 0, 1e-6); /* Where all stretches are equal. */
}

static void a_linked_state_follows_frames_as_points(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node gravity='0 0 0'><Node name='tool'>" SOLVER
        "<MechanicalObject name='x' template='Rigid3' "
        "position='1 2 3 0 0 0 1 4 5 6 0 0 0 1' velocity='1 0 0 0 0 9 1 0 0 0 0 9'/><UniformMass totalMass='1'/></Node>"
        "<Node name='tip'><MechanicalObject position='@../tool/x.position'/></Node></Node>");
    step_scene(scene, 10);
    assert_int_equal(state_in(scene, "/tip")->size, 2);
    assert_vec3_near(gz_state_point(state_in(scene, "/tip"), 1), gz_v3(4.1, 5, 6), 1e-12);
    assert_string_equal(scene->messages, "");
    close_trial(scene);
}

static void a_live_region_survives_a_checkpoint(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node>" SOLVER TETRAHEDRA "<BoxROI name='low' position='@points.position' "
        "box='-9 -9 -9 9 -0.1 9'/><FixedProjectiveConstraint indices='@low.indices' activate_projectVelocity='1'/></Node>");
    void *saved;
    size_t size;
    step_scene(scene, 20);
    assert_ok(graze_save(scene->simulation, &saved, &size));
    step_scene(scene, 60);
    assert_near(state_in(scene, "/")->x[13], -0.12, 0.03);
    const uint64_t hash = graze_hash(scene->simulation);
    assert_ok(graze_restore(scene->simulation, saved, size));
    step_scene(scene, 60);
    assert_int_equal(graze_hash(scene->simulation), hash);
    graze_checkpoint_free(saved);
    close_trial(scene);
}

static void a_load_on_a_region_ends_when_the_region_is_empty(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node gravity='0 0 0' dt='0.25'>" SOLVER
        "<MechanicalObject name='x' position='0 0 0 5 0 0'/><UniformMass vertexMass='1'/>"
        "<BoxROI name='r' position='@x.position' box='-1 -1 -1 0.1 1 1'/><ConstantForceField indices='@r.indices' forces='4 0 0'/></Node>");
    step_scene(scene, 4);
    assert_near(state_in(scene, "/")->v[0], 1, 1e-12);
    assert_near(state_in(scene, "/")->v[3], 0, 0);
    close_trial(scene);
}

static void a_region_that_cuts_selects_anew_after_each_cut(void **state) {
    (void)state;
    static const char *const inputs[] = {"",
                                         "position='@x.rest_position' triangles='@t.triangles'"};
    for (size_t i = 0; i < GZ_COUNT(inputs); i++) {
        trial *scene = load_scene(format_text(
            "<Node><TriangleSetTopologyContainer name='t' position='0 0 0 1 0 0 0 1 0 1 1 0 0 2 0 1 2 0' triangles='0 1 2 1 3 2 2 3 4 3 5 4'/>"
            "<MechanicalObject name='x'/><BoxROI name='r' box='-9 -9 -9 9 0.5 9' strict='0' %s/>"
            "<TopologicalChangeProcessor useDataInputs='1' interval='0.001' trianglesToRemove='@r.triangleIndices'/></Node>",
            inputs[i]));
        step_scene(scene, 10);
        assert_int_equal(state_in(scene, "/")->size, 5);
        close_trial(scene);
    }
}

static void an_include_that_is_named_merge_takes_later_changes(void **state) {
    (void)state;
    write_scratch(
        "base.xml",
        "<Node name='root'><Node name='a'><MechanicalObject name='x' position='1 0 0'/></Node></Node>");
    write_scratch(
        "patch.xml",
        "<Node name='_Merge_'><Node name='a'><MechanicalObject name='x' position='2 0 0'/></Node></Node>");
    trial *scene = load_scene(
        "<Node><include href='base.xml' name='_Merge_'/><include href='patch.xml'/></Node>");
    assert_int_equal(scene->world->states.count, 1);
    assert_near(state_in(scene, "/a")->x[0], 2, 0);
    close_trial(scene);
}

static void the_centre_of_mass_is_weighted(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><MechanicalObject position='0 0 0 4 8 0'/><DiagonalMass vertexMass='3 1'/>"
        "<Node name='centre'><MechanicalObject/><CenterOfMassMapping/></Node></Node>");
    assert_vec3_near(gz_state_point(state_in(scene, "/centre"), 0), gz_v3(1, 2, 0), 1e-15);
    close_trial(scene);
}

static void a_body_on_a_frame_is_placed_by_both(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node><MechanicalObject name='frame' template='Rigid3' position='5 0 0 0 0 1 0' velocity='0 0 0 0 0 2'/>"
        "<Node><MechanicalObject name='local' position='1 0 0' velocity='3 0 0'/><Node name='out'><MechanicalObject/>"
        "<DeformableOnRigidFrameMapping input1='@local' input2='@frame'/></Node></Node></Node>");
    const gz_state *out = gz_state_at(scene->world, 2);
    assert_vec3_near(gz_load3(out->x), gz_v3(4, 0, 0), 1e-15);
    assert_vec3_near(gz_load3(out->v), gz_v3(-3, -2, 0), 1e-15);
    close_trial(scene);
}

static void the_nearest_points_of_two_regions_are_joined(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node>" SOLVER "<MechanicalObject position='0 0 0 1 0 0 2 0 0 3 0 0'/>"
        "<UniformMass totalMass='1'/><ProximityROI name='a' centers='0.1 0 0' radii='9' N='2'/>"
        "<BoxROI name='b' box='2.5 -1 -1 4 1 1'/><MergeVectors name='both' input1='@a.indices' input2='@b.indices'/>"
        "<FixedProjectiveConstraint indices='@both.output'/></Node>");
    step_scene(scene, 1);
    for (size_t i = 0; i < 4; i++) {
        assert_int_equal(state_in(scene, "/")->x[3 * i + 1] < 0, i == 2);
    }
    close_trial(scene);
}

static void points_are_placed_in_elements_and_transformed(void **state) {
    (void)state;
    write_scratch("turn.tfm",
                  "#Insight Transform File V1.0\nParameters: 0 -1 0 1 0 0 0 0 1 10 20 30\n");
    trial *scene = load_scene(
        "<Node><MeshTopology position='0 0 0 4 0 0 0 8 0' triangles='0 1 2'/>"
        "<Node><PointSetTopologyContainer name='samples'/><Mesh2PointTopologicalMapping triangleBaryCoords='0.25 0.5 0'/>"
        "<TransformPosition name='a' method='scale' origin='1 0 0' scale='5 2 1' input_position='@samples.position'/>"
        "<TransformPosition name='b' method='fromFile' filename='turn.tfm' input_position='@a.output_position'/>"
        "<Node><MechanicalObject position='@b.output_position'/></Node></Node></Node>");
    assert_vec3_near(gz_state_point(gz_state_at(scene->world, 0), 0), gz_v3(22, 21, 10), 1e-14);
    close_trial(scene);
}

static void each_frame_may_have_its_own_inertia(void **state) {
    (void)state;
    trial *scene = load_scene(
        "<Node dt='1' gravity='0 0 0'><EulerExplicitSolver/><MechanicalObject template='Rigid3' size='2'/>"
        "<DiagonalMass vertexMass='2 1 [1 0 0,0 1 0,0 0 1] 4 1 [5 0 0,0 1 0,0 0 1]'/><ConstantForceField forces='0 0 0 1 0 0'/></Node>");
    step_scene(scene, 1);
    assert_near(state_in(scene, "/")->v[3], 0.5, 1e-15);
    assert_near(state_in(scene, "/")->v[9], 0.05, 1e-15);
    close_trial(scene);
}

static void what_a_template_or_mapping_lacks_is_refused(void **state) {
    (void)state;
    assert_contains(
        refusal_of("<Node><MechanicalObject template='Vec2'/><PlaneForceField/></Node>"),
        "Vec3 and Rigid3 states only");
    assert_contains(
        refusal_of(
            "<Node><Node name='a'>" SOLVER
            "<MechanicalObject/></Node><Node name='b'><MechanicalObject/></Node>"
            "<Node><MechanicalObject/><IdentityMultiMapping input='@../a @../b'/></Node></Node>"),
        "under one ODE solver");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stiffness_is_the_derivative_of_force),
        cmocka_unit_test(a_linked_state_follows_frames_as_points),
        cmocka_unit_test(a_live_region_survives_a_checkpoint),
        cmocka_unit_test(a_load_on_a_region_ends_when_the_region_is_empty),
        cmocka_unit_test(a_region_that_cuts_selects_anew_after_each_cut),
        cmocka_unit_test(an_include_that_is_named_merge_takes_later_changes),
        cmocka_unit_test(the_centre_of_mass_is_weighted),
        cmocka_unit_test(a_body_on_a_frame_is_placed_by_both),
        cmocka_unit_test(the_nearest_points_of_two_regions_are_joined),
        cmocka_unit_test(points_are_placed_in_elements_and_transformed),
        cmocka_unit_test(each_frame_may_have_its_own_inertia),
        cmocka_unit_test(what_a_template_or_mapping_lacks_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
