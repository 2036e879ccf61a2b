/* ConvexIntersection: exact distances and manifolds between the elements of any two models. */
#pragma once

#include "collision/index.h"
#include "recent_searches.h"

/* All that most tests need of a model, in one cache line. */
typedef struct convex_model {
    const double *frame; /* The pose of its one shape, where that stands somewhere as it is. */
    gz_shape shape;
    const gz_surface *surface;    /* If it has triangles. */
    const gz_concave_mesh *rigid; /* If those are placed. */
} convex_model;

typedef struct convex_method {
    gz_intersection base;
    convex_model *models; /* By slot. */
    size_t capacity;
    GZ_ARRAY(model_searches) searches; /* By slot, from the first rigid mesh on. */
    uint64_t editions;
    graze_simd simd;
} convex_method;

/* The `test` and `thin` of a gz_intersection. If one model alone has triangles, it comes first. */
bool convex_test(const gz_intersection *base, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts);
size_t convex_thin(const gz_intersection *base, const gz_model *a, const gz_model *b,
                   gz_contact *contacts, size_t count);

/* After a model is added or changed. */
graze_status renew_searches(convex_method *self, const gz_index *index, uint32_t slot);
/* Its `takes_whole`, and the test for those pairs: a rigid mesh, and another or a placed solid. */
bool convex_takes_whole(const gz_intersection *base, const gz_model *a, const gz_model *b);
bool test_rigid_mesh(const convex_method *self, const gz_model *a, const gz_model *b,
                     gz_contacts *contacts);
