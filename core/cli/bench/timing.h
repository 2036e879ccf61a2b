/* One broad phase, timed on a box trace. */
#pragma once

#include "host/registry.h"

typedef struct gz_frame_result {
    size_t boxes, pairs;
    uint64_t checksum;
    double exact_ms, ordered_ms;
} gz_frame_result;

/* The times but the first are over the frames after the first, if there are any. */
typedef struct gz_timing {
    const char *name;
    GZ_ARRAY(gz_frame_result) frames;
    uint32_t frames_in_trace;
    double first_ms, median_ms, mean_ms, ordered_ms;
} gz_timing;

/* Starts no frame after the second once `seconds` are spent. Free `frames` even if this fails. */
graze_status gz_time_broad_phase(gz_runtime *runtime, const gz_class *class, const char *trace,
                                 double seconds, gz_timing *timing);
