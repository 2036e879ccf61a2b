/* Regions of interest and list components, seen through links to their results. */
#include "lists.h"
#include "world/topology.h"

/* A sheet of 3 by 3 points at whole x and y, with point x + 3 y. */
#define SHEET "<RegularGridTopology n='3 3 1' max='2 2 0'/><MechanicalObject/>"

/* `reader` is the attributes of a MeshTopology, which link to the component called r. */
static void read_links(const char *components, const char *reader, trial **scene,
                       const gz_mesh **mesh) {
    *scene = load_scene(
        format_text("<Node>%s<Node><MeshTopology %s/></Node></Node>", components, reader));
    const gz_node *node = (*scene)->simulation->engine.root->first_child;
    *mesh = &((gz_topology *)gz_peek(node, GZ_ROLE_TOPOLOGY, GZ_IN_NODE)->product)->mesh;
}

/* The list must have an even length, as it is read as edges. */
#define assert_output(components, output, ...)                                                     \
    do {                                                                                           \
        trial *scene;                                                                              \
        const gz_mesh *mesh;                                                                       \
        read_links(components, "edges='@r." output "'", &scene, &mesh);                            \
        assert_list(mesh->edges, __VA_ARGS__);                                                     \
        close_trial(scene);                                                                        \
    } while (0)

static void expect_point(const char *components, const char *output, size_t index, gz_vec3 wanted) {
    trial *scene;
    const gz_mesh *mesh;
    read_links(components, format_text("position='@r.%s'", output), &scene, &mesh);
    assert_true(3 * index < mesh->points.count);
    assert_vec3_near(gz_load3(mesh->points.values + 3 * index), wanted, 1e-14);
    close_trial(scene);
}

static void a_box_includes_its_bounds_with_corners_in_either_order(void **state) {
    (void)state;
    assert_output(SHEET "<BoxROI name='r'/>", "indices", 0, 1, 3, 4);
    assert_output(SHEET "<BoxROI name='r' box='2 2 0 1.0001 1 0'/>", "indices", 5, 8);
    assert_output(SHEET "<BoxROI name='r' box='0 0 0 2 1 0  0 2 0 0 2 0'/>", "indicesOut", 7, 8);
}

static void an_element_needs_all_its_corners_unless_not_strict(void **state) {
    (void)state;
    assert_output(SHEET "<BoxROI name='r' box='0 0 0 1.9 1 0'/>", "triangleIndices", 0, 1);
    assert_output(SHEET "<BoxROI name='r' box='0 0 0 1.9 1 0' strict='0'/>", "triangleIndices", 0,
                  1, 2, 3);
    assert_output(SHEET "<BoxROI name='r'/>", "quadsInROI", 0, 1, 4, 3);
}

static void the_rest_positions_and_the_centres_of_frames_are_tested(void **state) {
    (void)state;
    assert_output(
        "<MechanicalObject position='0 0 0 9 9 9 1 1 1' translation2='5 0 0'/><BoxROI name='r'/>",
        "indices", 0, 2);
    assert_output("<MechanicalObject template='Rigid3' "
                  "position='9 0 0 0 0 0 1  1 0 0 0 0 0 1  0 0 0 0 0 0 1'/>"
                  "<BoxROI name='r'/>",
                  "indices", 1, 2);
}

static void slabs_spheres_and_surfaces_select_what_is_in_them(void **state) {
    (void)state;
    assert_output(SHEET "<PlaneROI name='r' plane='-0.2 0 0  0 -0.2 0  1.6 1.4 0  1'/>", "indices",
                  0, 4);
    assert_output(SHEET "<SphereROI name='r' centers='1 0 0' radii='1'/>", "indices", 0, 1, 2, 4);
    assert_output(SHEET
                  "<PairBoxROI name='r' inclusiveBox='0 0 0 2 1 0' includedBox='1 0 0 1 1 0'/>",
                  "indices", 0, 2, 3, 5);
    assert_output(SHEET "<MeshROI name='r' ROIposition='-1 -1 -1  5 -1 -1  -1 2 -1  -1 -1 9' "
                        "ROItriangles='1 2 3 0 3 2 0 1 3 0 2 1'/>",
                  "indices", 0, 1, 2, 3);
    /* By default an element's centre decides: that of the second edge is inside, and its end is
     * not. */
    assert_output(
        "<MeshROI name='r' position='0 0 0 1 0 0 3 0 0 9 0 0' edges='0 1 1 2 2 3' ROIposition='-1 -1 -1  5 -1 -1  -1 3 -1  -1 -1 9' "
        "ROItriangles='1 2 3 0 3 2 0 1 3 0 2 1'/>",
        "edgeIndices", 0, 1);
}

