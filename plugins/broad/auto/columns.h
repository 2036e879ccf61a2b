/* Columns and a sweep, built anew each pass. A grid across two axes cuts space into columns, each
 * box is entered in those that it touches, and each column is swept along the third axis. The sweep
 * sees bounds of one byte, and only the candidates that it lets through are tested as floats. */
#pragma once

#include "auto/grid.h"
#include "common/rows.h"

/* One column in the order of its bins. */
typedef struct sorted_column {
    size_t count, stride;
    uint8_t *planes; /* The entries' codes: a row of `stride` for each byte. */
    uint32_t *tickets;
    uint32_t *starts; /* Of each bin, and their end. */
    uint8_t longest;  /* Of the entries' lengths. */
} sorted_column;

/* Columns that outlive their pass. A zeroed one is empty. */
typedef struct kept_columns {
    grid layout;
    store memory;
    sorted_column *columns;
} kept_columns;

/* Sets `layout->work` to what it took, and leaves the columns in `kept` unless that is null. It
 * gives up, and discards the pairs so far, where the time would pass about `most_cycles` for each
 * box, pairs aside. */
graze_status sweep_columns(const intake *in, grid *layout, double most_cycles, kept_columns *kept,
                           bool *gave_up);

/* Some of a pass's boxes, which look for partners in kept columns. */
typedef struct probe_set {
    const graze_box *boxes;
    const uint32_t *places;
    size_t count;
    const uint8_t *in_place; /* By place: 1 if the box is still as it was entered, else 0. */
} probe_set;

/* Reports their pairs with the boxes that are in place. It gives up as sweep_columns does, at
 * `most_cycles` for each probe. */
graze_status probe_columns(const intake *in, const kept_columns *kept, const probe_set *probes,
                           double most_cycles, bool *gave_up);

/* The kernels behind these. */

/* The bytes of an entry's code. Two entries with a mark in common are no pair. */
enum {
    LOW_U,
    HIGH_U,
    LOW_V,
    HIGH_V,
    FIRST_BIN,
    FIRST_BIN_HIGH,
    LENGTH,
    MARKS,
    CODE_BYTES
};

typedef struct __attribute__((packed, aligned(4))) column_entry {
    uint64_t code;   /* Its bytes are numbered from the lowest. */
    uint32_t ticket; /* Without marks. */
} column_entry;

static inline uint16_t first_bin_of(uint64_t code) {
    return (uint16_t)(code >> 8 * FIRST_BIN);
}

enum {
    BLOCK_ENTRIES = 64,
    COLUMN_PADDING = 96, /* The sweep reads less than this beyond a column's end. */
    CANDIDATES_AT_ONCE = 512,
};

/* The entries of the boxes from `first` to `end`. Each column has a chain of blocks, which starts
 * with the block of its own number. */
typedef struct entry_stream {
    const graze_box *boxes;
    size_t first, end;
    column_entry *entries;
    uint32_t *next_block;  /* By block. */
    uint32_t *next_entry;  /* By column. */
    uint32_t *full_blocks; /* By column. */
    uint32_t blocks, most_blocks;
} entry_stream;

static inline size_t entries_in(const entry_stream *stream, size_t column) {
    return (size_t)stream->full_blocks[column] * BLOCK_ENTRIES +
           stream->next_entry[column] % BLOCK_ENTRIES;
}

/* False if they do not fit. */
typedef bool enter_boxes_kernel(const grid *layout, uint32_t barred, entry_stream *stream);
AT_EACH_LEVEL(enter_boxes_kernel, enter_boxes);

/* `codes` is for its own use, and as long as a row of the planes. */
typedef void sort_column_kernel(const grid *layout, const entry_stream *streams,
                                size_t stream_count, size_t column, uint64_t *codes,
                                sorted_column *sorted);
AT_EACH_LEVEL(sort_column_kernel, sort_column);

/* The two sides of pairs that await the exact test. */
typedef struct candidate_list {
    uint32_t a[2 * CANDIDATES_AT_ONCE], b[2 * CANDIDATES_AT_ONCE];
} candidate_list;

/* One task's sweep through several columns. */
typedef struct column_sweep {
    const intake *in;
    const grid *layout;
    graze_pair_sink *sink;
    size_t budget; /* For sweep_effort. */
    size_t tests, misses, pairs;
    size_t waiting;
    candidate_list candidates; /* By their tickets. */
} column_sweep;

/* In tests. Pairs earn some, since no other method would find them for nothing. */
static inline size_t sweep_effort(const column_sweep *self) {
    const size_t miss = 40, pair = 100, spent = self->tests + miss * self->misses;
    return spent - smaller(spent, pair * self->pairs);
}

/* False if it runs past the budget. Some candidates may still wait when it returns. */
typedef bool sweep_column_kernel(column_sweep *self, const sorted_column *column);
AT_EACH_LEVEL(sweep_column_kernel, sweep_column);
/* For the columns from `first` to `end`. The entries' tickets are for the probes' own array. */
typedef bool probe_kernel(column_sweep *self, const kept_columns *kept, const probe_set *probes,
                          const entry_stream *stream, size_t first, size_t end);
AT_EACH_LEVEL(probe_kernel, probe_some_columns);
typedef void test_candidates_kernel(column_sweep *self);
AT_EACH_LEVEL(test_candidates_kernel, test_candidates);
