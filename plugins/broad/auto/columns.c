/* The two stages of the columns, each on all threads: enter the boxes, then sweep or probe. */
#include "auto/columns.h"

#include <stdatomic.h>

enum {
    BOXES_PER_STREAM = 2048,
    ENTRIES_PER_TASK = 2048,
    PROBES_PER_TASK = 256,
    TASKS_PER_THREAD = 16,
    CACHE_LINE = 64,
};

#define SPARE_ENTRIES 1.05 /* The least room that is tried, over what the plan expects. */
#define MOST_ENTRIES 4.0   /* For each box. */

typedef struct workbench {
    uint64_t *codes;
    sorted_column sorted; /* Unless the columns are kept. */
} workbench;

typedef struct columns {
    const intake *in;
    const grid *layout;
    const kept_columns *kept;
    const probe_set *probes;
    entry_stream *streams;
    size_t stream_count, task_count;
    workbench *benches; /* One for each worker. */
    size_t budget;
    _Atomic size_t effort, tests, misses, pairs;
    atomic_bool gave_up;
} columns;

/* Deals out all the room, which is at least enough for so many entries a box. */
static bool open_streams(columns *self, const graze_box *boxes, size_t count,
                         double entries_per_box) {
    const size_t column_count = self->layout->columns, streams = self->stream_count;
    const size_t block_bytes = BLOCK_ENTRIES * sizeof(column_entry) + sizeof(uint32_t);
    const size_t tables = 2 * column_count * sizeof(uint32_t);
    const size_t entries = (size_t)(entries_per_box * (double)parts_of(count, streams));
    const size_t least = (entries / BLOCK_ENTRIES + column_count + 2) * block_bytes + tables;
    store *room = self->in->room;
    uint8_t *memory = store_reserve(room, self->in->host, streams * (least + CACHE_LINE), 0, 1);
    const size_t share = room->bytes / streams / CACHE_LINE * CACHE_LINE;
    for (size_t i = 0; memory && i < streams; i++) {
        entry_stream *stream = &self->streams[i];
        const size_t blocks = smaller((share - tables) / block_bytes, UINT32_MAX / BLOCK_ENTRIES);
        stream->boxes = boxes;
        stream->first = count * i / streams;
        stream->end = count * (i + 1) / streams;
        stream->most_blocks = (uint32_t)blocks;
        stream->entries = (column_entry *)(memory + i * share);
        stream->next_block = (uint32_t *)(stream->entries + blocks * BLOCK_ENTRIES);
        stream->next_entry = stream->next_block + blocks;
        stream->full_blocks = stream->next_entry + column_count;
    }
    return memory;
}

static void enter(void *context, size_t task, uint32_t worker) {
    (void)worker;
    columns *self = context;
    enter_boxes_kernel *kernel = AT_HOST_LEVEL(self->in->host, enter_boxes);
    if (!kernel(self->layout, filter_of(self->in->pass).barred, &self->streams[task])) {
        self->gave_up = true;
    }
}

static graze_status enter_all(columns *self, const graze_box *boxes, size_t count,
                              double most_cycles) {
    const graze_host *host = self->in->host;
    const double test = grid_cost(host->simd, (column_work){.tests = 1});
    self->budget = (size_t)(most_cycles * (double)count / test);
    self->stream_count = task_count(host, count, BOXES_PER_STREAM, 1);
    REQUIRE_MEMORY(self->streams = graze_scratch(host, self->stream_count, sizeof *self->streams));
    double room = SPARE_ENTRIES * self->layout->work.entries;
    for (bool last = false; !last; room *= 1.5) {
        last = !(room > 0 && room < MOST_ENTRIES);
        REQUIRE_MEMORY(open_streams(self, boxes, count, last ? MOST_ENTRIES : room));
        atomic_store_explicit(&self->gave_up, false, memory_order_relaxed);
        host->parallel_for(host, self->stream_count, enter, self);
        last |= !self->gave_up;
    }
    return GRAZE_OK;
}

static bool sweep_some(const columns *self, column_sweep *state, size_t first, size_t end,
                       workbench bench) {
    sort_column_kernel *sort = AT_HOST_LEVEL(self->in->host, sort_column);
    for (size_t i = first; i < end && !self->gave_up; i++) {
        sorted_column *sorted = self->kept ? &self->kept->columns[i] : &bench.sorted;
        sort(self->layout, self->streams, self->stream_count, i, bench.codes, sorted);
        if (!AT_HOST_LEVEL(self->in->host, sweep_column)(state, sorted)) {
            return false;
        }
    }
    return true;
}

static bool probe_some(const columns *self, column_sweep *state, size_t first, size_t end) {
    probe_kernel *probe = AT_HOST_LEVEL(self->in->host, probe_some_columns);
    bool within_budget = true;
    for (size_t i = 0; i < self->stream_count && within_budget; i++) {
        within_budget = probe(state, self->kept, self->probes, &self->streams[i], first, end);
    }
    return within_budget;
}

