/* The results of `graze bench` as an SVG file. */
#pragma once

#include "cli/bench/study.h"

/* Against the box count if that varies; else frame by frame, beside the ranking. Of one run or
 * more. */
graze_status gz_plot_study(const gz_study *study, const char *path);
