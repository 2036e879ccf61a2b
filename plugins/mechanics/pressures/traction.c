/* A force for each unit of area or length on some elements, shared equally among their corners. */
#include "common.h"

#include "world/element_size.h"
#include "world/mesh_parts.h"

typedef struct traction {
    load_base base;
    double pressure[3], normal[3], low, high, binormal[3];
    graze_reals intensities, stress;
    graze_indices elements, edges;
    bool constant;
    const gz_topology *topology;
    const gz_mesh *mesh;
    gz_vec3 *forces; /* For each point. */
} traction;

static void add_constant(gz_force *force, double *f) {
    for (uint32_t i = 0; i < force->state->size; i++) {
        gz_accumulate3(force_on(force->state, i, f), ((traction *)force)->forces[i]);
    }
}

/* Of a whole matrix SOFA keeps the lower triangle. */
static gz_mat3 stress_of(const traction *self) {
    static const uint8_t lower[] = {0, 3, 4, 6, 7, 8};
    double s[6] = {0};
    for (size_t i = 0; self->stress.count && i < GZ_COUNT(s); i++) {
        s[i] = self->stress.values[self->stress.count == 9 ? lower[i] : i];
    }
    return (gz_mat3){{{s[0], s[1], s[3]}, {s[1], s[2], s[4]}, {s[3], s[4], s[5]}}};
}

static void add_from_stress(gz_force *force, double *f) {
    const traction *self = (traction *)force;
    const gz_mat3 stress = stress_of(self);
    for (size_t i = 0; i < self->elements.count; i++) {
        const uint32_t *corners =
            self->mesh->triangles.values + 3 * (size_t)self->elements.values[i];
        const gz_vec3 a = gz_state_point(force->state, corners[0]);
        const gz_vec3 twice_area = gz_cross(gz_sub(gz_state_point(force->state, corners[1]), a),
                                            gz_sub(gz_state_point(force->state, corners[2]), a));
        for (int k = 0; k < 3; k++) {
            gz_accumulate3(force_on(force->state, corners[k], f),
                           gz_mat3_apply(stress, gz_scale(twice_area, 1. / 6)));
        }
    }
}

static void add_across_edges(gz_force *force, double *f) {
    const traction *self = (traction *)force;
    const gz_state *state = force->state;
    for (size_t i = 0; i < self->elements.count + self->edges.count / 2; i++) {
        const uint32_t *ends = i < self->elements.count
                                   ? self->mesh->edges.values + 2 * (size_t)self->elements.values[i]
                                   : self->edges.values + 2 * (i - self->elements.count);
        /* As in SOFA, the load takes its direction from the step before. */
        const gz_world *world = self->base.world;
        const size_t width = gz_velocity_width(state);
        const gz_vec3 along = gz_add_scaled(
            gz_sub(gz_state_point(state, ends[1]), gz_state_point(state, ends[0])),
            gz_sub(gz_load3(state->v + ends[1] * width), gz_load3(state->v + ends[0] * width)),
            world->step ? -world->dt : 0);
        const gz_vec3 across = gz_unit_or(gz_cross(gz_load3(self->binormal), along), (gz_vec3){0});
        const double half = self->intensities.values[i < self->intensities.count ? i : 0] *
                            gz_element_size(GZ_EDGES, ends, state->rest, gz_position_width(state)) /
                            2;
        gz_accumulate3(force_on(state, ends[0], f), gz_scale(across, half));
        gz_accumulate3(force_on(state, ends[1], f), gz_scale(across, half));
    }
}

static void load_element(traction *self, gz_cell_kind kind, const uint32_t *corners) {
    const gz_state *state = self->base.force.state;
    const uint32_t count = gz_corner_count(kind);
    const double size = gz_element_size(kind, corners, state->rest, gz_position_width(state));
    for (uint32_t k = 0; k < count; k++) {
        self->forces[corners[k]] =
            gz_add_scaled(self->forces[corners[k]], gz_load3(self->pressure), size / count);
    }
}

static bool lies_in_slab(const traction *self, const uint32_t *corners, uint32_t count) {
    const gz_state *state = self->base.force.state;
    for (uint32_t k = 0; k < count; k++) {
        const gz_vec3 point = gz_load3(state->rest + corners[k] * gz_position_width(state));
        const double height = gz_dot(point, gz_load3(self->normal));
        if (!(height > self->low && height < self->high)) {
            return false;
        }
    }
    return true;
}

