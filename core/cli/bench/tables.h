/* The results of `graze bench` as text, JSON and CSV. */
#pragma once

#include "cli/bench/study.h"

void gz_print_study(const gz_study *study);
/* A `ranking` of all the runs, or else the one run. */
graze_status gz_print_study_as_json(const gz_study *study, bool ranking);
graze_status gz_write_study_as_csv(const gz_study *study, const char *path);
