/* Changing a topology between steps, with all that was built on it. */
#pragma once

#include "graph/graph.h"
#include "graph/remesh.h"
#include "scene/simulation.h"

/* Lists the topologies and states that change with this topology, and the components that must
 * follow. An error for each that cannot. The caller frees the three lists, even then. */
graze_status gz_find_remeshed(gz_component *topology, gz_remesh *remesh, gz_components *followers);
/* Gives those errors for each remesher of the epoch. */
graze_status gz_check_remeshers(gz_graph *graph);

/* One epoch. It cannot be taken back: after a failure the simulation can only be loaded again. */
graze_status gz_remesh_topology(graze_simulation *simulation, gz_component *topology,
                                const gz_mesh_edit *edit);
/* Makes the edits that the remeshers have for the start of a step, or for its end. */
graze_status gz_run_remeshers(graze_simulation *simulation, bool after_step);
