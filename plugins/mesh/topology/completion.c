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
    const gz_parts *steps = gz_derived_parts;
    GZ_TRY(check_indices(topology, component));
    const gz_mesh given = topology->mesh;
    const bool solid = given.tetrahedra.count || given.hexahedra.count;
    for (size_t i = 0; i < GZ_DERIVED_PARTS; i++) {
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

void find_ends(gz_topology_map *map, gz_component *component) {
    if (!map->input && component->node->parent) {
        map->input = gz_peek(component->node->parent, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE);
    }
    map->output =
        map->output ? map->output : gz_peek(component->node, GZ_ROLE_TOPOLOGY, GZ_IN_NODE);
    component->product = map;
}
