/* Neighbour lists (Verlet, 1967) for boxes that move slowly, as in a pile. Each box may shift
 * within a margin, and only one that leaves it looks for partners. Two boxes that overlap by more
 * than their margins are not tested again. */
#pragma once

#include "auto/fallback.h"
#include "auto/list_costs.h"
#include "auto/margins.h"

/* A zeroed one is empty. */
typedef struct neighbours {
    bool current; /* It has seen every pass since it was started. */
    bool partial; /* It lacks the pairs at rest, and serves only while the host keeps those. */
    grown_boxes grown;
    size_t count, id_limit; /* Of the last pass. */
    store table;            /* Of `places`. */
    place_map places;
    fallback_chain chain; /* Over `grown`. */
    candidate_pairs candidates;
    plain_search replaced;
    double cost;    /* Of its last pass. */
    double savings; /* Over that, less what renewals have cost. */
    size_t passes;  /* Since it was started. */
    size_t age;     /* In passes, since all boxes were renewed. */
    bool flagged;   /* All of `grown` have GRAZE_BOX_UNCHANGED. */
} neighbours;

/* Makes the lists anew, and reports the pairs in place of any so far. `replaced` has had the passes
 * until now, and gives its memory to lists with own margins. */
graze_status neighbours_start(neighbours *self, const intake *in, margin_rule rule,
                              fallback_chain *replaced);
/* Whether it can have this pass at all. */
bool neighbours_apply(const neighbours *self, const intake *in);
/* Reports the pairs. If the lists have ceased to pay, it instead clears `current`. */
graze_status neighbours_follow(neighbours *self, const intake *in);
void neighbours_release(neighbours *self, const graze_host *host);
