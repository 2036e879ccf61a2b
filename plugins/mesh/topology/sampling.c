/* Mesh2PointTopologicalMapping: the same places in every element of a mesh, as a set of points. */
#include "completion.h"
#include "world/element_size.h"

enum {
    MOST_POINTS = 20000000
};

typedef struct sampling {
    gz_topology_map map;
    graze_reals offsets, places[GZ_CELL_KINDS];
} sampling;

static gz_vec3 place_in(const gz_mesh *mesh, gz_cell_kind kind, size_t element, gz_vec3 at) {
    const uint32_t width = gz_corner_count(kind),
                   *corners = mesh->cells[kind].values + element * width;
    double weights[8];
    gz_corner_weights(kind, at, weights);
    gz_vec3 sum = {0};
    for (uint32_t k = 0; k < width; k++) {
        sum =
            gz_add_scaled(sum, gz_load3(mesh->points.values + 3 * (size_t)corners[k]), weights[k]);
    }
    return sum;
}

static graze_status sample(const sampling *self, gz_component *component, const gz_mesh *mesh,
                           gz_arena *arena, graze_reals *points) {
    size_t count = mesh->points.count / 3 * self->offsets.count;
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        count += gz_cell_count(mesh, kind) * self->places[kind].count;
    }
    if (!mesh->points.count || count / 3 > MOST_POINTS) {
        return gz_refuse(component,
                         "its input needs a \"position\", and may give %d points at most",
                         MOST_POINTS);
    }
    double *next = GZ_NEW(arena, double, count);
    GZ_NEED(next);
    *points = (graze_reals){next, count};
    for (size_t i = 0; i < mesh->points.count; i += 3) {
        for (size_t k = 0; k < self->offsets.count; k += 3, next += 3) {
            gz_store3(next, gz_add(gz_load3(mesh->points.values + i),
                                   gz_load3(self->offsets.values + k)));
        }
    }
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        for (size_t i = 0; i < gz_cell_count(mesh, kind); i++) {
            for (size_t k = 0; k < self->places[kind].count; k += 3, next += 3) {
                gz_store3(next, place_in(mesh, kind, i, gz_load3(self->places[kind].values + k)));
            }
        }
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    sampling *self = instance;
    void *input, *output;
    find_ends(&self->map, component);
    if (!self->map.input || !self->map.output || self->map.input == self->map.output) {
        return gz_refuse(component, "it needs an \"input\" topology, and another as \"output\"");
    }
    GZ_TRY(gz_require(component, self->map.output, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &output));
    GZ_TRY(gz_require(component, self->map.input, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &input));
    gz_topology *to = output;
    if (to->grid || !to->dynamic) {
        return gz_refuse(component,
                         "its output must be a container, such as PointSetTopologyContainer");
    }
    *to = (gz_topology){.held_kinds = to->held_kinds, .dynamic = true};
    GZ_TRY(sample(self, component, &((const gz_topology *)input)->mesh, &engine->arena,
                  &to->mesh.points));
    return complete_container(self->map.output, engine);
}

#define PLACES(kind, one)                                                                          \
    GRAZE_ATTRIBUTE(sampling, places[kind], one "BaryCoords", GRAZE_REALS, NULL,                   \
                    "Places in each such element, along its edges from the first corner.",         \
                    .width = 3)

static const graze_attribute attributes[] = {
    MAPPING_ENDS(sampling),
    GRAZE_ATTRIBUTE(sampling, offsets, "pointBaryCoords", GRAZE_REALS, NULL,
                    "Offsets from each point.", .width = 3, .unit = "m"),
    PLACES(GZ_EDGES, "edge"),
    PLACES(GZ_TRIANGLES, "triangle"),
    PLACES(GZ_QUADS, "quad"),
    PLACES(GZ_TETRAHEDRA, "tetra"),
    PLACES(GZ_HEXAHEDRA, "hexa"),
    GZ_LACKING("copyEdges", "0"),
    GZ_LACKING("copyTriangles", "0"),
    GZ_LACKING("copyTetrahedra", "0"),
};

GZ_COMPONENT(
    mesh_to_points, sampling, "Mesh2PointTopologicalMapping", NULL,
    "Points at the same places of every element; a BarycentricMapping makes them follow it.",
    attributes, .role = GZ_ROLE_TOPOLOGICAL_MAPPING, .build = build);