static graze_status warn_of_unknown_edges(const traction *self, const gz_component *component) {
    const graze_indices known = self->mesh->edges;
    gz_cell_set set = {.width = 2};
    const bool filled = gz_cell_set_append(&set, known);
    for (size_t i = 0; filled && i < self->edges.count; i += 2) {
        const uint32_t *ends = self->edges.values + i, found = gz_cell_set_find(&set, ends);
        if (found == GZ_NONE || known.values[2 * (size_t)found] != ends[0]) {
            gz_warn(component,
                    "the topology has no edge from %u to %u, so SOFA loads its first edge instead",
                    ends[0], ends[1]);
            break;
        }
    }
    gz_cell_set_free(&set);
    return filled ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

/* Whether each loaded edge is as long as the topology's edge with the number of its place in the
 * list. */
static bool has_lengths_of_first_edges(const traction *self) {
    const gz_state *state = self->base.force.state;
    const graze_indices edges = self->mesh->edges;
    const size_t count = edges.count / 2, stride = gz_position_width(state);
    const double alike = 1e-6;
    for (size_t i = 0; i < self->elements.count + self->edges.count / 2; i++) {
        const bool listed = i < self->elements.count;
        if (i >= count) {
            return false;
        }
        const uint32_t *ends = listed ? edges.values + 2 * (size_t)self->elements.values[i]
                                      : self->edges.values + 2 * (i - self->elements.count);
        const double own = gz_element_size(GZ_EDGES, ends, state->rest, stride);
        if (fabs(own - gz_element_size(GZ_EDGES, edges.values + 2 * i, state->rest, stride)) >
            alike * own) {
            return false;
        }
    }
    return true;
}

static graze_status warn_of_differences(const traction *self, const gz_component *component) {
    if (component->builder->variant == GZ_TRIANGLES && !self->elements.count &&
        self->low < self->high) {
        gz_warn(component, "it acts between \"dmin\" and \"dmax\"; SOFA 25.12 ignores them" GZ_HINT
                           "link \"triangleList\" to a BoxROI");
    }
    if (!self->constant && self->stress.count == 6) {
        gz_warn(component,
                "\"cauchyStress\" is read as xx xy yy xz yz zz; SOFA wants all nine numbers");
    }
    if (self->intensities.count && gz_length_squared(gz_load3(self->pressure)) == 0 &&
        !has_lengths_of_first_edges(self)) {
        gz_warn(component, "\"p_intensity\" is weighed by each loaded edge's length; SOFA takes "
                           "the lengths of the topology's first edges");
    }
    if (self->edges.count && self->elements.count) {
        gz_warn(component, "it loads both \"edges\" and \"edgeIndices\"; SOFA takes only one list");
    }
    return self->edges.count ? warn_of_unknown_edges(self, component) : GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    traction *self = instance;
    GZ_TRY(start_load(&self->base, component, engine, add_constant));
    GZ_TRY(gz_require_topology(component, self->base.topology, self->base.force.state,
                               &self->topology));
    self->mesh = &self->topology->mesh;
    GZ_TRY(check_elements(&self->base, self->mesh, (gz_cell_kind)component->builder->variant,
                          self->elements));
    GZ_TRY(gz_check_points(component, "edges", self->edges, self->base.force.state));
    return warn_of_differences(self, component);
}

/* The variant is the kind of element. */
static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    traction *self = instance;
    const gz_cell_kind kind = (gz_cell_kind)component->builder->variant;
    self->base.seen = *self->mesh;
    self->base.force.add_force =
        kind == GZ_TRIANGLES && !self->constant ? add_from_stress : add_constant;
    if (self->stress.count && self->stress.count != 6 && self->stress.count != 9) {
        return gz_refuse(component, "\"cauchyStress\" has %zu numbers, but takes 9 or 6",
                         self->stress.count);
    }
    GZ_TRY(check_elements(&self->base, self->mesh, kind, self->elements));
    GZ_TRY(gz_check_points(component, "edges", self->edges, self->base.force.state));
    GZ_NEED(self->forces = GZ_NEW(&engine->arena, gz_vec3, self->base.force.state->size));
    const graze_indices cells = self->mesh->cells[kind];
    const uint32_t width = gz_corner_count(kind);
    for (size_t i = 0; i < self->elements.count; i++) {
        load_element(self, kind, cells.values + (size_t)self->elements.values[i] * width);
    }
    for (size_t i = 0; i < self->edges.count; i += 2) {
        load_element(self, GZ_EDGES, self->edges.values + i);
    }
    for (size_t i = 0; !self->elements.count && !self->edges.count && i < cells.count; i += width) {
        if (lies_in_slab(self, cells.values + i, width)) {
            load_element(self, kind, cells.values + i);
        }
    }
    if (!self->intensities.count || gz_length_squared(gz_load3(self->pressure)) != 0) {
        return GRAZE_OK;
    }
    if (!gz_given(component, "binormal") || self->low != self->high) {
        return gz_refuse(component,
                         "\"p_intensity\" is supported only with a \"binormal\" and listed edges");
    }
    self->base.force.add_force = add_across_edges;
    return GRAZE_OK;
}

