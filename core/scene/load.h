/* From a scene's text, or a fragment's, to built components. */
#pragma once

#include "graph/engine.h"
#include "graph/graph.h"

/* What the journal knows of an edit that is made again, beside its `repeats`. */
typedef struct gz_replay {
    uint32_t first_state, first_model, first_joint;
    const uint8_t *gone;
    size_t gone_size; /* Zero if all its parts live. */
} gz_replay;

/* Bad input has been reported, and the work goes on so as to report more. */
static inline graze_status gz_go_on(graze_status *outcome, graze_status status) {
    *outcome = status == GRAZE_OK ? *outcome : status;
    return status == GRAZE_BAD_INPUT ? GRAZE_OK : status;
}

/* Reads what the current edit adds into the graph. The load reads `scene_path` unless it has a
 * text. Reports every error that it can. */
graze_status gz_read_edit(gz_graph *graph);
/* Gives those components their slots, builds them, and lists them in the world's changes. `replay`
 * may be null. */
graze_status gz_build_edit(gz_graph *graph, const gz_replay *replay);
void gz_refuse_unused_overrides(gz_graph *graph);
/* Adds to the fingerprint the current edit's components, their attributes and their files, but not
 * the broad phase. Before they are prepared. */
graze_status gz_fingerprint_edit(const gz_graph *graph, uint64_t *fingerprint);
