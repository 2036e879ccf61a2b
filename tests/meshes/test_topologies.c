/* Loaders, topologies and their mappings: which elements there are, and in which order. */
#include "lists.h"
#include "world/topology.h"

static trial *scene;

static int open_scene(void **state) {
    (void)state;
    scene = open_trial();
    return 0;
}

static int close_scene(void **state) {
    (void)state;
    close_trial(scene);
    return 0;
}

/* The first topology of the scene's last node. */
static const gz_topology *topology_of(const char *components) {
    if (try_scene(scene, format_text("<Node>%s</Node>", components)) != GRAZE_OK) {
        fail_msg("%s", scene->messages);
    }
    const gz_node *node = scene->simulation->engine.root;
    while (node->first_child) {
        node = node->first_child;
    }
    return gz_peek(node, GZ_ROLE_TOPOLOGY, GZ_IN_NODE)->product;
}

static const gz_mesh *mesh_of(const char *components) {
    return &topology_of(components)->mesh;
}

static gz_vec3 point(const gz_mesh *mesh, size_t index) {
    assert_true(3 * index < mesh->points.count);
    return gz_load3(mesh->points.values + 3 * index);
}

static const gz_mesh *loaded(const char *settings) {
    write_scratch("quad.obj", "v 9 9 9\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 2 3 4 5\n");
    return mesh_of(format_text(
        "<MeshOBJLoader name='l' filename='quad.obj' %s/><MeshTopology src='@l'/>", settings));
}

static void a_loader_scales_then_turns_then_shifts(void **state) {
    (void)state;
    assert_vec3_near(
        point(loaded("scale='2' scale3d='3 1 1' rotation='90 0 90' translation='0 0 5'"), 3),
        gz_v3(0, 6, 7), 1e-14);
    assert_vec3_near(point(loaded("scale='7' transformation='0 2 0 1 1 0 0 0 0 0 1 4 0 0 0 1'"), 3),
                     gz_v3(3, 1, 4), 0);
}

static void a_loader_splits_flips_and_drops_loose_points(void **state) {
    (void)state;
    assert_list(loaded("flipNormals='1'")->quads, 4, 3, 2, 1);
    assert_list(loaded("createSubelements='1'")->edges, 2, 3, 3, 4, 4, 1, 1, 2);
    const gz_mesh *mesh = loaded("triangulate='1' onlyAttachedPoints='1'");
    assert_list(mesh->triangles, 0, 1, 2, 0, 2, 3);
    assert_vec3_near(point(mesh, 0), gz_v3(0, 0, 0), 0);
}

static void creators_make_a_unit_square_and_line(void **state) {
    (void)state;
    const gz_mesh *mesh = mesh_of(
        "<GridMeshCreator name='l' resolution='3 2' trianglePattern='1'/><MeshTopology src='@l'/>");
    assert_list(mesh->triangles, 0, 1, 4, 0, 4, 3, 1, 2, 4, 2, 5, 4);
    assert_vec3_near(point(mesh, 4), gz_v3(0.5, 1, 0), 0);
    assert_list(
        mesh_of("<StringMeshCreator name='l' resolution='3'/><MeshTopology src='@l'/>")->edges, 0,
        1, 1, 2);
}

static void lower_elements_come_at_their_first_appearance(void **state) {
    (void)state;
    assert_list(mesh_of("<MeshTopology triangles='0 1 2 2 1 3' quads='4 5 1 0'/>")->edges, 1, 2, 2,
                0, 0, 1, 1, 3, 3, 2, 1, 5, 0, 4, 4, 5);
    const gz_mesh *mesh = mesh_of("<TetrahedronSetTopologyContainer tetras='3 2 1 0'/>");
    assert_list(mesh->edges, 2, 3, 1, 3, 0, 3, 1, 2, 0, 2, 0, 1);
    assert_list(mesh->triangles, 0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3);
    mesh = mesh_of("<MeshTopology hexas='0 1 2 3 4 5 6 7'/>");
    assert_int_equal(gz_cell_count(mesh, GZ_EDGES), 12);
    assert_list(mesh->quads, 0, 3, 2, 1, 4, 5, 6, 7, 0, 1, 5, 4, 1, 2, 6, 5, 2, 3, 7, 6, 0, 4, 7,
                3);
}

