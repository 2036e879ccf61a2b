/* ConvexIntersection: exact distances and manifolds between the elements of any two models. */
#pragma once

#include "geometry/surface.h"
#include "stages/collision.h"

typedef struct convex_method {
    gz_intersection base;
    const gz_model *models;      /* The world's. */
    const gz_surface **surfaces; /* For each of them that has triangles. */
} convex_method;

/* The `test` and `thin` of a gz_intersection. If one model alone has triangles, it comes first. */
bool convex_test(const gz_intersection *base, const gz_model *a, const gz_model *b,
                 const gz_element_pair *candidates, size_t count, gz_contacts *contacts);
size_t convex_thin(const gz_intersection *base, const gz_model *a, const gz_model *b,
                   gz_contact *contacts, size_t count);
