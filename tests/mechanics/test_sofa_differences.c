/* The warnings where Graze parts from SOFA. */
#include "support/sofa_differences.h"

#include <string.h>

#define MOVED(point, end)                                                                          \
    "<LinearMovementProjectiveConstraint indices='" point "' keyTimes='0 " end                     \
    "' movements='0 0 0 1 0 0'/>"
#define CONSTRAINED                                                                                \
    "<FreeMotionAnimationLoop/>" DIRECT TETRAHEDRA CUT "<LinearSolverConstraintCorrection/>"
#define UNMAPPED(part)                                                                             \
    "<Node><MechanicalObject size='5'/><IdentityMapping mapForces='0'/>" part "</Node>"
#define FALLING                                                                                    \
    "<Node name='a'>" SOLVER TETRAHEDRA                                                            \
    "<BoxROI name='resting'/><BoxROI name='moving' position='@points.position'/></Node>"

static const difference differences[] = {
    {"<MechanicalObject position='0 0 0 1 0 0' velocity='$'/>", "1 0 0", "1 0 0 1 0 0"},
    {"<MechanicalObject $ rest_position='0 0 0 1 0 0'/>", "", "position='0 0 0 1 0 0'"},
    {"<MechanicalObject position='0 0 0 1 0 0 2 0 0' size='$'/>", "2", "3"},
    {"<MeshTopology position='0 0 0 1 0 0 2 0 0' edges='$'/><MechanicalObject/>", "0 1", "0 2"},
    {"<RegularGridTopology $/><MechanicalObject/>", "cellWidth='0.5'", ""},
    {"<StringMeshCreator name='l' $/><MechanicalObject src='@l'/>", "translation='1 0 0'", ""},
    {"<GridMeshCreator name='l' flipNormals='$'/><MechanicalObject src='@l'/>", "1", "0"},
    {TRIANGLES "<TriangleSetGeometryAlgorithms recomputeTrianglesOrientation='$'/>", "1", "0"},
    {TETRAHEDRA CUT "<TetrahedronSetTopologyModifier propagateToDOF='$'/>", "0", "1"},
    {SOLVER TETRAHEDRA "<MergePoints position1='@points.position' noUpdate='$'/>", "1", "0"},
    {TETRAHEDRA "<DiagonalMass massDensity='$'/>", "1 2", "1"},
    {TETRAHEDRA "<MeshMatrixMass lumping='1' $='2'/>", "vertexMass", "totalMass"},
    {"<RegularGridTopology n='2 $ 1'/><MechanicalObject/><MeshMatrixMass/>", "1", "2"},
    {TETRAHEDRA CUT "<MeshMatrixMass computeMassOnRest='$'/>", "0", "1"},
    {CUBES "<HexahedronFEMForceField$/>", "AndMass lumpedMass='1'", ""},
    {TETRAHEDRA "<TetrahedronFEMForceField updateStiffnessMatrix='$'/>", "1", "0"},
    {TETRAHEDRA "<TetrahedralTensorMassForceField youngModulus='$'/>", "1 2", "1"},
    {TRIANGLES "<TriangleFEMForceField method='$'/>", "small", "large"},
    {CUBES "<PlaneForceField localRange='2 $'/>", "-1", "3"},
    {CUBES "<PlaneForceField stiffness='$'/>", "-1", "1"},
    {CUBES "<EllipsoidForceField $/>", "", "vradius='1 1 1'"},
    {CUBES "<ConicalForceField $/>", "", "coneHeight='0 1 0'"},
    {TRIANGLES "<TrianglePressureForceField normal='1 0 0' $/>", "dmax='2'", "triangleList='0'"},
    {TRIANGLES "<TrianglePressureForceField useConstantForce='0' cauchyStress='1 0 0 0 1 0$'/>", "",
     " 0 0 1"},
    {TRIANGLES "<EdgePressureForceField pressure='1 0 0' edges='$'/>", "2 1", "1 2"},
    {TRIANGLES "<EdgePressureForceField pressure='1 0 0' edges='1 2' $/>", "edgeIndices='1'", ""},
    {TRIANGLES "<EdgePressureForceField edgeIndices='$' p_intensity='1' binormal='0 0 1'/>", "1",
     "0"},
    {TETRAHEDRA CUT "<RestShapeSpringsForceField points='0 1' stiffness='$'/>", "1 2", "1"},
    {CUBES "<PartialFixedProjectiveConstraint $projectVelocity='1'/>", "activate_", ""},
    {DIRECT TETRAHEDRA "<FixedPlaneProjectiveConstraint indices='0' direction='$'/>", "0 0.6 0.8",
     "0 1 0"},
    {DIRECT TETRAHEDRA MOVED("0", "$"), "0.02", "1"},
    {SOLVER TETRAHEDRA CUT MOVED("$", "1"), "4", "1"},
    {CONSTRAINED "<FixedLagrangianConstraint indices='$'/>", "4", "1"},
    {CONSTRAINED "<SlidingLagrangianConstraint sliding_point='$' axis_1='1' axis_2='2'/>", "0",
     "3"},
    {CONSTRAINED "<BilateralLagrangianConstraint first_point='1' second_point='4' $/>", "",
     "topology2='@.'"},
    {SOLVER TETRAHEDRA CUT "<AttachProjectiveConstraint indices1='$' indices2='1'/>", "4", "2"},
    {SOLVER TETRAHEDRA CUT "<OscillatorProjectiveConstraint oscillators='$ 0 0 0 1 0 0 1 0'/>", "4",
     "1"},
    {SOLVER TETRAHEDRA "<PlaneProjectiveConstraint normal='1 0 0' indices='0'/>$", CUT, ""},
    {"<MultiStepAnimationLoop collisionSteps='$'/>" SOLVER TETRAHEDRA MOVED("0", "1"), "2", "1"},
    {"<EulerImplicitSolver/><$/><Node name='a'>" TETRAHEDRA "</Node><Node name='b'>" TETRAHEDRA
     "</Node><AttachProjectiveConstraint object1='@a' object2='@b' indices1='1' indices2='0'/>",
     "SparseLDLSolver", "CGLinearSolver"},
    {"<FreeMotionAnimationLoop/>" SOLVER TETRAHEDRA
     "<FixedLagrangianConstraint indices='0'/><UncoupledConstraintCorrection defaultCompliance='$'/>",
     "1e-5", "5"},
    {"<FreeMotionAnimationLoop/>" SOLVER FRAMES(
         "0 0 0 1") "<UncoupledConstraintCorrection/><BilateralLagrangianConstraint object1='@frames' object2='@frames' first_point='0' second_point='1' activate='$'/>",
     "0", "1"},
    {FRAMES("$") "<Node><MechanicalObject/><BeamLinearMapping/></Node>", "0 0 0.6 0.8", "0 0 0 1"},
    {CUBES "<Node><MechanicalObject position='$'/><SubsetMapping ignoreNotFound='1'/></Node>",
     "9 9 9", "1 1 1"},
    {DIRECT TETRAHEDRA "<RestShapeSpringsForceField points='$' stiffness='1 2'/>", "1 0", "0 1"},
    {DIRECT TETRAHEDRA "<RestShapeSpringsForceField activeDirections='1 $ 1'/>", "0", "1"},
    {"$" TETRAHEDRA "<RestShapeSpringsForceField activeDirections='1 0 1'/>", DIRECT, SOLVER},
    {"$" TETRAHEDRA UNMAPPED("<UniformMass totalMass='1'/>"), DIRECT, SOLVER},
    {"<EulerImplicitSolver/><CGLinearSolver template='$'/>" TETRAHEDRA UNMAPPED(
         "<UniformMass totalMass='1'/>"),
     "CompressedRowSparseMatrixd", "GraphScattered"},
    {DIRECT TETRAHEDRA UNMAPPED("$"), "<RestShapeSpringsForceField/>",
     "<ConstantForceField totalForce='1 0 0'/>"},
    {"$" TETRAHEDRA
     "<SurfacePressureForceField triangleIndices='0 1 2 3' pressure='1' rayleighStiffness='0.1'/>",
     SOLVER, DIRECT},
    {SOLVER TETRAHEDRA "<TaitSurfacePressureForceField B='$' gamma='2' rayleighStiffness='0.1'/>",
     "1", "0"},
    {TETRAHEDRA "<Node><MechanicalObject template='Vec1'/><DistanceToPlaneMapping "
                "applyRestPosition='$'/><RestShapeSpringsForceField/></Node>",
     "1", "0"},
    {"<CubeTopology splitNormals='1'/><MechanicalObject/><MeshSpringForceField $Stiffness='1'/>",
     "lines", "quads"},
    {FALLING "<Node>$<MechanicalObject position='@/a/points.rest_position' "
             "velocity='@/a/points.velocity'/><UniformMass totalMass='1'/></Node>",
     SOLVER, ""},
    {"$" TETRAHEDRA
     "<Node><MechanicalObject src='@points' rest_position='@points.rest_position'/></Node>",
     SOLVER, ""},
    {SOLVER TETRAHEDRA "<Node><MechanicalObject position='@points.position'/>$</Node>",
     "<UniformMass totalMass='1'/>", ""},
    {FALLING "<Node>" SOLVER TETRAHEDRA "<FixedProjectiveConstraint indices='@$.indices'/></Node>",
     "/a/moving", "/a/resting"},
    {"$<Node>" SOLVER TETRAHEDRA "<ConstantForceField forces='@/a/points.position'/></Node>",
     FALLING, "<Node name='a'>" TETRAHEDRA "</Node>"},
    {TETRAHEDRA "<ConstantForceField $='0' forces='1 0 0'/>", "points", "indices"},
    {"<RegularGridTopology n='3 2 2' max='$ 1 1'/><MechanicalObject/><HexahedralFEMForceField/>",
     "1", "2"},
    {CUBES "<HexahedronFEMForceField$/>", "AndMass", ""},
    {"$<MechanicalObject position='@t.position'/><MeshTopology name='t' position='1 2 3 4 5 6'/>",
     "", "<MeshTopology name='t' position='1 2 3 4 5 6'/>"},
    {"$", "<UniformMass totalMass='1'/><MechanicalObject/>",
     "<MechanicalObject/><UniformMass totalMass='1'/>"},
    {"<MechanicalObject/>$", "<MechanicalObject/>", ""},
    {CUBES
     "<Node><MechanicalObject $/><UniformMass totalMass='1'/><SubsetMapping indices='1 2'/></Node>",
     "", "size='2'"},
    {TETRAHEDRA "<MeshSpringForceField stiffness='1'/>$", CUT, ""},
    {TETRAHEDRA CUT "<Tetrahedral$ForceField/>", "TensorMass", "CorotationalFEM"},
    {FRAMES(
         "0 0 0 1") "<JointSpringForceField spring='BEGIN_SPRING 0 1 KD 1 END_SPRING BEGIN_SPRING 1 0 $ END_SPRING'/>",
     "", "KD 0"},
    {"<MeshTopology position='0 0 0 1 0 0' $/><MechanicalObject/>", "", "edges='0 1'"},
    {CUBES "<Node><MechanicalObject rest_position='0 0 0 1 0 0'/>$</Node>", "",
     "<IdentityMapping/>"},
    {"<TriangleSetTopologyContainer position='0 0 0 1 0 0 0 1 0 1 1 0' triangles='0 1 2 1 3 2'/><MechanicalObject/><Node><MechanicalObject/><BarycentricMapping/></Node>$",
     "<TopologicalChangeProcessor useDataInputs='1' timeToRemove='0.01' interval='9' trianglesToRemove='0'/>",
     ""},
    {TETRAHEDRA CUT
     "<Node><TriangleSetTopologyContainer/><Tetra2TriangleTopologicalMapping/>$</Node>",
     "<TriangularBendingSprings/>", "<TriangularFEMForceField/>"},
    {TETRAHEDRA "<TetrahedralCorotationalFEMForceField method='$' updateStiffnessMatrix='1'/>",
     "svd", "polar"},
    {FRAMES("0 0 0 1") "<Node><MechanicalObject/><TubularMapping applyRestPosition='1'/>$</Node>",
     "<PlaneForceField/>", ""},
    {"<EulerImplicitSolver/><PCGLinearSolver preconditioner='@p'/><$WarpPreconditioner name='p'/>" TETRAHEDRA,
     "Precomputed", ""},
    {CUBES COLLISIONS "$", "", "<BVHNarrowPhase/>"},
    {CUBES "$<FixedProjectiveConstraint indices='@r.indices'/><BoxROI name='r'/>", "",
     "<BoxROI name='r'/>"},
    {CUBES
     "<Node><MechanicalObject/><IdentityMapping applyRestPosition='$'/><RestShapeSpringsForceField/></Node>",
     "0", "1"},
    {SOLVER TETRAHEDRA
     "<Node><MechanicalObject position='@points.position' rest_position='@points.$position'/></Node>",
     "", "rest_"},
    {CUBES "$", "<MechanicalStateController/>", ""},
    {TETRAHEDRA "<$CollisionModel/>", "Tetrahedron", "Point"},
};

