/* Chooses the axis to sweep and the number of columns. Narrow columns enter a box more often;
 * wide ones test it against more others. */
#include "auto/grid.h"

#include <float.h>
#include <math.h>

/* In cycles, as measured. Only their ratios matter, and those only to the speed. */
#define CYCLES_PER_COLUMN 6.0
static const double cycles_per_entry[] = {45, 32, 28}, cycles_per_test[] = {2.2, 1.3, 1.0};

/* Entries in clumps need more bins to come out in order, and wide vectors sum them cheaply. */
static const double most_bins[] = {3, 5, 7};

/* A longer column no longer fits the cache, nor shares out well among threads. */
#define LONG_COLUMN 2048.0

typedef struct model {
    const survey *found;
    double count, crowding;
    graze_simd simd;
    int axes[3];     /* Two across, one along. */
    double share[3]; /* Of each one's extent that a box covers. */
} model;

double grid_cost(graze_simd simd, double entries, double tests) {
    return entries * cycles_per_entry[simd] + tests * cycles_per_test[simd];
}

typedef struct estimate {
    double cells[2], entries, tests, cost;
} estimate;

static estimate estimate_for(const model *self, double u, double v) {
    const double entries = (1 + self->share[0] * (u - 1)) * (1 + self->share[1] * (v - 1));
    const double length = entries * self->count / (u * v);
    const double tests = entries * self->crowding * length * self->share[2];
    const double overlong = length > LONG_COLUMN ? 1.1 - 0.1 * LONG_COLUMN / length : 1;
    const double cost = grid_cost(self->simd, entries, tests) * overlong;
    return (estimate){{u, v}, entries, tests, cost + CYCLES_PER_COLUMN * u * v / self->count};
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
    const double scale = span->extent > 0 ? fmin(steps / span->extent, FLT_MAX) : 0;
    return (quantizer){axis, (float)span->start, (float)scale, (uint32_t)steps - 1};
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
        self.share[k] = span->extent > 0 ? span->size / span->extent : 1;
    }
    self.share[2] += 1.0 / LAST_POSITION;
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
    return (grid){.across = {quantizer_for(found, chosen.axes[0], best.cells[0]),
                             quantizer_for(found, chosen.axes[1], best.cells[1])},
                  .along = quantizer_for(found, chosen.axes[2], LAST_POSITION + 1),
                  .columns = (uint32_t)(best.cells[0] * best.cells[1]),
                  .bins_per_entry = (uint32_t)fmin(fmax(found->clumping / 2, 1), most_bins[simd]),
                  .entries = best.entries,
                  .tests = best.tests};
}
