/* Which cells of a lattice a surface touches or encloses. */
#pragma once

#include "lattice.h"

/* The bits of a cell. One with neither of the first two is inside. */
enum {
    CELL_BOUNDARY = 1,
    CELL_OUTSIDE = 2,
    CELL_PIERCED = 4, /* Shifted by an axis: an edge passes through its lower face on that axis. */
};

/* Gives a byte for each cell, x fastest, or null if memory runs out. */
uint8_t *classify_cells(gz_arena *scratch, const gz_grid *grid, const gz_mesh *surface);
void mark_pierced_faces(const gz_grid *grid, const gz_mesh *surface, uint8_t *cells);