static void each_difference_is_told_once_and_only_where_it_counts(void **state) {
    (void)state;
    expect_one_warning_where_each_counts(differences, GZ_COUNT(differences));
}

static void a_contact_that_differs_in_sofa_is_named_when_it_occurs(void **state) {
    (void)state;
    const char *scene =
        "<Node dt='0.01' gravity='0 -10 0'><FreeMotionAnimationLoop/><LCPConstraintSolver/>" COLLISIONS
        "<BVHNarrowPhase/><MinProximityIntersection alarmDistance='0.1' contactDistance='0.05'/>"
        "<CollisionResponse response='FrictionContactConstraint'/>"
        "<Node>" SOLVER "<MeshTopology edges='0 1'/><MechanicalObject position='-1 0 0 2 0 0'/>"
        "<UniformMass totalMass='1'/><FixedProjectiveConstraint fixAll='1'/>"
        "<LineCollisionModel/><UncoupledConstraintCorrection defaultCompliance='1'/></Node>"
        "<Node>" SOLVER "<MechanicalObject position='0 0.5 0'/><UniformMass totalMass='1'/>"
        "<SphereCollisionModel radius='0.1'/><UncoupledConstraintCorrection defaultCompliance='1'/>"
        "</Node></Node>";
    trial *self = load_scene(scene);
    step_scene(self, 10);
    assert_string_equal(self->messages, "");
    step_scene(self, 40);
    const char *parts[] = {"a sphere meets an edge, where SOFA", "they give way in SOFA"};
    for (size_t i = 0; i < GZ_COUNT(parts); i++) {
        assert_contains(self->messages, parts[i]);
        assert_null(strstr(strstr(self->messages, parts[i]) + 1, parts[i]));
    }
    close_trial(self);
}

