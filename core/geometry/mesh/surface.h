/* A triangle mesh as one surface, whose triangles know their neighbours. */
#pragma once

#include "geometry/convex/manifold.h"

typedef struct gz_surface {
    const uint32_t *corners; /* 3 to a triangle. */
    gz_buckets around;       /* The triangles at each vertex. */
    double radius;           /* Half the diagonal of its box. */
    /* 0 unless it is closed: then 1 if its triangles wind anticlockwise from outside, else -1. */
    double outwards;
    double skin; /* If closed: a depth under a triangle that is taken to be inside it. */
} gz_surface;

/* Where a surface's vertices now are. */
typedef struct gz_placed_surface {
    const gz_surface *surface;
    const double *vertices;
    size_t stride; /* Numbers from one vertex to the next. */
    gz_mat3 turn;
    gz_vec3 position;
} gz_placed_surface;

typedef struct gz_surface_source {
    const double *vertices;
    size_t stride;
    const uint32_t *corners;
    uint32_t vertex_count, triangle_count;
    bool rigid; /* Then vertices at one place stay there, and count as one. */
} gz_surface_source;

graze_status gz_surface_build(gz_arena *arena, const gz_surface_source *source,
                              gz_surface *surface);

/* As gz_find_manifold, from a triangle to any shape, but with no normal that points into a
 * neighbouring triangle: nothing catches on an inner edge. */
bool gz_surface_manifold(const gz_placed_surface *mesh, uint32_t triangle, const gz_convex *shape,
                         double reach, gz_manifold *manifold);
/* The same between two triangles. A closed mesh is solid inside to any mesh too large to fit in. */
bool gz_surfaces_manifold(const gz_placed_surface *a, uint32_t triangle_a,
                          const gz_placed_surface *b, uint32_t triangle_b, double reach,
                          gz_manifold *manifold);

/* Of an edge's two ends, the one with fewer triangles round it. */
static inline uint32_t gz_end_of_lower_valence(const gz_surface *surface, uint32_t u, uint32_t v) {
    const uint32_t *first = surface->around.first;
    return first[u + 1] - first[u] <= first[v + 1] - first[v] ? u : v;
}
