/* Holding a broad phase to brute force on one case. */
#pragma once

#include "cli/kit/cases.h"
#include "cli/kit/child.h"

/* Its input is a gz_case. */
gz_experiment gz_try_boxes;

/* Cuts `failing` down to the few boxes and frames that still show its fault, and renews `finding`.
 * `plain` tells whether the result needs no ids, flags, batches, threads, settings or SIMD level,
 * so that a box trace holds all of it. */
graze_status gz_shrink_case(gz_report *report, const gz_subject *subject, gz_case *failing,
                            gz_finding *finding, bool *plain);

/* As a box trace if it is `plain`, and else as JSON. Either can be read, with texts in `arena`. */
graze_status gz_save_case(gz_report *report, const gz_case *trial, bool plain, const char *path);
graze_status gz_read_case(gz_report *report, gz_arena *arena, const char *path, gz_case *trial);
