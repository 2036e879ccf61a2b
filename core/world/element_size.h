/* The length, area or volume of one element of a mesh. */
#pragma once

#include "base/vec3.h"
#include "world/mesh.h"

/* The points stand `stride` numbers apart. Quads and hexahedra are cut into simplices. */
double gz_element_size(gz_cell_kind kind, const uint32_t *corners, const double *points,
                       size_t stride);
/* The shape functions, at a place given along the edges from the first corner. */
void gz_corner_weights(gz_cell_kind kind, gz_vec3 at, double *weights);
