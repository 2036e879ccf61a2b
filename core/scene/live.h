/* Links whose source moves: as in SOFA, the attribute follows it. */
#pragma once

#include "graph/graph.h"
#include "scene/simulation.h"

/* Once the epoch's components are built: drops the links that cannot be followed, with a warning.
 */
void gz_settle_live_links(gz_graph *graph);
/* Before a step, gives each linked attribute its source's value. */
graze_status gz_follow_linked_attributes(graze_simulation *simulation);
/* A remesher's are left out of that, and follow just before it is asked. */
graze_status gz_follow_links_of(graze_simulation *simulation, const gz_component *remesher);
/* After a step, does so for the positions and velocities of states. */
graze_status gz_follow_linked_states(graze_simulation *simulation);
