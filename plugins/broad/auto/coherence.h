/* A test of temporal coherence on a few boxes, to tell when neighbour lists would pay. */
#pragma once

#include "auto/fallback.h"
#include "auto/margins.h"

enum {
    SAMPLED_BOXES = 27,
    SAMPLED_MOVERS = 16,
};

/* Some boxes that changed in the last pass. */
typedef struct mover_sample {
    graze_box seen[SAMPLED_MOVERS];
    size_t places[SAMPLED_MOVERS];
    bool any_seen;
    unsigned wait, span; /* The passes until the next sample, and those between the last two. */
} mover_sample;

/* A zeroed one has seen nothing. */
typedef struct coherence_test {
    graze_box seen[SAMPLED_BOXES];
    bool any_seen;
    unsigned age, span; /* The passes since the sample, and those that it is to be kept for. */
    unsigned failures;  /* Of the lists. Each doubles the span. */
    mover_sample movers;
} coherence_test;

/* For a first pass: true, with a margin, if the boxes are crowded enough to bet on their stillness.
 */
bool is_crowded(const intake *in, const column_plan *plan, float margin[3]);
/* Call once a pass. True, with the best margin, if the boxes have lately moved so little that lists
 * would cost less than the columns of `plan` do. */
bool is_coherent(coherence_test *self, const intake *in, const column_plan *plan, float margin[3]);
/* Call once a pass. True if the boxes that change are the same as before, and so slow for their
 * sizes that lists with a margin for each would cost less than `plain` does, and than `rival`. */
bool movers_are_slow(coherence_test *test, const intake *in, plain_search plain, double rival);
/* The lists have ceased to pay after so many passes. If that was soon, wait longer for the next. */
void back_off(coherence_test *self, margin_rule rule, size_t lasted);
