/* The time-stamped spatial hash (Teschner, Heidelberger, Mueller, Pomeranets and Gross, 2003). A
 * slot of the table counts as empty unless it bears the current stamp, so nothing is ever cleared.
 * Each box lives on the finest level where it covers at most two cells each way. It is tested
 * against the others in its cells, and looks up those on the coarser levels. */
#include "common/lineup.h"
#include "spatial_hash/cells.h"

enum {
    FEW_BOXES = 48, /* So few are best left together in one cell. */
    MOST_CELLS = 8,
    ENTRIES_PER_TASK = 2048,
    PARTITION_LIFE = 8, /* In passes. */
};

/* A run holds the entries of one slot. */
typedef struct slot {
    uint32_t stamp, run;
} slot;

typedef struct spatial_hash {
    intake in;
    store table;
    size_t slot_count; /* A power of two. */
    uint32_t stamp;
    partition space;
    unsigned passes;
} spatial_hash;

typedef struct level_job {
    spatial_hash *self;
    const uint8_t *levels; /* Of each box. */
    unsigned level;
    uint32_t mask;
    uint32_t *runs, *tickets; /* Of each entry, as entered. */
    uint32_t *starts;         /* Of each run. */
    size_t entry_count, run_count, tasks;
    lineup line;
} level_job;

static bool open_table(level_job *job, size_t boxes) {
    spatial_hash *self = job->self;
    size_t count = 1024;
    while (count < 2 * boxes) {
        count *= 2;
    }
    job->mask = (uint32_t)count - 1;
    if (count > self->slot_count || self->stamp == UINT32_MAX) {
        slot *table = store_reserve(&self->table, self->in.host, count, 0, sizeof *table);
        if (!table) {
            return false;
        }
        memset(table, 0, count * sizeof *table);
        self->slot_count = count;
        self->stamp = 0;
    }
    self->stamp++;
    return true;
}

static void enter_boxes(level_job *job) {
    const spatial_hash *self = job->self;
    size_t count = 0;
    for (size_t place = 0; place < self->in.count; place++) {
        if (job->levels[place] != job->level) {
            continue;
        }
        const footprint cells = footprint_of(&self->space, &self->in.boxes[place], job->level);
        unsigned marks = 0;
        do {
            job->runs[count] = hash_of(&cells, marks) & job->mask;
            job->tickets[count++] = ticket_for(place) | marks;
        } while ((marks = (marks - cells.spills) & cells.spills));
    }
    job->entry_count = count;
}

/* Turns each entry's hash into a run, and counts the entries of each. It has no branch, so that
 * many slots are on their way from memory at once. */
static void assign_runs(level_job *job) {
    slot *table = job->self->table.items;
    const uint32_t stamp = job->self->stamp;
    uint32_t run_count = 0;
    for (size_t i = 0; i < job->entry_count; i++) {
        slot *own = &table[job->runs[i]];
        const uint32_t fresh = -(uint32_t)(own->stamp != stamp);
        *own = (slot){stamp, (run_count & fresh) | (own->run & ~fresh)};
        job->runs[i] = own->run;
        run_count -= fresh;
    }
    job->run_count = run_count;
    memset(job->starts, 0, (run_count + 1) * sizeof *job->starts);
    for (size_t i = 0; i < job->entry_count; i++) {
        job->starts[job->runs[i]]++;
    }
}

static void line_up_runs(level_job *job) {
    row_word *tickets = lineup_row(&job->line, ROW_TICKET);
    row_word *floors = lineup_row(&job->line, ROW_FLOOR),
             *reaches = lineup_row(&job->line, ROW_REACH);
    for (size_t run = 0; run < job->run_count; run++) {
        job->starts[run + 1] += job->starts[run];
    }
    for (size_t i = 0; i < job->entry_count; i++) {
        const uint32_t to = --job->starts[job->runs[i]];
        tickets[to] = job->tickets[i];
        floors[to] = job->runs[i];
    }
    for (size_t i = 0; i < job->entry_count; i++) {
        reaches[i] = floors[i] + 1;
    }
    const intake *in = &job->self->in;
    AT_HOST_LEVEL(in->host, lineup_fill)(&job->line, in->boxes, job->entry_count);
}

static void look_up(const level_job *job, graze_box box, graze_pair_sink *sink) {
    const spatial_hash *self = job->self;
    const footprint cells = footprint_of(&self->space, &box, job->level);
    const uint32_t flags = box.flags;
    unsigned marks = 0;
    do {
        const slot found = ((const slot *)self->table.items)[hash_of(&cells, marks) & job->mask];
        if (found.stamp == self->stamp) {
            lineup_scan_kernel *scan = AT_HOST_LEVEL(self->in.host, lineup_scan);
            box.flags = flags | marks << MARK_SHIFT;
            scan(&job->line, job->starts[found.run], &box, found.run + 1, sink);
        }
    } while ((marks = (marks - cells.spills) & cells.spills));
}

