/* Running a plugin in a child process, so that a crash or a hang is only a result. */
#pragma once

#include "host/registry.h"

typedef enum gz_fault {
    GZ_NO_FAULT,
    GZ_MISSED_PAIR,
    GZ_EXTRA_PAIR,    /* From a plugin that says it is exact. */
    GZ_REPEATED_PAIR, /* Likewise. */
    GZ_UNKNOWN_ID,
    GZ_FAILED_CALL,
    GZ_OVERRUN,
    GZ_LEAK,
    GZ_WRONG_ANSWER,
    GZ_CRASH,
    GZ_HANG,
    GZ_NOT_LOADED, /* The library, its settings or the scene. The `reports` say why. */
} gz_fault;

enum {
    GZ_NAME_SIZE = 96,
    GZ_CAUSE_SIZE = 400
};

typedef struct gz_finding {
    gz_fault fault;
    size_t frame;
    size_t checks;  /* Answers that were compared with something. */
    double seconds; /* Of the processor, in a broad phase. */
    int signal;     /* Of a crash; 0 if the plugin ended the process itself. */
    char cause[GZ_CAUSE_SIZE];
    char reports[2048]; /* The latest messages of the plugin and the host, a line each. */
} gz_finding;

/* One component of a library. */
typedef struct gz_subject {
    const char *library;
    char name[GZ_NAME_SIZE];
    const struct gz_plugin_kind *kind;
    double seconds; /* Before a case counts as hung. */
} gz_subject;

/* What it allocates goes with its process. */
typedef gz_fault gz_experiment(const gz_subject *subject, const void *input, gz_finding *finding);

graze_status gz_run_in_child(gz_report *report, gz_experiment *experiment,
                             const gz_subject *subject, const void *input, gz_finding *finding);
/* For a debugger, which does not follow a child. However that goes, it exits with this code. */
_Noreturn void gz_run_and_exit(gz_experiment *experiment, const gz_subject *subject,
                               const void *input, int exit_code);

/* The rest is for an experiment. */

/* A context with the subject's library, whose messages go to the finding; null if that fails.
 * `class` is the subject's, and every instance of it gets the memory of guard.h. */
graze_context *gz_open_subject(const gz_subject *subject, gz_finding *finding,
                               const gz_class **class);
/* Writes the cause, and returns `fault`. */
gz_fault gz_blame(gz_finding *finding, gz_fault fault, const char *format, ...) GZ_PRINTF(3);

#define GZ_PASS(check)                                                                             \
    do {                                                                                           \
        const gz_fault gz_found = (check);                                                         \
        if (gz_found) {                                                                            \
            return gz_found;                                                                       \
        }                                                                                          \
    } while (0)
