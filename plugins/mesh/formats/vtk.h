/* What VTK's legacy and XML formats share: lists of cells, and the types of numbers. */
#pragma once

#include "parser.h"

enum {
    VTK_POLY_VERTEX = 2,
    VTK_POLY_LINE = 4,
    VTK_TRIANGLE_STRIP = 6,
    VTK_POLYGON = 7,
    VTK_PIXEL = 8,
    VTK_VOXEL = 11,
    VTK_QUADRATIC_POLYGON = 36,
};

typedef struct vtk_cells {
    real_list connectivity;
    real_list ends;  /* Where each cell ends in the connectivity. */
    real_list types; /* Used if `type` is 0. */
    int type;
} vtk_cells;

/* Adds them to the mesh, with indices counted from `first_point`, and empties the lists. */
void add_vtk_cells(parser *in, vtk_cells *cells, size_t first_point);
void free_vtk_cells(vtk_cells *cells);
/* By its name in either format. An unknown one is a fault. */
number_type vtk_number_type(parser *in, gz_word name);
void append_values(parser *in, number_type type, size_t count, real_list *list);

void read_vtk_xml(parser *in);
