/* One broad phase, timed once on a box trace or a workload. */
#pragma once

#include "cli/bench/workloads.h"
#include "collision/broad/counters.h"
#include "host/registry.h"

typedef struct gz_bench_case {
    const gz_class *class;
    const void *attributes;
    const char *source; /* The trace's path, or the workload's name. */
    gz_recipe recipe;   /* Without a workload for a trace. */
    uint32_t threads;
    double seconds; /* No frame after the second starts once they are spent. */
} gz_bench_case;

typedef struct gz_frame_result {
    size_t boxes, pairs, candidates;
    uint64_t checksum;
    double exact_ms, ordered_ms;
} gz_frame_result;

typedef struct gz_replay_totals {
    size_t frames_in_source;
    size_t peak_bytes;    /* Of the heap, after any frame; the boxes given aside. */
    gz_counters counters; /* Over the frames after the first, if there are any. */
} gz_replay_totals;

typedef struct gz_replay {
    GZ_ARRAY(gz_frame_result) frames;
    gz_replay_totals totals;
} gz_replay;

/* Free `frames` even if these fail. */
graze_status gz_replay_here(gz_report *report, graze_context *context, const gz_bench_case *what,
                            gz_replay *replay);
/* In a child process, so that a crash is only GRAZE_PLUGIN_FAILED, and no run inherits another's
 * heap. The caller must not have started a thread. */
graze_status gz_replay_apart(gz_report *report, graze_context *context, const gz_bench_case *what,
                             gz_replay *replay);

/* Writes a workload as a box trace. */
graze_status gz_save_workload(gz_report *report, const gz_recipe *recipe, const char *path);
