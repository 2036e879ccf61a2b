/* Topological mappings: each fills a container from another topology. */
#include "base/elementary.h"
#include "completion.h"
#include "dynamics/mechanics.h"
#include "following.h"

#include <string.h>

typedef struct mapping {
    gz_topology_map map;
    gz_cell_kind from_kind, made_kind;
    bool flip_normals, swapping, empty, keeps_surface;
    /* For a tube, which alone has points of its own. */
    gz_state *frames;
    graze_indices chosen_edges;
    double radius;
    int32_t ring_size;
} mapping;

typedef graze_status deriver(const mapping *self, const gz_topology *from, gz_arena *arena,
                             graze_indices *made);

/* A ring of points around the x axis of each frame. */
static graze_status place_rings(mapping *self, gz_component *component, const gz_component *input,
                                gz_arena *arena, gz_topology *to) {
    const gz_topology *from = input->product;
    GZ_TRY(gz_require_state_of(input, NULL, GZ_RIGID3, &self->frames));
    GZ_TRY(gz_check_points(component, "edges", from->mesh.edges, self->frames));
    const size_t ring = (size_t)self->ring_size, count = ring * self->frames->size;
    if (ring < 2 || count > 20000000) {
        return gz_refuse(component, "\"nbPointsOnEachCircle\" must be 2 or more, within the limit "
                                    "of 20 million points in all");
    }
    for (size_t i = 0; i < self->chosen_edges.count; i++) {
        if (self->chosen_edges.values[i] >= gz_cell_count(&from->mesh, GZ_EDGES)) {
            return gz_refuse(component, "\"edgeList\" holds %u, but there are %zu edges",
                             self->chosen_edges.values[i], gz_cell_count(&from->mesh, GZ_EDGES));
        }
    }
    double *points = GZ_NEW(arena, double, 3 * count);
    GZ_NEED(points);
    for (size_t i = 0; i < count; i++) {
        const double angle = 2 * GZ_PI * (double)(i % ring) / (double)ring;
        gz_store3(points + 3 * i,
                  gz_to_world(gz_load_pose(self->frames->x + 7 * (i / ring)),
                              gz_scale(gz_v3(0, gz_cos(angle), gz_sin(angle)), self->radius)));
    }
    to->mesh.points = (graze_reals){points, 3 * count};
    to->point_count = 0;
    return GRAZE_OK;
}

