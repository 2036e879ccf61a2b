/* What the commands share. Each file commands/NAME.c defines `const gz_command gz_NAME_command`. */
#pragma once

#include "host/registry.h"
#include "output/output.h"

enum {
    GZ_EXIT_DONE = 0,
    GZ_EXIT_FAILED = 1,
    GZ_EXIT_BAD_INPUT = 2,
    GZ_EXIT_SIGNAL = 128 /* Plus its number, as a shell reports it. */
};

typedef struct gz_option {
    const char *name;  /* Without the dashes. */
    const char *value; /* What it takes, such as "FILE"; null for a switch. */
    const char *help;
} gz_option;

/* The shared options that a command takes. */
enum {
    GZ_TAKES_JSON = 1,
    GZ_TAKES_PLUGINS = 2,
    GZ_TAKES_THREADS = 4,
    GZ_TAKES_BROAD_PHASE = 8,
    GZ_TAKES_SCENE_OPTIONS = 16 | GZ_TAKES_PLUGINS | GZ_TAKES_THREADS | GZ_TAKES_BROAD_PHASE,
};

typedef struct gz_given_option {
    const char *name, *value;
} gz_given_option;

typedef struct gz_invocation {
    graze_context *context; /* With the shared options applied. */
    gz_report report;       /* To stderr. */
    bool json;
    GZ_ARRAY(const char *) arguments;
    GZ_ARRAY(gz_given_option) options; /* All of them, in order. */
    char **argv;
    gz_output out; /* The standard output. */
    int signal;    /* Set by a command that one has cut short. */

    /* For the command to fill. They are freed when it returns. */
    graze_simulation *simulation;
    gz_runtime runtime;
    gz_classes classes;
    gz_arena arena;
} gz_invocation;

typedef struct gz_command {
    const char *name;
    const char *usage; /* Its arguments, such as "SCENE". */
    const char *summary;
    size_t fewest_arguments, most_arguments;
    uint32_t takes;
    const gz_option *options; /* Ends with an empty row; may be null. */
    graze_status (*run)(gz_invocation *call);
} gz_command;

/* The last value given, "" for a switch, or null. */
const char *gz_option_text(const gz_invocation *call, const char *name);
/* These leave `value` alone if the option is absent. */
graze_status gz_option_count(gz_invocation *call, const char *name, uint64_t least,
                             uint64_t *value);
graze_status gz_option_real(gz_invocation *call, const char *name, double least, double *value);

/* A callback that writes "FILE:LINE: error: cause" to stderr. */
void gz_print_message(void *user, const graze_message *message);
/* Parses the words after argv[0], the command's name, and runs it. Returns the exit code. */
int gz_invoke_command(const gz_command *command, int argc, char **argv);
