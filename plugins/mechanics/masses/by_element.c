/* DiagonalMass and MeshMatrixMass: a density over the elements of a topology. */
#include "common.h"
#include "world/element_size.h"
#include "world/mesh_parts.h"

#include <string.h>

enum {
    DIAGONAL,
    CONSISTENT
};

enum {
    FRAME_NUMBERS = 11 /* A mass, a volume, and nine of inertia. */
};

typedef struct element_mass {
    mass_settings settings;
    gz_component *topology, *geometry;
    graze_reals density;
    const gz_topology *weighed;
    gz_cell_kind weighed_kind;
    double even_density;  /* That the total comes to; 0 if the mass is given otherwise. */
    graze_reals swelling; /* Each element's first size over its size at rest; empty if all are 1. */
    bool lumping, on_rest, measured;
} element_mass;

/* The elements that carry the mass: those of the highest kind present. */
typedef struct weighed_elements {
    const gz_mesh *mesh;
    gz_cell_kind kind;
    size_t count;
    double *masses;
} weighed_elements;

static graze_status find_body(element_mass *self, weighed_elements *found) {
    const gz_component *component = self->settings.mass.source;
    const gz_topology *topology;
    GZ_TRY(gz_require_topology(component, self->topology, NULL, &topology));
    found->mesh = &topology->mesh;
    self->weighed = topology;
    for (int kind = GZ_CELL_KINDS; kind--;) {
        self->weighed_kind = found->kind = (gz_cell_kind)kind;
        if ((found->count = gz_cell_count(found->mesh, found->kind))) {
            return gz_check_points(component, gz_cells_name(found->kind), found->mesh->cells[kind],
                                   self->settings.mass.state);
        }
    }
    if (gz_has_remesher(component) && self->density.count && !gz_given(component, "totalMass")) {
        return GRAZE_OK;
    }
    return gz_refuse(component, "its topology has no elements" GZ_HINT "use a UniformMass");
}

/* Once, so that a later change of an attribute or of the topology finds the same masses. */
static graze_status measure_swelling(element_mass *self, gz_arena *arena,
                                     const weighed_elements *body, const gz_state *geometry) {
    const size_t stride = gz_position_width(geometry), width = gz_corner_count(body->kind);
    const bool wanted =
        !self->measured && !self->on_rest && body->count &&
        memcmp(geometry->x, geometry->rest, geometry->size * stride * sizeof(double)) != 0;
    self->measured = true;
    if (!wanted) {
        return GRAZE_OK;
    }
    double *ratios = GZ_NEW(arena, double, body->count);
    GZ_NEED(ratios);
    for (size_t i = 0; i < body->count; i++) {
        const uint32_t *corners = body->mesh->cells[body->kind].values + i * width;
        const double at_rest = gz_element_size(body->kind, corners, geometry->rest, stride);
        ratios[i] =
            at_rest > 0 ? gz_element_size(body->kind, corners, geometry->x, stride) / at_rest : 1;
    }
    self->swelling = (graze_reals){ratios, body->count};
    return GRAZE_OK;
}

static graze_status weigh_elements(element_mass *self, gz_engine *engine, weighed_elements *body) {
    const gz_component *component = self->settings.mass.source;
    const bool by_density = self->density.count && !gz_given(component, "totalMass");
    gz_state *geometry = self->settings.mass.state;
    if (self->geometry) {
        GZ_TRY(gz_require_state(component, self->geometry, &geometry));
        GZ_TRY(gz_check_points(component, "topology", body->mesh->cells[body->kind], geometry));
    }
    if (by_density && body->count && self->density.count != 1 &&
        self->density.count != body->count) {
        return gz_refuse(component, "\"massDensity\" has %zu values for %zu elements",
                         self->density.count, body->count);
    }
    GZ_TRY(measure_swelling(self, &engine->arena, body, geometry));
    GZ_NEED(body->masses = GZ_NEW(&engine->arena, double, body->count));
    const uint32_t width = gz_corner_count(body->kind);
    const uint32_t *corners = body->mesh->cells[body->kind].values;
    double total = 0;
    for (size_t i = 0; i < body->count; i++) {
        const double size = gz_element_size(body->kind, corners + i * width, geometry->rest,
                                            gz_position_width(geometry));
        const double density = by_density ? self->density.values[i % self->density.count] : 1;
        total += body->masses[i] =
            density * size *
            (self->swelling.count ? self->swelling.values[i % self->swelling.count] : 1);
    }
    if (!by_density && !(total > 0)) {
        return gz_refuse(component, "its %s have no size to spread the mass over",
                         gz_cells_name(body->kind));
    }
    self->even_density = by_density ? 0 : self->settings.total_mass / total;
    for (size_t i = 0; !by_density && i < body->count; i++) {
        body->masses[i] *= self->even_density;
    }
    return GRAZE_OK;
}

