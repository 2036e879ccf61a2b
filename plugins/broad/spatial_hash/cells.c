/* Chooses the size of the cells. */
#include "spatial_hash/cells.h"

#include <float.h>
#include <math.h>

#define TESTS_PER_ENTRY 60.0 /* What entering a box in a cell costs. */
#define SMALLEST_SHARE 1e-7  /* Of the extent: stands in for the size of points. */
/* In boxes. Wider cells save few entries, and are ruinous if a sparse world has dense spots. */
#define WIDEST_CELL 6.0
#define TESTS_PER_LEVEL 200.0    /* What a level more costs the boxes below it in look-ups. */
#define MOST_CELLS_ACROSS 0x1p24 /* Floats tell no more apart. */

enum {
    MOST_SAMPLES = 1024,
    SAMPLE_SLOTS = 4096,
};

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

/* The tests among the boxes of level 0, for each box of all, as a sample shows them. */
static double tests_on_level_0(const partition *space, const graze_box *boxes, size_t count) {
    const size_t samples = smaller((size_t)(2 * sqrt((double)count)), MOST_SAMPLES);
    uint16_t population[SAMPLE_SLOTS] = {0};
    size_t shared = 0;
    for (size_t i = 0; i < samples; i++) {
        const graze_box *box = &boxes[sample_place(i, count)];
        if (level_of(space, box) == 0) {
            const footprint cells = footprint_of(space, box, 0);
            shared += population[hash_of(&cells, 0) % SAMPLE_SLOTS]++;
        }
    }
    return (double)shared * (double)count / (double)(samples * samples);
}

/* Cells that suit the mean box are far too wide where much smaller ones crowd together. */
static void add_finer_levels(partition *space, const survey *found, const graze_box *boxes,
                             size_t count) {
    double across = 1;
    for (int k = 0; k < 3; k++) {
        across = fmax(across, found->axes[k].extent * space->scale[k]);
    }
    while ((across *= 1 << LEVEL_BITS) < MOST_CELLS_ACROSS &&
           tests_on_level_0(space, boxes, count) > TESTS_PER_LEVEL) {
        space->scale = min4(space->scale * (1 << LEVEL_BITS), FLT_MAX + (float4){0});
    }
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
    if ((double)count > 2 * TESTS_PER_LEVEL) {
        add_finer_levels(&space, &found, boxes, count);
    }
    return space;
}