static graze_status fill(mapping *self, gz_component *component, gz_engine *engine,
                         gz_cell_kind from_kind, gz_cell_kind to_kind, deriver *derive) {
    find_ends(&self->map, component);
    gz_component *input = self->map.input, *output = self->map.output;
    void *found = NULL;
    if (input && output && input != output) {
        GZ_TRY(gz_require(component, output, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &found));
    }
    gz_topology *to = found;
    if (!to || !can_hold(to, to_kind)) {
        return gz_refuse(component,
                         "it needs an \"input\" topology with %s, and another as "
                         "\"output\" that can hold %s",
                         gz_cells_name(from_kind), gz_cells_name(to_kind));
    }
    GZ_TRY(gz_require(component, input, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &found));
    const gz_topology *from = found;
    if (!from->mesh.cells[from_kind].count && !gz_has_remesher(component)) {
        gz_warn(component, "its input has no %s", gz_cells_name(from_kind));
    }
    const graze_reals points = to->mesh.points.count ? to->mesh.points : from->mesh.points;
    *to = (gz_topology){.mesh.points = points,
                        .point_count = from->point_count,
                        .held_kinds = to->held_kinds,
                        .dynamic = to->dynamic};
    if (from_kind == GZ_EDGES) {
        GZ_TRY(place_rings(self, component, input, &engine->arena, to));
    }
    if (self->flip_normals && from_kind == GZ_TETRAHEDRA) {
        self->map.if_both_grow =
            "its mapping flips the faces of added tetrahedra too; SOFA's does not";
    }
    self->from_kind = from_kind;
    self->made_kind = to_kind;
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

static const gz_parts boundary_parts[] = {
    [GZ_EDGES] = {GZ_TRIANGLES, GZ_EDGES, GZ_TRIANGLE_EDGES, false},
    [GZ_TRIANGLES] = {GZ_TETRAHEDRA, GZ_TRIANGLES, GZ_TETRAHEDRON_FACES, true},
    [GZ_QUADS] = {GZ_HEXAHEDRA, GZ_QUADS, GZ_HEXAHEDRON_FACES, false}};

static graze_status flip(const mapping *self, gz_arena *arena, graze_indices *faces) {
    const gz_cell_kind kind = self->made_kind;
    const gz_parts reversed = {kind, kind, kind == GZ_QUADS ? "3210" : "021", false};
    gz_mesh outer = {0};
    outer.cells[kind] = *faces;
    return self->flip_normals ? gz_list_parts(arena, &outer, reversed, faces) : GRAZE_OK;
}

static graze_status boundary(const mapping *self, const gz_topology *from, gz_arena *arena,
                             graze_indices *made) {
    const gz_parts parts = boundary_parts[self->made_kind];
    gz_cell_set set = {.width = gz_corner_count(parts.part)};
    gz_arena scratch = {0};
    const graze_status status = keep_outer_parts(&from->mesh, parts, &set, &scratch, arena, made);
    gz_cell_set_free(&set);
    gz_arena_free(&scratch);
    return status == GRAZE_OK ? flip(self, arena, made) : status;
}

static graze_status pass_on_boundary(const gz_topology_map *map, const gz_mesh_edit *edit,
                                     const gz_edited_mesh *edited, gz_arena *scratch,
                                     gz_mesh_edit *result) {
    const mapping *self = (const mapping *)map;
    graze_indices lost;
    *result = (gz_mesh_edit){.kind = self->made_kind};
    if (edit->kind != self->from_kind) {
        return GRAZE_OK;
    }
    /* A triangle's element depends on its first corner: an added tetrahedron's faces keep theirs.
     */
    gz_parts parts = boundary_parts[self->made_kind];
    parts.lowest_first &= !edit->added.count;
    GZ_TRY(change_of_boundary(scratch, edited, parts, &lost, &result->added));
    result->added.count = self->keeps_surface ? 0 : result->added.count;
    GZ_TRY(flip(self, scratch, &result->added));
    return find_held(scratch, map->output->product, self->made_kind, lost,
                     gz_corner_count(self->made_kind), &result->removed);
}

/* For an output whose elements are pieces of the input's. */
static graze_status pass_on_pieces(const gz_topology_map *map, const gz_mesh_edit *edit,
                                   const gz_edited_mesh *edited, gz_arena *scratch,
                                   gz_mesh_edit *result) {
    const mapping *self = (const mapping *)map;
    const gz_mesh added = {.quads = edit->added};
    const gz_parts halved = {GZ_QUADS, GZ_TRIANGLES, GZ_QUAD_HALVES, false};
    *result = (gz_mesh_edit){.kind = self->made_kind};
    if (edit->kind != self->from_kind) {
        return GRAZE_OK;
    }
    GZ_TRY(edit->kind == GZ_QUADS
               ? gz_list_parts(scratch, &added, halved, &result->added)
               : gz_split_hexahedra(scratch, edit->added, 1, 1, GZ_SPLIT_ALIKE, &result->added));
    return find_held(scratch, map->output->product, self->made_kind, edited->removed,
                     gz_corner_count(edit->kind), &result->removed);
}

/* An added element joins the output if that has the one which it inherits from, or is a whole copy.
 */
static graze_status pass_on_subset(const gz_topology_map *map, const gz_mesh_edit *edit,
                                   const gz_edited_mesh *edited, gz_arena *scratch,
                                   gz_mesh_edit *result) {
    const gz_topology *input = map->input->product, *output = map->output->product;
    const size_t width = gz_corner_count(edit->kind), count = edit->added.count / width;
    const bool whole = output->mesh.cells[edit->kind].count == input->mesh.cells[edit->kind].count;
    uint32_t *added = GZ_NEW(scratch, uint32_t, edit->added.count),
             *origins = GZ_NEW(scratch, uint32_t, count);
    GZ_NEED(added && origins);
    *result = (gz_mesh_edit){edit->kind, .added = {added, 0}, .origins = {origins, 0}};
    gz_cell_set own = {.width = (uint32_t)width};
    const bool enough = !count || gz_cell_set_append(&own, output->mesh.cells[edit->kind]);
    for (size_t i = 0; enough && i < count; i++) {
        const size_t from = edit->origins.count ? edit->origins.values[i] : GZ_NONE;
        const uint32_t origin =
            from == GZ_NONE
                ? GZ_NONE
                : gz_cell_set_find(&own, input->mesh.cells[edit->kind].values + from * width);
        if (origin != GZ_NONE || whole) {
            memcpy(added + result->added.count, edit->added.values + i * width,
                   width * sizeof *added);
            result->added.count += width;
            origins[result->origins.count++] = origin;
        }
    }
    gz_cell_set_free(&own);
    GZ_NEED(enough);
    return find_held(scratch, output, edit->kind, edited->removed, (uint32_t)width,
                     &result->removed);
}

/* Its output has its own elements, so it matters only if the input changes. */
static graze_status build_tracker(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    gz_topology_map *map = instance;
    void *input, *output;
    if (!gz_has_remesher(component)) {
        return GRAZE_OK;
    }
    find_ends(map, component);
    GZ_TRY(gz_require(component, map->input, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &input));
    GZ_TRY(gz_require(component, map->output, GZ_ROLE_TOPOLOGY, GZ_IN_NODE, &output));
    map->pass_on = pass_on_subset;
    return GRAZE_OK;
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

static graze_status tubes(const mapping *self, const gz_topology *from, gz_arena *arena,
                          graze_indices *made) {
    const graze_indices chosen = self->chosen_edges;
    const size_t ring = (size_t)self->ring_size;
    const size_t count =
        4 * ring * (chosen.count ? chosen.count : gz_cell_count(&from->mesh, GZ_EDGES));
    uint32_t *quads = GZ_NEW(arena, uint32_t, count);
    GZ_NEED(quads);
    for (size_t i = 0; i < count; i++) {
        const size_t edge = chosen.count ? chosen.values[i / 4 / ring] : i / 4 / ring;
        const size_t corner = self->flip_normals ? 3 - i % 4 : i % 4;
        const size_t frame = from->mesh.edges.values[2 * edge + (corner == 1 || corner == 2)];
        quads[i] = (uint32_t)(frame * ring + (i / 4 + corner / 2) % ring);
    }
    *made = (graze_indices){quads, count};
    return GRAZE_OK;
}

static const graze_attribute plain_attributes[] = {MAPPING_ENDS(mapping)};

static const graze_attribute surface_attributes[] = {
    MAPPING_ENDS(mapping),
    GRAZE_ATTRIBUTE(mapping, flip_normals, "flipNormals", GRAZE_BOOL, "false",
                    "Reverse each face."),
    GRAZE_ATTRIBUTE(mapping, empty, "noInitialTriangles", GRAZE_BOOL, "false",
                    "Leave the output empty."),
    GRAZE_ATTRIBUTE(mapping, keeps_surface, "noNewTriangles", GRAZE_BOOL, "false",
                    "Add no face when the input changes."),
};

static const graze_attribute volume_attributes[] = {
    MAPPING_ENDS(mapping),
    GRAZE_ATTRIBUTE(mapping, swapping, "swapping", GRAZE_BOOL, "false",
                    "Mirror alternate cells, so that the faces of neighbours match."),
};

static const graze_attribute tube_attributes[] = {
    MAPPING_ENDS(mapping),
    GRAZE_ATTRIBUTE(mapping, ring_size, "nbPointsOnEachCircle", GRAZE_INT, "0",
                    "Points around each frame.", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(mapping, radius, "radius", GRAZE_REAL, "1", "Of the tube.", .unit = "m",
                    .flags = GRAZE_POSITIVE),
    GRAZE_ATTRIBUTE(mapping, chosen_edges, "edgeList", GRAZE_INDICES, NULL,
                    "The edges to cover; all by default."),
    GRAZE_ATTRIBUTE(mapping, flip_normals, "flipNormals", GRAZE_BOOL, "false",
                    "Reverse each face."),
    GZ_LACKING("radiusFocal", "0"),
    GZ_INERT("focalAxis toQuadContainer toQuadModifier"),
};

static const graze_attribute tracking_attributes[] = {
    MAPPING_ENDS(mapping),
    GZ_INERT("samePoints handleEdges handleTriangles handleQuads handleTetrahedra "
             "handleHexahedra"),
};

GZ_COMPONENT(change_tracker, mapping, "SubsetTopologicalMapping", "IdentityTopologicalMapping",
             "Its output, which has some of the input's elements, follows their changes.",
             tracking_attributes, .role = GZ_ROLE_TOPOLOGICAL_MAPPING, .build = build_tracker);

#define MAPPING(symbol, name, summary, table, from_kind, to_kind, derive, follow)                  \
    static graze_status symbol##_build(void *self, gz_component *component, gz_engine *engine) {   \
        ((mapping *)self)->map.pass_on = (follow);                                                 \
        return fill(self, component, engine, from_kind, to_kind, derive);                          \
    }                                                                                              \
    GZ_COMPONENT(symbol, mapping, name, NULL, summary, table, .role = GZ_ROLE_TOPOLOGICAL_MAPPING, \
                 .build = symbol##_build)

MAPPING(tetrahedra_to_triangles, "Tetra2TriangleTopologicalMapping", "The surface of tetrahedra.",
        surface_attributes, GZ_TETRAHEDRA, GZ_TRIANGLES, boundary, pass_on_boundary);
MAPPING(hexahedra_to_quads, "Hexa2QuadTopologicalMapping", "The surface of hexahedra.",
        surface_attributes, GZ_HEXAHEDRA, GZ_QUADS, boundary, pass_on_boundary);
MAPPING(triangles_to_edges, "Triangle2EdgeTopologicalMapping", "The border of triangles.",
        plain_attributes, GZ_TRIANGLES, GZ_EDGES, boundary, pass_on_boundary);
MAPPING(hexahedra_to_tetrahedra, "Hexa2TetraTopologicalMapping",
        "Six tetrahedra for each hexahedron.", volume_attributes, GZ_HEXAHEDRA, GZ_TETRAHEDRA,
        sixths, pass_on_pieces);
MAPPING(quads_to_triangles, "Quad2TriangleTopologicalMapping", "Two triangles for each quad.",
        plain_attributes, GZ_QUADS, GZ_TRIANGLES, halves, pass_on_pieces);
MAPPING(edges_to_quads, "Edge2QuadTopologicalMapping",
        "A tube of quads around the edges between rigid frames.", tube_attributes, GZ_EDGES,
        GZ_QUADS, tubes, NULL);
