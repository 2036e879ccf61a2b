/* Regions of interest made of boxes, slabs and spheres. */
#include "base/elementary.h"
#include "base/sort.h"
#include "graph/sofa_scene.h"
#include "region.h"

typedef struct shapes {
    region region;
    graze_reals boxes, slabs, centres, radii;
    double direction[3], normal[3], edge_angle, triangle_angle;
    graze_reals hole;
    int32_t border_count;
    bool local_indices;
    int32_t most;  /* Points that it takes, of those in its spheres. */
    double cutoff; /* The farthest of those from its sphere's centre. */
} shapes;

static bool between(double x, double a, double b) {
    return x >= gz_min(a, b) && x <= gz_max(a, b);
}

static bool in_box(const double *box, gz_vec3 point) {
    return between(point.x, box[0], box[3]) && between(point.y, box[1], box[4]) &&
           between(point.z, box[2], box[5]);
}

/* Three corners of a parallelogram, and the thickness about its plane. With no thickness it is
 * the whole plane. */
static bool in_slab(const double *slab, gz_vec3 point) {
    const gz_vec3 first = gz_load3(slab), second = gz_load3(slab + 3), third = gz_load3(slab + 6);
    const gz_vec3 none = {0}, sides[2] = {gz_sub(second, first), gz_sub(third, second)};
    const gz_vec3 normal = gz_unit_or(gz_cross(sides[0], gz_sub(third, first)), none);
    for (int i = 0; i < 2 && slab[9] != 0; i++) {
        const gz_vec3 across = gz_unit_or(gz_cross(sides[i], normal), none);
        const double width = fabs(gz_dot(gz_sub(third, first), across));
        if (fabs(gz_dot(gz_sub(point, first), across)) > width ||
            fabs(gz_dot(gz_sub(point, third), across)) > width || width == 0) {
            return false;
        }
    }
    return fabs(gz_dot(gz_sub(point, first), normal)) <= fabs(slab[9] / 2);
}

static bool in_sphere(const shapes *self, size_t i, gz_vec3 point) {
    const double radius = self->radii.values[self->radii.count > 1 ? i : 0];
    return gz_length_squared(gz_sub(point, gz_load3(self->centres.values + 3 * i))) <=
           radius * radius;
}

static bool holds(const region *base, gz_vec3 point) {
    const shapes *self = (const shapes *)base;
    bool held = false;
    for (size_t i = 0; i < self->boxes.count && !held; i += 6) {
        held = in_box(self->boxes.values + i, point);
    }
    for (size_t i = 0; i < self->slabs.count && !held; i += 10) {
        held = in_slab(self->slabs.values + i, point);
    }
    for (size_t i = 0; i < self->centres.count / 3 && !held; i++) {
        held = in_sphere(self, i, point);
    }
    return held && !(self->hole.count && in_box(self->hole.values, point));
}

static bool admits(const region *base, gz_cell_kind kind, const uint32_t *corners) {
    const shapes *self = (const shapes *)base;
    const gz_vec3 none = {0}, start = region_point(base, corners[0]);
    const gz_vec3 edge = gz_sub(region_point(base, corners[1]), start);
    if (kind == GZ_EDGES && self->edge_angle > 0) {
        return fabs(gz_dot(gz_unit_or(edge, none), gz_unit_or(gz_load3(self->direction), none))) <
               fabs(gz_cos(self->edge_angle * GZ_PI / 180));
    }
    if (kind == GZ_TRIANGLES && self->triangle_angle > 0) {
        const gz_vec3 inward = gz_cross(gz_sub(region_point(base, corners[2]), start), edge);
        return gz_dot(gz_unit_or(inward, none), gz_unit_or(gz_load3(self->normal), none)) <
               gz_cos(self->triangle_angle * GZ_PI / 180);
    }
    return true;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    shapes *self = instance;
    if (self->radii.count != 1 && self->radii.count != self->centres.count / 3) {
        return gz_refuse(component, "there are %zu \"radii\" for %zu \"centers\"",
                         self->radii.count, self->centres.count / 3);
    }
    self->region.holds = holds;
    self->region.admits = admits;
    GZ_TRY(find_region_input(&self->region, component));
    GZ_TRY(apply_region(&self->region, engine));
    if (self->local_indices && self->region.stride != 3) {
        return gz_refuse(component, "\"localIndices\" takes points, and not frames");
    }
    return self->local_indices
               ? number_sides_apart(&self->region, &engine->arena, &self->border_count)
               : GRAZE_OK;
}

