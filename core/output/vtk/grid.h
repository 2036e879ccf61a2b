/* One step as a VTK unstructured grid: the states, the collision shapes and the contacts. */
#pragma once

#include "dynamics/results.h"
#include "output/cells.h"
#include "output/output.h"

/* Reused from frame to frame. A zeroed one is empty. */
typedef struct gz_vtk_grid {
    GZ_ARRAY(gz_vec3) points;
    GZ_ARRAY(float) velocities, forces, reactions; /* 3 numbers to a point. */
    GZ_ARRAY(float) point_stresses, cell_stresses;
    gz_stress_field field;
    GZ_ARRAY(int64_t) corners, ends;
    GZ_ARRAY(uint8_t) types, parts;
    GZ_ARRAY(uint32_t) owners;
    GZ_ARRAY(size_t) first_points, first_cells; /* Of each state. */
    double plane_half_size; /* It can grow only in a frame that has a new `epoch`. */
    uint64_t epoch;
    gz_tessellator tessellator;
} gz_vtk_grid;

graze_status gz_vtk_grid_fill(gz_vtk_grid *grid, const gz_engine *engine);
/* As a .vtu file. */
void gz_vtk_grid_write(const gz_vtk_grid *grid, gz_output *output);
void gz_vtk_grid_free(gz_vtk_grid *grid);
