/* Topological mappings: each fills a container from another topology, and keeps the points. */
#include "completion.h"

typedef struct mapping {
    gz_component *input, *output;
    bool flip_normals, swapping, empty;
} mapping;

typedef graze_status deriver(const mapping *self, const gz_topology *from, gz_arena *arena,
                             graze_indices *made);

static graze_status fill(mapping *self, gz_component *component, gz_engine *engine,
                         gz_cell_kind from_kind, gz_cell_kind to_kind, deriver *derive) {
    gz_component *input = self->input, *output = self->output;
    if (!input && component->node->parent) {
        input = gz_peek(component->node->parent, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE);
    }
    output = output ? output : gz_peek(component->node, GZ_ROLE_TOPOLOGY, GZ_IN_NODE);
    if (!input || !output || input == output || !container_holds(output, to_kind)) {
        return gz_refuse(component,
                         "it needs an \"input\" topology with %s, and another as "
                         "\"output\" that can hold %s",
                         gz_cells_name(from_kind), gz_cells_name(to_kind));
    }
    void *found;
    GZ_TRY(gz_require(component, input, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &found));
    const gz_topology *from = found;
    GZ_TRY(gz_require(component, output, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &found));
    gz_topology *to = found;
    if (!from->mesh.cells[from_kind].count) {
        gz_warn(component, "its input has no %s", gz_cells_name(from_kind));
    }
    const graze_reals points = to->mesh.points.count ? to->mesh.points : from->mesh.points;
    *to = (gz_topology){.mesh.points = points, .point_count = from->point_count};
    if (!self->empty) {
        GZ_TRY(derive(self, from, &engine->arena, &to->mesh.cells[to_kind]));
    }
    return complete_container(output, engine);
}

