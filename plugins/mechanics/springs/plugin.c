/* The spring force fields. */
#include <graze/plugin.h>

extern const graze_component listed_springs, mesh_springs, grid_springs;

GRAZE_PLUGIN(&listed_springs, &mesh_springs, &grid_springs);
