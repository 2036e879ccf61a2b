/* The surface of a deformable body. */
#pragma once

#include "output/cells.h"

typedef struct gz_surface {
    GZ_ARRAY(uint32_t) triangles, quads;
} gz_surface;

/* Appends the faces that only one of the mesh's tetrahedra or hexahedra has. */
graze_status gz_find_surface(gz_mesh mesh, gz_surface *surface);
void gz_surface_free(gz_surface *surface);
/* Whether a triangle model goes around a volume, holes or not, unlike a patch on one side. */
bool gz_wraps_a_volume(const gz_model *model);
