/* The warnings where Graze reads meshes, selects or finds contacts otherwise than SOFA. */
#include "support/sofa_differences.h"

#define METHOD(name)                                                                               \
    "<" name " alarmDistance='0.3' contactDistance='0.1'/>"                                        \
    "<CollisionResponse response='PenalityContactForceField'/>"
#define DETECTION(method) COLLISIONS "<BVHNarrowPhase/>" METHOD(method)
#define MIN_PROXIMITY DETECTION("MinProximityIntersection")
#define NEW_PROXIMITY DETECTION("NewProximityIntersection")
#define SWEEP(tags) "<CollisionPipeline/>" tags METHOD("MinProximityIntersection")
#define OBJECT(state, model) "<Node><MechanicalObject " state "/><" model "/></Node>"
#define POINT(place, more) OBJECT("position='" place "'", "PointCollisionModel " more)
#define FRAME(model) OBJECT("template='Rigid3' position='0 1.1 0 0 0 0 1'", model)
#define SHEET(more) "<Node>" TRIANGLES "<TriangleCollisionModel " more "/></Node>"
#define RISING(model)                                                                              \
    "<Node>" SOLVER "<MeshTopology edges='0 1'/><MechanicalObject position='0 0 0 1 0 0' "         \
    "velocity='0 1 0 0 1 0'/><UniformMass totalMass='1'/><" model                                  \
    "CollisionModel simulated='0'/></Node>"
#define LOOSE_POINT                                                                                \
    "<Node>" SOLVER "<MechanicalObject position='0.1 0.2 0'/><UniformMass totalMass='1'/>"         \
    "<PointCollisionModel/></Node>"
#define SIMPLEX(corners, triangles)                                                                \
    CUBES "<MeshROI ROIposition='" corners "' ROItriangles='" triangles "'/>"
#define FACES "0 2 1 0 1 3 0 3 2 1 2 3"

static const difference differences[] = {
    {"$<Node/>", "</Node>", ""},
    {"<RegularGridTopology/><MechanicalObject externalForce='1 0 0 $'/>", "1 0 0", ""},
    {"<RegularGridTopology/><MechanicalObject reset_position='1 0 0 $'/>", "1 0 0", ""},
    {"<TransformEngine input_position='1 0 0' quaternion='0 $'/>", "1 0 1", "0.6 0 0.8"},
    {SIMPLEX("-1 -1.1 -1.3 9 -1 -1 -1 8 -1 -1 -1 7", "$"), "0 2 1 0 1 3 1 2 3", FACES},
    {SIMPLEX("$ 9 -1 -1 -1 8 -1 -1 -1 7", FACES), "-1 -1 -1", "-1 -1.1 -1.3"},
    {CUBES "<SubsetTopology box='0 0 0 1 1 1 $ 0 0 2 1 1'/>", "1.5", "0.5"},
    {CUBES "<SubsetTopology box='0 0 0 1 1 1 $' localIndices='1'/>", "0 0 0 2 1 1", ""},
    {CUBES "<SubsetTopology $ centers='0 0 0' radii='1'/>", "box='0 0 0 1 1 1'", ""},
    {CUBES "<SubsetTopology centers='0 0 0' radii='1' triAngle='$'/>", "20", "0"},
    {CUBES "<PlaneROI $/>", "", "plane='-1 -1 0 3 -1 0 3 2 0 0.5'"},
    {CUBES "<PairBoxROI inclusiveBox='0 0 0 2 1 1' $/>", "", "includedBox='1 0 0 2 1 1'"},
    {CUBES "<PlaneROI plane='-1 -1 0 3 -1 0 3 2 0 0.5 $'/>", "-1 -1 1 3 -1 1 3 2 1 0.5", ""},
    {SWEEP("<DirectSAP/>") SHEET("group='1'") POINT("0 0 1", "group='$'"), "2 1", "2"},
    {SWEEP("$") SHEET("group='1'") POINT("0 0 1", "group='1'"), "<IncrSAP/>", "<SweepBroadPhase/>"},
    {SWEEP("<BruteForceBroadPhase/><DirectSAPNarrowPhase/>") SHEET("selfCollision='$'"), "1", "0"},
    {"$" SWEEP("<DirectSAP/>") SHEET(""), "<FreeMotionAnimationLoop/>", ""},
    {DETECTION("$Intersection") SHEET(""), "Bullet", "Convex"},
    {"<Node>" MIN_PROXIMITY SHEET("") "</Node>$", POINT("0 0 1", ""), ""},
    {MIN_PROXIMITY POINT("0 0 0 0 $ 0", "selfCollision='1'"), "0.2", "2"},
    {DETECTION("$ProximityIntersection") FRAME("SphereCollisionModel") POINT("0 0 0", ""), "New",
     "Min"},
    {MIN_PROXIMITY FRAME("OBBCollisionModel")
         OBJECT("template='Rigid3' position='0 -1 0 0 0 0 1'", "$CollisionModel"),
     "OBB", "Sphere"},
    {NEW_PROXIMITY SHEET("") POINT("0.2 0.2 $", ""), "0", "0.01"},
    {DETECTION("$ProximityIntersection") SHEET("") POINT("0.2 0.2 0", ""), "New", "Min"},
    {MIN_PROXIMITY FRAME("SphereCollisionModel") OBJECT("position='0 $ 0'", "SphereCollisionModel"),
     "1.1", "1"},
    {NEW_PROXIMITY
     "<Node><MeshTopology triangles='0 1 2'/><MechanicalObject position='0 0 0 1 0 0 2 $ 0'/><TriangleCollisionModel/></Node>" POINT(
         "0.5 0 0.1", ""),
     "0", "1"},
    {MIN_PROXIMITY RISING("$") LOOSE_POINT, "Line", "Point"},
    {MIN_PROXIMITY "$", RISING("Line") LOOSE_POINT, LOOSE_POINT RISING("Line")},
    {MIN_PROXIMITY POINT("0 0 0 0 0.2 0", "selfCollision='1'") "$", "",
     "<Node><RigidBody/><SphereCollisionModel/></Node>"},
};

