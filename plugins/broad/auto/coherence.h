/* A test of temporal coherence on a few boxes, to tell when neighbour lists would pay. */
#pragma once

#include "auto/fallback.h"

enum {
    SAMPLED_BOXES = 27
};

/* A zeroed one has seen nothing. */
typedef struct coherence_test {
    graze_box seen[SAMPLED_BOXES];
    bool any_seen;
    unsigned age, span; /* The passes since the sample, and those that it is to be kept for. */
    unsigned failures;  /* Of the lists. Each doubles the span. */
} coherence_test;

/* For a first pass: true, with a margin, if the boxes are crowded enough to bet on their stillness.
 */
bool is_crowded(const intake *in, const column_plan *plan, float margin[3]);
/* Call once a pass. True, with the best margin, if the boxes have lately moved so little that lists
 * would cost less than the columns of `plan` do. */
bool is_coherent(coherence_test *self, const intake *in, const column_plan *plan, float margin[3]);
/* The lists have failed: wait longer for the next try. */
void back_off(coherence_test *self);
