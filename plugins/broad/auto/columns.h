/* Columns and a sweep, built anew each pass. A grid across two axes cuts space into columns, each
 * box is entered in those that it touches, and each column is swept along the third axis. */
#pragma once

#include "auto/grid.h"
#include "common/lineup.h"

typedef struct column_work {
    bool gave_up; /* The grid fits too ill, and the pairs so far are discarded. */
    size_t entries, tests;
} column_work;

/* Gives up where the time would pass about `most_cycles` for each box, pairs aside. */
graze_status sweep_columns(const intake *in, const grid *layout, double most_cycles,
                           column_work *work);

/* The kernels behind it. */

typedef struct column_entry {
    uint32_t ticket, key;
} column_entry;

/* The entries of the boxes from `first` to `end`, in no order. */
typedef struct entry_stream {
    size_t first, end;
    uint32_t *keys, *tickets;
    size_t count, capacity;
    uint32_t *per_column; /* Zeroed beforehand. */
} entry_stream;

/* False if they do not fit. */
typedef bool enter_boxes_kernel(const grid *layout, const graze_box *boxes, entry_stream *stream);
AT_EACH_LEVEL(enter_boxes_kernel, enter_boxes);

/* Whole columns, few enough to stay in the cache. */
typedef struct column_batch {
    const column_entry *entries; /* Of all the columns, by column. */
    const uint32_t *starts;      /* Where each column's are. */
    size_t first, end;           /* Entries. */
} column_batch;

/* Lines the batch up, column after column and nearly in order along each. */
typedef void line_up_kernel(const column_batch *batch, const grid *layout, const graze_box *boxes,
                            lineup *line);
AT_EACH_LEVEL(line_up_kernel, line_up_columns);
