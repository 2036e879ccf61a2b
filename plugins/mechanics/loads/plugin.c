/* The loads: forces on points and frames that come from outside a body. */
#include <graze/plugin.h>

extern const graze_component constant_force, keyed_force, plane_wall, sphere_wall, ellipsoid_wall,
    cone_wall, uniform_damping, diagonal_damping;

GRAZE_PLUGIN(&constant_force, &keyed_force, &plane_wall, &sphere_wall, &ellipsoid_wall, &cone_wall,
             &uniform_damping, &diagonal_damping);
