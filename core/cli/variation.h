/* The --vary options of a command: one run for each combination of their values. */
#pragma once

#include "cli/command.h"

typedef struct gz_variation {
    const char *key;
    const char **values;
    size_t count;
    size_t period; /* Runs from one value to the next: the last key changes fastest. */
} gz_variation;

typedef struct gz_variations {
    gz_variation *items;
    size_t count, combinations;
} gz_variations;

/* They last as long as the invocation. */
graze_status gz_read_variations(gz_invocation *call, gz_variations *all);

static inline const char *gz_value_in_run(const gz_variation *variation, size_t run) {
    return variation->values[run / variation->period % variation->count];
}
