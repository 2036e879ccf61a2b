/* The spring force fields. */
#include <graze/plugin.h>

extern const graze_component joint_springs, listed_springs, mesh_springs, grid_springs,
    triangular_bending, triangle_bending, quadular_bending, quad_bending, linear_bending,
    rest_shape_springs;

GRAZE_PLUGIN(&listed_springs, &mesh_springs, &grid_springs, &triangular_bending, &triangle_bending,
             &quadular_bending, &quad_bending, &linear_bending, &rest_shape_springs,
             &joint_springs);
