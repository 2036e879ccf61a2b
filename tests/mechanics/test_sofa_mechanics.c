/* The warnings where masses, mappings, loads, projections, springs and elements part from SOFA. */
#include "support/sofa_differences.h"

#define EXPLICIT "<EulerExplicitSolver/>"
#define ASSEMBLED "<EulerImplicitSolver/><CGLinearSolver template='CompressedRowSparseMatrixd'/>"
#define MASS "<UniformMass totalMass='1'/>"
#define SQUARE "position='0 0 0 1 0 0 1 1 0 0 1 0'"
#define SHEET                                                                                      \
    "<TriangleSetTopologyContainer " SQUARE " triangles='0 1 2 0 2 3'/><MechanicalObject/>" MASS
#define CUBE(corners)                                                                              \
    "<MeshTopology position='0 0 0 1 0 0 1 1 0 0 1 0 0 0 1 1 0 1 1 1 1 0 1 1' hexahedra='" corners \
    "'/><MechanicalObject/>"
#define UPRIGHT "0 1 2 3 4 5 6 7"
#define MIRRORED "4 5 6 7 0 1 2 3"
#define REMOVE(what)                                                                               \
    "<TopologicalChangeProcessor useDataInputs='1' timeToRemove='0.01' interval='9' " what "/>"
#define CARRIED(mapping)                                                                           \
    FRAMES("0 0 0 1") "<Node><MechanicalObject position='0 1 0 0 0 1'/><" mapping "/></Node>"

static const difference masses_and_mappings[] = {
    {"$" TETRAHEDRA MASS, EXPLICIT, SOLVER},
    {EXPLICIT TETRAHEDRA "<Node>$<DiagonalMass massDensity='1'/></Node>", "",
     "<MechanicalObject size='5'/>"},
    {SOLVER CUBES "<UniformMass totalMass='1' separateGravity='$'/>" MASS, "1", "0"},
    {"<MeshTopology edges='0 1'/><MechanicalObject $/><DiagonalMass massDensity='1'/>",
     "template='Rigid3' position='0 0 0 0 0 0 1 1 0 0 0 0 0 1'", "position='0 0 0 1 0 0'"},
    {TETRAHEDRA CUT "<DiagonalMass $/>", "vertexMass='1 2 3 4 5'", "massDensity='1'"},
    {"<$ " SQUARE
     " edges='0 1 2 3'/><MechanicalObject/><Node><MechanicalObject/><BarycentricMapping/></Node>",
     "EdgeSetTopologyContainer", "MeshTopology"},
    {"<RegularGridTopology n='2 2 $'/><MechanicalObject/><Node><MechanicalObject/><BarycentricMapping/></Node>",
     "1", "2"},
    {CARRIED("RigidMapping $"), "repartition='1'", "rigidIndexPerPoint='0 1'"},
    {SOLVER CARRIED("RigidMapping geometricStiffness='$'"), "Stabilized", "Exact"},
    {DIRECT CARRIED("RigidMapping geometricStiffness='$'"), "Exact", "None"},
    {"$" FRAMES(
         "0 0 0 1") "<Node><MechanicalObject/><CenterOfMassMapping/><PlaneForceField/></Node>",
     DIRECT, SOLVER},
};

#define ELLIPSOID(radii) "<EllipsoidForceField center='0.3 0.2 0.1' vradius='" radii "'/>"

static const difference loads[] = {
    {TETRAHEDRA
     "<Node><MechanicalObject size='2'/><BarycentricMapping/><ConstantForceField $ totalForce='1 0 0'/></Node>",
     "", "indices='0 1'"},
    {TETRAHEDRA "<Node><MechanicalObject size='$'/><ConstantForceField forces='1 0 0'/></Node>",
     "6", "5"},
    {TETRAHEDRA CUT "<ConstantForceField $='1 0 0'/>", "forces", "totalForce"},
    {TETRAHEDRA CUT "<ConstantForceField indices='1 $' forces='1 0 0'/>", "0", "4"},
    {TETRAHEDRA CUT "<ConstantForceField indices='1' indexFromEnd='$' totalForce='1 0 0'/>", "1",
     "0"},
    {TETRAHEDRA CUT "<DiagonalVelocityDampingForceField dampingCoefficient='1 1 1 $'/>", "2 2 2",
     ""},
    {"$" TETRAHEDRA ELLIPSOID("1 2 3"), DIRECT, ASSEMBLED},
    {DIRECT TETRAHEDRA ELLIPSOID("$"), "1 2 3", "2 2 2"},
};

static const difference pressures[] = {
    {"$" SHEET "<SurfacePressureForceField pressure='1'/>", DIRECT, ASSEMBLED},
    {DIRECT SHEET
     "<SurfacePressureForceField pressure='1'/><FixedProjectiveConstraint indices='0 1 2 $'/>",
     "", "3"},
    {DIRECT "<MeshTopology position='0 0 0 1 0 0 0 1 0 0 0 1' triangles='0 2 1 0 1 3 1 2 3 $'/>"
            "<MechanicalObject/>" MASS "<SurfacePressureForceField pressure='1'/>",
     "", "0 3 2"},
    {TETRAHEDRA "<SurfacePressureForceField pressure='1'/>" REMOVE("tetrahedraToRemove='$'"), "0",
     "1"},
    {TETRAHEDRA CUT "<SurfacePressureForceField pressure='1' triangleIndices='$'/>", "0 1 2 3",
     "5"},
    {TETRAHEDRA CUT "<TrianglePressureForceField triangleList='0 1 2 3' useConstantForce='$'/>",
     "0", "1"},
};

