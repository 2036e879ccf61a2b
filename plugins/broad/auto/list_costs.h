/* What neighbour lists cost beside the other methods: for each box, in the measure of grid_cost. */
#pragma once

#include "auto/grid.h"

#include <math.h>

enum {
    SHORTEST_LIFE = 6 /* In passes. Lists that are made anew more often need a wider margin. */
};

#define CYCLES_PER_PAIR 15.0 /* Its exact test, and half of its sorting. */
#define PROBE_COST 6.0       /* Of a box that looks for partners, in boxes that are swept. */

/* The method that lists stand in for. */
typedef struct plain_search {
    double sweep; /* A pass in which all boxes change, pairs aside. */
    double pairs;
} plain_search;

/* What share of a whole sweep it takes to find the partners of this share of the boxes. */
static inline double swept_share(double share) {
    return fmin(PROBE_COST * share, 1);
}

/* A pass without lists, in which this share of the boxes change. */
static inline double search_cost(plain_search plain, double share) {
    return plain.sweep * swept_share(share) + CYCLES_PER_PAIR * plain.pairs * fmin(2 * share, 1);
}

/* A pass of the lists in which this share of the boxes are checked, and none leaves its margin.
 * Where the host keeps the pairs at rest, they must be taken out of the answer. */
static inline double upkeep_cost(double candidates, double doubtful, double share,
                                 bool host_keeps) {
    return 6 * share + (host_keeps ? 5.5 : 1.5) * candidates + 5.5 * doubtful;
}

/* On top of that, to list anew the candidates of this share of the boxes. `sweep` is what the
 * search costs for them, pairs aside. */
static inline double renewal_cost(double sweep, double candidates, double share) {
    return 4 + 1.25 * sweep + (8 + 30 * share) * candidates;
}
