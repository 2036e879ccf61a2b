/* The plane sweep (Baraff, 1992): boxes in order along one axis, each tested against those that
 * begin before it ends. Resting boxes stand in a line of their own, and never meet each other. */
#include "common/lineup.h"
#include "common/survey.h"
#include "sweep/order.h"

enum {
    BEST_AXIS = 3,
    AXIS_LIFE = 16, /* In passes. */
    LONG_RUN = 96,
    FEW_BOXES = 16,
    BOXES_PER_TASK = 512,
    STEPS_PER_SCAN = 3, /* What starting one costs. */
};

typedef struct sweep_phase {
    intake in;
    int32_t wanted_axis;
    sweep_sequence sequence;
    double overlap_share[3]; /* The chance that two boxes overlap along each axis. */
    unsigned passes;
} sweep_phase;

typedef struct sweep_job {
    const intake *in;
    lineup moving, resting;
    /* For each moving box, the first resting one that it is to be tested against. */
    uint32_t *first_resting;
    bool resting_look_ahead; /* Else the moving boxes look back for them. */
    bool long_runs;
    size_t tasks;
} sweep_job;

/* Stays with the last axis unless another is clearly better, as a change loses the order. */
static int choose_axis(sweep_phase *self) {
    if (self->passes++ % AXIS_LIFE == 0 || !self->in.pass->same_ids) {
        const survey found = survey_boxes(self->in.boxes, self->in.count);
        for (int k = 0; k < 3; k++) {
            const axis_survey *axis = &found.axes[k];
            self->overlap_share[k] = axis->extent > 0 ? axis->size / axis->extent : 1;
        }
    }
    int best = self->sequence.axis;
    for (int k = 0; k < 3; k++) {
        best = self->overlap_share[k] < 0.8 * self->overlap_share[best] ? k : best;
    }
    return self->wanted_axis == BEST_AXIS ? best : self->wanted_axis;
}

static int32_t key_in(const lineup *line, size_t row, size_t entry) {
    return (int32_t)lineup_row(line, row)[entry];
}

static void line_up(sweep_job *job, const sweep_entry *sorted, int axis) {
    const intake *in = job->in;
    const uint32_t resting_flag =
        in->pass->unwanted & GRAZE_BOX_UNCHANGED ? GRAZE_BOX_UNCHANGED : GRAZE_BOX_STATIC;
    row_word *const rows[2] = {lineup_row(&job->moving, 0), lineup_row(&job->resting, 0)};
    const size_t stride = job->moving.stride;
    size_t moving = 0;
    for (size_t i = 0; i < in->count; i++) {
        const graze_box *box = ticketed_box(in->boxes, sorted[i].ticket);
        const bool rests = box->flags & resting_flag;
        row_word *entry = rests ? rows[1] + (i - moving) : rows[0] + moving;
        entry[ROW_TICKET * stride] = sorted[i].ticket;
        entry[ROW_FLOOR * stride] = (uint32_t)sorted[i].key;
        entry[ROW_REACH * stride] = (uint32_t)key_of(box->max[axis]) + 1;
        moving += !rests;
    }
    AT_HOST_LEVEL(in->host, lineup_fill)(&job->moving, in->boxes, moving);
    AT_HOST_LEVEL(in->host, lineup_fill)(&job->resting, in->boxes, in->count - moving);
}

/* Finds for each moving box the first resting one whose `row` is past its start. Returns the sum.
 */
static size_t find_first_resting(const sweep_job *job, size_t row) {
    size_t first = 0, sum = 0;
    for (size_t i = 0; i < job->moving.count; i++) {
        const int32_t start = key_in(&job->moving, ROW_FLOOR, i);
        while (first < job->resting.count && key_in(&job->resting, row, first) <= start) {
            first++;
        }
        sum += job->first_resting[i] = (uint32_t)first;
    }
    return sum;
}

/* Looking back spares a scan for every resting box, unless a long one makes it look far. */
static void plan_resting(sweep_job *job) {
    const size_t ahead = find_first_resting(job, ROW_FLOOR);
    const size_t back = find_first_resting(job, ROW_REACH);
    job->resting_look_ahead = ahead > back + STEPS_PER_SCAN * WIDEST_LANES * job->resting.count;
    if (job->resting_look_ahead) {
        find_first_resting(job, ROW_FLOOR);
    }
}

