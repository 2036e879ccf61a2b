/* The volumes, centres and second moments of polyhedra. */
#pragma once

#include "geometry/shape.h"

gz_moments gz_hull_moments(const gz_shape *shape);
/* 3 numbers to a vertex, and 3 corners to a triangle. */
gz_moments gz_mesh_moments(const double *vertices, const uint32_t *corners, uint32_t triangles);
