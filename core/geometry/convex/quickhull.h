/* The triangles of a solid hull, from the qhull library. */
#pragma once

#include "base/arena.h"
#include "base/status.h"

typedef struct gz_hull_triangle {
    uint32_t corners[3]; /* Indices of points, in either winding. */
    uint32_t neighbours[3];
} gz_hull_triangle;

/* The points should be about as wide, deep and high, and none far from the origin. */
graze_status gz_quickhull(gz_arena *arena, double *points, size_t count,
                          gz_hull_triangle **triangles, uint32_t *triangle_count);
