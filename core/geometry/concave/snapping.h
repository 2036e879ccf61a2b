/* Contacts that can be used again while two bodies barely move on each other, as in a persistent
 * manifold. They are found for the nearest pose on a fine grid, and then carried to the true one.
 * So they depend on the pose alone, and not on whether anything was remembered. */
#pragma once

#include "geometry/concave/mesh_contact.h"

/* With the two shapes, all that a search depends on. */
typedef struct gz_snapped_search {
    gz_pose pose;
    double travel, reach;
} gz_snapped_search;

/* False for a round guest, over which a contact travels with the least turn. */
bool gz_can_snap(const gz_mesh_pair *pair);
/* `beyond` is the reach less the travel. The result finds no less than these would. */
gz_snapped_search gz_snap_search(const gz_mesh_pair *pair, gz_mesh_scale scale, double travel,
                                 double beyond);
/* Carries points from the pose at which they were found to the pair's. Returns how many are left
 * within `reach`. */
uint32_t gz_carry_points(const gz_mesh_pair *pair, gz_pose found_at, double reach,
                         gz_mesh_point *points, uint32_t count);
