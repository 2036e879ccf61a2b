/* Components that select or derive lists while a scene loads. */
#include <graze/plugin.h>

extern const graze_component box_region, plane_region, sphere_region, transform_engine;

GRAZE_PLUGIN(&box_region, &plane_region, &sphere_region, &transform_engine);
