/* Point, line and triangle models. */
#include "graph/remesh.h"
#include "model_tag.h"

#include <string.h>

#define SURFACE_HINT GZ_HINT "put a TriangleCollisionModel on a Tetra2TriangleTopologicalMapping"

typedef struct triangle_tag {
    model_tag tag;
    gz_mesh written;
} triangle_tag;

/* Whether the halves on either side of the diagonal from corner k face opposite ways. */
static bool folds_at(const double *points, const uint32_t *quad, size_t k) {
    gz_vec3 sides[3];
    for (size_t i = 0; i < 3; i++) {
        sides[i] = gz_sub(gz_load3(points + 3 * (size_t)quad[(k + i + 1) % 4]),
                          gz_load3(points + 3 * (size_t)quad[k]));
    }
    return gz_dot(gz_cross(sides[0], sides[1]), gz_cross(sides[1], sides[2])) < 0;
}

/* A rigid quad that is shaped like a dart is cut along its axis. */
static size_t diagonal_of(const gz_model_mesh *elements, const uint32_t *quad) {
    bool known = elements->vertices;
    for (size_t k = 0; k < 4; k++) {
        known = known && quad[k] < elements->vertex_count;
    }
    return known && folds_at(elements->vertices, quad, 0) && !folds_at(elements->vertices, quad, 1);
}

static graze_status cut_quads(gz_arena *arena, const gz_mesh *mesh, gz_model_mesh *elements) {
    const uint32_t **corners = &elements->corners;
    static const size_t halves[6] = {1, 2, 0, 3, 0, 2};
    *corners = mesh->triangles.values;
    if (!mesh->quads.count) {
        return GRAZE_OK;
    }
    uint32_t *next = GZ_NEW(arena, uint32_t, mesh->triangles.count + mesh->quads.count / 4 * 6);
    GZ_NEED(*corners = next);
    for (size_t i = 0; i < mesh->triangles.count; i++) {
        *next++ = mesh->triangles.values[i];
    }
    for (size_t quad = 0; quad < mesh->quads.count; quad += 4) {
        const size_t diagonal = diagonal_of(elements, mesh->quads.values + quad);
        for (size_t i = 0; i < GZ_COUNT(halves); i++) {
            *next++ = mesh->quads.values[quad + (halves[i] + diagonal) % 4];
        }
    }
    return GRAZE_OK;
}

static uint32_t count_elements(const gz_mesh *mesh, gz_shape_kind element, size_t points) {
    return (uint32_t)(element == GZ_POINT  ? points
                      : element == GZ_LINE ? mesh->edges.count / 2
                                           : mesh->triangles.count / 3 + mesh->quads.count / 2);
}

static graze_status list_corners(const draft *self, gz_arena *arena, const gz_mesh *mesh,
                                 gz_shape_kind element, gz_model_mesh *elements) {
    if (element == GZ_POINT) {
        return GRAZE_OK;
    }
    elements->corners = mesh->edges.values;
    if (element == GZ_TRIANGLE) {
        GZ_TRY(cut_quads(arena, mesh, elements));
    }
    const size_t count = (size_t)count_elements(mesh, element, 0) * (element == GZ_LINE ? 2 : 3);
    for (size_t i = 0; i < count; i++) {
        if (elements->corners[i] >= elements->vertex_count) {
            return gz_refuse(self->component,
                             "its %s hold the index %u, but there are %u points" GZ_HINT
                             "indices count from 0",
                             element == GZ_LINE ? "edges" : "triangles", elements->corners[i],
                             elements->vertex_count);
        }
    }
    return GRAZE_OK;
}

static graze_status find_topology(const draft *self, const gz_topology **topology) {
    void *found = NULL;
    if (self->tag->topology || gz_peek(self->component->node, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE)) {
        GZ_TRY(gz_require(self->component, self->tag->topology, GZ_ROLE_TOPOLOGY, GZ_AT_OR_ABOVE,
                          &found));
    }
    *topology = found;
    return GRAZE_OK;
}

