/* The part of a checkpoint that a step changes: the clock, the states, and a versioned chunk for
 * each cache. It fits only a world of the same structure. */
#pragma once

#include "graph/engine.h"

/* Appends to the archive, whose `status` tells of a failure. */
void gz_run_state_save(gz_engine *engine, gz_archive *archive);

typedef struct gz_run_state {
    const char *start, *end;
    bool lacks_forces; /* As in format 1, where those of the scene's first step are left alone. */
    bool is_backup;    /* Of this very engine, so taken as it is, diverged or not. */
    bool incomplete;   /* Set by restoring, if a chunk is missing or was dropped. */
} gz_run_state;

/* A failure leaves the engine partly restored. GRAZE_BAD_INPUT is not reported. */
graze_status gz_run_state_restore(gz_engine *engine, gz_run_state *saved);
