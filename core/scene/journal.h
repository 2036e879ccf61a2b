/* How a simulation differs from its scene as loaded: the additions that live, what has been
 * removed, the attributes that were set, and how far each Spawn has come. Its size follows what is
 * alive. */
#pragma once

#include "graph/graph.h"
#include "scene/simulation.h"

/* Equal bytes mean the same nodes, components and slots. A failure is left in the archive. */
void gz_journal_save(graze_simulation *simulation, gz_archive *archive);
/* Makes a fresh load of the same scene into what was saved, but for its positions and velocities.
 * After a failure the simulation can only be freed. Bytes that make no sense fail the archive too,
 * and the caller reports those. */
graze_status gz_journal_replay(graze_simulation *simulation, gz_archive *archive);

/* A record for gz_keep_change, or for gz_free. `component` is null for the root node. Null if
 * memory runs out. */
gz_change *gz_new_change(gz_component *component, const char *name, const char *value);
/* In place of any earlier change of that attribute. */
void gz_keep_change(graze_simulation *simulation, gz_change *change);
/* Notes a remesh that is about to be made, and with it the attributes that its followers have now.
 */
graze_status gz_keep_remesh(gz_component *topology, const gz_mesh_edit *edit,
                            const gz_components *followers);

/* What follows each of these numbers in the journal's last list. */
enum {
    GZ_SAVED_CHANGES = 1,
    GZ_SAVED_REMESH
};

/* The index lists of a gz_mesh_edit, in the journal's order. */
#define GZ_EDIT_LISTS(edit) &(edit)->removed, &(edit)->added, &(edit)->origins, &(edit)->lost_points
