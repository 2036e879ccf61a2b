/* The convex hull of points in a plane. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct gz_flat_point {
    double x, y;
    uint32_t index; /* The caller's. */
} gz_flat_point;

/* Sorts `points`, writes the corners anticlockwise to `outline`, which has room for 2 * `count`,
 * and returns how many there are. */
size_t gz_outline(gz_flat_point *points, size_t count, gz_flat_point *outline);