static graze_status drop_lost_edges(traction *self) {
    uint32_t *ends = (uint32_t *)self->edges.values;
    gz_cell_set set = {.width = 2};
    const bool filled = gz_cell_set_append(&set, self->mesh->edges);
    size_t kept = 0;
    for (size_t i = 0; filled && i < self->edges.count; i += 2) {
        ends[kept] = ends[i];
        ends[kept + 1] = ends[i + 1];
        kept += gz_cell_set_find(&set, ends + kept) != GZ_NONE ? 2 : 0;
    }
    self->edges.count = kept;
    gz_cell_set_free(&set);
    return filled ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

/* The pieces of a loaded element are loaded too. */
static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    traction *self = instance;
    const gz_index_map *points = gz_point_map(remesh, self->base.force.state);
    const gz_cell_kind kind = (gz_cell_kind)component->builder->variant;
    const bool listed = self->elements.count + self->edges.count;
    if (self->base.force.add_force == add_from_stress) {
        warn_if_turned(&self->base, remesh, self->topology, kind, &self->elements);
    }
    gz_index_map places;
    GZ_TRY(gz_remap_list(&engine->arena, gz_cell_map(remesh, self->topology, kind), true,
                         &self->elements, &places));
    GZ_TRY(gz_remap_values(&engine->arena, self->edges.count ? NULL : &places, 1, 0,
                           &self->intensities));
    uint32_t *ends = (uint32_t *)self->edges.values;
    size_t kept = 0;
    for (size_t i = 0; points && i < self->edges.count; i += 2) {
        ends[kept] = points->now[ends[i]];
        ends[kept + 1] = points->now[ends[i + 1]];
        kept += ends[kept] != GZ_NONE && ends[kept + 1] != GZ_NONE ? 2 : 0;
    }
    self->edges.count = points ? kept : self->edges.count;
    /* An edge that an incision has split stays loaded between its ends. */
    if (self->edges.count && (!points || points->count <= points->old_count)) {
        GZ_TRY(drop_lost_edges(self));
    }
    self->high =
        listed ? self->low : self->high; /* An emptied list must not hand over to the slab. */
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(traction, __VA_ARGS__)
#define TRACTION_ATTRIBUTES(list_name, unit_)                                                      \
    LOAD_ATTRIBUTES(traction), GZ_TOPOLOGY_LINK(traction, base.topology),                          \
        ROW(pressure, "pressure", GRAZE_REAL, "0 0 0", "The force for each unit of rest size.",    \
            .width = 3, .unit = (unit_)),                                                          \
        ROW(elements, list_name, GRAZE_INDICES, NULL, "The elements that it acts on.",             \
            .flags = GZ_READ_ONCE),                                                                \
        ROW(normal, "normal", GRAZE_REAL, "0 0 0",                                                 \
            "Without a list: it acts on the elements with dmin < x . normal < dmax.", .width = 3), \
        ROW(low, "dmin", GRAZE_REAL, "0", "See normal.", .unit = "m"),                             \
        ROW(high, "dmax", GRAZE_REAL, "0", "See normal.", .unit = "m")

static const graze_attribute edge_attributes[] = {
    TRACTION_ATTRIBUTES("edgeIndices", "N/m"),
    ROW(edges, "edges", GRAZE_INDICES, NULL, "More edges, by their two points.", .width = 2,
        .flags = GZ_READ_ONCE),
    ROW(intensities, "p_intensity", GRAZE_REALS, NULL,
        "Without a pressure: a load across each edge, or one for all.", .unit = "N/m"),
    ROW(binormal, "binormal", GRAZE_REAL, "0 0 0", "That load points along binormal x edge.",
        .width = 3),
    GZ_INERT("arrowSizeCoef edgePressureMap"),
};

static const graze_attribute triangle_attributes[] = {
    TRACTION_ATTRIBUTES("triangleList", "Pa"),
    ROW(constant, "useConstantForce", GRAZE_BOOL, "1", "If false, use cauchyStress instead."),
    ROW(stress, "cauchyStress", GRAZE_REALS, NULL,
        "Applied to each triangle's present area: three rows, or xx xy yy xz yz zz.", .unit = "Pa"),
    GZ_INERT("trianglePressureMap"),
};

static const graze_attribute quad_attributes[] = {TRACTION_ATTRIBUTES("quadList", "Pa"),
                                                  GZ_INERT("quadPressureMap")};

GZ_COMPONENT(edge_pressure, traction, "EdgePressureForceField", NULL,
             "A constant force along some edges.", edge_attributes, .role = GZ_ROLE_FORCE,
             .build = build, .derive = derive, .remesh = remesh, .variant = GZ_EDGES,
             .changeable = "pressure edgeIndices normal dmin dmax edges p_intensity binormal");
GZ_COMPONENT(triangle_pressure, traction, "TrianglePressureForceField", NULL,
             "A constant force over some triangles.", triangle_attributes, .role = GZ_ROLE_FORCE,
             .build = build, .derive = derive, .remesh = remesh, .variant = GZ_TRIANGLES,
             .changeable = "pressure triangleList normal dmin dmax useConstantForce cauchyStress");
GZ_COMPONENT(quad_pressure, traction, "QuadPressureForceField", NULL,
             "A constant force over some quads.", quad_attributes, .role = GZ_ROLE_FORCE,
             .build = build, .derive = derive, .remesh = remesh, .variant = GZ_QUADS,
             .changeable = "pressure quadList normal dmin dmax");
