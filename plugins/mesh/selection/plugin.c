/* Components that select or derive lists. */
#include <graze/plugin.h>

extern const graze_component box_region, plane_region, sphere_region, pair_region, subset_region,
    mesh_region, transform_engine, mesh_merger, point_merger, point_picker, value_setter,
    list_joiner, proximity_region, affine_engine;

GRAZE_PLUGIN(&box_region, &plane_region, &sphere_region, &pair_region, &subset_region, &mesh_region,
             &transform_engine, &mesh_merger, &point_merger, &point_picker, &value_setter,
             &list_joiner, &proximity_region, &affine_engine);