static void given_edges_are_kept_alone_except_by_a_container(void **state) {
    (void)state;
    assert_list(mesh_of("<MeshTopology triangles='0 1 2' edges='1 0'/>")->edges, 1, 0);
    assert_list(mesh_of("<TriangleSetTopologyContainer triangles='0 1 2' edges='1 0'/>")->edges, 1,
                0, 1, 2, 2, 0);
}

static void a_regular_grid_runs_x_fastest(void **state) {
    (void)state;
    const gz_mesh *mesh = mesh_of("<RegularGridTopology n='3 2 2' min='1 0 0' max='2 4 6'/>");
    assert_vec3_near(point(mesh, 10), gz_v3(1.5, 4, 6), 0);
    assert_list(mesh->hexahedra, 0, 1, 4, 3, 6, 7, 10, 9, 1, 2, 5, 4, 7, 8, 11, 10);
    assert_int_equal(gz_cell_count(mesh, GZ_QUADS), 4 + 4 + 3);
    assert_int_equal(gz_cell_count(mesh, GZ_EDGES), 8 + 6 + 6 + 11);
    assert_starts_with(mesh->triangles, 0, 1, 4, 0, 4, 3);
    mesh = mesh_of("<RegularGridTopology nx='1' ny='3' nz='1' xmin='0' xmax='2' ymin='0' ymax='2' "
                   "zmin='1' zmax='3' scale='2'/>");
    assert_vec3_near(point(mesh, 1), gz_v3(2, 2, 2), 0);
    assert_list(mesh->edges, 0, 1, 1, 2);
    assert_vec3_near(point(mesh_of("<RegularGridTopology cellWidth='0.3'/>"), 1), gz_v3(0.25, 0, 0),
                     0);
}

static void round_grids_put_their_outer_points_on_the_radius(void **state) {
    (void)state;
    const gz_mesh *mesh =
        mesh_of("<CylinderGridTopology n='3 3 2' radius='2' length='5' center='0 0 1'/>");
    assert_vec3_near(point(mesh, 17), gz_v3(sqrt(2), sqrt(2), 6), 1e-15);
    assert_near(gz_length(point(mesh_of("<SphereGridTopology n='3 3 3' radius='2'/>"), 1)), 2,
                1e-15);
}

#define MAPPED(container, mapping) "<Node><" container "SetTopologyContainer/><" mapping "/>"

static void surfaces_keep_the_faces_of_one_cell_only(void **state) {
    (void)state;
    assert_list(
        mesh_of("<MeshTopology tetras='0 1 2 3 4 3 2 1'/>" MAPPED(
                    "Triangle", "Tetra2TriangleTopologicalMapping flipNormals='1'") "</Node>")
            ->triangles,
        0, 2, 3, 0, 3, 1, 0, 1, 2, 1, 4, 2, 1, 3, 4, 2, 4, 3);
    const gz_mesh *mesh = mesh_of(
        "<RegularGridTopology n='3 3 3'/>" MAPPED("Quad", "Hexa2QuadTopologicalMapping") "</Node>");
    assert_int_equal(gz_cell_count(mesh, GZ_QUADS), 24);
    assert_list(mesh_of("<MeshTopology triangles='0 1 2 2 1 3'/>" MAPPED(
                            "Edge", "Triangle2EdgeTopologicalMapping") "</Node>")
                    ->edges,
                2, 0, 0, 1, 1, 3, 3, 2);
}

