/* Changing the world between steps. An epoch queues additions, or removals, or changed attributes,
 * and commits them. The load is the first. */
#pragma once

#include "scene/load.h"
#include "scene/simulation.h"

/* Appends a pending edit, for the caller to say what it adds. */
graze_status gz_open_edit(gz_graph *graph, gz_node *parent, gz_edit **edit);
/* Reads and builds the latest edit. `replay` may be null. */
graze_status gz_queue_edit(gz_graph *graph, const gz_replay *replay);
/* The same, and then the rigid solver if the edit brings the first body. */
graze_status gz_queue_addition(gz_graph *graph);

/* Raises the epoch, and runs each `prepare` that the world's changes concern. */
graze_status gz_prepare_epoch(graze_simulation *simulation);
/* Makes the changes final, and frees what has left. */
void gz_end_epoch(graze_simulation *simulation);
/* The two together. After a failure of this, or of queueing, the caller rolls back. */
graze_status gz_commit(graze_simulation *simulation);
/* Takes back every pending edit. */
void gz_roll_back(graze_simulation *simulation);

/* Removes these nodes and the joints that hold them, in one epoch, or refuses and changes nothing.
 */
graze_status gz_remove_nodes(graze_simulation *simulation, gz_node *const *nodes, size_t count);
