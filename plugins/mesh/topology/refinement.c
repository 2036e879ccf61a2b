/* SimpleTesselatedTetraTopologicalMapping: each tetrahedron cut into eight. */
#include "completion.h"

#include <string.h>

typedef struct refinement {
    gz_topology_map map;
} refinement;

enum {
    MOST_TETRAHEDRA = 20000000
};

/* The input's points, and then the middle of each edge. */
static graze_status place_points(const gz_mesh *from, gz_arena *arena, graze_reals *points) {
    const size_t count = from->points.count + 3 * gz_cell_count(from, GZ_EDGES);
    double *all = GZ_NEW(arena, double, count);
    GZ_NEED(all);
    memcpy(all, from->points.values, from->points.count * sizeof *all);
    for (size_t i = 0; i < gz_cell_count(from, GZ_EDGES); i++) {
        const uint32_t *ends = from->edges.values + 2 * i;
        gz_store3(all + from->points.count + 3 * i,
                  gz_scale(gz_add(gz_load3(all + 3 * (size_t)ends[0]),
                                  gz_load3(all + 3 * (size_t)ends[1])),
                           0.5));
    }
    *points = (graze_reals){all, count};
    return GRAZE_OK;
}

/* One at each corner, and four around the diagonal between the middles of edges 01 and 23. Of a
 * piece's points, 0 to 3 are the corners and 4 to 9 the middles. */
static graze_status cut_tetrahedra(gz_component *component, const gz_mesh *from, gz_cell_set *edges,
                                   gz_arena *arena, graze_indices *made) {
    static const uint8_t pieces[32] = {0, 4, 5, 6, 1, 4, 8, 7, 2, 5, 7, 9, 3, 6, 9, 8,
                                       5, 4, 7, 9, 5, 4, 9, 6, 8, 4, 9, 7, 8, 4, 6, 9};
    const size_t count = gz_cell_count(from, GZ_TETRAHEDRA);
    uint32_t *next = GZ_NEW(arena, uint32_t, GZ_COUNT(pieces) * count);
    GZ_NEED(next && gz_cell_set_append(edges, from->edges));
    *made = (graze_indices){next, GZ_COUNT(pieces) * count};
    for (size_t t = 0; t < count; t++) {
        uint32_t points[10], *middle = points + 4;
        memcpy(points, from->tetrahedra.values + 4 * t, 4 * sizeof *points);
        for (int i = 0; i < 4; i++) {
            for (int j = i + 1; j < 4; j++) {
                const uint32_t edge = gz_cell_set_find(edges, (uint32_t[]){points[i], points[j]});
                if (edge == GZ_NONE) {
                    return gz_refuse(component, "its input lists only some of its edges");
                }
                *middle++ = (uint32_t)(from->points.count / 3) + edge;
            }
        }
        for (size_t k = 0; k < GZ_COUNT(pieces); k++) {
            *next++ = points[pieces[k]];
        }
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    gz_topology_map *map = instance;
    void *input, *output;
    find_ends(map, component);
    if (!map->input || !map->output || map->input == map->output) {
        return gz_refuse(component, "it needs an \"input\" topology, and another as \"output\"");
    }
    GZ_TRY(gz_require(component, map->output, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &output));
    GZ_TRY(gz_require(component, map->input, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &input));
    const gz_mesh *from = &((const gz_topology *)input)->mesh;
    gz_topology *to = output;
    if (!can_hold(to, GZ_TETRAHEDRA) || !from->points.count || !from->tetrahedra.count) {
        return gz_refuse(
            component,
            "its input needs tetrahedra and a \"position\", and its output must hold tetrahedra");
    }
    if (8 * gz_cell_count(from, GZ_TETRAHEDRA) > MOST_TETRAHEDRA) {
        return gz_refuse(component, "it would pass the limit of %d tetrahedra", MOST_TETRAHEDRA);
    }
    *to = (gz_topology){.held_kinds = to->held_kinds, .dynamic = to->dynamic};
    GZ_TRY(place_points(from, &engine->arena, &to->mesh.points));
    gz_cell_set edges = {.width = 2};
    const graze_status status =
        cut_tetrahedra(component, from, &edges, &engine->arena, &to->mesh.tetrahedra);
    gz_cell_set_free(&edges);
    GZ_TRY(status);
    return complete_container(map->output, engine);
}

static const graze_attribute attributes[] = {MAPPING_ENDS(refinement)};

GZ_COMPONENT(finer_tetrahedra, refinement, "SimpleTesselatedTetraTopologicalMapping", NULL,
             "Eight tetrahedra for each, through the middles of its edges.", attributes,
             .role = GZ_ROLE_TOPOLOGICAL_MAPPING, .build = build);