static const difference projections[] = {
    {"$" TETRAHEDRA "<PlaneProjectiveConstraint normal='1 0 0'/>", DIRECT, SOLVER},
    {"$" TETRAHEDRA "<DirectionProjectiveConstraint direction='1 0 0'/>", ASSEMBLED, EXPLICIT},
    {DIRECT TETRAHEDRA "<$/>", "LineProjectiveConstraint direction='1 0 0'",
     "PointProjectiveConstraint"},
    {"$" TETRAHEDRA "<OscillatorProjectiveConstraint oscillators='0 0 0 0 1 0 0 1 0'/>", DIRECT,
     SOLVER},
    {"$" TETRAHEDRA
     "<ParabolicProjectiveConstraint indices='0' P2='1 1 0' P3='2 0 0' EndTime='1'/>",
     DIRECT, SOLVER},
    {"$" TETRAHEDRA "<AffineMovementProjectiveConstraint indices='0'/>", DIRECT, SOLVER},
    {TETRAHEDRA CUT "<AffineMovementProjectiveConstraint indices='$'/>", "4", "1"},
    {ASSEMBLED TETRAHEDRA "<FixedPlaneProjectiveConstraint indices='0' direction='0 $ 0'/>", "0.5",
     "1"},
    {ASSEMBLED TETRAHEDRA
     "<LinearMovementProjectiveConstraint keyTimes='0 $' movements='0 0 0 1 0 0'/>",
     "0.02", "1"},
    {FRAMES("0 0 0 1") "<Fixed$ProjectiveConstraint/>", "Translation", ""},
    {CUBES "<Fixed$ProjectiveConstraint/>", "Translation", ""},
};

static const difference elements[] = {
    {SOLVER
     "<MeshTopology tetrahedra='0 1 2 3'/><MechanicalObject rest_position='0 0 0 1 0 0 0 1 0 0 0 1' position='0 0 0 1 0 0 0 1 0 0 0 $'/>" MASS
     "<TetrahedronFEMForceField method='svd'/>",
     "-0.5", "0.9"},
    {CUBES "<$ForceField/>", "TetrahedralCorotationalFEM", "TetrahedronFEM"},
    {"<MeshTopology " SQUARE " quads='0 1 2 3'/><MechanicalObject/><$FEMForceField/>", "Triangular",
     "Triangle"},
    {CUBE("$") "<HexahedronFEMForceField/>", MIRRORED, UPRIGHT},
    {CUBE(MIRRORED) "<HexahedronFEMForceField method='$'/>", "small", "polar"},
    {CUBE("$") "<HexahedralFEMForceField/>", "1 2 3 0 5 6 7 4", UPRIGHT},
    {CUBES "<HexahedralFEMForceField method='$'/>", "small", "polar"},
    {CUBES "<Hexahedr$FEMForceField updateStiffnessMatrix='1'/>", "al", "on"},
    {DIRECT CUBES MASS "<Hexahedr$FEMForceField/>", "al", "on"},
    {"$" TETRAHEDRA "<FastTetrahedralCorotationalForceField/>", DIRECT, SOLVER},
    {"$" SHEET "<TriangularTensorMassForceField/>", ASSEMBLED, SOLVER},
    {DIRECT SHEET "<TriangularFEMForceField method='$'/>", "small", "large"},
    {"$" SHEET "<TriangularQuadraticSpringsForceField/>", SOLVER, EXPLICIT},
    {"$" SHEET "<TriangularQuadraticSpringsForceField useAngularSprings='0'/>", DIRECT, SOLVER},
    {SOLVER SHEET "<TriangularBiquadraticSpringsForceField compressible='$'/>", "1", "0"},
    {"$" SHEET "<TriangularBiquadraticSpringsForceField useAngularSprings='0'/>", SOLVER, EXPLICIT},
    {TETRAHEDRA CUT "<$ForceField youngModulus='1 2'/>", "TetrahedronFEM",
     "TetrahedralCorotationalFEM"},
    {TETRAHEDRA CUT "<TetrahedronFEMForceField plasticMaxThreshold='$'/>", "1", "0"},
    {SHEET REMOVE("trianglesToRemove='0'") "<TriangularFEMForceField$ youngModulus='1 2'/>",
     "Optim", ""},
    {TETRAHEDRA "<TriangularFEMForceField/>$", CUT, ""},
};

static const difference springs[] = {
    {"$" CUBES MASS "<RegularGridSpringForceField/>", DIRECT, SOLVER},
    {DIRECT SHEET "<$TriangularBendingSprings/>", "Fast", ""},
    {"$" FRAMES("0 0 0 1") "<JointSpringForceField spring='BEGIN_SPRING 0 1 END_SPRING'/>", DIRECT,
     SOLVER},
};

#define TOLD_WHERE_THEY_COUNT(table)                                                               \
    static void table##_are_told_where_they_count(void **state) {                                  \
        (void)state;                                                                               \
        expect_one_warning_where_each_counts(table, GZ_COUNT(table));                              \
    }
TOLD_WHERE_THEY_COUNT(masses_and_mappings)
TOLD_WHERE_THEY_COUNT(loads)
TOLD_WHERE_THEY_COUNT(pressures)
TOLD_WHERE_THEY_COUNT(projections)
TOLD_WHERE_THEY_COUNT(elements)
TOLD_WHERE_THEY_COUNT(springs)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(masses_and_mappings_are_told_where_they_count),
        cmocka_unit_test(loads_are_told_where_they_count),
        cmocka_unit_test(pressures_are_told_where_they_count),
        cmocka_unit_test(projections_are_told_where_they_count),
        cmocka_unit_test(elements_are_told_where_they_count),
        cmocka_unit_test(springs_are_told_where_they_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
