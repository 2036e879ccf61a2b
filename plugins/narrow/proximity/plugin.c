/* SOFA's intersection methods: their attributes, and the test that each has for two elements. */
#include "cones.h"

static void set_point_tests(method *self, element_test for_points, element_test for_lines,
                            element_test for_triangles) {
    self->tests[GRAZE_POINTS][GRAZE_POINTS] = self->tests[GRAZE_SPHERES][GRAZE_POINTS] =
        (uint8_t)for_points;
    self->tests[GRAZE_LINES][GRAZE_POINTS] = self->tests[GRAZE_LINES][GRAZE_SPHERES] =
        (uint8_t)for_lines;
    self->tests[GRAZE_TRIANGLES][GRAZE_POINTS] = self->tests[GRAZE_TRIANGLES][GRAZE_SPHERES] =
        (uint8_t)for_triangles;
}

/* Both limits are SOFA's own for each method: they decide which contacts a scene gets. */
static void set_line_test(method *self, double parallel_limit, double end_margin) {
    self->tests[GRAZE_LINES][GRAZE_LINES] = INSIDE_LINE_LINE;
    self->parallel_limit = parallel_limit;
    self->end_margin = end_margin;
}

static uint32_t needs(const void *instance, const graze_model *model) {
    const method *self = instance;
    const uint32_t own = model->flags & GRAZE_MODEL_SELF_COLLIDES ? GRAZE_NEEDS_NEIGHBOURS : 0;
    if (model->kind == GRAZE_POINTS) {
        return own | (has_cones(self, model) ? GRAZE_NEEDS_NEIGHBOURS | GRAZE_NEEDS_FANS : 0);
    }
    if (model->kind == GRAZE_LINES) {
        return own | (self->cones.on ? GRAZE_NEEDS_WINGS : 0);
    }
    return self->kind == NEW_PROXIMITY ? GRAZE_NEEDS_OWNERS : 0;
}

static method *start(void *instance, const graze_host *host, method_kind kind) {
    method *self = instance;
    self->kind = kind;
    self->simd = host->simd;
    self->tests[GRAZE_SPHERES][GRAZE_SPHERES] = POINT_POINT;
    return self;
}

static graze_status create_discrete(void *instance, const graze_host *host) {
    start(instance, host, DISCRETE)->tests[GRAZE_TRIANGLES][GRAZE_LINES] = PIERCED_TRIANGLE;
    return GRAZE_OK;
}

static graze_status create_min(void *instance, const graze_host *host) {
    method *self = start(instance, host, MIN_PROXIMITY);
    if (self->sphere_triangle) {
        set_point_tests(self, POINT_POINT, INSIDE_LINE_POINT, INSIDE_TRIANGLE_POINT);
    }
    if (self->line_line) {
        set_line_test(self, 1e-15, 1e-6);
    }
    self->tests[GRAZE_POINTS][GRAZE_POINTS] = self->point_point ? POINT_POINT : NO_TEST;
    self->tests[GRAZE_LINES][GRAZE_POINTS] = self->line_point ? LINE_POINT : NO_TEST;
    self->tests[GRAZE_TRIANGLES][GRAZE_POINTS] = INSIDE_TRIANGLE_POINT;
    return GRAZE_OK;
}

static graze_status create_new(void *instance, const graze_host *host) {
    method *self = start(instance, host, NEW_PROXIMITY);
    set_point_tests(self, POINT_POINT, LINE_POINT, OWNED_TRIANGLE_POINT);
    set_line_test(self, 1e-12, 1e-6);
    self->tests[GRAZE_TRIANGLES][GRAZE_LINES] = OWNED_TRIANGLE_LINE;
    self->tests[GRAZE_TRIANGLES][GRAZE_TRIANGLES] = OWNED_TRIANGLE_TRIANGLE;
    return GRAZE_OK;
}

static graze_status create_local(void *instance, const graze_host *host) {
    method *self = start(instance, host, LOCAL_MIN_DISTANCE);
    set_point_tests(self, POINT_POINT, INSIDE_LINE_POINT, INSIDE_TRIANGLE_POINT);
    set_line_test(self, 1e-30, 1e-15);
    self->cones.on &= !self->external_filters;
    return GRAZE_OK;
}

