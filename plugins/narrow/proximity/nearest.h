/* The nearest points of vertices, edges and triangles, several pairs at a time. */
#pragma once

#include "method.h"

/* The vertices of a mesh, or the centres of spheres. */
typedef struct point_source {
    const double *x;
    size_t stride;
    const double *radii; /* Null for a mesh. */
    size_t radius_stride;
    bool placed; /* Then a point is at turn * x + shift. */
    graze_mat3 turn;
    graze_vec3 shift;
} point_source;

/* Two features. The first has the leading vertices, and the second the last one or two. */
typedef struct probe {
    uint32_t vertex[4];
    uint8_t candidate;
    uint8_t owned; /* For a triangle. */
    uint8_t part;  /* Tells apart the probes of one candidate. */
} probe;

typedef struct probe_hit {
    graze_vec3 on_first, on_second;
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
typedef size_t nearest_finder(const probing *terms, probe *probes, size_t count, probe_hit *hits);
nearest_finder find_nearest_scalar, find_nearest_avx2, find_nearest_avx512;

static inline nearest_finder *finder_for(graze_simd level) {
#ifdef __x86_64__
    if (level != GRAZE_SIMD_SCALAR) {
        return level == GRAZE_SIMD_AVX2 ? find_nearest_avx2 : find_nearest_avx512;
    }
#endif
    (void)level;
    return find_nearest_scalar;
}
