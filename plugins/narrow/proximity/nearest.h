/* The nearest points of vertices, edges and triangles, several pairs at a time. */
#pragma once

#include "method.h"

/* The vertices of a mesh, or the centres of spheres. */
typedef struct point_source {
    const double *x;
    size_t stride;
    const gz_shape *spheres; /* Null for a mesh. */
    bool placed;             /* Then a point is at turn * x + shift. */
    gz_mat3 turn;
    gz_vec3 shift;
} point_source;

/* Two features. The first has the leading vertices, and the second the last one or two. */
typedef struct probe {
    uint32_t vertex[4];
    uint8_t candidate;
    uint8_t owned; /* For a triangle. */
    uint8_t part;  /* Tells apart the probes of one candidate. */
} probe;

typedef struct probe_hit {
    gz_vec3 on_first, on_second;
    double squared_distance;
    const probe *source;
} probe_hit;

typedef struct probing {
    element_test test; /* From POINT_POINT to OWNED_TRIANGLE_POINT. */
    const point_source *first, *second;
    double reach; /* Between the surfaces. */
    bool closed;  /* A hit may be at exactly the reach. */
    double parallel_limit, end_margin;
} probing;

enum {
    PROBE_LANES = 8 /* At the widest level. */
};

/* Writes the hits in order, and returns their number. It pads `probes` to a multiple of
 * PROBE_LANES, for which there must be room. */
GZ_DECLARE_KERNEL(size_t, find_nearest,
                  (const probing *terms, probe *probes, size_t count, probe_hit *hits));
