/* The files that a run writes as it goes. */
#pragma once

#include "cli/run/schedule.h"
#include "output/export/exports.h"
#include "output/recorder.h"

enum {
    GZ_MOST_RUN_OUTPUTS = 9
};

typedef struct gz_run_outputs {
    gz_recorder items[GZ_MOST_RUN_OUTPUTS];
    size_t count;
    gz_exports exports;
} gz_run_outputs;

/* Before the scene is loaded: refuses an unknown format, and one file named twice. */
graze_status gz_choose_outputs(gz_invocation *call, gz_run_outputs *outputs);
/* For a run of so many more steps. */
graze_status gz_open_outputs(gz_run_outputs *outputs, gz_engine *engine, const char *scene,
                             uint64_t steps);
/* Adds the present step to each output that holds it. */
graze_status gz_write_outputs(gz_run_outputs *outputs, const gz_samples *samples, uint64_t step,
                              bool last);
/* Keeps the files only if `status` is GRAZE_OK and all are complete. Returns the first failure. */
graze_status gz_close_outputs(gz_run_outputs *outputs, graze_status status);
