/* The few contact points that hold two convex shapes steady against each other. */
#pragma once

#include "geometry/convex/distance.h"

enum {
    GZ_MANIFOLD_POINTS = 4,
    GZ_NEAREST_ID = 0x7FFFFFFF, /* Of a point that is no corner. */
};

typedef struct gz_manifold_point {
    gz_vec3 on_a;    /* In the world. Its partner on b is `distance` further along the normal. */
    double distance; /* The least of these is the shapes' signed distance. */
    uint32_t id;     /* Unique in the manifold, and kept while the shapes move little. */
} gz_manifold_point;

typedef struct gz_manifold {
    gz_vec3 normal; /* Unit, from a to b. */
    uint32_t count;
    gz_manifold_point points[GZ_MANIFOLD_POINTS];
    /* Whether the deepest point has taken a corner's place; and if so, the points before that. */
    bool reshaped;
    gz_manifold_point corners[GZ_MANIFOLD_POINTS];
} gz_manifold;

/* The points whose distance is at most `reach`; false if there is none. Any shapes but two planes.
 */
bool gz_find_manifold(const gz_convex *a, const gz_convex *b, double reach, gz_manifold *manifold);

/* The same for two balls, to the bit, with no shapes to place. */
static inline bool gz_balls_manifold(gz_vec3 a, double radius_a, gz_vec3 b, double radius_b,
                                     double reach, gz_manifold *manifold) {
    const gz_vec3 between = gz_sub(b, a);
    const double length = gz_length(between), radii = radius_a + radius_b;
    const gz_vec3 normal = length > 1e-150 ? gz_scale(between, 1 / length) : gz_v3(0, 1, 0);
    const gz_vec3 on_a = gz_add_scaled(gz_add_scaled(between, normal, -length), normal, radius_a);
    manifold->normal = normal;
    manifold->count = length <= reach + radii;
    manifold->points[0] = (gz_manifold_point){gz_add(a, on_a), length - radii, GZ_NEAREST_ID};
    return manifold->count > 0;
}

/* After that, for a solver: puts the corners back if the deepest point is hardly deeper. On a face
 * that lies flat it wanders round the rim, and a stack that stood on it would never be still. */
void gz_steady_manifold(gz_manifold *manifold);

/* As gz_find_manifold, for shapes whose distance is known. */
void gz_manifold_at(const gz_convex *a, const gz_convex *b, const gz_separation *nearest,
                    double reach, gz_manifold *manifold);
/* The points that face each other along a given unit normal, with their gaps along it. */
void gz_manifold_along(const gz_convex *a, const gz_convex *b, gz_vec3 normal, double reach,
                       gz_manifold *manifold);

static inline gz_vec3 gz_manifold_on_b(const gz_manifold *manifold, uint32_t point) {
    return gz_add_scaled(manifold->points[point].on_a, manifold->normal,
                         manifold->points[point].distance);
}
