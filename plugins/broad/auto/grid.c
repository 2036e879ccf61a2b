/* Chooses the axis to sweep and the number of columns. Narrow columns enter a box more often;
 * wide ones test it against more others. */
#include "auto/grid.h"

#include <float.h>
#include <math.h>

/* In cycles, as measured. Only their ratios matter, and those only to the speed. */
#define CYCLES_PER_COLUMN 300.0
#define CYCLES_PER_MISS 9.0
static const double cycles_per_entry[] = {28, 22, 22}, cycles_per_test[] = {0.36, 0.2, 0.2};

/* A longer column no longer fits the first cache, nor shares out well among threads. */
#define LONG_COLUMN 1024.0
#define BINS_PER_BOX 16.0  /* Finer bins let hardly fewer candidates through. */
#define BINS_PER_ENTRY 2.0 /* More cost more to sum than they save. */
#define LONG_ENTRY 3.5     /* In mean lengths. */

typedef struct model {
    const survey *found;
    double count, crowding;
    graze_simd simd;
    int axes[3];     /* Two across, one along. */
    double share[3]; /* Of each one's extent that a box covers. */
} model;

double grid_cost(graze_simd simd, column_work work) {
    return work.entries * cycles_per_entry[simd] + work.tests * cycles_per_test[simd] +
           work.misses * CYCLES_PER_MISS;
}

typedef struct estimate {
    double cells[2], bins, cost;
    column_work work;
} estimate;

static double lesser(double a, double b) {
    return a < b ? a : b;
}

static estimate estimate_for(const model *self, double u, double v) {
    const double *share = self->share;
    const double entries = (1 + share[0] * (u - 1)) * (1 + share[1] * (v - 1));
    const double length = entries * self->count / (u * v);
    const double bins =
        1 + lesser(lesser(BINS_PER_BOX / share[2], BINS_PER_ENTRY * length), MOST_BINS - 1);
    const double steps[3] = {CELL_STEPS * u, CELL_STEPS * v, bins};
    double pairs = self->crowding * self->count / 2, candidates = pairs;
    for (int k = 0; k < 3; k++) {
        pairs *= lesser(2 * share[k], 1);
        candidates *= lesser(2 * share[k] + 1 / steps[k], 1);
    }
    const double run = self->crowding * length * lesser(share[2] + 0.5 / bins, 0.5);
    const column_work work = {entries, entries * (run + IDLE_TESTS), candidates - pairs, pairs};
    const double overlong = length > LONG_COLUMN ? 1.2 - 0.2 * LONG_COLUMN / length : 1;
    const double cost = grid_cost(self->simd, work) * overlong;
    return (estimate){{u, v}, bins, cost + CYCLES_PER_COLUMN * u * v / self->count, work};
}

/* Adds columns in whichever direction helps most, until neither does. */
static estimate best_estimate(const model *self) {
    const bool flat[2] = {!(self->found->axes[self->axes[0]].extent > 0),
                          !(self->found->axes[self->axes[1]].extent > 0)};
    estimate best = estimate_for(self, 1, 1);
    for (bool improved = true; improved;) {
        const estimate from = best;
        improved = false;
        for (int k = 0; k < 2; k++) {
            double cells[2] = {from.cells[0], from.cells[1]};
            cells[k] = (double)(uint32_t)(cells[k] * 1.2 + 1);
            if (flat[k] || cells[0] * cells[1] > MOST_COLUMNS) {
                continue;
            }
            const estimate next = estimate_for(self, cells[0], cells[1]);
            if (next.cost < best.cost) {
                best = next;
                improved = true;
            }
        }
    }
    return best;
}

static quantizer quantizer_for(const survey *found, int axis, double steps) {
    const axis_survey *span = &found->axes[axis];
    const double scale = span->extent > 0 ? (span->folded ? 0.5 : steps) / span->extent : 0;
    /* Any round trip will do as the first, and one near the origin loses no precision. */
    const double start = span->folded ? fmod(span->start, 2 * span->extent) : span->start;
    return (quantizer){axis, span->folded, (float)start, (float)lesser(scale, FLT_MAX),
                       (uint32_t)steps - 1};
}

static model model_along(int along, const survey *found, size_t count, graze_simd simd,
                         double correction) {
    model self = {.found = found,
                  .count = (double)count,
                  .crowding = found->clumping * correction,
                  .simd = simd};
    for (int k = 0; k < 3; k++) {
        self.axes[k] = (along + 1 + k) % 3;
        const axis_survey *span = &found->axes[self.axes[k]];
        self.share[k] = span->extent > 0 ? lesser(span->size / span->extent, 1) : 1;
    }
    return self;
}

grid plan_grid(const survey *found, size_t count, graze_simd simd, double correction) {
    model chosen = model_along(0, found, count, simd, correction);
    estimate best = best_estimate(&chosen);
    for (int along = 1; along < 3; along++) {
        const model other = model_along(along, found, count, simd, correction);
        const estimate guess = best_estimate(&other);
        if (guess.cost < best.cost) {
            chosen = other;
            best = guess;
        }
    }
    const double long_entry = LONG_ENTRY * chosen.share[2] * best.bins + 3;
    return (grid){.across = {quantizer_for(found, chosen.axes[0], CELL_STEPS * best.cells[0]),
                             quantizer_for(found, chosen.axes[1], CELL_STEPS * best.cells[1])},
                  .along = quantizer_for(found, chosen.axes[2], floor(best.bins)),
                  .columns = (uint32_t)(best.cells[0] * best.cells[1]),
                  .long_entry = (uint32_t)lesser(long_entry, LONGEST_CODED),
                  .work = best.work};
}
