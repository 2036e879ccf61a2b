/* Cutting a failing case down to the few boxes and frames that still show its fault. */
#pragma once

#include "cli/kit/trial.h"

/* Replaces `failing` and `finding`. `plain` tells whether the result needs no ids, flags, batches
 * or threads, so that a box trace holds all of it. */
graze_status gz_shrink_case(gz_report *report, const gz_subject *subject, gz_case *failing,
                            gz_finding *finding, bool *plain);
