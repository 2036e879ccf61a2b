/* A progress bar on stderr, if that is a terminal. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct gz_progress {
    const char *unit; /* Such as "step". */
    uint64_t first, last;
    double started, drawn;
    bool enabled, visible;
} gz_progress;

gz_progress gz_progress_start(const char *unit, uint64_t first, uint64_t last);
/* Draws a few times a second at most. */
void gz_progress_show(gz_progress *progress, uint64_t reached);
void gz_progress_clear(gz_progress *progress);
