/* The runs of a batch: one for each combination of the varied values. */
#pragma once

#include "cli/run/schedule.h"

typedef struct gz_variation {
    const char *key;
    const char **values;
    size_t count;
    size_t period; /* Runs from one value to the next: the last key changes fastest. */
} gz_variation;

typedef struct gz_plan {
    gz_invocation *call;
    const char *scene, *table;
    gz_stop stop;
    gz_variation *variations;
    const char **nodes; /* Whose centroids the table holds. */
    size_t variation_count, node_count, run_count;
} gz_plan;

/* The plan lasts as long as the invocation. */
graze_status gz_plan_read(gz_plan *plan, gz_invocation *call);

static inline const char *gz_value_in_run(const gz_variation *variation, size_t run) {
    return variation->values[run / variation->period % variation->count];
}
