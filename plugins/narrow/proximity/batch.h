/* A few candidates of two models on their way to contacts. */
#pragma once

#include "nearest.h"

enum {
    BATCH_SIZE = 8 * PROBE_LANES, /* So that every list of probes has room for its padding. */
    MOST_PROBES = 9 * BATCH_SIZE, /* Every edge of a triangle against every edge of another. */
};

typedef struct batch {
    const method *rules;
    element_test test;
    const gz_model *a, *b;
    point_source of_a, of_b;
    double reach;
    const gz_element_pair *candidates;
    size_t count;
    gz_contacts *contacts;
} batch;

/* Whose feature comes first in a probe. */
typedef enum probe_order {
    A_FIRST,
    B_FIRST,
} probe_order;

/* Each adds contacts, and is false if memory runs out. */

bool run_probes(const batch *self, element_test test, probe_order order, probe *probes,
                size_t count);
/* The tests that have a file of their own. */
bool test_triangle_line(const batch *self);
bool test_triangle_triangle(const batch *self);
bool test_piercing(const batch *self);

/* A unit. */
static inline gz_vec3 face_normal(const gz_model *model, const uint32_t corners[3]) {
    const gz_vec3 first = gz_model_vertex(model, corners[0]);
    return gz_unit_or(gz_cross(gz_sub(gz_model_vertex(model, corners[1]), first),
                               gz_sub(gz_model_vertex(model, corners[2]), first)),
                      gz_v3(1, 0, 0));
}
