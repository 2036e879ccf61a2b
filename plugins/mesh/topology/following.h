/* How topological mappings pass an edit of their input on to their output. */
#pragma once

#include "graph/remesh.h"

/* Lists the elements of one kind whose corners all belong to one of the `holders`. */
graze_status find_held(gz_arena *scratch, const gz_topology *topology, gz_cell_kind kind,
                       graze_indices holders, uint32_t holder_width, graze_indices *held);
/* The corners of the parts that the edit takes from the input's boundary, and of those it adds. */
graze_status change_of_boundary(gz_arena *scratch, const gz_edited_mesh *edited, gz_parts parts,
                                graze_indices *lost, graze_indices *gained);
