/* One run of a batch, in a process of its own, so that even a crash costs only that run. */
#pragma once

#include "cli/batch/plan.h"

#include <jansson.h>
#include <sys/types.h>

/* A result is a JSON object. It always has "run" and "status", and then what is known of
 * "message", "hash", "steps", "time", "load_seconds", "step_seconds" and these:
 *   "poses"   7 numbers for each chosen node, with nulls for what it lacks at the end
 *   "series"  the rows of each, as one text
 *   "files"   the hash of each file read that the batch does not hold, by its path */

enum {
    GZ_POSE_NUMBERS = 7
};

typedef struct gz_job {
    size_t run;
    pid_t process; /* 0 if none is running. */
    int pipe;      /* Readable when the run is over. */
} gz_job;

graze_status gz_job_start(gz_job *job, const gz_plan *plan, size_t run, uint32_t threads);
/* Waits for the result, which the caller releases. Null if memory runs out. */
json_t *gz_job_finish(gz_job *job);
/* Harmless if none is running. */
void gz_job_cancel(gz_job *job);

/* Loads a run without stepping it. Its "files" are all that it read. */
graze_status gz_dry_run(const gz_plan *plan, size_t run, bool warns, json_t **result);
