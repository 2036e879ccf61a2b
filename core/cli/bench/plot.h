/* A ranking of broad phases as an SVG file. */
#pragma once

#include "cli/bench/timing.h"

/* Draws the median of each, fastest first, on a logarithmic axis. */
graze_status gz_plot_ranking(gz_report *report, const char *path, const char *trace,
                             const gz_timing *timings, size_t count);
