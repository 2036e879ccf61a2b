/* Mappings onto a Vec1 state: a distance, an area or a volume for each element of the input.
 *
 * A force field on the output then acts on that measure. The geometric stiffness is the output's
 * force times the measure's second derivative (Tournier, Nesme, Gilles and Faure, "Stable
 * constrained dynamics", 2015). */
#include "base/buckets.h"
#include "common.h"

#include <float.h>

/* The variants. */
enum {
    DISTANCE,
    SQUARED_DISTANCE,
    TO_TARGET,
    TO_PLANE,
    AREA,
    VOLUME
};

typedef struct measuring {
    mapping_base base;
    gz_component *topology;
    graze_indices corners;
    graze_reals rest, targets;
    double normal[3], origin[3];
    bool absolute;
    int32_t
        stiffness; /* A geometric_stiffness, once built; a scene may give its name or its number. */
} measuring;

typedef struct measure {
    double value;
    gz_vec3 gradients[4];
    gz_mat3 second[4][4];
} measure;

static uint32_t width_of(int variant) {
    return variant == VOLUME ? 4 : variant == AREA ? 3 : variant >= TO_TARGET ? 1 : 2;
}

/* Of the way from corner 0 to corner 1. A distance of zero takes the direction `fallback`. */
static void measure_way(gz_vec3 way, bool squared, gz_vec3 fallback, measure *m) {
    const double length = gz_length(way), inverse = length > DBL_EPSILON ? 1 / length : 0;
    const gz_vec3 unit = inverse != 0 ? gz_scale(way, inverse) : fallback;
    m->value = squared ? gz_length_squared(way) : length;
    m->gradients[1] = squared ? gz_scale(way, 2) : unit;
    m->gradients[0] = gz_neg(m->gradients[1]);
    m->second[0][0] = m->second[1][1] =
        squared
            ? gz_mat3_scale(GZ_MAT3_IDENTITY, 2)
            : gz_mat3_scale(gz_mat3_add(GZ_MAT3_IDENTITY, gz_outer(gz_neg(unit), unit)), inverse);
    m->second[0][1] = m->second[1][0] = gz_mat3_scale(m->second[0][0], -1);
}

static void measure_area(const gz_vec3 *x, measure *m) {
    const gz_vec3 normal = gz_cross(gz_sub(x[1], x[0]), gz_sub(x[2], x[0]));
    const double twice = gz_length(normal), inverse = twice > 0 ? 1 / twice : 0;
    const gz_vec3 unit = gz_scale(normal, inverse);
    const gz_mat3 across = gz_mat3_add(GZ_MAT3_IDENTITY, gz_outer(gz_neg(unit), unit));
    m->value = twice / 2;
    for (int i = 0; i < 3; i++) {
        const gz_vec3 edge = gz_sub(x[(i + 2) % 3], x[(i + 1) % 3]);
        m->gradients[i] = gz_scale(gz_cross(unit, edge), 0.5);
        for (int j = 0; j < 3; j++) {
            const gz_mat3 turning =
                gz_mat3_mul(across, gz_cross_matrix(gz_sub(x[(j + 2) % 3], x[(j + 1) % 3])));
            const double side = j == i ? 0 : j == (i + 2) % 3 ? 0.5 : -0.5;
            m->second[i][j] = gz_mat3_add(
                gz_mat3_scale(gz_mat3_mul(gz_cross_matrix(edge), turning), -inverse / 2),
                gz_cross_matrix(gz_scale(unit, side)));
        }
    }
}

static void measure_volume(const gz_vec3 *x, measure *m) {
    /* For each corner, the face across it as seen from inside. */
    static const int faces[4][3] = {{1, 3, 2}, {0, 2, 3}, {0, 3, 1}, {0, 1, 2}};
    for (int i = 0; i < 4; i++) {
        const int *face = faces[i];
        m->gradients[i] = gz_scale(
            gz_cross(gz_sub(x[face[1]], x[face[0]]), gz_sub(x[face[2]], x[face[0]])), 1. / 6);
        for (int k = 0; k < 3; k++) {
            m->second[i][face[k]] = gz_cross_matrix(
                gz_scale(gz_sub(x[face[(k + 2) % 3]], x[face[(k + 1) % 3]]), 1. / 6));
        }
    }
    m->value = gz_dot(m->gradients[3], gz_sub(x[3], x[0]));
}

