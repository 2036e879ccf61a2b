/* The face, edge or point that a convex shape turns towards a direction. */
#pragma once

#include "geometry/convex/convex.h"

enum {
    GZ_FEATURE_CORNERS = 32
};

typedef struct gz_corner {
    gz_vec3 at;
    uint32_t id; /* The same in every feature that has this corner. */
} gz_corner;

struct gz_feature {
    int count;      /* 1 for a point, 2 for an edge, and more for a face. */
    gz_vec3 normal; /* Of a face: outwards, with the corners anticlockwise about it. */
    gz_corner corners[GZ_FEATURE_CORNERS];
};

/* A face if its normal is within `least_cosine` of the unit `direction`, else the levellest edge
 * at the farthest point. Corners are on the surface, and from `origin`. Not for a plane. */
static inline void gz_find_feature(const gz_convex *shape, gz_vec3 direction, double least_cosine,
                                   gz_vec3 origin, gz_feature *feature) {
    feature->count = 0;
    feature->normal = gz_v3(0, 0, 0);
    gz_shape_types[shape->kind]->feature(shape, direction, least_cosine,
                                         gz_sub(shape->center, origin), feature);
}
