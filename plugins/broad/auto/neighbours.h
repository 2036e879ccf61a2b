/* Neighbour lists (Verlet, 1967) for crowded boxes that barely move, as in a pile. Each box may
 * shift within a margin. Pairs that overlap by more than two margins are copied out untested, only
 * the doubtful ones are tested again, and only a box that leaves its margin looks for partners. */
#pragma once

#include "common/dynamic_tree.h"

/* Pairs that outlive a pass. A cache line each, as every thread writes to its own. */
typedef struct pair_store {
    _Alignas(64) graze_pair_sink sink; /* First, so that `grow` finds the rest. */
    store memory;
    const graze_host *host;
    bool failed;
} pair_store;

/* A zeroed one is empty. */
typedef struct neighbours {
    float margin[3];
    size_t count;      /* Of the boxes that the lists are for; 0 if there are no lists. */
    store grown;       /* By place: the box with its margin, and the place as its id. */
    dynamic_tree tree; /* Over `grown`. */
    /* The doubtful pairs, by places; the sure ones, by ids; then one for each further thread. */
    pair_store *lists;
} neighbours;

/* Makes the lists anew, for about `pairs_per_box`, and reports the pairs. */
graze_status neighbours_start(neighbours *self, const intake *in, const float margin[3],
                              double pairs_per_box);
/* Reports the pairs. If the lists have ceased to fit or to pay, it instead sets `count` to 0. */
graze_status neighbours_follow(neighbours *self, const intake *in);
void neighbours_release(neighbours *self, const graze_host *host);

/* The kernels behind these. */

/* Sets a bit for each box that has moved more than `share` of the margin from the middle of its
 * grown box, or has other static or set bits. Returns their number. */
typedef size_t find_movers_kernel(const graze_box *boxes, const graze_box *grown, size_t count,
                                  const float margin[3], float share, uint64_t *movers);
AT_EACH_LEVEL(find_movers_kernel, find_movers);

/* Reports those pairs of places whose boxes overlap. */
typedef void retest_kernel(const intake *in, const graze_pair *places, size_t count,
                           graze_pair_sink *sink);
AT_EACH_LEVEL(retest_kernel, retest_pairs);

/* Sorts pairs of places: those that must overlap stay, as ids, and the others go to `doubtful`.
 * Returns how many stay. */
typedef size_t classify_kernel(const neighbours *self, const graze_box *boxes, graze_pair *pairs,
                               size_t count, graze_pair_sink *doubtful);
AT_EACH_LEVEL(classify_kernel, classify_pairs);
