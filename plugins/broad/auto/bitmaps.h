/* For a small world that mostly rests: a range-encoded bitmap index (Chan and Ioannidis, 1998).
 * Each axis is cut into bins that hold equally many boxes. For each bound and bin there is a row,
 * with a bit for every box that reaches that bin, so a box's partners are the AND of six rows. */
#pragma once

#include "common/intake.h"

enum {
    BITMAP_BINS = 32,
    BITMAP_BOUNDS = 6,
    MOST_IN_BITMAPS = 1536, /* Boxes. A query reads a bit of each, so more are better in columns. */
};

typedef struct __attribute__((packed, aligned(4))) bitmap_entry {
    /* A byte for each bound, min and max in turn: its bit is set from this row on. The rows of a
     * max count down from the last bin. */
    uint64_t first_rows;
    uint32_t id;
} bitmap_entry;

/* A zeroed one is empty. */
typedef struct bitmap_index {
    bool current; /* It has seen every pass since it was built. */
    float edges[3][BITMAP_BINS];
    store memory;
    uint32_t *rows;
    bitmap_entry *entries; /* By place. */
    size_t words;          /* Of a row. */
    size_t excess_misses;  /* Beyond what is allowed for each query. */
    unsigned backoff;      /* The passes in which it is not to be built. */
} bitmap_index;

/* Leaves it `current`, unless the world is too large or the bins have lately failed. */
graze_status bitmaps_build(bitmap_index *self, const intake *in);
/* Reports the pairs of the changed boxes, which are few. False if it cannot. */
bool bitmaps_follow(bitmap_index *self, const intake *in);

/* The kernels behind these. */

typedef void bitmaps_enter_kernel(const bitmap_index *self, const intake *in,
                                  const uint32_t *places, size_t count);
AT_EACH_LEVEL(bitmaps_enter_kernel, bitmaps_enter);
typedef void bitmaps_fill_kernel(bitmap_index *self, const intake *in);
AT_EACH_LEVEL(bitmaps_fill_kernel, bitmaps_fill);
/* Returns the number of candidates that were no pair. */
typedef size_t bitmaps_query_kernel(const bitmap_index *self, const intake *in,
                                    const uint32_t *places, size_t count);
AT_EACH_LEVEL(bitmaps_query_kernel, bitmaps_query);
