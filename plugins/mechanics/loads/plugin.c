/* The loads: forces that come from outside a body. */
#include <graze/plugin.h>

extern const graze_component constant_force, keyed_force, triangle_pressure, quad_pressure,
    edge_pressure, surface_pressure, fluid_pressure, plane_wall, sphere_wall, ellipsoid_wall,
    cone_wall, uniform_damping, diagonal_damping;

GRAZE_PLUGIN(&constant_force, &keyed_force, &triangle_pressure, &quad_pressure, &edge_pressure,
             &surface_pressure, &fluid_pressure, &plane_wall, &sphere_wall, &ellipsoid_wall,
             &cone_wall, &uniform_damping, &diagonal_damping);
