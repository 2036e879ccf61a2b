/* Keeps the neighbour lists: the pairs of the grown boxes, which have a pass of their own. */
#include "auto/neighbours.h"

#include "auto/list_costs.h"
#include "common/float4.h"

#include <math.h>
#include <stdatomic.h>

enum {
    BOXES_PER_TASK = 4096,
    PAIRS_PER_TASK = 8192,
    TASKS_PER_THREAD = 8,
    MOST_RENEWED = 4, /* One box in this many. Any more, and all are. */
    /* For each box. Beside more, kept columns would save little and take too much memory. */
    FEW_CANDIDATES = 4,
};

/* When one box leaves its margin, those that have used this share of theirs are renewed with it, so
 * that the next renewal is not soon. */
#define NEARLY_OUT 0.5F
#define PROBE_COST 6.0   /* Of a box that looks in kept columns, in boxes that are swept. */
#define MOST_SAVINGS 2.0 /* In whole renewals: old savings must not pay for new waste for long. */

static float4 margin_of(const neighbours *self) {
    return (float4){self->margin[0], self->margin[1], self->margin[2], 0};
}

static void anchor(const neighbours *self, const intake *in, size_t place) {
    const graze_box *box = &in->boxes[place];
    graze_box *grown = (graze_box *)self->grown.items + place;
    *(float4 *)grown->min = xyz_of(box->min) - margin_of(self);
    *(float4 *)grown->max = xyz_of(box->max) + margin_of(self);
    grown->id = box->id;
    grown->flags = box->flags & (GRAZE_BOX_STATIC | SET_BITS);
}

typedef struct doubt_job {
    const neighbours *self;
    graze_pair *pairs;
    size_t count, tasks;
} doubt_job;

/* A box within its margin contains its grown box less two margins, summed just as find_movers sums
 * them. If two such cores overlap, so do the boxes, whatever the rounding. */
static void mark_doubt(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const doubt_job *job = context;
    const place_map places = job->self->places;
    const graze_box *grown = job->self->grown.items;
    const float4 inset = 2 * margin_of(job->self);
    const graze_pair *end = job->pairs + job->count * (task + 1) / job->tasks;
    for (graze_pair *pair = job->pairs + job->count * task / job->tasks; pair < end; pair++) {
        const graze_box *a = &grown[place_of(places, pair->a)];
        const graze_box *b = &grown[place_of(places, pair->b)];
        const bool certain = all_xyz((xyz_of(a->min) + inset <= xyz_of(b->max) - inset) &
                                     (xyz_of(b->min) + inset <= xyz_of(a->max) - inset));
        pair->a |= IN_DOUBT * !certain;
    }
}

/* The host's functions need its own pass, so one that stands in for it hands them that. */
typedef struct inner_pass {
    graze_broad_pass pass;
    const graze_broad_pass *outer;
} inner_pass;

static void discard_inner(const graze_broad_pass *pass) {
    const graze_broad_pass *outer = ((const inner_pass *)pass)->outer;
    outer->discard_pairs(outer);
}

/* Whether so many boxes are to look for their partners in kept columns. */
static bool is_by_probes(const neighbours *self, const intake *in, size_t renewed) {
    return renewed <= in->count / FEW_CHANGED &&
           self->candidates.count <= FEW_CANDIDATES * in->count;
}

/* Lists the pairs of the grown boxes that lack GRAZE_BOX_UNCHANGED. `movers` names them, or is null
 * to have all boxes swept. */
static graze_status add_candidates(neighbours *self, const intake *in, const uint64_t *movers,
                                   size_t mover_count) {
    inner_pass inner = {*in->pass, in->pass};
    inner.pass.changed = movers;
    inner.pass.changed_count = movers ? mover_count : in->count;
    inner.pass.same_ids = true;
    inner.pass.unwanted |= GRAZE_BOX_UNCHANGED;
    inner.pass.discard_pairs = discard_inner;
    inner.pass.add_to_counter = NULL;
    intake grown = with_boxes(in, self->grown.items, in->count);
    grown.pass = &inner.pass;
    const graze_pair *sorted;
    doubt_job job = {.self = self};
    in->pass->discard_pairs(in->pass);
    REQUIRE_MEMORY(run_fallback_chain(&self->chain, &grown, false) == GRAZE_OK);
    REQUIRE_MEMORY(in->pass->sort_pairs(in->pass, &sorted, &job.count) == GRAZE_OK);
    if (!self->candidates.count && job.count > FEW_CANDIDATES * in->count) {
        store_release(in->room, in->host); /* It would lie idle beside the lists. */
    }
    job.pairs = in->pass->sinks[0]->next - job.count;
    job.tasks = task_count(in->host, job.count, PAIRS_PER_TASK, TASKS_PER_THREAD);
    in->host->parallel_for(in->host, job.tasks, mark_doubt, &job);
    REQUIRE_MEMORY(candidates_add(&self->candidates, in->host, job.pairs, job.count) == GRAZE_OK);
    in->pass->discard_pairs(in->pass);
    return GRAZE_OK;
}

static graze_status renew_all(neighbours *self, const intake *in) {
    for (size_t place = 0; place < in->count; place++) {
        anchor(self, in, place);
    }
    self->candidates.count = self->age = 0;
    return add_candidates(self, in, NULL, 0);
}