static void mirrored_sixths_fill_the_grid_with_matching_faces(void **state) {
    (void)state;
    const gz_mesh *mesh = mesh_of("<RegularGridTopology n='3 4 3'/>" MAPPED(
        "Tetrahedron", "Hexa2TetraTopologicalMapping swapping='1'") "</Node>");
    const size_t cells = 12, outer_triangles = 2 * 2 * (6 + 4 + 6);
    assert_int_equal(gz_cell_count(mesh, GZ_TRIANGLES), (4 * 6 * cells + outer_triangles) / 2);
    for (const uint32_t *c = mesh->tetrahedra.values; c < mesh->tetrahedra.values + 24 * cells;
         c += 4) {
        const gz_vec3 first = point(mesh, c[0]);
        assert_near(gz_mat3_determinant((gz_mat3){{gz_sub(point(mesh, c[1]), first),
                                                   gz_sub(point(mesh, c[2]), first),
                                                   gz_sub(point(mesh, c[3]), first)}}),
                    1.0 / 12, 1e-15);
    }
}

static void a_container_is_filled_before_what_stands_ahead_of_its_mapping(void **state) {
    (void)state;
    assert_list(mesh_of("<RegularGridTopology n='3 2 1'/><Node><MeshTopology src='@filled'/>"
                        "<TriangleSetTopologyContainer name='filled'/>"
                        "<Quad2TriangleTopologicalMapping output='@filled'/></Node>")
                    ->triangles,
                1, 4, 0, 3, 0, 4, 1, 2, 4, 5, 4, 2);
}

static void a_sparse_grid_lists_its_boundary_cells_first(void **state) {
    (void)state;
    const gz_topology *topology = topology_of(
        "<SparseGridTopology n='6 6 6' min='-0.7 -1.4 -2.1' max='1.8 3.6 5.4' filename='" SOURCE_DIR
        "/tests/samples/meshes/surface.obj'/>");
    assert_int_equal(gz_cell_count(&topology->mesh, GZ_HEXAHEDRA), 27);
    assert_near(topology->grid->stiffness_factors[25], 0.5, 0);
    assert_near(topology->grid->stiffness_factors[26], 1, 0);
    assert_vec3_near(point(&topology->mesh, 1), gz_v3(-0.2, -0.4, 0.9), 1e-15);
    gz_vec3 fractions;
    assert_int_equal(gz_locate_in_grid(topology->grid, gz_v3(0.4, 1, 1.5), &fractions), 26);
    assert_vec3_near(fractions, gz_v3(0.2, 0.4, 0.4), 1e-14);
    assert_int_equal(gz_locate_in_grid(topology->grid, gz_v3(-1.2, 0, 0), &fractions), 0);
    assert_near(fractions.x, -2, 1e-14);
}

/* Two fingers of points along y, joined at the bottom. */
#define FORK                                                                                       \
    " n='2 3 2' min='0 0 0' max='4 8 4' nbVirtualFinerLevels='2' position='1.5 .5 .5 2.5 .5 .5 "   \
    ".5 .5 .5 .5 1.5 .5 .5 2.5 .5 .5 3.5 .5 .5 4.5 .5 3.5 .5 .5 3.5 1.5 .5 3.5 2.5 .5 3.5 3.5 .5 " \
    "3.5 4.5 .5'/>"

static void separate_parts_of_a_cell_get_hexahedra_of_their_own(void **state) {
    (void)state;
    assert_int_equal(topology_of("<SparseGridTopology" FORK)->point_count, 12);
    const gz_topology *topology =
        topology_of("<SparseGridRamificationTopology finestConnectivity='0'" FORK);
    assert_int_equal(gz_cell_count(&topology->mesh, GZ_HEXAHEDRA), 3);
    assert_int_equal(topology->point_count, 16);
    gz_vec3 fractions;
    assert_int_equal(gz_locate_in_grid(topology->grid, gz_v3(0.5, 4.5, 0.5), &fractions), 1);
    assert_int_equal(gz_locate_in_grid(topology->grid, gz_v3(3.5, 4.5, 0.5), &fractions), 2);
    assert_vec3_near(fractions, gz_v3(0.875, 0.125, 0.125), 0);
}

