/* The projective constraints. */
#include <graze/plugin.h>

extern const graze_component fixed_points, partly_fixed_points, fixed_translation, fixed_rotation,
    fixed_plane, on_plane, on_line, on_direction, on_point, attached, keyed_movement,
    keyed_velocity, oscillator, parabola, affine_movement;

GRAZE_PLUGIN(&fixed_points, &partly_fixed_points, &fixed_translation, &fixed_rotation, &fixed_plane,
             &on_plane, &on_line, &on_direction, &on_point, &attached, &keyed_movement,
             &keyed_velocity, &oscillator, &parabola, &affine_movement);
