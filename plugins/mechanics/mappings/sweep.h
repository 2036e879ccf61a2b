/* Points sorted along their longest axis, to find those near a place while loading. */
#pragma once

#include "base/vec3.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct swept_point {
    double key;
    gz_vec3 point;
    uint32_t index;
} swept_point;

typedef struct point_sweep {
    swept_point *points; /* Release with gz_free. */
    size_t count;
    int axis;
} point_sweep;

/* There must be at least one point. False if memory runs out. */
bool sweep_points(const double *points, size_t stride, size_t count, point_sweep *sweep);
/* The place of the first point whose key is not below `key`. */
size_t sweep_from(const point_sweep *sweep, double key);
/* Of two that are as near, the one with the lower index. */
const swept_point *nearest_in_sweep(const point_sweep *sweep, gz_vec3 point);