graze_status take_from_topology(const draft *self, gz_shape_kind element) {
    gz_model *model = self->model;
    gz_model_mesh *elements = GZ_NEW(&self->engine->arena, gz_model_mesh, 1);
    GZ_NEED(model->mesh = elements);
    elements->vertex_count = model->state->size;
    GZ_TRY(find_topology(self, &elements->topology));
    if (element == GZ_POINT) {
        if (elements->topology && elements->topology->point_count > elements->vertex_count) {
            elements->topology = NULL; /* It belongs to a state further up. */
        }
        model->element_count = elements->vertex_count;
        return GRAZE_OK;
    }
    if (!elements->topology) {
        return gz_refuse(self->component, "there is no topology in this node or above" GZ_HINT
                                          "add one, such as <MeshTopology src=\"@loader\"/>");
    }
    GZ_TRY(list_corners(self, &self->engine->arena, &elements->topology->mesh, element, elements));
    model->element_count = count_elements(&elements->topology->mesh, element, 0);
    return GRAZE_OK;
}

static graze_status find_rigid_mesh(const draft *self, const gz_mesh *written,
                                    const gz_mesh **mesh) {
    const bool spelt_out = written && (written->points.count || written->triangles.count);
    if (self->tag->filename) {
        return spelt_out ? gz_refuse(self->component, "give \"filename\" or \"position\", not both")
                         : mesh_in_file(self, mesh);
    }
    if (spelt_out) {
        return scaled_mesh(self, written, mesh);
    }
    const gz_topology *topology;
    GZ_TRY(find_topology(self, &topology));
    if (topology) {
        return scaled_mesh(self, &topology->mesh, mesh);
    }
    gz_component *loader;
    GZ_TRY(gz_find(self->component->node, GZ_ROLE_LOADER, GZ_IN_NODE, &loader));
    if (!loader || !loader->product) {
        return gz_refuse(self->component, "it has no mesh" GZ_HINT "%sput a topology in its node",
                         written ? "give \"filename\", or \"position\" and \"triangles\", or "
                                 : "");
    }
    return scaled_mesh(self, loader->product, mesh);
}

static graze_status take_rigid_mesh(const draft *self, const gz_mesh *written) {
    gz_model *model = self->model;
    const gz_mesh *mesh;
    GZ_TRY(find_rigid_mesh(self, written, &mesh));
    model->element_count = count_elements(mesh, model->kind, mesh->points.count / 3);
    if (!model->element_count && model->kind == GZ_TRIANGLE) {
        return gz_refuse(self->component, "its mesh has no \"triangles\" or quads");
    }
    gz_shared *shared;
    GZ_TRY(share_made(self, mesh, sizeof *mesh, &shared));
    if (!shared->made) {
        gz_model_mesh *elements = GZ_NEW(shared->arena, gz_model_mesh, 1);
        GZ_NEED(elements);
        elements->vertices = mesh->points.values;
        elements->vertex_count = (uint32_t)(mesh->points.count / 3);
        GZ_TRY(list_corners(self, shared->arena, mesh, model->kind, elements));
        shared->made = elements;
    }
    model->mesh = shared->made;
    return GRAZE_OK;
}

static graze_status build_mesh(const model_tag *tag, const gz_mesh *written,
                               gz_component *component, gz_engine *engine, gz_shape_kind kind) {
    draft self;
    GZ_TRY(begin_model(&self, tag, component, engine, kind, ON_POINTS));
    if (self.placed) {
        return take_rigid_mesh(&self, written);
    }
    if (written && (gz_written(component, "position") || gz_written(component, "triangles"))) {
        return gz_refuse(component, "on a MechanicalObject, \"position\" belongs to the state and "
                                    "\"triangles\" to the topology");
    }
    return take_from_topology(&self, kind);
}

static graze_status build_points(void *self, gz_component *component, gz_engine *engine) {
    return build_mesh(self, NULL, component, engine, GZ_POINT);
}

static graze_status build_lines(void *self, gz_component *component, gz_engine *engine) {
    return build_mesh(self, NULL, component, engine, GZ_LINE);
}

static graze_status build_triangles(void *self, gz_component *component, gz_engine *engine) {
    const triangle_tag *triangles = self;
    return build_mesh(&triangles->tag, &triangles->written, component, engine, GZ_TRIANGLE);
}

/* In SOFA a tetrahedron meets only a point that has a normal, and by default none has. So its model
 * is bounded by the points, and is in no pair. */
