/* Keeps the neighbour lists. The grown boxes change only when a box leaves its margin, so finding
 * their pairs is the dynamic tree's job, in a pass of their own. */
#include "auto/neighbours.h"

#include "common/float4.h"

#include <stdatomic.h>

enum {
    DOUBTFUL,
    SURE
};

enum {
    BOXES_PER_TASK = 4096,
    MOST_MOVERS = 32, /* One box in this many. */
};

/* When one box leaves its margin, those that have used such a share of theirs are renewed with it,
 * so that the lists are sifted seldom. The first share that not too many have used is taken. */
static const float nearly_out[] = {0.8F, 0.9F, 1};

static graze_pair *pairs_in(const pair_store *list) {
    return list->memory.items;
}

static size_t length_of(const pair_store *list) {
    return (size_t)(list->sink.next - pairs_in(list));
}

static bool make_room(pair_store *list, size_t extra) {
    const size_t length = length_of(list);
    if (!store_reserve(&list->memory, list->host, length + extra, length, sizeof(graze_pair))) {
        return false;
    }
    list->sink.next = pairs_in(list) + length;
    list->sink.limit = pairs_in(list) + list->memory.bytes / sizeof(graze_pair);
    return true;
}

static void grow(graze_pair_sink *sink) {
    pair_store *list = (pair_store *)sink;
    if (list->failed || !make_room(list, length_of(list) / 2 + GRAZE_PAIR_SINK_ROOM)) {
        list->failed = true;
        sink->next = pairs_in(list);
    }
}

static void copy_pairs(graze_pair_sink *sink, const graze_pair *pairs, size_t count) {
    for (size_t first = 0; first < count; first += GRAZE_PAIR_SINK_ROOM) {
        const size_t some = smaller(count - first, GRAZE_PAIR_SINK_ROOM);
        memcpy(graze_pair_sink_reserve(sink, some), pairs + first, some * sizeof *pairs);
        sink->next += some;
    }
}

static bool open_lists(neighbours *self, const graze_host *host, size_t expected) {
    const size_t count = SURE + host->threads;
    if (!self->lists && (self->lists = host->allocate(host, count, sizeof *self->lists))) {
        memset(self->lists, 0, count * sizeof *self->lists);
    }
    for (size_t i = 0; self->lists && i < count; i++) {
        pair_store *list = &self->lists[i];
        *list = (pair_store){{pairs_in(list), pairs_in(list), grow}, list->memory, host, false};
        if (!make_room(list, GRAZE_PAIR_SINK_ROOM + (i == SURE ? expected : expected / count))) {
            return false;
        }
    }
    return self->lists;
}

static void anchor(const neighbours *self, const intake *in, size_t place) {
    const float4 margin = {self->margin[0], self->margin[1], self->margin[2], 0};
    const graze_box *box = &in->boxes[place];
    graze_box *grown = (graze_box *)self->grown.items + place;
    *(float4 *)grown->min = xyz_of(box->min) - margin;
    *(float4 *)grown->max = xyz_of(box->max) + margin;
    grown->id = (uint32_t)place;
    grown->flags = box->flags & (GRAZE_BOX_STATIC | SET_BITS);
}

/* Lists the pairs of the boxes that `movers` names; of all, if it is null. */
static graze_status add_pairs(neighbours *self, const intake *in, const uint64_t *movers,
                              size_t mover_count) {
    const uint32_t threads = in->host->threads;
    graze_pair_sink **sinks = graze_scratch(in->host, threads, sizeof *sinks);
    REQUIRE_MEMORY(sinks);
    for (uint32_t i = 0; i < threads; i++) {
        sinks[i] = &self->lists[SURE + i].sink;
    }
    graze_broad_pass pass = *in->pass;
    pass.id_limit = (uint32_t)in->count;
    pass.changed = movers;
    pass.changed_count = mover_count;
    pass.same_ids = movers != NULL;
    pass.unwanted |= movers ? GRAZE_BOX_UNCHANGED : 0;
    pass.sinks = sinks;
    const intake grown = {&pass, in->host, self->grown.items, in->count, NULL};
    pair_store *sure = &self->lists[SURE], *doubtful = &self->lists[DOUBTFUL];
    const size_t old = length_of(sure);
    REQUIRE_MEMORY(dynamic_tree_find_pairs(&self->tree, &grown) == GRAZE_OK);
    for (pair_store *list = sure + 1; list < sure + threads; list++) {
        REQUIRE_MEMORY(!list->failed);
        copy_pairs(&sure->sink, pairs_in(list), length_of(list));
        list->sink.next = pairs_in(list);
    }
    REQUIRE_MEMORY(!sure->failed);
    graze_pair *fresh = pairs_in(sure) + old;
    classify_kernel *classify = AT_HOST_LEVEL(in->host, classify_pairs);
    sure->sink.next =
        fresh + classify(self, in->boxes, fresh, length_of(sure) - old, &doubtful->sink);
    return doubtful->failed ? GRAZE_OUT_OF_MEMORY : GRAZE_OK;
}

typedef struct list_job {
    const neighbours *self;
    const intake *in;
    size_t tasks;
    float share;
    uint64_t *movers;
    _Atomic size_t mover_count;
} list_job;

