/* Points sorted along their longest axis, to find those near a place while loading. */
#pragma once

#include "base/vec3.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct sorted_point {
    double key;
    gz_vec3 point;
    uint32_t index;
} sorted_point;

typedef struct sorted_points {
    sorted_point *points; /* Release with gz_free. */
    size_t count;
    int axis;
} sorted_points;

/* There must be at least one point. False if memory runs out. */
bool sort_points(const double *points, size_t stride, size_t count, sorted_points *sorted);
/* The place of the first point whose key is not below `key`. */
size_t first_point_from(const sorted_points *sorted, double key);
/* Of two that are as near, the one with the lower index. */
const sorted_point *nearest_point(const sorted_points *sorted, gz_vec3 point);
