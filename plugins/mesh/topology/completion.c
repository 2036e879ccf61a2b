#include "completion.h"

graze_status check_indices(gz_topology *topology, const gz_component *component) {
    const gz_mesh *mesh = &topology->mesh;
    const size_t points = mesh->points.count / 3;
    if (points > topology->point_count) {
        topology->point_count = (uint32_t)points;
    }
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        for (size_t i = 0; i < mesh->cells[kind].count; i++) {
            const uint32_t index = mesh->cells[kind].values[i];
            if (index >= (points ? points : INT32_MAX)) {
                return gz_refuse(component,
                                 "\"%s\" holds the index %u, but there are %zu points" GZ_HINT
                                 "indices count from 0",
                                 gz_cells_name(kind), index, points);
            }
            if (index >= topology->point_count) {
                topology->point_count = index + 1;
            }
        }
    }
    return GRAZE_OK;
}

graze_status complete_topology(gz_topology *topology, gz_component *component, gz_engine *engine,
                               derivation how) {
    static const gz_parts steps[] = {
        {GZ_TETRAHEDRA, GZ_EDGES, GZ_TETRAHEDRON_EDGES, true},
        {GZ_HEXAHEDRA, GZ_EDGES, GZ_HEXAHEDRON_EDGES, true},
        {GZ_TRIANGLES, GZ_EDGES, GZ_TRIANGLE_EDGES, false},
        {GZ_QUADS, GZ_EDGES, GZ_QUAD_EDGES, true},
        {GZ_TETRAHEDRA, GZ_TRIANGLES, GZ_TETRAHEDRON_FACES, true},
        {GZ_HEXAHEDRA, GZ_QUADS, GZ_HEXAHEDRON_FACES, true},
    };
    GZ_TRY(check_indices(topology, component));
    const gz_mesh given = topology->mesh;
    const bool solid = given.tetrahedra.count || given.hexahedra.count;
    for (size_t i = 0; i < GZ_COUNT(steps); i++) {
        const bool from_highest = solid == (steps[i].whole >= GZ_TETRAHEDRA);
        const bool wanted = how == WHEREVER_MISSING
                                ? given.cells[steps[i].whole].count
                                : from_highest && !given.cells[steps[i].part].count;
        if (wanted) {
            GZ_TRY(gz_add_missing_parts(&engine->arena, &topology->mesh, steps[i]));
        }
    }
    if (!topology->columns) {
        topology->columns = 2;
        topology->rows = 1;
    }
    component->product = topology;
    return GRAZE_OK;
}
