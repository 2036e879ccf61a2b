/* Boxes in a line, each to be tested against a run of those after it. The sweep and the hash
 * differ in how they line boxes up, and share the tests. */
#pragma once

#include "common/rows.h"

/* A box is tested against the later ones whose `floor` is below its `reach`. Floors never fall
 * along the line. Both are signed. */
enum {
    ROW_FLOOR = BOX_ROWS,
    ROW_REACH,
    ROW_TICKET,
    LINEUP_ROWS
};

typedef struct lineup {
    float *rows;
    size_t stride, count;
    pair_filter filter;
} lineup;

/* In scratch memory. False if there is none. */
bool lineup_open(lineup *line, const intake *in, size_t capacity);

static inline row_word *lineup_row(const lineup *line, size_t row) {
    return (row_word *)(line->rows + row * line->stride);
}

/* Given the tickets, floors and reaches of `count` entries, fetches their boxes. */
typedef void lineup_fill_kernel(lineup *line, const graze_box *boxes, size_t count);
AT_EACH_LEVEL(lineup_fill_kernel, lineup_fill);

/* Tests one box against the entries in its reach from `first` on: best for long runs. */
typedef void lineup_scan_kernel(const lineup *line, size_t first, const graze_box *probe,
                                uint32_t reach, graze_pair_sink *sink);
AT_EACH_LEVEL(lineup_scan_kernel, lineup_scan);

/* Tests the entries from `first` to `end` against those after them, a vector of them at a time:
 * best for short runs. */
typedef void lineup_sweep_kernel(const lineup *line, size_t first, size_t end,
                                 graze_pair_sink *sink);
AT_EACH_LEVEL(lineup_sweep_kernel, lineup_sweep);

/* Tests every pair of the pass's boxes: the fastest way for a few dozen. */
graze_status test_all_pairs(const intake *in);
