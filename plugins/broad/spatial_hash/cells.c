/* Chooses the size of the cells. */
#include "spatial_hash/cells.h"

#include <float.h>
#include <math.h>

#define TESTS_PER_ENTRY 60.0 /* What entering a box in a cell costs. */
#define SMALLEST_SHARE 1e-7  /* Of the extent: stands in for the size of points. */
/* In boxes. Wider cells save few entries, and are ruinous if a sparse world has dense spots. */
#define WIDEST_CELL 6.0

/* For cells that are `factor` boxes wide. */
static double cost_per_box(const survey *found, size_t count, double factor) {
    double entries = 1, population = found->clumping * (double)count;
    for (int k = 0; k < 3; k++) {
        const axis_survey *axis = &found->axes[k];
        if (axis->extent > 0) {
            const double share = axis->size / axis->extent,
                         width = factor * fmax(share, SMALLEST_SHARE);
            entries *= 1 + share / width;
            population *= fmin(1, width + share);
        }
    }
    return entries * (TESTS_PER_ENTRY + population / 2);
}

partition choose_partition(const graze_box *boxes, size_t count) {
    const survey found = survey_boxes(boxes, count);
    double factor = 1.75;
    while (factor < WIDEST_CELL &&
           cost_per_box(&found, count, 1.25 * factor) < cost_per_box(&found, count, factor)) {
        factor *= 1.25;
    }
    partition space = {0};
    for (int k = 0; k < 3; k++) {
        const axis_survey *axis = &found.axes[k];
        const double width = factor * fmax(axis->size, SMALLEST_SHARE * axis->extent);
        space.origin[k] = (float)fmax(axis->start - width, -FLT_MAX);
        space.scale[k] = width > 0 ? (float)fmin(1 / width, FLT_MAX) : 0;
    }
    return space;
}
