/* A lineup's memory, and the simplest lineup: every box against every later one. */
#include "common/lineup.h"

enum {
    PROBES_PER_TASK = 64
};

bool lineup_open(lineup *line, const intake *in, size_t capacity) {
    /* An odd number of cache lines, so that the rows fall into different sets of the cache. */
    const size_t stride = ((capacity / WIDEST_LANES + 3) | 1) * WIDEST_LANES;
    float *rows = graze_scratch(in->host, stride, LINEUP_ROWS * sizeof *rows);
    *line = (lineup){rows, stride, 0, filter_of(in->pass)};
    return rows;
}

typedef struct all_pairs {
    const intake *in;
    lineup line;
} all_pairs;

static void test_some(void *context, size_t task, uint32_t worker) {
    const all_pairs *job = context;
    lineup_scan_kernel *scan = AT_HOST_LEVEL(job->in->host, lineup_scan);
    const size_t end = smaller((task + 1) * PROBES_PER_TASK, job->line.count - 1);
    for (size_t i = task * PROBES_PER_TASK; i < end; i++) {
        scan(&job->line, i + 1, &job->in->boxes[i], 1, job->in->pass->sinks[worker]);
    }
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

graze_status test_all_pairs(const intake *in, bool parallel) {
    if (in->count < WIDEST_LANES / 2) {
        test_one_by_one(in);
        return GRAZE_OK;
    }
    all_pairs job = {.in = in};
    REQUIRE_MEMORY(lineup_open(&job.line, in, in->count));
    for (size_t i = 0; i < in->count; i++) {
        lineup_row(&job.line, ROW_TICKET)[i] = ticket_for(i);
        lineup_row(&job.line, ROW_FLOOR)[i] = 0;
        lineup_row(&job.line, ROW_REACH)[i] = 1;
    }
    AT_HOST_LEVEL(in->host, lineup_fill)(&job.line, in->boxes, in->count);
    const size_t tasks = parts_of(in->count, PROBES_PER_TASK);
    if (parallel && tasks > 4) {
        in->host->parallel_for(in->host, tasks, test_some, &job);
        return GRAZE_OK;
    }
    for (size_t task = 0; task < tasks; task++) {
        test_some(&job, task, 0);
    }
    return GRAZE_OK;
}