static void search(void *context, size_t task, uint32_t worker) {
    columns *self = context;
    const size_t count = self->layout->columns, first = count * task / self->task_count;
    const size_t end = count * (task + 1) / self->task_count;
    column_sweep state;
    memset(&state, 0, offsetof(column_sweep, candidates));
    state.in = self->in;
    state.layout = self->layout;
    state.sink = self->in->pass->sinks[worker];
    state.budget = self->budget - smaller(self->effort, self->budget);
    const size_t bench = self->task_count > 1 ? worker : 0;
    if (self->probes ? !probe_some(self, &state, first, end)
                     : !sweep_some(self, &state, first, end, self->benches[bench])) {
        self->gave_up = true;
    }
    AT_HOST_LEVEL(self->in->host, test_candidates)(&state);
    self->effort += sweep_effort(&state);
    self->tests += state.tests;
    self->misses += state.misses;
    self->pairs += state.pairs;
}

static size_t length_of(const columns *self, size_t column) {
    size_t length = 0;
    for (size_t i = 0; i < self->stream_count; i++) {
        length += entries_in(&self->streams[i], column);
    }
    return length;
}

/* An odd number of cache lines, so that the planes fall into different sets of the cache. */
static size_t stride_for(size_t entries) {
    return (parts_of(entries + COLUMN_PADDING, CACHE_LINE) | 1) * CACHE_LINE;
}

static size_t bytes_for(const grid *layout, size_t entries) {
    const size_t words = entries + layout->along.last + 2 + WIDEST_LANES;
    const size_t lines = parts_of(words * sizeof(uint32_t), CACHE_LINE);
    return entries ? CODE_BYTES * stride_for(entries) + lines * CACHE_LINE : 0;
}

static sorted_column column_at(uint8_t *memory, size_t entries) {
    const size_t stride = entries ? stride_for(entries) : 0;
    uint32_t *tickets = (uint32_t *)(memory + CODE_BYTES * stride);
    return (sorted_column){0, stride, memory, tickets, tickets + entries, 0};
}

static bool open_kept(const columns *self, kept_columns *kept) {
    const size_t count = self->layout->columns;
    const size_t table = parts_of(count * sizeof *kept->columns, CACHE_LINE) * CACHE_LINE;
    size_t bytes = table;
    for (size_t i = 0; i < count; i++) {
        bytes += bytes_for(self->layout, length_of(self, i));
    }
    kept->columns = store_reserve(&kept->memory, self->in->host, bytes, 0, 1);
    bytes = table;
    for (size_t i = 0; kept->columns && i < count; i++) {
        kept->columns[i] = column_at((uint8_t *)kept->columns + bytes, length_of(self, i));
        bytes += bytes_for(self->layout, length_of(self, i));
    }
    return kept->columns;
}

static bool open_benches(columns *self, size_t longest) {
    const graze_host *host = self->in->host;
    const size_t workers = self->task_count > 1 ? host->threads : 1;
    const size_t codes = stride_for(longest) * sizeof(uint64_t);
    self->benches = graze_scratch(host, workers, sizeof *self->benches);
    for (size_t i = 0; self->benches && i < workers; i++) {
        uint8_t *memory = graze_scratch(host, codes + bytes_for(self->layout, longest), 1);
        if (!memory) {
            return false;
        }
        self->benches[i] = (workbench){(uint64_t *)memory, column_at(memory + codes, longest)};
    }
    return self->benches;
}

static void cut_tasks(columns *self, size_t work, size_t per_task) {
    const graze_host *host = self->in->host;
    self->task_count =
        smaller(task_count(host, work, per_task, TASKS_PER_THREAD), self->layout->columns);
}

static void finish(const columns *self, bool *gave_up) {
    const graze_broad_pass *pass = self->in->pass;
    graze_count(pass, "byte_tests", (double)self->tests);
    graze_count(pass, "exact_tests", (double)(self->misses + self->pairs));
    if ((*gave_up = self->gave_up)) {
        pass->discard_pairs(pass);
    }
}

graze_status sweep_columns(const intake *in, grid *layout, double most_cycles, kept_columns *kept,
                           bool *gave_up) {
    columns self = {.in = in, .layout = layout, .kept = kept};
    REQUIRE_MEMORY(enter_all(&self, in->boxes, in->count, most_cycles) == GRAZE_OK);
    if (!self.gave_up) {
        size_t entries = 0, longest = 0;
        for (size_t i = 0; i < layout->columns; i++) {
            const size_t length = length_of(&self, i);
            entries += length;
            longest = length > longest ? length : longest;
        }
        cut_tasks(&self, entries, ENTRIES_PER_TASK);
        REQUIRE_MEMORY(open_benches(&self, longest) && (!kept || open_kept(&self, kept)));
        in->host->parallel_for(in->host, self.task_count, search, &self);
        const double share = 1 / (double)in->count;
        layout->work = (column_work){share * (double)entries, share * (double)self.tests,
                                     share * (double)self.misses, share * (double)self.pairs};
    }
    if (kept) {
        kept->layout = *layout;
    }
    finish(&self, gave_up);
    return GRAZE_OK;
}

graze_status probe_columns(const intake *in, const kept_columns *kept, const probe_set *probes,
                           double most_cycles, bool *gave_up) {
    columns self = {.in = in, .layout = &kept->layout, .kept = kept, .probes = probes};
    REQUIRE_MEMORY(enter_all(&self, probes->boxes, probes->count, most_cycles) == GRAZE_OK);
    if (!self.gave_up) {
        cut_tasks(&self, probes->count, PROBES_PER_TASK);
        in->host->parallel_for(in->host, self.task_count, search, &self);
    }
    finish(&self, gave_up);
    return GRAZE_OK;
}
