/* Topologies, and the mappings between them. */
#include <graze/plugin.h>

extern const graze_component mesh_topology, point_container, edge_container, triangle_container,
    quad_container, tetrahedron_container, hexahedron_container, topology_modifier,
    geometry_algorithms, tetrahedra_to_triangles, hexahedra_to_quads, triangles_to_edges,
    hexahedra_to_tetrahedra, quads_to_triangles, edges_to_quads, cube_topology, change_tracker,
    change_processor, bounding_trasher, mesh_to_points, bare_grid, regular_grid, cylinder_grid,
    sphere_grid, plain_sparse_grid, branching_sparse_grid, finer_tetrahedra;

GRAZE_PLUGIN(&mesh_topology, &point_container, &edge_container, &triangle_container,
             &quad_container, &tetrahedron_container, &hexahedron_container, &topology_modifier,
             &geometry_algorithms, &tetrahedra_to_triangles, &hexahedra_to_quads,
             &triangles_to_edges, &hexahedra_to_tetrahedra, &quads_to_triangles, &edges_to_quads,
             &cube_topology, &change_tracker, &change_processor, &bounding_trasher, &mesh_to_points,
             &bare_grid, &regular_grid, &cylinder_grid, &sphere_grid, &plain_sparse_grid,
             &branching_sparse_grid, &finer_tetrahedra);