/* The mesh's own elements that are a part of exactly one larger element, in their order. */
static graze_status keep_outer_parts(const gz_mesh *mesh, gz_parts parts, gz_cell_set *set,
                                     gz_arena *scratch, gz_arena *arena, graze_indices *outer) {
    const graze_indices candidates = mesh->cells[parts.part];
    graze_indices all;
    GZ_TRY(gz_list_parts(scratch, mesh, parts, &all));
    uint32_t *uses = GZ_NEW(scratch, uint32_t, candidates.count / set->width);
    uint32_t *kept = GZ_NEW(scratch, uint32_t, candidates.count);
    GZ_NEED(uses && kept && gz_cell_set_append(set, candidates));
    for (size_t i = 0; i < all.count; i += set->width) {
        const uint32_t number = gz_cell_set_find(set, all.values + i);
        if (number != GZ_NONE) {
            uses[number]++;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < candidates.count; i++) {
        if (uses[i / set->width] == 1) {
            kept[count++] = candidates.values[i];
        }
    }
    *outer = (graze_indices){gz_arena_copy(arena, kept, count, sizeof *kept), count};
    return outer->values ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

/* `reorder`, if not null, is then applied to the corners of each. */
static graze_status boundary(const gz_topology *from, gz_parts parts, const char *reorder,
                             gz_arena *arena, graze_indices *made) {
    gz_cell_set set = {.width = gz_corner_count(parts.part)};
    gz_arena scratch = {0};
    const graze_status status = keep_outer_parts(&from->mesh, parts, &set, &scratch, arena, made);
    gz_cell_set_free(&set);
    gz_arena_free(&scratch);
    if (status != GRAZE_OK || !reorder) {
        return status;
    }
    gz_mesh outer = {0};
    outer.cells[parts.part] = *made;
    return gz_list_parts(arena, &outer, (gz_parts){parts.part, parts.part, reorder, false}, made);
}

static graze_status outer_triangles(const mapping *self, const gz_topology *from, gz_arena *arena,
                                    graze_indices *made) {
    return boundary(from, (gz_parts){GZ_TETRAHEDRA, GZ_TRIANGLES, GZ_TETRAHEDRON_FACES, false},
                    self->flip_normals ? "021" : NULL, arena, made);
}

static graze_status outer_quads(const mapping *self, const gz_topology *from, gz_arena *arena,
                                graze_indices *made) {
    return boundary(from, (gz_parts){GZ_HEXAHEDRA, GZ_QUADS, GZ_HEXAHEDRON_FACES, false},
                    self->flip_normals ? "3210" : NULL, arena, made);
}

static graze_status outer_edges(const mapping *self, const gz_topology *from, gz_arena *arena,
                                graze_indices *made) {
    (void)self;
    return boundary(from, (gz_parts){GZ_TRIANGLES, GZ_EDGES, GZ_TRIANGLE_EDGES, false}, NULL, arena,
                    made);
}

static graze_status sixths(const mapping *self, const gz_topology *from, gz_arena *arena,
                           graze_indices *made) {
    return gz_split_hexahedra(arena, from->mesh.hexahedra, from->columns, from->rows,
                              self->swapping ? GZ_SPLIT_MIRRORED_UPRIGHT : GZ_SPLIT_ALIKE, made);
}

/* The diagonals alternate like a chessboard. */
static graze_status halves(const mapping *self, const gz_topology *from, gz_arena *arena,
                           graze_indices *made) {
    (void)self;
    static const uint8_t corners[2][6] = {{1, 2, 0, 3, 0, 2}, {0, 1, 3, 2, 3, 1}};
    const size_t quads = gz_cell_count(&from->mesh, GZ_QUADS);
    uint32_t *triangles = GZ_NEW(arena, uint32_t, 6 * quads);
    GZ_NEED(triangles);
    for (size_t i = 0; i < 6 * quads; i++) {
        const size_t quad = i / 6, colour = (quad % from->columns + quad / from->columns) % 2;
        triangles[i] = from->mesh.quads.values[4 * quad + corners[colour][i % 6]];
    }
    *made = (graze_indices){triangles, 6 * quads};
    return GRAZE_OK;
}

#define ENDS                                                                                       \
    GRAZE_ATTRIBUTE(mapping, input, "input", GZ_LINK, NULL,                                        \
                    "The topology to read; the parent node's by default.", .aliases = "object1",   \
                    .flags = GZ_LINK_TO(GZ_ROLE_TOPOLOGY)),                                        \
        GRAZE_ATTRIBUTE(mapping, output, "output", GZ_LINK, NULL,                                  \
                        "The container to fill; this node's by default.", .aliases = "object2",    \
                        .flags = GZ_LINK_TO(GZ_ROLE_TOPOLOGY))

static const graze_attribute plain_attributes[] = {ENDS};

static const graze_attribute surface_attributes[] = {
    ENDS,
    GRAZE_ATTRIBUTE(mapping, flip_normals, "flipNormals", GRAZE_BOOL, "false",
                    "Reverse each face."),
    GRAZE_ATTRIBUTE(mapping, empty, "noInitialTriangles", GRAZE_BOOL, "false",
                    "Leave the output empty."),
    GZ_INERT("noNewTriangles"),
};

static const graze_attribute volume_attributes[] = {
    ENDS,
    GRAZE_ATTRIBUTE(mapping, swapping, "swapping", GRAZE_BOOL, "false",
                    "Mirror alternate cells, so that the faces of neighbours match."),
};

static const graze_attribute tracking_attributes[] = {
    GZ_INERT("input output samePoints handleEdges handleTriangles handleQuads handleTetrahedra "
             "handleHexahedra"),
};

GZ_COMPONENT(change_tracker, char, "SubsetTopologicalMapping", "IdentityTopologicalMapping",
             "Has no effect, since topologies do not change.", tracking_attributes,
             .role = GZ_ROLE_OTHER, .flags = GZ_BUILD_ONLY);

#define MAPPING(symbol, name, summary, table, from_kind, to_kind, derive)                          \
    static graze_status symbol##_build(void *self, gz_component *component, gz_engine *engine) {   \
        return fill(self, component, engine, from_kind, to_kind, derive);                          \
    }                                                                                              \
    GZ_COMPONENT(symbol, mapping, name, NULL, summary, table, .role = GZ_ROLE_TOPOLOGICAL_MAPPING, \
                 .flags = GZ_BUILD_ONLY, .build = symbol##_build)

MAPPING(tetrahedra_to_triangles, "Tetra2TriangleTopologicalMapping", "The surface of tetrahedra.",
        surface_attributes, GZ_TETRAHEDRA, GZ_TRIANGLES, outer_triangles);
MAPPING(hexahedra_to_quads, "Hexa2QuadTopologicalMapping", "The surface of hexahedra.",
        surface_attributes, GZ_HEXAHEDRA, GZ_QUADS, outer_quads);
MAPPING(triangles_to_edges, "Triangle2EdgeTopologicalMapping", "The border of triangles.",
        plain_attributes, GZ_TRIANGLES, GZ_EDGES, outer_edges);
MAPPING(hexahedra_to_tetrahedra, "Hexa2TetraTopologicalMapping",
        "Six tetrahedra for each hexahedron.", volume_attributes, GZ_HEXAHEDRA, GZ_TETRAHEDRA,
        sixths);
MAPPING(quads_to_triangles, "Quad2TriangleTopologicalMapping", "Two triangles for each quad.",
        plain_attributes, GZ_QUADS, GZ_TRIANGLES, halves);
