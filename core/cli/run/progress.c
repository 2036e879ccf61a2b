/* The progress bar. */
#include "cli/run/progress.h"

#include "base/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define FULL_BAR "##############################"
#define ERASE_LINE "\033[K"

static const double seconds_between_draws = 0.1;

gz_progress gz_progress_start(const char *unit, uint64_t first, uint64_t last) {
    const double now = gz_seconds();
    return (gz_progress){unit, first, last, now, now, .enabled = isatty(STDERR_FILENO)};
}

void gz_progress_show(gz_progress *progress, uint64_t reached) {
    const double now = progress->enabled ? gz_seconds() : 0;
    if (now < progress->drawn + seconds_between_draws || reached <= progress->first) {
        return;
    }
    const int width = sizeof FULL_BAR - 1;
    const double each = (now - progress->started) / (double)(reached - progress->first);
    /* The cursor goes back, so that a message overwrites the bar instead of following it. */
    fprintf(stderr, "[%-*.*s] %s %" PRIu64 " of %" PRIu64 ", %.0f s left" ERASE_LINE "\r", width,
            (int)(width * (double)reached / (double)progress->last), FULL_BAR, progress->unit,
            reached, progress->last, each * (double)(progress->last - reached));
    progress->drawn = now;
    progress->visible = true;
}

void gz_progress_clear(gz_progress *progress) {
    if (progress->visible) {
        fputs(ERASE_LINE, stderr);
        progress->visible = false;
    }
}