static measure measure_element(const measuring *self, size_t element) {
    const int variant = self->base.mapping.source->builder->variant;
    const uint32_t width = width_of(variant);
    gz_vec3 x[4] = {0};
    for (uint32_t k = 0; k < width; k++) {
        x[k] = gz_state_point(self->base.mapping.input, self->corners.values[element * width + k]);
    }
    measure m = {0};
    if (variant == VOLUME) {
        measure_volume(x, &m);
    } else if (variant == AREA) {
        measure_area(x, &m);
    } else if (variant == TO_PLANE) {
        m.gradients[0] = gz_unit_or(gz_load3(self->normal), (gz_vec3){0});
        m.value = gz_dot(gz_sub(x[0], gz_load3(self->origin)), m.gradients[0]);
    } else if (variant == TO_TARGET) {
        measure_way(gz_sub(gz_load3(self->targets.values + 3 * element), x[0]), false,
                    gz_v3(-1, 0, 0), &m);
    } else {
        measure_way(gz_sub(x[1], x[0]), variant == SQUARED_DISTANCE,
                    gz_unit_or(gz_v3(1, 1, 1), x[0]), &m);
    }
    m.value -= element < self->rest.count ? self->rest.values[element] : 0;
    return m;
}

static void apply(gz_mapping *mapping) {
    const measuring *self = (measuring *)mapping;
    for (size_t i = 0; i < mapping->output->size; i++) {
        const measure m = measure_element(self, i);
        gz_store3(mapping->output->x + 3 * i, gz_v3(m.value, 0, 0));
        for (size_t k = 0, at = i * mapping->row_length; k < mapping->row_length; k++, at++) {
            mapping->entries[at] =
                (gz_jacobian_entry){mapping->input,
                                    self->corners.values[at] * gz_slots_per_point(mapping->input),
                                    {{m.gradients[k]}}};
        }
    }
    gz_map_velocities(mapping);
}

/* Stabilised, it counts only while the force shrinks the measure, when it stiffens. */
static void add_stiffness(const gz_mapping *mapping, const double *forces, gz_mat3 *blocks) {
    const measuring *self = (const measuring *)mapping;
    const size_t slots = gz_slots_per_point(mapping->input), width = mapping->row_length,
                 n = width * slots;
    for (size_t element = 0; element < mapping->output->size; element++) {
        const double force = forces[3 * element];
        if (force == 0 || (force > 0 && self->stiffness == STABILISED_STIFFNESS)) {
            continue;
        }
        const measure m = measure_element(self, element);
        for (size_t i = 0; i < width; i++) {
            for (size_t j = 0; j < width; j++) {
                gz_add_block(blocks +
                                 mapping->stencil.places[(element * n + i * slots) * n + j * slots],
                             gz_mat3_scale(m.second[i][j], force));
            }
        }
    }
}

static graze_status find_corners(measuring *self, gz_component *component, gz_arena *arena) {
    const int variant = component->builder->variant;
    const gz_state *input = self->base.mapping.input;
    if (width_of(variant) > 1) {
        const gz_cell_kind kind = variant == VOLUME ? GZ_TETRAHEDRA
                                  : variant == AREA ? GZ_TRIANGLES
                                                    : GZ_EDGES;
        const gz_topology *topology;
        GZ_TRY(gz_require_topology(component, self->topology, NULL, &topology));
        self->corners = topology->mesh.cells[kind];
        return self->corners.count
                   ? gz_check_points(component, gz_cells_name(kind), self->corners, input)
                   : gz_refuse(component, "its topology has no %s", gz_cells_name(kind));
    }
    const size_t count = variant == TO_PLANE ? input->size : self->targets.count / 3;
    if (self->corners.count > count) {
        return gz_refuse(component, "it has %zu \"indices\" for %zu \"targetPositions\"",
                         self->corners.count, count);
    }
    uint32_t *points = gz_index_range(arena, 0, (uint32_t)count);
    GZ_NEED(points);
    for (size_t i = 0; i < self->corners.count; i++) {
        points[i] = self->corners.values[i];
    }
    self->corners = (graze_indices){points, count};
    return gz_check_points(component, "indices", self->corners, input);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    measuring *self = instance;
    gz_mapping *mapping = &self->base.mapping;
    const int variant = component->builder->variant;
    GZ_TRY(find_mapped_states(&self->base, component, engine));
    if (mapping->output->axes != GZ_ON_LINE || mapping->input->kind == GZ_VEC6) {
        return gz_refuse(component, "it maps points or frames to a Vec1 state");
    }
    GZ_TRY(find_corners(self, component, &engine->arena));
    const uint32_t width = width_of(variant);
    const size_t count = self->corners.count / width;
    if (variant == DISTANCE && self->rest.count != count) {
        double *lengths = GZ_NEW(&engine->arena, double, count);
        GZ_NEED(lengths);
        self->rest.count = 0;
        for (size_t i = 0; !self->absolute && i < count; i++) {
            lengths[i] = measure_element(self, i).value;
        }
        self->rest = (graze_reals){lengths, count};
    }
    GZ_TRY(gz_use_jacobian(&engine->arena, mapping, count, width));
    mapping->apply = apply;
    self->stiffness %= STABILISED_STIFFNESS + 1;
    if (self->stiffness != NO_STIFFNESS) {
        mapping->stencil = (gz_stencil){self->corners.values, (uint32_t)count, .width = width};
        mapping->add_stiffness = add_stiffness;
    }
    if (variant == TO_PLANE && self->base.maps_rest &&
        gz_peek(mapping->output->source->node, GZ_ROLE_FORCE, GZ_IN_NODE)) {
        gz_warn(component, "it heeds \"applyRestPosition\"; in SOFA its output is at rest at zero");
    }
    self->base.keeps_rest = true;
    return finish_mapping(&self->base, engine, count);
}

