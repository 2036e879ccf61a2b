/* All the runs of one `graze bench`: one for each combination of broad phase, box count, thread
 * count and varied attributes. */
#pragma once

#include "cli/bench/timing.h"
#include "cli/command.h"
#include "cli/variation.h"

/* Over the repeats. */
typedef struct gz_spread {
    double median, least, most, deviation;
} gz_spread;

typedef struct gz_bench_run {
    gz_bench_case what;
    const char **values; /* For each variation; null for that of another broad phase. */
    const char *label;   /* All that tells it from the others of its box count. */
    size_t series;       /* Equal for equal labels, and dense. */
    gz_replay *replays;  /* One for each repeat. */
    bool failed;

    /* Over the frames after the first that every run of its box count has reached. */
    size_t frames_timed, boxes, peak_bytes;
    double pairs, candidates; /* In a frame. */
    gz_spread first_ms, median_ms, mean_ms, ordered_ms, worst_ms;
} gz_bench_run;

typedef struct gz_study {
    gz_invocation *call;
    const char *name; /* Of the workload, or of the trace without its folder. */
    gz_variations variations;
    size_t repeats, size_count, series_count;
    GZ_ARRAY(gz_bench_run) runs; /* Those of one box count stand together. */
    bool any_failed;
} gz_study;

/* Reads the options. Free the study even if this fails. */
graze_status gz_plan_study(gz_study *self, gz_invocation *call);
/* Leaves the runs that have held, by box count and then fastest first. One that fails, or finds
 * other pairs than the first, is named and left out. */
graze_status gz_run_study(gz_study *self);
void gz_free_study(gz_study *self);

/* The end of the runs that have the box count of this one. */
size_t gz_end_of_size(const gz_study *self, size_t first);