static graze_status build_boxes(void *instance, gz_component *component, gz_engine *engine) {
    static const double unit_box[6] = {0, 0, 0, 1, 1, 1};
    if (!gz_given(component, "box") && !gz_given(component, "orientedBox") &&
        !gz_given(component, "centers")) {
        ((shapes *)instance)->boxes = (graze_reals){unit_box, 6};
    }
    return build(instance, component, engine);
}

static size_t shape_count(const shapes *self) {
    return self->boxes.count / 6 + self->slabs.count / 10 + self->centres.count / 3;
}

/* For shapes of one kind. */
static bool one_shape_holds(const shapes *self, const uint32_t *corners, size_t count) {
    bool held = false;
    for (size_t i = 0; i < shape_count(self) && !held; i++) {
        held = true;
        for (size_t k = 0; k < count && held; k++) {
            const gz_vec3 point = region_point(&self->region, corners[k]);
            held = self->boxes.count   ? in_box(self->boxes.values + 6 * i, point)
                   : self->slabs.count ? in_slab(self->slabs.values + 10 * i, point)
                                       : in_sphere(self, i, point);
        }
    }
    return held;
}

/* What SOFA's SubsetTopology or PlaneROI would do otherwise, or null. */
static const char *difference_in_sofa(const shapes *self) {
    if (self->edge_angle > 0 || self->triangle_angle > 0) {
        return "ignores \"edgeAngle\" and \"triAngle\" on this tag";
    }
    if (!shape_count(self)) {
        return "takes every point if there is no \"plane\"";
    }
    if (shape_count(self) < 2) {
        return NULL;
    }
    if (self->boxes.count && self->centres.count) {
        return "ignores the boxes if there are spheres";
    }
    if (self->local_indices) {
        return "finds the border of the first box or sphere alone";
    }
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        const graze_indices inside = self->region.in.mesh.cells[kind];
        for (size_t i = 0; i < inside.count; i += gz_corner_count(kind)) {
            if (!one_shape_holds(self, inside.values + i, gz_corner_count(kind))) {
                return "leaves out an element that none of its shapes holds alone";
            }
        }
    }
    return NULL;
}

enum {
    PLANES,
    SUBSET,
};

/* SOFA's two tags that share no code with its other regions. */
static graze_status build_by_shape(void *instance, gz_component *component, gz_engine *engine) {
    region *base = instance;
    const bool first = !base->stride, subset = component->builder->variant == SUBSET;
    base->looks_above = true;
    GZ_TRY(subset ? follow_state_by_default(base, component) : GRAZE_OK);
    GZ_TRY((subset ? build_boxes : build)(instance, component, engine));
    const char *difference = first ? difference_in_sofa(instance) : NULL;
    if (difference && gz_sofa_could_run(component)) {
        gz_warn(component, "it selects otherwise than SOFA, which %s", difference);
    }
    return GRAZE_OK;
}

static graze_status build_pair(void *instance, gz_component *component, gz_engine *engine) {
    if (!gz_given(component, "includedBox") && gz_sofa_could_run(component)) {
        gz_warn_once(
            component,
            "without \"includedBox\" it takes all of the outer box; SOFA's then selects otherwise");
    }
    return build(instance, component, engine);
}

