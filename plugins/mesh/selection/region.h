/* A region of interest: it sorts points and elements into those inside it and those outside. */
#pragma once

#include "graph/engine.h"
#include "world/mesh.h"

typedef struct selected {
    graze_indices points, cells[GZ_CELL_KINDS]; /* Their numbers. */
    gz_mesh mesh;                               /* Their coordinates and corners. */
} selected;

/* Every instance of a region starts with this. */
typedef struct region region;
struct region {
    gz_mesh input; /* Its points may be frames. */
    size_t stride;
    bool wanted[GZ_CELL_KINDS], strict;
    bool corners_suffice; /* Even if it is not strict, and the centre is outside. */
    bool looks_above;     /* For a topology, if its node has none. */
    bool follows_state;   /* Its points are linked to the state's, though the scene gave none. */
    selected in, out;
    int32_t count;
    bool (*holds)(const region *self, gz_vec3 point);
    /* A further test of an element; may be null. */
    bool (*admits)(const region *self, gz_cell_kind kind, const uint32_t *corners);
};

static inline gz_vec3 region_point(const region *self, size_t index) {
    return gz_load3(self->input.points.values + index * self->stride);
}

graze_status check_corners(const gz_component *component, const char *attribute,
                           graze_indices corners, size_t points);
/* Takes the points and elements that the scene did not give from the component's node. */
graze_status find_region_input(region *self, gz_component *component);
/* Before that, if the default is to be the state's moving points and not those at rest. */
graze_status follow_state_by_default(region *self, gz_component *component);
graze_status apply_region(region *self, gz_engine *engine);
/* After apply_region, for points that are no frames. */
graze_status number_sides_apart(region *self, gz_arena *arena, int32_t *border_count);

#define REGION_OUTPUT(field, name, aliases_, type, help)                                           \
    GRAZE_ATTRIBUTE(region, field, name, type, NULL, help, .aliases = (aliases_),                  \
                    .flags = GZ_OUTPUT)

#define REGION_KIND(kind, one, many, Many, aliases_)                                               \
    GRAZE_ATTRIBUTE(region, wanted[kind], "compute" Many, GRAZE_BOOL, "true",                      \
                    "Sort the " many "."),                                                         \
        REGION_OUTPUT(in.cells[kind], one "Indices", NULL, GRAZE_INDICES,                          \
                      "The numbers of the " many " inside."),                                      \
        REGION_OUTPUT(out.cells[kind], one "OutIndices", NULL, GRAZE_INDICES,                      \
                      "The numbers of the " many " outside."),                                     \
        REGION_OUTPUT(in.mesh.cells[kind], many "InROI", aliases_, GRAZE_INDICES,                  \
                      "The " many " inside."),                                                     \
        REGION_OUTPUT(out.mesh.cells[kind], many "OutROI", NULL, GRAZE_INDICES,                    \
                      "The " many " outside.")

#define REGION_ATTRIBUTES REGION_ATTRIBUTES_WITH("true")
#define REGION_ATTRIBUTES_WITH(strict_default)                                                     \
    GZ_MESH_LIST(region, input, points, "position", "rest_position", GRAZE_REALS, 1, 0,            \
                 "The points to test; by default the state's at rest."),                           \
        GZ_CELL_ATTRIBUTES(region, input, 0),                                                      \
        GRAZE_ATTRIBUTE(                                                                           \
            region, strict, "strict", GRAZE_BOOL, strict_default,                                  \
            "An element is inside if all its corners are; otherwise if its centre is."),           \
        REGION_OUTPUT(in.points, "indices", "pointIndices", GRAZE_INDICES,                         \
                      "The numbers of the points inside."),                                        \
        REGION_OUTPUT(out.points, "indicesOut", NULL, GRAZE_INDICES,                               \
                      "The numbers of the points outside."),                                       \
        REGION_OUTPUT(in.mesh.points, "pointsInROI", NULL, GRAZE_REALS, "The points inside."),     \
        REGION_OUTPUT(out.mesh.points, "pointsOutROI", NULL, GRAZE_REALS, "The points outside."),  \
        REGION_OUTPUT(count, "nbIndices", NULL, GRAZE_INT, "How many points are inside."),         \
        REGION_KIND(GZ_EDGES, "edge", "edges", "Edges", NULL),                                     \
        REGION_KIND(GZ_TRIANGLES, "triangle", "triangles", "Triangles", NULL),                     \
        REGION_KIND(GZ_QUADS, "quad", "quads", "Quads", "quadInROI"),                              \
        REGION_KIND(GZ_TETRAHEDRA, "tetrahedron", "tetrahedra", "Tetrahedra", NULL),               \
        REGION_KIND(GZ_HEXAHEDRA, "hexahedron", "hexahedra", "Hexahedra", NULL),                   \
        GZ_INERT("doUpdate isVisible computeQuad quad")
