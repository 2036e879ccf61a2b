/* The runs of a batch: one for each combination of the varied values. */
#pragma once

#include "base/arena.h"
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
    GZ_ARRAY(gz_variation) variations;
    GZ_ARRAY(const char *) nodes; /* Whose centroids the table holds. */
    size_t run_count;
    gz_arena texts;
} gz_plan;

/* Free it even if this fails. */
graze_status gz_plan_read(gz_plan *plan, gz_invocation *call);
void gz_plan_free(gz_plan *plan);

static inline const char *gz_value_in_run(const gz_variation *variation, size_t run) {
    return variation->values[run / variation->period % variation->count];
}