static void the_sides_of_a_subset_start_with_their_shared_points(void **state) {
    (void)state;
#define SPLIT SHEET "<SubsetTopology name='r' box='0 0 0 2 1 0' localIndices='1'/>"
    assert_output(SPLIT, "indices", 3, 4, 5, 0, 1, 2);
    assert_output(SPLIT, "quadsInROI", 3, 4, 1, 0, 4, 5, 2, 1);
    assert_output(SPLIT, "quadsOutROI", 0, 1, 4, 3, 1, 2, 5, 4);
    expect_point(SPLIT, "pointsOutROI", 3, gz_v3(0, 2, 0));
}

static void a_transform_and_its_inverse_meet(void **state) {
    (void)state;
#define TRANSFORM "<TransformEngine name='r' scale='2 1 1' rotation='0 0 90' translation='0 0 3' "
    expect_point(TRANSFORM "input_position='1 1 0'/>", "output_position", 0, gz_v3(-1, 2, 3));
    expect_point(TRANSFORM "input_position='-1 2 3' inverse='1'/>", "output_position", 0,
                 gz_v3(1, 1, 0));
}

static void lists_are_joined_picked_and_set(void **state) {
    (void)state;
#define TWO "position1='0 0 0 1 0 0' position2='2 0 0 3 0 0'"
    assert_output("<MergeMeshes name='r' edges1='0 1' edges2='1 0' " TWO "/>", "edges", 0, 1, 3, 2);
    assert_output("<MergePoints name='r' " TWO "/>", "indices2", 2, 3);
    expect_point(SHEET "<PointsFromIndices name='r' indices='8 8 5'/>", "indices_position", 1,
                 gz_v3(2, 1, 0));
    expect_point("<IndexValueMapper name='r' inputValues='4' indices='2' value='7'/>",
                 "outputValues", 0, gz_v3(4, 1, 7));
}

static void bad_selections_are_refused(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"<BoxROI/>", "no state"},
        {"<BoxROI position='0 0 0' edges='0 1'/>", "index 1, but there are 1 points"},
        {"<BoxROI position='0 0'/>", "no multiple of 3"},
        {SHEET "<SphereROI centers='0 0 0 1 1 1' radii='1 1 1'/>", "3 \"radii\" for 2"},
        {SHEET "<MeshROI ROIposition='0 0 0' ROItriangles='0 0 1'/>", "index 1"},
        {SHEET "<PointsFromIndices indices='9'/>", "holds 9, but there are 9 points"},
        {"<MergeMeshes position1='0 0 0' edges1='0 1'/>", "\"edges1\" holds the index 1"},
    };
    for (size_t i = 0; i < GZ_COUNT(faults); i++) {
        assert_contains(refusal_of(format_text("<Node>%s</Node>", faults[i][0])), faults[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_box_includes_its_bounds_with_corners_in_either_order),
        cmocka_unit_test(an_element_needs_all_its_corners_unless_not_strict),
        cmocka_unit_test(the_rest_positions_and_the_centres_of_frames_are_tested),
        cmocka_unit_test(slabs_spheres_and_surfaces_select_what_is_in_them),
        cmocka_unit_test(the_sides_of_a_subset_start_with_their_shared_points),
        cmocka_unit_test(a_transform_and_its_inverse_meet),
        cmocka_unit_test(lists_are_joined_picked_and_set),
        cmocka_unit_test(bad_selections_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
