/* A shape that is deep in a thin one topples over its contacts while they push it out. Its middle
 * may then pass through, and the way out is the other way. */
#pragma once

#include "geometry/convex/manifold.h"

static inline double gz_depth_of(const gz_manifold *manifold) {
    double depth = 0;
    for (uint32_t k = 0; k < manifold->count; k++) {
        depth = gz_max(depth, -manifold->points[k].distance);
    }
    return depth;
}

/* A cheap test that most manifolds fail. */
static inline bool gz_may_topple_through(const gz_convex *a, const gz_convex *b,
                                         const gz_manifold *manifold) {
    const double slight = 0.02;
    const double size =
        gz_min(a->hull ? a->hull->radius : a->size.x, b->hull ? b->hull->radius : b->size.x);
    return gz_depth_of(manifold) > slight * size && a->kind != GZ_PLANE && b->kind != GZ_PLANE;
}

/* If the smaller is in that danger, this replaces the manifold's points with one that holds its
 * middle, as the ball that fits in it would. */
bool gz_hold_middle(const gz_convex *a, const gz_convex *b, double reach, gz_manifold *manifold);