static void a_contact_that_has_only_fixed_points_is_named(void **state) {
    (void)state;
    expect_warnings(
        "<FreeMotionAnimationLoop/><LCPConstraintSolver/>" COLLISIONS
        "<BVHNarrowPhase/><MinProximityIntersection alarmDistance='0.1' contactDistance='0.05'/>"
        "<CollisionResponse response='FrictionContactConstraint'/>"
        "<Node>" TRIANGLES "<TriangleCollisionModel simulated='0' moving='0'/></Node>"
        "<Node>" SOLVER "<MechanicalObject position='0.2 0.2 $'/><UniformMass totalMass='1'/>"
        "<FixedProjectiveConstraint/><PointCollisionModel/>"
        "<UncoupledConstraintCorrection defaultCompliance='1'/></Node>",
        "0.04", 1);
}

static void a_part_that_is_added_in_the_run_is_named_too_and_once(void **state) {
    (void)state;
    trial *self = load_scene("<Node/>");
    step_scene(self, 1);
    const char *parts[] = {"<RestShapeSpringsForceField activeDirections='1 0 1'/>", ""};
    for (size_t i = 0; i < GZ_COUNT(parts); i++) {
        const char *node = format_text("<Node>" DIRECT TETRAHEDRA "%s</Node>", parts[i]);
        assert_int_equal(graze_add(self->simulation, "/", node), GRAZE_OK);
        step_scene(self, 1);
    }
    assert_contains(self->messages, "SOFA");
    assert_null(strstr(strstr(self->messages, "SOFA") + 1, "SOFA"));
    close_trial(self);
}

/* A warning is the first to ask for the path, in a remesh whose memory the next one frees. */
static void a_node_that_a_cut_has_named_keeps_its_path(void **state) {
    (void)state;
    write_scratch("cuts.txt", "T= 0.005 REMOVE= 1 0\nT= 0.025 REMOVE= 1 0\n");
    trial *self = load_scene("<Node dt='0.01'><Node name='body'>" SOLVER TETRAHEDRA
                             "<MeshSpringForceField stiffness='1'/>"
                             "<TopologicalChangeProcessor filename='cuts.txt'/></Node></Node>");
    step_scene(self, 5);
    assert_contains(self->messages, "SOFA");
    assert_int_equal(gz_state_at(self->world, 0)->size, 0);
    assert_string_equal(gz_node_path(gz_state_at(self->world, 0)->source->node), "/body");
    close_trial(self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_difference_is_told_once_and_only_where_it_counts),
        cmocka_unit_test(a_contact_that_differs_in_sofa_is_named_when_it_occurs),
        cmocka_unit_test(a_contact_that_has_only_fixed_points_is_named),
        cmocka_unit_test(a_part_that_is_added_in_the_run_is_named_too_and_once),
        cmocka_unit_test(a_node_that_a_cut_has_named_keeps_its_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