static void a_cube_is_closed_and_a_tube_goes_around_its_edges(void **state) {
    (void)state;
    const gz_mesh *mesh = mesh_of("<CubeTopology nx='3' ny='4' nz='5'/>");
    assert_int_equal(mesh->points.count / 3, 60 - 6);
    assert_int_equal(gz_cell_count(mesh, GZ_QUADS), 2 * (6 + 8 + 12));
    assert_int_equal(gz_cell_count(mesh, GZ_EDGES), 4 * (6 + 8 + 12));
    assert_starts_with(mesh->quads, 0, 3, 4, 1);
    assert_vec3_near(point(mesh, 24), gz_v3(0, 0, 0.25), 0);
    assert_int_equal(topology_of("<CubeTopology splitNormals='1'/>")->point_count, 24);
    mesh = mesh_of(
        "<MeshTopology edges='0 1'/>"
        "<MechanicalObject template='Rigid3' position='0 0 0 0 0 0 1 5 0 0 0 0 0 1'/>" MAPPED(
            "Quad", "Edge2QuadTopologicalMapping nbPointsOnEachCircle='4' radius='2'") "</Node>");
    assert_list(mesh->quads, 0, 4, 5, 1, 1, 5, 6, 2, 2, 6, 7, 3, 3, 7, 4, 0);
    assert_vec3_near(point(mesh, 5), gz_v3(5, 0, 2), 1e-15);
}

static void bad_topologies_are_refused(void **state) {
    (void)state;
    static const char *const faults[][2] = {
        {"<MeshTopology position='0 0 0 1 0 0' edges='0 2'/>", "index 2, but there are 2 points"},
        {"<MeshTopology triangles='0 1 2 3'/>", "triangles"},
        {"<RegularGridTopology n='2000 2000 2000'/>", "20 million"},
        {"<RegularGridTopology cellWidth='1e-300'/>", "20 million"},
        {"<RegularGridTopology n='2 0 2'/>", "\"n\""},
        {"<SparseGridTopology/>", "needs a surface"},
        {"<SparseGridTopology position='0 0 0 1 1 0'/>", "no thickness along z"},
        {"<SparseGridTopology position='5 5 5' max='1 1 1'/>", "none of its cells"},
        {"<MeshTopology/><Hexa2TetraTopologicalMapping/>", "\"input\" topology"},
        {"<RegularGridTopology/>" MAPPED("Quad", "Hexa2TetraTopologicalMapping") "</Node>",
         "can hold tetrahedra"},
    };
    for (size_t i = 0; i < GZ_COUNT(faults); i++) {
        assert_contains(refusal_of(format_text("<Node>%s</Node>", faults[i][0])), faults[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loader_scales_then_turns_then_shifts),
        cmocka_unit_test(a_loader_splits_flips_and_drops_loose_points),
        cmocka_unit_test(creators_make_a_unit_square_and_line),
        cmocka_unit_test(lower_elements_come_at_their_first_appearance),
        cmocka_unit_test(given_edges_are_kept_alone_except_by_a_container),
        cmocka_unit_test(a_regular_grid_runs_x_fastest),
        cmocka_unit_test(round_grids_put_their_outer_points_on_the_radius),
        cmocka_unit_test(surfaces_keep_the_faces_of_one_cell_only),
        cmocka_unit_test(mirrored_sixths_fill_the_grid_with_matching_faces),
        cmocka_unit_test(a_container_is_filled_before_what_stands_ahead_of_its_mapping),
        cmocka_unit_test(a_sparse_grid_lists_its_boundary_cells_first),
        cmocka_unit_test(separate_parts_of_a_cell_get_hexahedra_of_their_own),
        cmocka_unit_test(a_cube_is_closed_and_a_tube_goes_around_its_edges),
        cmocka_unit_test(bad_topologies_are_refused),
    };
    return cmocka_run_group_tests(tests, open_scene, close_scene);
}