/* From the nearest centre whose sphere holds it. The last radius repeats. */
static double distance_within(const shapes *self, gz_vec3 point) {
    double least = INFINITY;
    for (size_t i = 0; self->radii.count && i < self->centres.count / 3; i++) {
        const double distance = gz_length(gz_sub(point, gz_load3(self->centres.values + 3 * i)));
        const double radius = self->radii.values[i < self->radii.count ? i : self->radii.count - 1];
        least = distance < radius ? gz_min(least, distance) : least;
    }
    return least;
}

static bool is_among_nearest(const region *base, gz_vec3 point) {
    return distance_within((const shapes *)base, point) <= ((const shapes *)base)->cutoff;
}

static graze_status build_nearest(void *instance, gz_component *component, gz_engine *engine) {
    shapes *self = instance;
    GZ_TRY(find_region_input(&self->region, component));
    const size_t count = self->region.input.points.count / self->region.stride;
    gz_keyed *order = GZ_NEW(&engine->arena, gz_keyed, 2 * count);
    GZ_NEED(order);
    size_t near = 0;
    for (uint32_t i = 0; i < count; i++) {
        const double distance = distance_within(self, region_point(&self->region, i));
        order[near] = (gz_keyed){gz_key_of_number(distance), i};
        near += isfinite(distance) != 0;
    }
    gz_sort_by_key(order, order + count, near);
    near = near < (size_t)self->most ? near : (size_t)self->most;
    self->cutoff =
        near ? distance_within(self, region_point(&self->region, order[near - 1].index)) : -1;
    self->region.holds = is_among_nearest;
    GZ_TRY(apply_region(&self->region, engine));
    if (self->region.in.points.count > near) {
        gz_warn(
            component,
            "it takes %zu points, as the last ones are equally near; SOFA takes some %zu of them",
            self->region.in.points.count, near);
    }
    return GRAZE_OK;
}

#define SLAB_HELP "For each: three corners of a parallelogram, and a thickness about its plane."

static const graze_attribute box_attributes[] = {
    GRAZE_ATTRIBUTE(shapes, boxes, "box", GRAZE_REALS, NULL,
                    "Two opposite corners for each box; the unit box if none is given.", .width = 6,
                    .unit = "m"),
    GRAZE_ATTRIBUTE(shapes, slabs, "orientedBox", GRAZE_REALS, NULL, SLAB_HELP, .width = 10,
                    .unit = "m"),
    REGION_ATTRIBUTES,
};

static const graze_attribute plane_attributes[] = {
    GRAZE_ATTRIBUTE(shapes, slabs, "plane", GRAZE_REALS, NULL, SLAB_HELP, .width = 10, .unit = "m"),
    REGION_ATTRIBUTES,
};

#define SPHERE_ATTRIBUTES                                                                          \
    GRAZE_ATTRIBUTE(shapes, centres, "centers", GRAZE_REALS, NULL, "The centres.", .width = 3,     \
                    .unit = "m"),                                                                  \
        GRAZE_ATTRIBUTE(shapes, radii, "radii", GRAZE_REALS, NULL,                                 \
                        "One radius, or one for each centre.", .unit = "m",                        \
                        .flags = GRAZE_NOT_NEGATIVE),                                              \
        GRAZE_ATTRIBUTE(shapes, direction, "direction", GRAZE_REAL, "0 0 0", "See edgeAngle.",     \
                        .width = 3),                                                               \
        GRAZE_ATTRIBUTE(shapes, edge_angle, "edgeAngle", GRAZE_REAL, "0",                          \
                        "If positive, leave out edges within this angle of direction.",            \
                        .unit = "degrees"),                                                        \
        GRAZE_ATTRIBUTE(shapes, normal, "normal", GRAZE_REAL, "0 0 0", "See triAngle.",            \
                        .width = 3),                                                               \
        GRAZE_ATTRIBUTE(                                                                           \
            shapes, triangle_angle, "triAngle", GRAZE_REAL, "0",                                   \
            "If positive, leave out triangles whose backs face within this angle of normal.",      \
            .aliases = "angle", .unit = "degrees")

