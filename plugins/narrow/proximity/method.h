/* What SOFA's four intersection methods share: they differ in a table of tests and a few options.
 */
#pragma once

#include "collision/index.h"

/* Points, lines, triangles and spheres: the first kinds of gz_shape_kind. */
enum {
    TABLED_KINDS = GZ_SPHERE + 1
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

/* What the models near a point model mean for it. */
typedef struct point_context {
    bool has_cones;    /* There is a line model at or above its node, and the filter is on. */
    bool beside_faces; /* Its node has lines or triangles that self-collide. */
} point_context;

typedef struct method {
    gz_intersection stage;
    method_kind kind;
    uint8_t tests[TABLED_KINDS][TABLED_KINDS]; /* An element_test, by the first kind and second. */
    double parallel_limit, end_margin;         /* Of INSIDE_LINE_LINE. */
    bool sphere_triangle, point_point, line_point, line_line, surface_normals, external_filters;
    cone_filter cones;
    graze_simd simd;
    const gz_engine *engine;
    GZ_ARRAY(point_context) points; /* By slot, for point models. */
} method;

static inline const gz_adjacency *adjacency_of(const method *self, const gz_model *mesh) {
    return &self->engine->index->meshes.items[mesh->index]->adjacency;
}

/* The test for two models in this order. */
element_test test_between(const method *self, const gz_model *a, const gz_model *b);
/* The two functions of a gz_intersection. */
gz_pair_order order_models(const gz_intersection *stage, const gz_model *a, const gz_model *b);
bool test_elements(const gz_intersection *stage, const gz_model *a, const gz_model *b,
                   const gz_element_pair *candidates, size_t count, gz_contacts *contacts);

/* The test SOLIDS. */
bool test_solids(const method *self, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts);

/* SOFA's id for a contact between like elements: the one in the larger model. */
static inline uint32_t id_in_larger(const gz_model *a, const gz_model *b, gz_element_pair pair) {
    return a->element_count > b->element_count ? pair.a : pair.b;
}

/* A sphere that a MechanicalObject carries on a frame, not on a point. */
static inline bool is_rigid_sphere(const gz_model *model) {
    return model->kind == GZ_SPHERE && !(model->flags & GZ_MODEL_PLACED) &&
           model->state->kind == GZ_RIGID3;
}
