/* Where a segment, or a convex shape that moves along one, first meets a convex shape. */
#pragma once

#include "geometry/convex/distance.h"

/* The points from + t * along, for t from 0 to 1. */
typedef struct gz_ray {
    gz_vec3 from, along;
} gz_ray;

typedef struct gz_first_touch {
    double fraction;
    gz_vec3 position; /* On the shape that was met. */
    gz_vec3 normal;   /* Unit, out of that shape. */
} gz_first_touch;

/* Both are false if there is no touch up to the fraction `limit`, which changes no other result.
 * What starts inside touches at 0; what starts on the surface, only if it heads inwards. */

/* From inside, the normal points back along the ray. */
bool gz_cast_ray(const gz_ray *ray, const gz_convex *solid, double limit, gz_first_touch *touch);
/* `moving` does not turn, and is no plane. From an overlap, the normal is its shortest way out. */
bool gz_cast_shape(const gz_convex *moving, gz_vec3 along, const gz_convex *fixed, double limit,
                   gz_first_touch *touch);
