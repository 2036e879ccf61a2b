/* The loads on a topology's edges and faces. */
#include <graze/plugin.h>

extern const graze_component triangle_pressure, quad_pressure, edge_pressure, surface_pressure,
    fluid_pressure;

GRAZE_PLUGIN(&triangle_pressure, &quad_pressure, &edge_pressure, &surface_pressure,
             &fluid_pressure);
