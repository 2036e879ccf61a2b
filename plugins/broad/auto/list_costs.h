/* What neighbour lists cost beside the columns: for each box, in the measure of grid_cost. */
#pragma once

#include "auto/grid.h"

enum {
    SHORTEST_LIFE = 6 /* In passes. Lists that are made anew more often need a wider margin. */
};

#define CYCLES_PER_PAIR 15.0 /* Its exact test, and half of its sorting. */

/* A pass of the columns. */
static inline double search_cost(graze_simd simd, column_work work) {
    return grid_cost(simd, work) + CYCLES_PER_PAIR * work.pairs;
}

/* A pass of the lists in which no box leaves its margin. */
static inline double upkeep_cost(double candidates, double doubtful) {
    return 6 + 1.5 * candidates + 5.5 * doubtful;
}

/* On top of that, to list anew the candidates of this share of the boxes. `sweep` is what the
 * columns cost for them, pairs aside. */
static inline double renewal_cost(double sweep, double candidates, double share) {
    return 4 + 1.25 * sweep + (8 + 30 * share) * candidates;
}
