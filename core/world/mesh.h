/* Points and the elements between them, as a file or a topology gives them. */
#pragma once

#include <graze/plugin.h>

/* Flat lists: 3 numbers to a point, and 2, 3, 4, 4 and 8 indices to an element. */
typedef struct gz_mesh {
    graze_reals points;
    graze_indices edges, triangles, quads, tetrahedra, hexahedra;
} gz_mesh;
