/* The convex hull of a set of points, with coplanar triangles merged into polygons. */
#pragma once

#include "base/buckets.h"
#include "geometry/shape.h"

typedef struct gz_hull_face {
    gz_vec3 normal;        /* Unit, outwards. */
    double offset;         /* The hull lies where normal . x <= offset. */
    uint32_t first, count; /* In `corners`, anticlockwise from outside. */
} gz_hull_face;

struct gz_hull {
    const gz_vec3 *vertices; /* Some of the given points, unmoved. */
    const gz_hull_face *faces;
    const uint32_t *corners;
    uint32_t vertex_count, face_count;
    /* 0: a point; 1: a segment, with no face; 2: a polygon, with two opposite faces; 3: a solid. */
    uint32_t dimension;
    double radius;         /* To the farthest vertex from the origin. */
    gz_vec3 middle;        /* The mean of the vertices. */
    gz_buckets neighbours; /* Of each vertex, along edges and across faces. */
    gz_buckets faces_at;   /* Each vertex's faces. */
    uint32_t starts[8];    /* The farthest vertex into each octant. */
};

/* `points` has 3 numbers for each of `count`. The hull is put in `arena`. GRAZE_BAD_INPUT, which is
 * not reported, if there is no point, or one that is not finite or is beyond 1e50. */
graze_status gz_hull_build(gz_arena *arena, const double *points, size_t count,
                           const gz_hull **hull);

/* A vertex that is farthest along `direction`. */
uint32_t gz_hull_support(const gz_hull *hull, gz_vec3 direction);