#define DISTANCES                                                                                  \
    GRAZE_ATTRIBUTE(method, alarm_distance, "alarmDistance", GRAZE_REAL, "1",                      \
                    "Surfaces nearer than this have a contact.", .unit = "m",                      \
                    .flags = GRAZE_NOT_NEGATIVE | GRAZE_CHANGEABLE),                               \
        GRAZE_ATTRIBUTE(method, contact_distance, "contactDistance", GRAZE_REAL, "0.5",            \
                        "The gap that the response keeps between surfaces.", .unit = "m",          \
                        .flags = GRAZE_CHANGEABLE)

static const graze_attribute discrete_attributes[] = {
    GRAZE_IGNORE("alarmDistance contactDistance"),
};

static const graze_attribute min_attributes[] = {
    DISTANCES,
    GRAZE_ATTRIBUTE(method, sphere_triangle, "useSphereTriangle", GRAZE_BOOL, "1",
                    "Test spheres against points, lines and triangles."),
    GRAZE_ATTRIBUTE(method, point_point, "usePointPoint", GRAZE_BOOL, "1",
                    "Test points against points."),
    GRAZE_ATTRIBUTE(method, line_point, "useLinePoint", GRAZE_BOOL, "1",
                    "Test lines against points."),
    GRAZE_ATTRIBUTE(method, line_line, "useLineLine", GRAZE_BOOL, "1", "Test lines against lines."),
    GRAZE_ATTRIBUTE(method, surface_normals, "useSurfaceNormals", GRAZE_BOOL, "0",
                    "Give a point's contact with a triangle that triangle's normal.",
                    .flags = GRAZE_CHANGEABLE),
};

static const graze_attribute new_attributes[] = {
    DISTANCES,
    GRAZE_ATTRIBUTE(method, line_line, "useLineLine", GRAZE_BOOL, "0",
                    "Also test a triangle's edges against lines and other triangles' edges."),
};

static const graze_attribute local_attributes[] = {
    DISTANCES,
    GRAZE_ATTRIBUTE(method, cones.on, "filterIntersection", GRAZE_BOOL, "1",
                    "Keep only the contacts where the distance is locally least."),
    GRAZE_ATTRIBUTE(method, cones.angle, "angleCone", GRAZE_REAL, "0",
                    "Widens every point's and line's cone of directions by this cosine.",
                    .flags = GRAZE_CHANGEABLE),
    GRAZE_ATTRIBUTE(method, cones.factor, "coneFactor", GRAZE_REAL, "0.5",
                    "Widens a cone in proportion to the surface's curvature there.",
                    .flags = GRAZE_CHANGEABLE),
    GRAZE_ATTRIBUTE(method, external_filters, "useLMDFilters", GRAZE_BOOL, "0",
                    "Turns the filter off, as it does in SOFA."),
};

GRAZE_INTERSECTION_FINDER(finder, .traits = GRAZE_INTERSECTION_LAST, .order = order_models,
                          .test = test_elements, .needs = needs)

#define METHOD(symbol, name_, summary_, table, create_)                                            \
    static GRAZE_COMPONENT(symbol, method, finder, .name = (name_), .summary = (summary_),         \
                           GRAZE_ATTRIBUTES(table), .create = (create_), .flags = GRAZE_SOFA_TAG)

METHOD(discrete, "DiscreteIntersection",
       "Contacts between spheres that overlap, and where a line pierces a triangle.",
       discrete_attributes, create_discrete);
METHOD(min_proximity, "MinProximityIntersection",
       "Contacts between nearby points, lines, triangles and spheres.", min_attributes, create_min);
METHOD(new_proximity, "NewProximityIntersection",
       "Contacts between nearby elements, for meshes that have triangles alone.", new_attributes,
       create_new);
METHOD(local_min_distance, "LocalMinDistance",
       "Contacts where the distance is locally least: few enough for a constraint solver.",
       local_attributes, create_local);

GRAZE_PLUGIN(&discrete, &min_proximity, &new_proximity, &local_min_distance);
