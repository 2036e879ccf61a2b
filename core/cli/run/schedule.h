/* Where a run stops, and which of its steps the outputs hold. */
#pragma once

#include "cli/command.h"

#define GZ_STOP_OPTIONS                                                                            \
    {"steps", "N", "stop at step N, counted from the scene's start (default 100)"}, {              \
        "time", "SECONDS", "stop at this simulated time"                                           \
    }

/* From --steps and --time. If both are given, the earlier stop holds. */
typedef struct gz_stop {
    uint64_t steps;
    double seconds;
} gz_stop;

graze_status gz_read_stop(gz_invocation *call, gz_stop *stop);
uint64_t gz_last_step(gz_stop stop, double dt);

/* From --sample and --every. */
typedef struct gz_samples {
    GZ_ARRAY(uint64_t) listed; /* Sorted. */
    uint64_t every;            /* 0 for none. */
} gz_samples;

/* Free `listed` even if this fails. */
graze_status gz_read_samples(gz_invocation *call, gz_samples *samples);
/* Refuses a listed step past `last`, and warns of one before `first`. */
graze_status gz_check_samples(gz_invocation *call, const gz_samples *samples, uint64_t first,
                              uint64_t last);
bool gz_is_sampled(const gz_samples *samples, uint64_t step);

static inline bool gz_has_samples(const gz_samples *samples) {
    return samples->every > 0 || samples->listed.count > 0;
}