static void report_some(void *context, size_t task, uint32_t worker) {
    const list_job *job = context;
    graze_pair_sink *sink = job->in->pass->sinks[worker];
    for (size_t kind = DOUBTFUL; kind <= SURE; kind++) {
        const pair_store *list = &job->self->lists[kind];
        const size_t first = length_of(list) * task / job->tasks;
        const size_t count = length_of(list) * (task + 1) / job->tasks - first;
        if (kind == SURE) {
            copy_pairs(sink, pairs_in(list) + first, count);
        } else {
            retest_kernel *retest = AT_HOST_LEVEL(job->in->host, retest_pairs);
            retest(job->in, pairs_in(list) + first, count, sink);
        }
    }
}

static graze_status report(neighbours *self, const intake *in) {
    list_job job = {
        .self = self, .in = in, .tasks = task_count(in->host, in->count, BOXES_PER_TASK, 8)};
    in->host->parallel_for(in->host, job.tasks, report_some, &job);
    self->count = in->count;
    return GRAZE_OK;
}

graze_status neighbours_start(neighbours *self, const intake *in, const float margin[3],
                              double pairs_per_box) {
    self->count = 0;
    memcpy(self->margin, margin, sizeof self->margin);
    REQUIRE_MEMORY(store_reserve(&self->grown, in->host, in->count, 0, sizeof(graze_box)));
    REQUIRE_MEMORY(open_lists(self, in->host, (size_t)(1.5 * pairs_per_box * (double)in->count)));
    for (size_t place = 0; place < in->count; place++) {
        anchor(self, in, place);
    }
    REQUIRE_MEMORY(add_pairs(self, in, NULL, in->count) == GRAZE_OK);
    return report(self, in);
}

static void find_some_movers(void *context, size_t task, uint32_t worker) {
    (void)worker;
    list_job *job = context;
    const size_t first = task * BOXES_PER_TASK;
    const size_t count = task + 1 == job->tasks ? job->in->count - first : BOXES_PER_TASK;
    job->mover_count += AT_HOST_LEVEL(job->in->host, find_movers)(
        job->in->boxes + first, (const graze_box *)job->self->grown.items + first, count,
        job->self->margin, job->share, job->movers + first / 64);
}

static size_t mark_movers(const neighbours *self, const intake *in, float share, uint64_t *movers) {
    list_job job = {self,  in,     in->count < BOXES_PER_TASK ? 1 : in->count / BOXES_PER_TASK,
                    share, movers, 0};
    in->host->parallel_for(in->host, job.tasks, find_some_movers, &job);
    return job.mover_count;
}

/* `stays` has 0 or 1 for each number in the list's pairs. */
static void sift(pair_store *list, const uint8_t *stays) {
    graze_pair *kept = pairs_in(list);
    const graze_pair *end = list->sink.next;
#pragma GCC unroll 8
    for (const graze_pair *next = kept; next < end; next++) {
        const size_t step = stays[next->a] & stays[next->b];
        *kept = *next;
        kept += step;
    }
    list->sink.next = kept;
}

static graze_status renew(neighbours *self, const intake *in, const uint64_t *movers,
                          size_t count) {
    uint8_t *by_place = graze_scratch(in->host, in->count + in->pass->id_limit, sizeof *by_place);
    REQUIRE_MEMORY(by_place);
    uint8_t *by_id = by_place + in->count;
    memset(by_place, 1, (in->count + in->pass->id_limit) * sizeof *by_place);
    for (size_t word = 0; word < parts_of(in->count, 64); word++) {
        for (uint64_t bits = movers[word]; bits; bits &= bits - 1) {
            const size_t place = 64 * word + (size_t)__builtin_ctzll(bits);
            by_place[place] = by_id[in->boxes[place].id] = 0;
            anchor(self, in, place);
        }
    }
    sift(&self->lists[DOUBTFUL], by_place);
    sift(&self->lists[SURE], by_id);
    return add_pairs(self, in, movers, count);
}

graze_status neighbours_follow(neighbours *self, const intake *in) {
    self->count = 0;
    uint64_t *movers = graze_scratch(in->host, parts_of(in->count, 64), sizeof *movers);
    REQUIRE_MEMORY(movers);
    size_t count = mark_movers(self, in, 1, movers);
    if (count > in->count / MOST_MOVERS) {
        return GRAZE_OK;
    }
    if (count) {
        count = in->count;
        for (size_t i = 0;
             i < sizeof nearly_out / sizeof *nearly_out && count > in->count / FEW_CHANGED; i++) {
            count = mark_movers(self, in, nearly_out[i], movers);
        }
        REQUIRE_MEMORY(renew(self, in, movers, count) == GRAZE_OK);
    }
    return report(self, in);
}

void neighbours_release(neighbours *self, const graze_host *host) {
    if (self->lists) {
        for (size_t i = 0; i < SURE + host->threads; i++) {
            store_release(&self->lists[i].memory, host);
        }
        host->release(host, self->lists);
    }
    store_release(&self->grown, host);
    dynamic_tree_release(&self->tree, host);
    *self = (neighbours){0};
}
