/* A convex shape that is known by a plugin's support function. */
#pragma once

#include "geometry/convex/hull.h"

#include <graze/shape.h>

enum {
    GZ_OUTLINE_RINGS = 16, /* Of latitude; each has twice as many directions. */
    GZ_OUTLINE_POINTS = (GZ_OUTLINE_RINGS + 1) * 2 * GZ_OUTLINE_RINGS,
};

/* What many shapes of the same sizes can share. */
typedef struct gz_supported_facts {
    gz_moments moments;
    double radius;
    const gz_hull *hull; /* Of its outline. */
} gz_supported_facts;

typedef struct gz_supported {
    /* First, as a gz_shape points to it. It stands in for the shape in pictures and in estimates
     * of size, never in a test. */
    gz_hull hull;
    const gz_supported_facts *facts;
    graze_shape functions;
    const void *instance;
} gz_supported;

extern const gz_shape_type gz_supported_type;

/* Its support points along a coarse grid of directions. It needs the functions alone. */
void gz_sample_outline(const gz_supported *shape, gz_vec3 outline[GZ_OUTLINE_POINTS]);
/* GRAZE_BAD_INPUT, which is not reported, unless the shape is finite and has a volume. */
graze_status gz_measure_supported(gz_arena *arena, const gz_supported *shape,
                                  const gz_vec3 outline[GZ_OUTLINE_POINTS],
                                  gz_supported_facts *facts);
