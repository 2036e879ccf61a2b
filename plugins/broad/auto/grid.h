/* The grid of columns, and the cost model that chooses it. */
#pragma once

#include "common/survey.h"

enum {
    CELL_STEPS = 256, /* Across a column, a bound is known to one byte. */
    MOST_BINS = 65535,
    MOST_COLUMNS = 32767,
    LONGEST_CODED = 255, /* In bins. It stands for any greater length too. */
};

/* Maps an interval to one of whole numbers from 0 to `last`. Intervals that meet still do, and that
 * alone makes the pairs exact, however ill it fits the boxes. */
typedef struct quantizer {
    int axis;
    /* What lies outside is mirrored back in, as often as it takes, and not clamped. `scale` then
     * gives the number of round trips. */
    bool folded;
    float start, scale;
    uint32_t last;
} quantizer;

/* For each box: as predicted, or as measured. */
typedef struct column_work {
    double entries, tests;
    double misses, pairs; /* The candidates that the exact test refuses, and those that it takes. */
} column_work;

typedef struct grid {
    quantizer across[2]; /* In steps. */
    quantizer along;     /* In bins. */
    uint32_t columns;
    uint32_t long_entry; /* In bins. One this long is swept on its own. */
    column_work work;
} grid;

/* `correction` scales the predicted number of tests to what was last measured. */
grid plan_grid(const survey *found, size_t count, graze_simd simd, double correction);
/* In cycles, without what any method spends on the pairs. */
double grid_cost(graze_simd simd, column_work work);

/* The tests for each entry that a sweep makes even where there is nothing to test. */
#define IDLE_TESTS 4.0
