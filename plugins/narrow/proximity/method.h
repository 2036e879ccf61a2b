/* What SOFA's four intersection methods share: they differ in a table of tests and a few options.
 */
#pragma once

#include <graze/intersection.h>

/* Points, lines, triangles and spheres: the first kinds of model. */
enum {
    TABLED_KINDS = GRAZE_SPHERES + 1
};

/* The bits of a model's `owners`, for corner 0 and the edge from it. */
enum {
    OWNS_CORNER = 1,
    OWNS_EDGE = 8,
};

/* A sphere counts as its centre. "Inside" tests drop a nearest point on the element's border. */
typedef enum element_test {
    NO_TEST,
    POINT_POINT,
    LINE_POINT,
    INSIDE_LINE_POINT,
    INSIDE_LINE_LINE,
    INSIDE_TRIANGLE_POINT,
    OWNED_TRIANGLE_POINT,
    OWNED_TRIANGLE_LINE,
    OWNED_TRIANGLE_TRIANGLE,
    PIERCED_TRIANGLE,
    SOLIDS, /* Exact distances and manifolds, for boxes, capsules and the like. */
} element_test;

typedef enum method_kind {
    DISCRETE,
    MIN_PROXIMITY,
    NEW_PROXIMITY,
    LOCAL_MIN_DISTANCE,
} method_kind;

typedef struct cone_filter {
    bool on;
    double angle, factor;
} cone_filter;

typedef struct method {
    double alarm_distance, contact_distance; /* The host reads them. */
    method_kind kind;
    uint8_t tests[TABLED_KINDS][TABLED_KINDS]; /* An element_test, by the first kind and second. */
    double parallel_limit, end_margin;         /* Of INSIDE_LINE_LINE. */
    bool sphere_triangle, point_point, line_point, line_line, surface_normals, external_filters;
    cone_filter cones;
    graze_simd simd;
} method;

/* The test for two models in this order. */
element_test test_between(const method *self, const graze_model *a, const graze_model *b);
/* The two functions of a graze_intersection. */
uint32_t order_models(const void *instance, const graze_model *a, const graze_model *b);
void test_elements(const void *instance, const graze_candidates *candidates,
                   graze_contact_sink *contacts);

/* The test SOLIDS. */
void test_solids(const graze_candidates *candidates, graze_contact_sink *contacts);

/* SOFA's id for a contact between like elements: the one in the larger model. */
static inline uint32_t id_in_larger(const graze_model *a, const graze_model *b, graze_pair pair) {
    return a->element_count > b->element_count ? pair.a : pair.b;
}

/* A sphere that a MechanicalObject carries on a frame, not on a point. */
static inline bool is_rigid_sphere(const graze_model *model) {
    return model->kind == GRAZE_SPHERES && model->vertex_stride == 7;
}

static inline graze_vec3 negated(graze_vec3 a) {
    return graze_v3(-a.x, -a.y, -a.z);
}

static inline double squared_length(graze_vec3 a) {
    return graze_dot(a, a);
}
