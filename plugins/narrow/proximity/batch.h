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
    const graze_model *a, *b;
    point_source of_a, of_b;
    double reach;
    const graze_pair *candidates;
    size_t count;
    graze_contact_sink *contacts;
} batch;

/* Whose feature comes first in a probe. */
typedef enum probe_order {
    A_FIRST,
    B_FIRST,
} probe_order;

/* Each adds contacts. */

void run_probes(const batch *self, element_test test, probe_order order, probe *probes,
                size_t count);
/* The tests that have a file of their own. */
void test_triangle_line(const batch *self);
void test_triangle_triangle(const batch *self);
void test_piercing(const batch *self);

/* A unit. */
static inline graze_vec3 face_normal(const graze_model *model, const uint32_t corners[3]) {
    const graze_vec3 first = graze_vertex_of(model, corners[0]);
    return graze_unit_or(graze_cross(graze_minus(graze_vertex_of(model, corners[1]), first),
                                     graze_minus(graze_vertex_of(model, corners[2]), first)),
                         graze_v3(1, 0, 0));
}