static void each_difference_is_told_once_and_only_where_it_counts(void **state) {
    (void)state;
    expect_one_warning_where_each_counts(differences, GZ_COUNT(differences));
}

#define POINTS "0 0 0\n2 0 0\n2 2 0\n1 0.5 0\n0 2 0\n"
#define OBJ "v 0 0 0\nv 2 0 0\nv 2 2 0\nv 1 0.5 0\nv 0 2 0\n"
#define OFF "OFF\n5 1 0\n" POINTS ""
#define VTK(kind) "# vtk DataFile Version 2.0\nx\nASCII\nDATASET " kind "\nPOINTS 5 double\n" POINTS
#define FACET(last)                                                                                \
    "facet\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex " last "\nendloop\nendfacet\n"
#define GMSH                                                                                       \
    "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n3\n1 0 0 0\n2 1 0 0\n3 0 1 0\n$EndNodes\n"
#define GMSH_4(tags)                                                                               \
    "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 2 1 2\n1 1 0 2\n" tags                        \
    "\n0 0 0\n1 0 0\n$EndNodes\n"
#define TWO_GROUPS(second) GMSH "$Elements\n2\n1 1 2 1 1 1 2\n2 1 2 2 1 " second "\n$EndElements\n"

static void expect_of_file(const char *loader, const char *text, int expected) {
    write_scratch("mesh", text);
    const char *scene = format_text(
        "<%s name='file' filename='mesh'/><MechanicalObject position='@file.position'/>$", loader);
    expect_warnings(scene, "", expected);
    expect_warnings(scene, "<Node><RigidBody/><SphereCollisionModel/></Node>", 0);
}

static void a_file_that_sofa_reads_otherwise_is_named_unless_it_serves_bodies(void **state) {
    (void)state;
    static const struct {
        const char *loader, *parting, *agreeing;
    } files[] = {
        {"MeshOBJLoader", OBJ "l 1 2 3\nl 3 4 5\n", OBJ "l 1 2\n"},
        {"MeshOBJLoader", OBJ "f 1 2 3 4 5\n", OBJ "f 4 5 1 2 3\n"},
        {"MeshOffLoader", OFF "5 3 4 0 1 2\n", OFF "4 0 1 2 4\n"},
        {"MeshOffLoader triangulate='1' flipNormals='1'", OFF "4 0 1 2 4\n", OFF "3 0 1 2\n"},
        {"MeshSTLLoader", "solid\n" FACET("0 1 0") "endsolid\nsolid\n" FACET("0 0 1"),
         "solid\n" FACET("0 1 0") FACET("0 0 1") "endsolid\n"},
        {"MeshSTLLoader", "solid\n" FACET("1 0 0"), "solid\n" FACET("0 1 0")},
        {"MeshVTKLoader", VTK("POLYDATA") "LINES 1 3\n2 0 1\n",
         VTK("POLYDATA") "POLYGONS 1 5\n4 0 1 2 4\n"},
        {"MeshVTKLoader", VTK("POLYDATA") "TRIANGLE_STRIPS 1 4\n3 0 1 2\n", VTK("POLYDATA")},
        {"MeshVTKLoader", VTK("UNSTRUCTURED_GRID") "CELLS 1 5\n4 0 1 2 4\nCELL_TYPES 1\n7\n",
         VTK("UNSTRUCTURED_GRID") "CELLS 1 5\n4 0 1 2 4\nCELL_TYPES 1\n9\n"},
        {"MeshGmshLoader flipNormals='1'", GMSH "$Elements\n1\n1 2 0 1 2 3\n$EndElements\n", GMSH},
        {"MeshGmshLoader", TWO_GROUPS("1 2"), TWO_GROUPS("2 3")},
        {"MeshGmshLoader", GMSH_4("2\n1"), GMSH_4("1\n2")},
    };
    for (size_t i = 0; i < GZ_COUNT(files); i++) {
        expect_of_file(files[i].loader, files[i].parting, 1);
        expect_of_file(files[i].loader, files[i].agreeing, 0);
    }
}

static void flipped_faces_of_added_tetrahedra_are_named(void **state) {
    (void)state;
    write_scratch("changes.txt", "T= 0.02\nADD= Tetrahedra 1\n0 1 2 3\n");
    const difference added = {
        "<TetrahedronSetTopologyContainer position='0 0 0 1 0 0 0 1 0 0 0 1 1 1 1' tetrahedra='1 2 3 4'/><MechanicalObject/><TopologicalChangeProcessor filename='changes.txt'/>"
        "<Node><TriangleSetTopologyContainer/><Tetra2TriangleTopologicalMapping flipNormals='$'/></Node>",
        "1", "0"};
    expect_one_warning_where_each_counts(&added, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_difference_is_told_once_and_only_where_it_counts),
        cmocka_unit_test(a_file_that_sofa_reads_otherwise_is_named_unless_it_serves_bodies),
        cmocka_unit_test(flipped_faces_of_added_tetrahedra_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
