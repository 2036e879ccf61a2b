/* The boxes of a neighbour list, each grown by the margin that it may move within. */
#pragma once

#include "auto/candidates.h"

#define OWN_MARGIN 0.125F    /* Of a box's size on each axis. */
#define LARGEST_MARGIN 1e30F /* It cannot carry a finite bound to infinity. */

typedef struct margin_rule {
    /* Each box that moves has OWN_MARGIN, and one that rests has none. */
    bool own;
    float shared[3]; /* Else all have this; with `own` it is zero. */
} margin_rule;

typedef struct grown_boxes {
    margin_rule rule;
    store memory;
    graze_box *boxes; /* By place. */
} grown_boxes;

/* Grows the boxes at these places from where they now are, or the first `count` if it is null. */
void anchor_boxes(const grown_boxes *self, const intake *in, const uint32_t *places, size_t count);
/* Sets IN_DOUBT in the pairs that could part while both boxes keep within their margins. */
void mark_doubt(const grown_boxes *self, const intake *in, place_map places, graze_pair *pairs,
                size_t count);
/* Sets a bit for each box that has used more than `share` of its margin, or has other static or set
 * bits. Returns their number. */
size_t mark_movers(const grown_boxes *self, const intake *in, float share, uint64_t *movers);

/* The kernel behind that, for a shared margin. It may read the box before the first. */
typedef size_t find_movers_kernel(const graze_box *boxes, const graze_box *grown, size_t count,
                                  const float margin[3], float share, uint64_t *movers);
AT_EACH_LEVEL(find_movers_kernel, find_movers);
