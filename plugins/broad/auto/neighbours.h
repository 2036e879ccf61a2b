/* Neighbour lists (Verlet, 1967) for boxes that move slowly, as in a pile. Each box may shift
 * within a margin, and only one that leaves it looks for partners. Two boxes that overlap by more
 * than their margins are not tested again. */
#pragma once

#include "auto/candidates.h"
#include "auto/fallback.h"

/* A zeroed one is empty. */
typedef struct neighbours {
    bool current; /* It has seen every pass since it was started. */
    float margin[3];
    store grown; /* By place: the box with its margin. */
    store table; /* Of `places`. */
    place_map places;
    fallback_chain chain; /* Over `grown`. */
    candidate_pairs candidates;
    column_work replaced; /* What a pass of the columns took. */
    double savings;       /* Over those, less what renewals have cost. */
    unsigned age;         /* In passes, since all boxes were renewed. */
} neighbours;

/* Makes the lists anew, and reports the pairs in place of any so far. */
graze_status neighbours_start(neighbours *self, const intake *in, const float margin[3],
                              column_work replaced);
/* Reports the pairs. If the lists have ceased to pay, it instead clears `current`. */
graze_status neighbours_follow(neighbours *self, const intake *in);
void neighbours_release(neighbours *self, const graze_host *host);

/* The kernel behind these. It sets a bit for each box that has moved more than `share` of the
 * margin from the middle of its grown box, or has other static or set bits. Returns their number.
 */
typedef size_t find_movers_kernel(const graze_box *boxes, const graze_box *grown, size_t count,
                                  const float margin[3], float share, uint64_t *movers);
AT_EACH_LEVEL(find_movers_kernel, find_movers);
