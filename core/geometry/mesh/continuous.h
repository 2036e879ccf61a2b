/* When moving vertices, edges and triangles first touch. Each point moves in a straight line from
 * time 0 to time 1. Rounding can cause a false hit or an early time, never a miss or a late one. */
#pragma once

#include "base/vec3.h"

#include <stdbool.h>

/* The vertex, then the triangle's three corners. `time` is set on a hit. */
bool gz_vertex_face_impact(const gz_vec3 start[4], const gz_vec3 end[4], double *time);
/* The two ends of one edge, then those of the other. */
bool gz_edge_edge_impact(const gz_vec3 start[4], const gz_vec3 end[4], double *time);