static const graze_attribute sphere_attributes[] = {SPHERE_ATTRIBUTES, REGION_ATTRIBUTES};

static const graze_attribute subset_attributes[] = {
    GRAZE_ATTRIBUTE(shapes, boxes, "box", GRAZE_REALS, NULL,
                    "Two opposite corners for each box; the unit box if there is no box or sphere.",
                    .width = 6, .unit = "m"),
    SPHERE_ATTRIBUTES,
    GRAZE_ATTRIBUTE(
        shapes, local_indices, "localIndices", GRAZE_BOOL, "false",
        "Number the points of each side from 0, starting with those that the sides share."),
    GRAZE_ATTRIBUTE(shapes, border_count, "nbrborder", GRAZE_INT, NULL,
                    "How many points they share.", .flags = GZ_OUTPUT),
    REGION_ATTRIBUTES,
    GZ_LACKING("tetrahedraInput", ""),
};

static const graze_attribute pair_attributes[] = {
    GRAZE_ATTRIBUTE(shapes, boxes, "inclusiveBox", GRAZE_REALS, NULL,
                    "Two opposite corners of the outer box.", .width = 6, .unit = "m"),
    GRAZE_ATTRIBUTE(shapes, hole, "includedBox", GRAZE_REALS, NULL,
                    "Those of the box that is left out.", .width = 6, .unit = "m"),
    REGION_ATTRIBUTES,
    GZ_INERT("meshPosition"),
};

static const graze_attribute nearest_attributes[] = {
    GRAZE_ATTRIBUTE(shapes, centres, "centers", GRAZE_REALS, NULL, "The centres.", .width = 3,
                    .unit = "m"),
    GRAZE_ATTRIBUTE(shapes, radii, "radii", GRAZE_REALS, NULL, "The radii. The last repeats.",
                    .unit = "m"),
    GRAZE_ATTRIBUTE(shapes, most, "N", GRAZE_INT, "0", "How many points it takes.",
                    .flags = GRAZE_NOT_NEGATIVE),
    REGION_ATTRIBUTES,
};

GZ_COMPONENT(proximity_region, shapes, "ProximityROI", NULL,
             "Selects the points in spheres that are nearest to their centres.", nearest_attributes,
             .role = GZ_ROLE_SELECTION, .flags = GZ_ENGINE, .build = build_nearest);
GZ_COMPONENT(box_region, shapes, "BoxROI", NULL, "Selects the points and elements in boxes.",
             box_attributes, .role = GZ_ROLE_SELECTION, .flags = GZ_ENGINE, .build = build_boxes);
GZ_COMPONENT(plane_region, shapes, "PlaneROI", NULL, "Selects the points and elements in slabs.",
             plane_attributes, .role = GZ_ROLE_SELECTION, .flags = GZ_ENGINE,
             .build = build_by_shape, .variant = PLANES);
GZ_COMPONENT(sphere_region, shapes, "SphereROI", NULL,
             "Selects the points and elements in spheres.", sphere_attributes,
             .role = GZ_ROLE_SELECTION, .flags = GZ_ENGINE, .build = build);
GZ_COMPONENT(pair_region, shapes, "PairBoxROI", NULL, "Selects the points between two boxes.",
             pair_attributes, .role = GZ_ROLE_SELECTION, .flags = GZ_ENGINE, .build = build_pair);
GZ_COMPONENT(subset_region, shapes, "SubsetTopology", NULL,
             "Splits a mesh into what is in boxes or spheres, and the rest.", subset_attributes,
             .role = GZ_ROLE_SELECTION, .flags = GZ_ENGINE, .build = build_by_shape,
             .variant = SUBSET);
