/* The grid of columns, and the cost model that chooses it. */
#pragma once

#include "common/survey.h"

/* A key is a column's number and, in its low bits, a position along the column. */
enum {
    POSITION_BITS = 16,
    LAST_POSITION = (1 << POSITION_BITS) - 2,
    MOST_COLUMNS = (1 << (31 - POSITION_BITS)) - 1,
};

/* Maps a coordinate to a whole number from 0 to `last`. It never falls as the coordinate rises,
 * and that alone makes the pairs exact, however ill it fits the boxes. */
typedef struct quantizer {
    int axis;
    float start, scale;
    uint32_t last;
} quantizer;

typedef struct grid {
    quantizer across[2], along;
    uint32_t columns;
    uint32_t bins_per_entry; /* For the order within a column; at most 7. */
    double entries, tests;   /* As predicted for each box, idle tests aside. */
} grid;

/* `correction` scales the predicted number of tests to what was last measured. */
grid plan_grid(const survey *found, size_t count, graze_simd simd, double correction);
/* The tests for each entry that fall on lanes whose runs have ended. */
static inline double idle_tests(graze_simd simd) {
    return 2 + (1 << simd);
}

/* The cycles that so many entries and tests take. */
double grid_cost(graze_simd simd, double entries, double tests);