static void share_among_corners(const weighed_elements *body, double *lumped) {
    const graze_indices corners = body->mesh->cells[body->kind];
    const uint32_t width = gz_corner_count(body->kind);
    for (size_t i = 0; i < corners.count; i++) {
        lumped[corners.values[i]] += body->masses[i / width] / width;
    }
}

static graze_status take_vertex_masses(element_mass *self, gz_arena *arena, double *lumped) {
    gz_mass *mass = &self->settings.mass;
    graze_reals given = self->settings.vertex_mass;
    const size_t size = mass->state->size;
    if (mass->state->kind == GZ_RIGID3 && size && given.count == FRAME_NUMBERS * size) {
        gz_mat3 *inertia = GZ_NEW(arena, gz_mat3, size);
        GZ_NEED(mass->inertia = inertia);
        mass->inertia_for_each = true;
        for (size_t i = 0; i < size; i++) {
            lumped[i] = given.values[FRAME_NUMBERS * i];
            memcpy(&inertia[i], given.values + FRAME_NUMBERS * i + 2, sizeof *inertia);
        }
        given = (graze_reals){lumped, size};
    }
    if (given.count > mass->state->size && mass->state->size) {
        return gz_refuse(mass->source, "\"vertexMass\" has %zu values for %u points", given.count,
                         mass->state->size);
    }
    for (size_t i = 0; i < mass->state->size; i++) {
        lumped[i] = given.values[i < given.count ? i : given.count - 1];
        if (lumped[i] < 0) {
            return gz_refuse(mass->source, "\"vertexMass\" is negative for point %zu", i);
        }
    }
    return GRAZE_OK;
}

/* Of an element's mass, the share of each of its edges in the matrix. */
static const struct {
    const char *edges;
    double share;
} consistent[GZ_CELL_KINDS] = {
    {"01", 1. / 6},
    {GZ_TRIANGLE_EDGES, 1. / 12},
    {GZ_QUAD_EDGES, 1. / 16},
    {GZ_TETRAHEDRON_EDGES, 1. / 20},
    {GZ_HEXAHEDRON_EDGES, 1. / 40},
};

static graze_status couple_edges(const weighed_elements *body, gz_arena *arena, gz_cell_set *edges,
                                 gz_mass *mass) {
    graze_indices all;
    GZ_TRY(gz_list_parts(arena, body->mesh,
                         (gz_parts){body->kind, GZ_EDGES, consistent[body->kind].edges, false},
                         &all));
    const size_t count = all.count / 2, per_element = count / body->count;
    double *diagonal = gz_arena_copy(arena, mass->lumped, mass->state->size, sizeof(double));
    double *shares = GZ_NEW(arena, double, count);
    GZ_NEED(diagonal && shares);
    for (size_t i = 0; i < count; i++) {
        const double share = body->masses[i / per_element] * consistent[body->kind].share;
        uint32_t edge;
        GZ_NEED(gz_cell_set_add(edges, all.values + 2 * i, &edge));
        shares[edge] += share;
        diagonal[all.values[2 * i]] -= share;
        diagonal[all.values[2 * i + 1]] -= share;
    }
    mass->diagonal = diagonal;
    mass->edge_masses = shares;
    mass->edges.count = edges->corners.count;
    GZ_NEED(mass->edges.values =
                gz_arena_copy(arena, edges->corners.items, edges->corners.count, sizeof(uint32_t)));
    return GRAZE_OK;
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    element_mass *self = instance;
    gz_mass *mass = &self->settings.mass;
    const bool is_consistent = component->builder->variant == CONSISTENT;
    if (is_consistent) {
        GZ_TRY(gz_require_state_of(component, self->settings.state, GZ_VEC3, &mass->state));
    }
    double *lumped = GZ_NEW(&engine->arena, double, mass->state->size);
    GZ_NEED(mass->lumped = lumped);
    mass->diagonal = NULL;
    mass->inertia = NULL;
    mass->inertia_for_each = false;
    mass->edges.count = 0;
    self->weighed = NULL;
    if (self->settings.vertex_mass.count && !self->density.count &&
        !gz_given(component, "totalMass")) {
        self->measured = true;
        return take_vertex_masses(self, &engine->arena, lumped);
    }
    weighed_elements body = {0};
    GZ_TRY(find_body(self, &body));
    GZ_TRY(weigh_elements(self, engine, &body));
    share_among_corners(&body, lumped);
    if (!is_consistent || self->lumping || !body.count) {
        return GRAZE_OK;
    }
    gz_cell_set edges = {.width = 2};
    const graze_status status = couple_edges(&body, &engine->arena, &edges, mass);
    gz_cell_set_free(&edges);
    return status;
}