static void scan_from(const sweep_job *job, const lineup *own, size_t entry, const lineup *line,
                      size_t first, graze_pair_sink *sink) {
    const uint32_t reach = lineup_row(own, ROW_REACH)[entry];
    if (key_in(line, ROW_FLOOR, first) < (int32_t)reach) {
        const graze_box *box = ticketed_box(job->in->boxes, lineup_row(own, ROW_TICKET)[entry]);
        AT_HOST_LEVEL(job->in->host, lineup_scan)(line, first, box, reach, sink);
    }
}

static void sweep_resting(const sweep_job *job, size_t task, graze_pair_sink *sink) {
    const size_t end = job->resting.count * (task + 1) / job->tasks;
    size_t first = 0;
    for (size_t i = job->resting.count * task / job->tasks; i < end; i++) {
        while (key_in(&job->moving, ROW_FLOOR, first) < key_in(&job->resting, ROW_FLOOR, i)) {
            first++;
        }
        scan_from(job, &job->resting, i, &job->moving, first, sink);
    }
}

static void sweep_some(void *context, size_t task, uint32_t worker) {
    const sweep_job *job = context;
    graze_pair_sink *sink = job->in->pass->sinks[worker];
    const size_t first = job->moving.count * task / job->tasks;
    const size_t end = job->moving.count * (task + 1) / job->tasks;
    if (!job->long_runs) {
        AT_HOST_LEVEL(job->in->host, lineup_sweep)(&job->moving, first, end, sink);
    }
    for (size_t i = first; i < end; i++) {
        if (job->long_runs) {
            scan_from(job, &job->moving, i, &job->moving, i + 1, sink);
        }
        scan_from(job, &job->moving, i, &job->resting, job->first_resting[i], sink);
    }
    if (job->resting_look_ahead) {
        sweep_resting(job, task, sink);
    }
}

static graze_status sweep(sweep_phase *self, bool keep_order) {
    const intake *in = &self->in;
    if (in->count <= FEW_BOXES) {
        self->sequence.reusable = false;
        return test_all_pairs(in);
    }
    const int axis = choose_axis(self);
    const sweep_entry *sorted = sort_along(&self->sequence, in, axis);
    sweep_job job = {.in = in, .tasks = task_count(in->host, in->count, BOXES_PER_TASK, 16)};
    job.first_resting = graze_scratch(in->host, in->count, sizeof *job.first_resting);
    REQUIRE_MEMORY(sorted && job.first_resting && lineup_open(&job.moving, in, in->count) &&
                   lineup_open(&job.resting, in, in->count));
    self->sequence.reusable = keep_order;
    line_up(&job, sorted, axis);
    plan_resting(&job);
    job.long_runs = self->overlap_share[axis] * (double)job.moving.count > LONG_RUN;
    in->host->parallel_for(in->host, job.tasks, sweep_some, &job);
    return GRAZE_OK;
}

static graze_status end_incremental(void *self, graze_pair_sink *pairs) {
    (void)pairs;
    return sweep(self, true);
}

static graze_status end_direct(void *self, graze_pair_sink *pairs) {
    (void)pairs;
    return sweep(self, false);
}

static void destroy(void *instance) {
    sweep_phase *self = instance;
    store_release(&self->sequence.entries, self->in.host);
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(sweep_phase, wanted_axis, "axis", GRAZE_CHOICE, "auto",
                    "The axis to sweep along; auto takes the one where boxes overlap least.",
                    .choices = "x y z auto"),
    {.name = "box", .type = GRAZE_IGNORED}, /* SOFA's IncrSAP has it, and never reads it. */
};

#define SWEEP(symbol, name, aliases_, summary, traits, end)                                        \
    BROAD_PHASE(symbol, sweep_phase, name, summary,                                                \
                GRAZE_BROAD_EXACT | GRAZE_BROAD_SKIPS_UNCHANGED | (traits), end,                   \
                GRAZE_ATTRIBUTES(attributes), .destroy = destroy, .aliases = (aliases_))

SWEEP(plain, "SweepBroadPhase", NULL,
      "Sweeps a plane along one axis, starting from the last step's order.", 0, end_incremental);
SWEEP(direct, "DirectSAP", NULL,
      "The sweep, sorted afresh each step, on models and then on their elements.",
      GRAZE_BROAD_ON_ELEMENTS, end_direct);
SWEEP(incremental, "IncrSAP", "IncrementalSAP IncrementalSweepAndPrune",
      "The sweep, from the last step's order, on models and then on their elements.",
      GRAZE_BROAD_ON_ELEMENTS, end_incremental);

GRAZE_PLUGIN(&plain, &direct, &incremental);
