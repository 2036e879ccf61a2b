/* A lineup's memory, and the simplest lineup: every box against every later one. */
#include "common/lineup.h"

bool lineup_open(lineup *line, const intake *in, size_t capacity) {
    /* An odd number of cache lines, so that the rows fall into different sets of the cache. */
    const size_t stride = ((capacity / WIDEST_LANES + 3) | 1) * WIDEST_LANES;
    float *rows = graze_scratch(in->host, stride, LINEUP_ROWS * sizeof *rows);
    *line = (lineup){rows, stride, 0, filter_of(in->pass)};
    return rows;
}

/* Too few to fill a vector. */
static void test_one_by_one(const intake *in) {
    for (size_t i = 0; i < in->count; i++) {
        for (size_t j = i + 1; j < in->count; j++) {
            const graze_box *a = &in->boxes[i], *b = &in->boxes[j];
            if (graze_boxes_overlap(a, b) && graze_pair_wanted(in->pass, a, b)) {
                graze_pair_sink_append(in->pass->sinks[0], a->id, b->id);
            }
        }
    }
}

graze_status test_all_pairs(const intake *in) {
    if (in->count < WIDEST_LANES / 2) {
        test_one_by_one(in);
        return GRAZE_OK;
    }
    lineup line;
    REQUIRE_MEMORY(lineup_open(&line, in, in->count));
    for (size_t i = 0; i < in->count; i++) {
        lineup_row(&line, ROW_TICKET)[i] = ticket_for(i);
        lineup_row(&line, ROW_FLOOR)[i] = 0;
    }
    AT_HOST_LEVEL(in->host, lineup_fill)(&line, in->boxes, in->count);
    for (size_t i = 0; i + 1 < in->count; i++) {
        AT_HOST_LEVEL(in->host, lineup_scan)(&line, i + 1, &in->boxes[i], 1, in->pass->sinks[0]);
    }
    return GRAZE_OK;
}
