/* The three stages of the columns, each on all threads: enter, group by column, sweep. */
#include "auto/columns.h"

#include <stdatomic.h>

enum {
    BOXES_PER_STREAM = 2048,
    ENTRIES_PER_BATCH = 512,
    BATCHES_PER_TASK = 4,
    MOST_ENTRIES_PER_BOX = 4,
};

typedef struct columns {
    const intake *in;
    const grid *layout;
    entry_stream *streams;
    size_t stream_count;
    column_entry *entries;
    uint32_t *starts; /* Of each column's entries, and their end. */
    uint32_t *cuts;   /* The same of each batch. */
    size_t batch_count, longest_batch, task_count;
    lineup *lines; /* One for each worker. */
    size_t budget; /* In steps of the sweep. */
    _Atomic size_t steps;
    atomic_bool gave_up;
} columns;

static bool open_streams(columns *self) {
    const graze_host *host = self->in->host;
    const size_t count = self->in->count, column_count = self->layout->columns;
    self->stream_count = task_count(host, count, BOXES_PER_STREAM + column_count, 1);
    self->streams = graze_scratch(host, self->stream_count, sizeof *self->streams);
    for (size_t i = 0; self->streams && i < self->stream_count; i++) {
        entry_stream *stream = &self->streams[i];
        stream->first = count * i / self->stream_count;
        stream->end = count * (i + 1) / self->stream_count;
        /* The slack is for a few boxes as large as the world. */
        stream->capacity = MOST_ENTRIES_PER_BOX * (stream->end - stream->first + 2 * WIDEST_LANES) +
                           8 * column_count;
        stream->keys = graze_scratch(host, stream->capacity, sizeof(uint32_t));
        stream->tickets = graze_scratch(host, stream->capacity, sizeof(uint32_t));
        stream->per_column = graze_scratch(host, column_count, sizeof(uint32_t));
        if (!stream->keys || !stream->tickets || !stream->per_column) {
            return false;
        }
    }
    return self->streams;
}

static void enter(void *context, size_t task, uint32_t worker) {
    (void)worker;
    columns *self = context;
    entry_stream *stream = &self->streams[task];
    memset(stream->per_column, 0, self->layout->columns * sizeof *stream->per_column);
    if (!AT_HOST_LEVEL(self->in->host, enter_boxes)(self->layout, self->in->boxes, stream)) {
        self->gave_up = true;
    }
}

/* Turns each stream's counts into where its entries go, and cuts the columns into batches. */
static void lay_out(columns *self) {
    const uint32_t column_count = self->layout->columns;
    uint32_t end = 0, cut = self->cuts[0] = 0;
    for (uint32_t column = 0; column < column_count; column++) {
        self->starts[column] = end;
        for (size_t i = 0; i < self->stream_count; i++) {
            const uint32_t count = self->streams[i].per_column[column];
            self->streams[i].per_column[column] = end;
            end += count;
        }
        if (end - cut >= ENTRIES_PER_BATCH || (column + 1 == column_count && end > cut)) {
            self->longest_batch = end - cut > self->longest_batch ? end - cut : self->longest_batch;
            self->cuts[++self->batch_count] = cut = end;
        }
    }
    self->starts[column_count] = end;
}

static void group(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const columns *self = context;
    const entry_stream from = self->streams[task];
    column_entry *entries = self->entries;
#pragma GCC unroll 4
    for (size_t i = 0; i < from.count; i++) {
        const uint32_t key = from.keys[i];
        column_entry *entry = &entries[from.per_column[key >> POSITION_BITS]++];
        __builtin_prefetch(entry + 8, 1);
        *entry = (column_entry){from.tickets[i], key};
    }
}

static void sweep(void *context, size_t task, uint32_t worker) {
    columns *self = context;
    const intake *in = self->in;
    const size_t end = self->batch_count * (task + 1) / self->task_count;
    const size_t total = self->cuts[self->batch_count];
    lineup line = self->lines[worker];
    size_t steps = 0;
    for (size_t i = self->batch_count * task / self->task_count; i < end && !self->gave_up; i++) {
        const column_batch batch = {self->entries, self->starts, self->cuts[i], self->cuts[i + 1]};
        AT_HOST_LEVEL(in->host, line_up_columns)(&batch, self->layout, in->boxes, &line);
        const size_t spent = self->steps + steps;
        const sweep_order order = {.end = line.count,
                                   .budget = spent < self->budget ? self->budget - spent : 0,
                                   .boxes = in->boxes,
                                   .coming = &self->entries[batch.end].ticket,
                                   .coming_count =
                                       in->count > CACHED_BOXES ? total - batch.end : 0};
        const size_t taken =
            AT_HOST_LEVEL(in->host, lineup_sweep)(&line, &order, in->pass->sinks[worker]);
        if (taken == SWEEP_GAVE_UP) {
            self->gave_up = true;
            return;
        }
        steps += taken;
    }
    self->steps += steps;
}

static bool open_entries(columns *self, size_t count) {
    const graze_host *host = self->in->host;
    self->entries = graze_scratch(host, count + WIDEST_LANES, sizeof *self->entries);
    self->starts = graze_scratch(host, self->layout->columns + 1, sizeof *self->starts);
    self->cuts = graze_scratch(host, count / ENTRIES_PER_BATCH + 2, sizeof *self->cuts);
    return self->entries && self->starts && self->cuts;
}

static bool open_lines(columns *self) {
    const graze_host *host = self->in->host;
    self->task_count = task_count(host, self->batch_count, BATCHES_PER_TASK, 16);
    const size_t workers = self->task_count > 1 ? host->threads : 1;
    self->lines = graze_scratch(host, host->threads, sizeof *self->lines);
    for (size_t i = 0; self->lines && i < host->threads; i++) {
        if (i >= workers) {
            self->lines[i] = self->lines[0];
        } else if (!lineup_open(&self->lines[i], self->in, self->longest_batch)) {
            return false;
        }
    }
    return self->lines;
}

graze_status sweep_columns(const intake *in, const grid *layout, double most_cycles,
                           column_work *work) {
    const graze_host *host = in->host;
    const size_t lanes = (size_t)4 << host->simd;
    const double most_tests = most_cycles * (double)in->count / grid_cost(host->simd, 0, 1);
    columns self = {.in = in, .layout = layout, .budget = (size_t)most_tests / lanes};
    *work = (column_work){.gave_up = true};
    REQUIRE_MEMORY(open_streams(&self));
    host->parallel_for(host, self.stream_count, enter, &self);
    if (self.gave_up) {
        return GRAZE_OK;
    }
    for (size_t i = 0; i < self.stream_count; i++) {
        work->entries += self.streams[i].count;
    }
    REQUIRE_MEMORY(open_entries(&self, work->entries));
    lay_out(&self);
    host->parallel_for(host, self.stream_count, group, &self);
    REQUIRE_MEMORY(open_lines(&self));
    host->parallel_for(host, self.task_count, sweep, &self);
    work->gave_up = self.gave_up;
    work->tests = self.steps * lanes;
    if (self.gave_up) {
        in->pass->discard_pairs(in->pass);
    }
    return GRAZE_OK;
}
