/* Grows boxes, and finds those that have left their margins. */
#include "auto/margins.h"

#include "common/float4.h"

#include <stdatomic.h>

enum {
    BOXES_PER_TASK = 4096,
    PAIRS_PER_TASK = 8192,
    TASKS_PER_THREAD = 8,
    HAS_MARGIN = 0x40, /* A reserved flag that is no mark. */
};

#define FILTER_FLAGS (GRAZE_BOX_STATIC | SET_BITS)

static float4 shared_margin(const grown_boxes *self) {
    return (float4){self->rule.shared[0], self->rule.shared[1], self->rule.shared[2], 0};
}

static inline float4 own_margin(const graze_box *box) {
    return min4(OWN_MARGIN * (xyz_of(box->max) - xyz_of(box->min)), LARGEST_MARGIN + (float4){0});
}

void anchor_boxes(const grown_boxes *self, const intake *in, const uint32_t *places, size_t count) {
    const bool own = self->rule.own;
    const float4 shared = shared_margin(self);
    for (size_t i = 0; i < count; i++) {
        const size_t place = places ? places[i] : i;
        const graze_box *box = &in->boxes[place];
        const bool moves = own & !(box->flags & GRAZE_BOX_UNCHANGED);
        const float4 margin = shared + own_margin(box) * (float)moves;
        graze_box *grown = &self->boxes[place];
        *(float4 *)grown->min = xyz_of(box->min) - margin;
        *(float4 *)grown->max = xyz_of(box->max) + margin;
        grown->id = box->id;
        grown->flags = (box->flags & FILTER_FLAGS) | (uint32_t)moves * HAS_MARGIN;
    }
}

typedef struct doubt_job {
    const grown_boxes *self;
    place_map places;
    graze_pair *pairs;
    size_t count, tasks;
} doubt_job;

/* A box within a shared margin contains its grown box less two margins, summed just as find_movers
 * sums them. If two such cores overlap, so do the boxes, whatever the rounding. */
static void mark_some_doubt(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const doubt_job *job = context;
    const place_map places = job->places;
    const graze_box *grown = job->self->boxes;
    const float4 inset = 2 * shared_margin(job->self);
    const graze_pair *end = job->pairs + job->count * (task + 1) / job->tasks;
    for (graze_pair *pair = job->pairs + job->count * task / job->tasks; pair < end; pair++) {
        const graze_box *a = &grown[place_of(places, pair->a)];
        const graze_box *b = &grown[place_of(places, pair->b)];
        const bool cores_meet = all_xyz((xyz_of(a->min) + inset <= xyz_of(b->max) - inset) &
                                        (xyz_of(b->min) + inset <= xyz_of(a->max) - inset));
        pair->a |= IN_DOUBT * (!cores_meet | (((a->flags | b->flags) & HAS_MARGIN) != 0));
    }
}

void mark_doubt(const grown_boxes *self, const intake *in, place_map places, graze_pair *pairs,
                size_t count) {
    doubt_job job = {.self = self, .places = places, .count = count};
    job.pairs = pairs;
    job.tasks = task_count(in->host, count, PAIRS_PER_TASK, TASKS_PER_THREAD);
    in->host->parallel_for(in->host, job.tasks, mark_some_doubt, &job);
}

typedef struct mover_job {
    const grown_boxes *self;
    const intake *in;
    float share;
    uint64_t *movers;
    _Atomic size_t count;
} mover_job;

/* Only a changed box can have left its own margin, and any has that was anchored without one. */
static size_t find_own_movers(const mover_job *job, size_t first, size_t count) {
    const graze_box *boxes = job->in->boxes, *all_grown = job->self->boxes;
    const float unused = 1 - job->share;
    uint32_t places[BOXES_PER_TASK + LIST_PADDING];
    const size_t words = parts_of(count, 64);
    const size_t changed =
        list_bits(job->in->pass->changed, first / 64, first / 64 + words, places);
    memset(job->movers + first / 64, 0, words * sizeof *job->movers);
    size_t total = 0;
    for (const uint32_t *place = places; place < places + changed; place++) {
        const graze_box *box = &boxes[*place], *grown = &all_grown[*place];
        const float4 spare = unused * own_margin(box);
        const bool within = all_xyz((xyz_of(grown->min) <= xyz_of(box->min) - spare) &
                                    (xyz_of(box->max) + spare <= xyz_of(grown->max)));
        const uint32_t flags = (box->flags & FILTER_FLAGS) | HAS_MARGIN;
        if (!within | ((grown->flags & ~(uint32_t)GRAZE_BOX_UNCHANGED) != flags)) {
            job->movers[*place / 64] |= UINT64_C(1) << *place % 64;
            total++;
        }
    }
    return total;
}

static void find_some_movers(void *context, size_t task, uint32_t worker) {
    (void)worker;
    mover_job *job = context;
    const grown_boxes *self = job->self;
    const size_t first = task * BOXES_PER_TASK;
    const size_t count = smaller(job->in->count - first, BOXES_PER_TASK);
    job->count += self->rule.own ? find_own_movers(job, first, count)
                                 : AT_HOST_LEVEL(job->in->host, find_movers)(
                                       job->in->boxes + first, self->boxes + first, count,
                                       self->rule.shared, job->share, job->movers + first / 64);
}

size_t mark_movers(const grown_boxes *self, const intake *in, float share, uint64_t *movers) {
    mover_job job = {.self = self, .in = in, .share = share};
    job.movers = movers;
    in->host->parallel_for(in->host, parts_of(in->count, BOXES_PER_TASK), find_some_movers, &job);
    return job.count;
}
