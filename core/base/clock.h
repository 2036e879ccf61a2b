/* Wall time and processor time, for the figures in a summary. */
#pragma once

#include <time.h>

static inline double gz_seconds_on(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double gz_seconds(void) {
    return gz_seconds_on(CLOCK_MONOTONIC);
}