static void test_some(void *context, size_t task, uint32_t worker) {
    const level_job *job = context;
    const intake *in = &job->self->in;
    graze_pair_sink *sink = in->pass->sinks[worker];
    lineup_sweep_kernel *sweep = AT_HOST_LEVEL(in->host, lineup_sweep);
    sweep(&job->line, job->entry_count * task / job->tasks,
          job->entry_count * (task + 1) / job->tasks, sink);
    const size_t end = job->level ? in->count * (task + 1) / job->tasks : 0;
    for (size_t place = in->count * task / job->tasks; place < end; place++) {
        if (job->levels[place] < job->level) {
            look_up(job, in->boxes[place], sink);
        }
    }
}

static graze_status pair_level(spatial_hash *self, const uint8_t *levels, unsigned level,
                               size_t boxes) {
    const graze_host *host = self->in.host;
    level_job job = {.self = self, .levels = levels, .level = level};
    job.runs = graze_scratch(host, MOST_CELLS * boxes, sizeof *job.runs);
    job.tickets = graze_scratch(host, MOST_CELLS * boxes, sizeof *job.tickets);
    REQUIRE_MEMORY(job.runs && job.tickets && open_table(&job, boxes));
    enter_boxes(&job);
    job.starts = graze_scratch(host, job.entry_count + 1, sizeof *job.starts);
    REQUIRE_MEMORY(job.starts && lineup_open(&job.line, &self->in, job.entry_count));
    assign_runs(&job);
    line_up_runs(&job);
    job.tasks = task_count(host, self->in.count, ENTRIES_PER_TASK, 16);
    host->parallel_for(host, job.tasks, test_some, &job);
    return GRAZE_OK;
}

/* The few largest boxes all go to the top level, as each level costs every box a look-up. */
static void assign_levels(const spatial_hash *self, uint8_t *levels, size_t *population) {
    const size_t count = self->in.count;
    for (size_t i = 0; i < count; i++) {
        levels[i] = (uint8_t)level_of(&self->space, &self->in.boxes[i]);
        population[levels[i]]++;
    }
    unsigned merged = TOP_LEVEL;
    for (; merged && population[TOP_LEVEL] + population[merged - 1] <= FEW_BOXES; merged--) {
        population[TOP_LEVEL] += population[merged - 1];
        population[merged - 1] = 0;
    }
    for (size_t i = 0; population[TOP_LEVEL] && i < count; i++) {
        levels[i] = levels[i] < merged ? levels[i] : TOP_LEVEL;
    }
}

static graze_status end(void *instance, graze_pair_sink *pairs) {
    (void)pairs;
    spatial_hash *self = instance;
    const intake *in = &self->in;
    if (in->count <= FEW_BOXES) {
        return test_all_pairs(in);
    }
    if (self->passes++ % PARTITION_LIFE == 0 || !in->pass->same_ids) {
        self->space = choose_partition(in->boxes, in->count);
    }
    uint8_t *levels = graze_scratch(in->host, in->count, sizeof *levels);
    REQUIRE_MEMORY(levels);
    size_t population[TOP_LEVEL + 1] = {0};
    assign_levels(self, levels, population);
    graze_status status = GRAZE_OK;
    for (unsigned level = 0; level <= TOP_LEVEL && status == GRAZE_OK; level++) {
        status = population[level] ? pair_level(self, levels, level, population[level]) : GRAZE_OK;
    }
    return status;
}

static void destroy(void *instance) {
    spatial_hash *self = instance;
    store_release(&self->table, self->in.host);
}

BROAD_PHASE(on_models, spatial_hash, "SpatialHashBroadPhase",
            "Hashes the cells of a uniform partition, whose size it picks itself.",
            GRAZE_BROAD_EXACT | GRAZE_BROAD_TAKES_RAW_BOXES, end, .destroy = destroy);
BROAD_PHASE(on_elements, spatial_hash, "THMPGSpatialHashing",
            "The time-stamped hash, on models and then on their elements.",
            GRAZE_BROAD_EXACT | GRAZE_BROAD_TAKES_RAW_BOXES | GRAZE_BROAD_ON_ELEMENTS, end,
            .destroy = destroy);

GRAZE_PLUGIN(&on_models, &on_elements);
