/* The projective constraints. */
#include <graze/plugin.h>

extern const graze_component fixed_points, partly_fixed_points;

GRAZE_PLUGIN(&fixed_points, &partly_fixed_points);