static graze_status renew_some(neighbours *self, const intake *in, const uint64_t *movers,
                               size_t count) {
    graze_box *grown = self->grown.items;
    uint8_t *stays = graze_scratch(in->host, in->pass->id_limit, sizeof *stays);
    REQUIRE_MEMORY(stays);
    memset(stays, 1, in->pass->id_limit);
    for (size_t place = 0; place < in->count; place++) {
        grown[place].flags |= GRAZE_BOX_UNCHANGED;
    }
    for (size_t word = 0; word < parts_of(in->count, 64); word++) {
        for (uint64_t bits = movers[word]; bits; bits &= bits - 1) {
            const size_t place = 64 * word + (size_t)__builtin_ctzll(bits);
            stays[grown[place].id] = 0;
            anchor(self, in, place);
        }
    }
    candidates_sift(&self->candidates, stays);
    return add_candidates(self, in, is_by_probes(self, in, count) ? movers : NULL, count);
}

static graze_status report(neighbours *self, const intake *in, size_t renewed) {
    REQUIRE_MEMORY(candidates_report(&self->candidates, in, self->places) == GRAZE_OK);
    graze_count(in->pass, "renewed_boxes", (double)renewed);
    self->current = true;
    return GRAZE_OK;
}

static graze_status map_places(neighbours *self, const intake *in) {
    self->places = (place_map){NULL, in->boxes->id};
    size_t in_a_row = 0;
    while (in_a_row < in->count && in->boxes[in_a_row].id == in->boxes->id + in_a_row) {
        in_a_row++;
    }
    if (in_a_row < in->count) {
        uint32_t *table =
            store_resize(&self->table, in->host, in->pass->id_limit, 0, sizeof *table);
        REQUIRE_MEMORY(self->places.table = table);
        for (uint32_t place = 0; place < in->count; place++) {
            table[in->boxes[place].id] = place;
        }
    }
    return GRAZE_OK;
}

static double cost_to_renew(const neighbours *self, const intake *in, size_t boxes) {
    const double each = 1 / (double)in->count, share = each * (double)boxes;
    const double swept = is_by_probes(self, in, boxes) ? PROBE_COST * share : 1;
    return renewal_cost(swept * grid_cost(in->host->simd, self->replaced),
                        each * (double)self->candidates.count, share);
}

graze_status neighbours_start(neighbours *self, const intake *in, const float margin[3],
                              column_work replaced) {
    neighbours_release(self, in->host);
    memcpy(self->margin, margin, sizeof self->margin);
    self->replaced = replaced;
    REQUIRE_MEMORY(store_resize(&self->grown, in->host, in->count, 0, sizeof(graze_box)));
    REQUIRE_MEMORY(map_places(self, in) == GRAZE_OK && renew_all(self, in) == GRAZE_OK);
    return report(self, in, in->count);
}

typedef struct mover_job {
    const neighbours *self;
    const intake *in;
    size_t tasks;
    float share;
    uint64_t *movers;
    _Atomic size_t count;
} mover_job;

static void find_some_movers(void *context, size_t task, uint32_t worker) {
    (void)worker;
    mover_job *job = context;
    const size_t first = task * BOXES_PER_TASK;
    const size_t count = task + 1 == job->tasks ? job->in->count - first : BOXES_PER_TASK;
    job->count += AT_HOST_LEVEL(job->in->host, find_movers)(
        job->in->boxes + first, (const graze_box *)job->self->grown.items + first, count,
        job->self->margin, job->share, job->movers + first / 64);
}

static size_t mark_movers(const neighbours *self, const intake *in, float share, uint64_t *movers) {
    mover_job job = {.self = self,
                     .in = in,
                     .tasks = in->count < BOXES_PER_TASK ? 1 : in->count / BOXES_PER_TASK,
                     .share = share,
                     .movers = movers};
    in->host->parallel_for(in->host, job.tasks, find_some_movers, &job);
    return job.count;
}

/* Books a pass in which so many boxes are to be renewed. False if the savings do not cover it. */
static bool can_afford(neighbours *self, const intake *in, size_t renewed) {
    const double each = 1 / (double)in->count;
    self->savings += search_cost(in->host->simd, self->replaced) -
                     upkeep_cost(each * (double)self->candidates.count,
                                 each * (double)self->candidates.doubtful);
    self->savings = fmin(self->savings, MOST_SAVINGS * cost_to_renew(self, in, in->count)) -
                    (renewed ? cost_to_renew(self, in, renewed) : 0);
    return self->savings >= 0;
}

graze_status neighbours_follow(neighbours *self, const intake *in) {
    self->current = false;
    uint64_t *movers = graze_scratch(in->host, parts_of(in->count, 64), sizeof *movers);
    REQUIRE_MEMORY(movers);
    const size_t most = in->count / MOST_RENEWED;
    size_t count = mark_movers(self, in, 1, movers);
    count = count && count <= most ? mark_movers(self, in, NEARLY_OUT, movers) : count;
    count = count > most ? in->count : count;
    self->age += self->age < SHORTEST_LIFE;
    if (!can_afford(self, in, count) || (count > most && self->age < SHORTEST_LIFE)) {
        return GRAZE_OK;
    }
    REQUIRE_MEMORY(!count || (count > most ? renew_all(self, in)
                                           : renew_some(self, in, movers, count)) == GRAZE_OK);
    return report(self, in, count);
}

void neighbours_release(neighbours *self, const graze_host *host) {
    store_release(&self->grown, host);
    store_release(&self->table, host);
    candidates_release(&self->candidates, host);
    release_fallback_chain(&self->chain, host);
    *self = (neighbours){0};
}
