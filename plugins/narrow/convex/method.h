/* ConvexIntersection: exact distances and manifolds between the elements of any two models. */
#pragma once

#include "collision/index.h"

/* All that most tests need of a model, in one cache line. */
typedef struct convex_model {
    const double *frame; /* The pose of its one shape, where that stands somewhere as it is. */
    gz_shape shape;
    const gz_surface *surface; /* If it has triangles. */
    char padding[8];
} convex_model;

typedef struct convex_method {
    gz_intersection base;
    convex_model *models; /* By slot. */
    size_t capacity;
} convex_method;

/* The `test` and `thin` of a gz_intersection. If one model alone has triangles, it comes first. */
bool convex_test(const gz_intersection *base, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts);
size_t convex_thin(const gz_intersection *base, const gz_model *a, const gz_model *b,
                   gz_contact *contacts, size_t count);