#define ROW(...) GRAZE_ATTRIBUTE(measuring, __VA_ARGS__)
#define CURVED_ATTRIBUTES                                                                                        \
    MAPPING_ATTRIBUTES(measuring),                                                                               \
        ROW(stiffness, "geometricStiffness", GRAZE_CHOICE, "Stabilized",                                         \
            "Whether the turning of its gradients enters the stiffness: never, always, or where that stiffens.", \
            .choices = "None Exact Stabilized 0 1 2")
#define ELEMENT_ATTRIBUTES CURVED_ATTRIBUTES, GZ_TOPOLOGY_LINK(measuring, topology)

static const graze_attribute element_attributes[] = {ELEMENT_ATTRIBUTES};
static const graze_attribute distance_attributes[] = {
    ELEMENT_ATTRIBUTES,
    ROW(rest, "restLengths", GRAZE_REALS, NULL,
        "Taken from each length. Without it: the first lengths.", .unit = "m"),
    ROW(absolute, "computeDistance", GRAZE_BOOL, "0",
        "Without restLengths: take nothing from them."),
};
static const graze_attribute target_attributes[] = {
    CURVED_ATTRIBUTES,
    ROW(corners, "indices", GRAZE_INDICES, NULL, "The point of each target. Without it: in order."),
    ROW(targets, "targetPositions", GRAZE_REALS, NULL, "The targets.", .width = 3, .unit = "m"),
    ROW(rest, "restLengths", GRAZE_REALS, NULL, "Taken from each distance.", .unit = "m"),
};
static const graze_attribute plane_attributes[] = {
    MAPPING_ATTRIBUTES(measuring),
    ROW(normal, "planeNormal", GRAZE_REAL, "0 0 1", "Towards positive distances.", .width = 3,
        .flags = GRAZE_NOT_ALL_ZERO),
    ROW(origin, "planePoint", GRAZE_REAL, "0 0 0", "A place on the plane.", .width = 3,
        .unit = "m"),
};

#define MEASURE(symbol, name, summary, table, kind)                                                \
    GZ_COMPONENT(symbol, measuring, name, NULL, summary, table, .role = GZ_ROLE_MAPPING,           \
                 .prepare = prepare_mapping, .flags = GZ_ANY_TEMPLATE, .variant = (kind),          \
                 .build = build)

MEASURE(distance_mapping, "DistanceMapping", "How much each edge has lengthened.",
        distance_attributes, DISTANCE);
MEASURE(square_distance_mapping, "SquareDistanceMapping", "The squared length of each edge.",
        element_attributes, SQUARED_DISTANCE);
MEASURE(target_distance_mapping, "DistanceFromTargetMapping",
        "The distance of points from fixed targets.", target_attributes, TO_TARGET);
MEASURE(plane_distance_mapping, "DistanceToPlaneMapping",
        "The signed distance of each point from a plane.", plane_attributes, TO_PLANE);
MEASURE(area_mapping, "AreaMapping", "The area of each triangle.", element_attributes, AREA);
MEASURE(volume_mapping, "VolumeMapping", "The signed volume of each tetrahedron.",
        element_attributes, VOLUME);