static graze_status build_tetrahedra(void *self, gz_component *component, gz_engine *engine) {
    GZ_TRY(build_points(self, component, engine));
    gz_model *model = component->product;
    if (!model->mesh->topology) {
        return gz_refuse(component, "it needs a MechanicalObject, and a topology with tetrahedra");
    }
    model->layers = model->collides_with = 0;
    ((gz_model_mesh *)model->mesh)->bounds_tetrahedra = true;
    for (const gz_node *node = engine->root; node; node = gz_next_node(node, engine->root)) {
        for (const gz_component *at = node->components; at; at = at->next) {
            const char *normals = gz_written(at, "computeNormals");
            if (normals && !strcmp(at->class->about.name, "PointCollisionModel") &&
                !strchr("0fF", *normals)) {
                return gz_refuse(component,
                                 "its contacts with the points at line %llu, which have "
                                 "\"computeNormals\", are not supported" SURFACE_HINT,
                                 (unsigned long long)at->place.line);
            }
        }
    }
    gz_warn(component, "as in SOFA, it touches nothing" SURFACE_HINT);
    return GRAZE_OK;
}

static graze_status remesh(void *none, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)none, (void)remesh;
    gz_model *model = component->product;
    if (model->flags & GZ_MODEL_PLACED) {
        return gz_refuse(component, "a rigid mesh cannot follow the changes of its topology");
    }
    gz_model_mesh *elements = gz_arena_copy(&engine->arena, model->mesh, 1, sizeof *elements);
    GZ_NEED(model->mesh = elements);
    const gz_mesh *mesh = elements->topology ? &elements->topology->mesh : &(gz_mesh){0};
    elements->vertex_count = model->state->size;
    model->element_count = count_elements(mesh, model->kind, elements->vertex_count);
    return list_corners(&(draft){.component = component}, &engine->arena, mesh, model->kind,
                        elements);
}

#define MESH_COMPONENT(symbol, instance, name, aliases, summary, table, build_)                    \
    GZ_COMPONENT(symbol, instance, name, aliases, summary, table, MODEL_BUILDER,                   \
                 .flags = GZ_BUILD_ONLY, .build = (build_), .remesh = remesh)

#define MESH_ROWS                                                                                  \
    MODEL_ROWS, TOPOLOGY_ROW,                                                                      \
        MODEL_ROW(both_sides, "bothSide", GRAZE_BOOL, "false",                                     \
                  "Whether LocalMinDistance also keeps contacts behind the surface."),             \
        GZ_INERT("computeNormals displayFreePosition useCurvature")

static const graze_attribute mesh_attributes[] = {MESH_ROWS};

static const graze_attribute triangle_attributes[] = {
    MESH_ROWS,
    MARGIN_ROW,
    FILE_ROWS("A rigid mesh, of any shape, closed or open. Contacts follow its true surface, to "
              "0.1% of its radius; `graze why` shows what was made of it."),
    GRAZE_ATTRIBUTE(triangle_tag, written.points, "position", GRAZE_REALS, NULL,
                    "The points of a rigid mesh, in place of a file.", .width = 3, .unit = "m"),
    GRAZE_ATTRIBUTE(triangle_tag, written.triangles, "triangles", GRAZE_INDICES, NULL,
                    "Its triangles, as indices into position.", .width = 3),
    GRAZE_ATTRIBUTE(triangle_tag, written.quads, "quads", GRAZE_INDICES, NULL,
                    "Its quads, each cut into two triangles.", .width = 4),
};

MESH_COMPONENT(point_model, model_tag, "PointCollisionModel",
               FORMER_NAMES("Point") MESH_NAMES("Point"), "Every point of a state.",
               mesh_attributes, build_points);
GZ_COMPONENT(tetrahedron_model, model_tag, "TetrahedronCollisionModel",
             "Tetrahedron TetrahedronModel",
             "The tetrahedra of a topology. As in SOFA at its defaults, they touch nothing.",
             mesh_attributes, .role = GZ_ROLE_MODEL, .flags = GZ_BUILD_ONLY,
             .build = build_tetrahedra, .remesh = remesh);
MESH_COMPONENT(line_model, model_tag, "LineCollisionModel", FORMER_NAMES("Line") MESH_NAMES("Line"),
               "Every edge of a topology.", mesh_attributes, build_lines);
MESH_COMPONENT(triangle_model, triangle_tag, "TriangleCollisionModel",
               FORMER_NAMES("Triangle") MESH_NAMES("Triangle") BULLET_NAMES("Triangle"),
               "The triangles and quads of a topology, or a rigid mesh.", triangle_attributes,
               build_triangles);
