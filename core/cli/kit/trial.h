/* Running a plugin on one case, in a child process so that a crash or a hang is only a result. */
#pragma once

#include "base/report.h"
#include "cli/kit/cases.h"

typedef enum gz_fault {
    GZ_NO_FAULT,
    GZ_MISSED_PAIR,
    GZ_EXTRA_PAIR,    /* From a plugin that says it is exact. */
    GZ_REPEATED_PAIR, /* Likewise. */
    GZ_UNKNOWN_ID,
    GZ_FAILED_CALL,
    GZ_CRASH,
    GZ_HANG,
    GZ_NOT_LOADED, /* The child has printed why. */
} gz_fault;

typedef struct gz_finding {
    gz_fault fault;
    size_t frame;
    graze_pair pair;
    int code;              /* A status; or for a crash the signal, or minus the exit code. */
    uint32_t broad_phases; /* In the library. */
    char name[96];
} gz_finding;

typedef struct gz_subject {
    const char *library;
    uint32_t index;                /* Among the library's broad phases. */
    const graze_context *settings; /* Its overrides are the attributes. */
    double seconds;                /* Before a case counts as hung. */
} gz_subject;

graze_status gz_try_case(gz_report *report, const gz_subject *subject, const gz_case *trial,
                         gz_finding *finding);

/* Cuts `failing` down to the few boxes and frames that still show its fault, and renews `finding`.
 * `plain` tells whether the result needs no ids, flags, batches or threads, so that a box trace
 * holds all of it. */
graze_status gz_shrink_case(gz_report *report, const gz_subject *subject, gz_case *failing,
                            gz_finding *finding, bool *plain);