/* The density stays, so a removed element takes its mass with it. */
static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    element_mass *self = instance;
    gz_arena *arena = &engine->arena;
    if (!self->weighed) {
        const gz_index_map *points = gz_point_map(remesh, self->settings.mass.state);
        graze_reals *masses = &self->settings.vertex_mass;
        if (component->builder->variant == DIAGONAL) {
            gz_warn_in_remesh(
                remesh, component,
                "each point keeps its \"vertexMass\"; SOFA changes those beside a cut");
        }
        return gz_remap_values(arena, points, self->settings.mass.inertia ? FRAME_NUMBERS : 1,
                               SIZE_MAX, masses);
    }
    if (!self->density.count || gz_given(component, "totalMass")) {
        self->density = (graze_reals){&self->even_density, 1};
        gz_withdraw(component, "totalMass");
    }
    const gz_index_map *cells = gz_cell_map(remesh, self->weighed, self->weighed_kind);
    if (cells && !self->on_rest && component->builder->variant == CONSISTENT) {
        gz_warn_in_remesh(remesh, component,
                          "elements come and go with their first mass; without "
                          "\"computeMassOnRest\" SOFA weighs them as they are deformed by then");
    }
    GZ_TRY(gz_remap_values(arena, cells, 1, 0, &self->swelling));
    return gz_remap_values(arena, cells, 1, 0, &self->density);
}

static graze_status build_diagonal(void *instance, gz_component *component, gz_engine *engine) {
    const element_mass *self = instance;
    if (self->density.count > 1 && !gz_given(component, "totalMass")) {
        gz_warn(component,
                "each element has its own \"massDensity\"; SOFA takes the first for all");
    }
    return build_mass(instance, component, engine);
}

static graze_status prepare_diagonal(void *instance, gz_component *component, gz_engine *engine) {
    const element_mass *self = instance;
    if (self->weighed && !self->geometry && self->settings.mass.state->kind == GZ_RIGID3) {
        gz_warn_once(component, "it weighs the elements between its frames; without a "
                                "\"geometryState\" SOFA gives them no mass");
    }
    return prepare_mass(instance, component, engine);
}

static graze_status prepare_consistent(void *instance, gz_component *component, gz_engine *engine) {
    element_mass *self = instance;
    if (!self->weighed) {
        gz_warn_once(component,
                     "each point has its \"vertexMass\"; SOFA multiplies it by 2 or more "
                     "with \"lumping\", and else refuses it");
    } else if (self->weighed_kind == GZ_EDGES && self->weighed->mesh.edges.count) {
        gz_warn_once(component, "it gives edges their mass; in SOFA they have none");
    }
    return prepare_mass(instance, component, engine);
}

#define ROW(...) GRAZE_ATTRIBUTE(element_mass, __VA_ARGS__)
#define ELEMENT_ATTRIBUTES                                                                         \
    MASS_ATTRIBUTES(element_mass,                                                                  \
                    "With no total or density: the mass of each point. The last repeats. Each "    \
                    "frame may have eleven numbers, as in UniformMass."),                          \
        ROW(density, "massDensity", GRAZE_REALS, NULL,                                             \
            "Mass for each unit of volume, area or length: one value, or one for each element.",   \
            .flags = GRAZE_NOT_NEGATIVE),                                                          \
        GZ_TOPOLOGY_LINK(element_mass, topology),                                                  \
        ROW(geometry, "geometryState", GZ_LINK, NULL,                                              \
            "The state that the elements are measured on.", .flags = GZ_LINK_TO(GZ_ROLE_STATE))

#define ON_REST(fallback)                                                                          \
    ROW(on_rest, "computeMassOnRest", GRAZE_BOOL, fallback,                                        \
        "Weigh the elements at rest, and not as they start.", .flags = GZ_ADDED_LATER)

static const graze_attribute diagonal_attributes[] = {
    ELEMENT_ATTRIBUTES,
    GZ_LACKING("filename", ""),
    ON_REST("1"),
};

static const graze_attribute consistent_attributes[] = {
    ELEMENT_ATTRIBUTES,
    ROW(lumping, "lumping", GRAZE_BOOL, "0", "Keep all the mass on the diagonal."),
    GZ_LACKING("edgeMass", ""),
    ON_REST("0"),
    GZ_INERT("printMass graph"),
};

GZ_COMPONENT(diagonal_mass, element_mass, "DiagonalMass", NULL,
             "Each element shares its mass equally among its corners.", diagonal_attributes,
             .role = GZ_ROLE_MASS, .flags = GZ_ANY_TEMPLATE, .build = build_diagonal,
             .derive = derive, .prepare = prepare_diagonal, .remesh = remesh,
             .changeable = MASS_CHANGEABLE "massDensity");
GZ_COMPONENT(mesh_matrix_mass, element_mass, "MeshMatrixMass", NULL,
             "The consistent mass of the elements, which couples the ends of each edge.",
             consistent_attributes, .role = GZ_ROLE_MASS, .variant = CONSISTENT,
             .build = build_mass, .derive = derive, .prepare = prepare_consistent, .remesh = remesh,
             .changeable = MASS_CHANGEABLE "massDensity lumping");
