/* Cutting a surface of triangles open along a path. */
#pragma once

#include "base/vec3.h"
#include "world/mesh_edit.h"

typedef struct incision {
    graze_indices triangles;
    const double *points; /* The shape that the path is drawn on: `stride` numbers to a point. */
    uint32_t point_count;
    size_t stride;
    /* As a barycentric weight, how near the path must come to a corner or an edge to be moved onto
     * it: anywhere, and on the border, which includes the lips of earlier cuts. */
    double snap, border_snap;
} incision;

/* The triangle nearest to `point`, with the weights of the nearest place in it. It is `only`,
 * unless that is GZ_NONE. There must be a triangle. */
uint32_t nearest_triangle(const incision *how, gz_vec3 point, uint32_t only, double weights[3]);
/* The edit that splits the triangles along the straight ways between the points of `path`, and
 * parts the two sides. `reached` counts the points that it got to. */
graze_status incise(const incision *how, const gz_vec3 *path, size_t count, gz_arena *arena,
                    gz_mesh_edit *edit, size_t *reached);
