/* A test of temporal coherence on a few boxes, to tell when neighbour lists would pay. */
#pragma once

#include "auto/grid.h"

enum {
    SAMPLED_BOXES = 32
};

/* A zeroed one has seen nothing. */
typedef struct coherence_test {
    graze_box seen[SAMPLED_BOXES];
    bool any_seen;
    unsigned wait, failures; /* Each failure of the lists doubles the passes to wait. */
} coherence_test;

/* Given what the columns took: whether the boxes are crowded enough, and not too much. */
bool suits_lists(column_work work);
void choose_margin(const survey *world, float margin[3]);
/* Call once a pass. True if the boxes have hardly moved for a while. */
bool is_coherent(coherence_test *self, const intake *in);
/* The lists have failed: wait longer for the next try. */
void back_off(coherence_test *self);
