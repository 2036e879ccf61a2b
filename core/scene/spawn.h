/* What adds to a loaded scene and takes from it: the caller's fragments, Spawn and Despawn. */
#pragma once

#include "scene/simulation.h"

/* Tries copies of each Spawn of the load, and takes them back. */
graze_status gz_check_spawns(graze_simulation *simulation);
/* Before a step: adds the copies that are due, and more until each Spawn has added `least`. */
graze_status gz_spawn_copies(graze_simulation *simulation, uint32_t least);
/* After a step: removes the bodies that have left a Despawn's box. */
graze_status gz_despawn_bodies(graze_simulation *simulation);
/* Changes nothing if it fails. */
graze_status gz_add_fragment(graze_simulation *simulation, gz_node *parent, const char *xml);
