/* Keeps the neighbour lists. The grown boxes change only when a box leaves its margin, so they are
 * a world that mostly rests, with a pass of its own. */
#include "auto/neighbours.h"

#include "common/float4.h"

#include <stdatomic.h>

enum {
    BOXES_PER_TASK = 4096,
    CHUNKS_PER_TASK = 4,
    TASKS_PER_THREAD = 8,
    MOST_MOVERS = 32, /* One box in this many. */
    MOST_RENEWED = 4, /* The same, with those that have nearly left. */
};

/* When one box leaves its margin, those that have used such a share of theirs are renewed with it,
 * so that the lists are sifted seldom. The first share that not too many have used is taken. */
static const float nearly_out[] = {0.5F, 0.7F, 0.85F, 1};

static void anchor(const neighbours *self, const intake *in, size_t place) {
    const float4 margin = {self->margin[0], self->margin[1], self->margin[2], 0};
    const graze_box *box = &in->boxes[place];
    graze_box *grown = (graze_box *)self->grown.items + place;
    *(float4 *)grown->min = xyz_of(box->min) - margin;
    *(float4 *)grown->max = xyz_of(box->max) + margin;
    grown->id = box->id;
    grown->flags = box->flags & (GRAZE_BOX_STATIC | SET_BITS);
}

/* A box within its margin contains its grown box less two margins, summed just as find_movers sums
 * them. If two such cores overlap, so do the boxes, whatever the rounding. */
static graze_pair with_doubt(const neighbours *self, graze_pair pair) {
    const uint32_t *places = self->places.items;
    const graze_box *grown = self->grown.items;
    const graze_box *a = &grown[places[pair.a]], *b = &grown[places[pair.b]];
    const float4 inset = 2 * (float4){self->margin[0], self->margin[1], self->margin[2], 0};
    const bool certain = all_xyz((xyz_of(a->min) + inset <= xyz_of(b->max) - inset) &
                                 (xyz_of(b->min) + inset <= xyz_of(a->max) - inset));
    return (graze_pair){pair.a | IN_DOUBT * !certain, pair.b};
}

static uint64_t rank_of(graze_pair candidate) {
    return (uint64_t)(candidate.a & ~IN_DOUBT) << 32 | candidate.b;
}

static graze_status merge_candidates(neighbours *self, const graze_host *host,
                                     const graze_pair *fresh, size_t left) {
    size_t old = self->candidate_count;
    graze_pair *all = store_reserve(&self->candidates, host, old + left + 64, old, sizeof *all);
    REQUIRE_MEMORY(all);
    self->candidate_count += left;
    for (; left; left--) {
        const uint64_t rank = rank_of(fresh[left - 1]);
        for (; old && rank_of(all[old - 1]) > rank; old--) {
            all[old + left - 1] = all[old - 1];
        }
        all[old + left - 1] = with_doubt(self, fresh[left - 1]);
    }
    return GRAZE_OK;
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

/* Lists the pairs of the boxes that `movers` names; of all, if it is null. */
static graze_status add_candidates(neighbours *self, const intake *in, const uint64_t *movers,
                                   size_t mover_count) {
    inner_pass inner = {*in->pass, in->pass};
    inner.pass.changed = movers;
    inner.pass.changed_count = mover_count;
    inner.pass.same_ids = movers != NULL;
    inner.pass.unwanted |= movers ? GRAZE_BOX_UNCHANGED : 0;
    inner.pass.discard_pairs = discard_inner;
    inner.pass.add_to_counter = NULL;
    const intake grown = {&inner.pass, in->host, self->grown.items, in->count, NULL};
    const graze_pair *fresh;
    size_t count;
    in->pass->discard_pairs(in->pass);
    REQUIRE_MEMORY(run_fallback_chain(&self->chain, &grown, false) == GRAZE_OK);
    REQUIRE_MEMORY(in->pass->sort_pairs(in->pass, &fresh, &count) == GRAZE_OK);
    REQUIRE_MEMORY(merge_candidates(self, in->host, fresh, count) == GRAZE_OK);
    in->pass->discard_pairs(in->pass);
    graze_count(in->pass, "renewed_boxes", (double)mover_count);
    return GRAZE_OK;
}

static size_t chunk_count(const neighbours *self) {
    return parts_of(self->candidate_count, CHUNK_PAIRS);
}

/* Returns the number of groups. Every pair starts out as overlapping. */
static size_t group_chunk(const neighbours *self, size_t chunk, doubtful_group *groups) {
    const graze_pair *candidates = (graze_pair *)self->candidates.items + chunk * CHUNK_PAIRS;
    const size_t count = smaller(self->candidate_count - chunk * CHUNK_PAIRS, CHUNK_PAIRS);
    const uint32_t *places = self->places.items;
    uint16_t doubtful[CHUNK_PAIRS];
    size_t found = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        doubtful[found] = (uint16_t)i;
        found += candidates[i].a >= IN_DOUBT;
    }
    if (found % GROUP_PAIRS) {
        groups[found / GROUP_PAIRS] = (doubtful_group){0};
    }
    for (size_t i = 0; i < found; i++) {
        const graze_pair ids = without_doubt(candidates[doubtful[i]]);
        doubtful_group *group = &groups[i / GROUP_PAIRS];
        group->tickets[i % GROUP_PAIRS] =
            (graze_pair){ticket_for(places[ids.a]), ticket_for(places[ids.b])};
        group->index[i % GROUP_PAIRS] = doubtful[i];
        group->overlapping = (1 << GROUP_PAIRS) - 1;
    }
    return parts_of(found, GROUP_PAIRS);
}

static graze_status group_the_doubtful(neighbours *self, const graze_host *host) {
    const size_t chunks = chunk_count(self), count = self->candidate_count;
    const graze_pair *candidates = self->candidates.items;
    size_t doubtful = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        doubtful += candidates[i].a >= IN_DOUBT;
    }
    doubtful_group *groups =
        store_reserve(&self->groups, host, doubtful / GROUP_PAIRS + chunks, 0, sizeof *groups);
    size_t *starts = store_reserve(&self->chunks, host, chunks + 1, 0, sizeof *starts);
    const size_t words = chunks * (CHUNK_PAIRS / 64) + 1;
    uint64_t *live = store_reserve(&self->live, host, words, 0, sizeof *live);
    REQUIRE_MEMORY(groups && starts && live);
    memset(live, 0xff, count / 64 * sizeof *live);
    memset(live + count / 64, 0, (words - count / 64) * sizeof *live);
    live[count / 64] = (UINT64_C(1) << count % 64) - 1;
    starts[0] = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        starts[chunk + 1] = starts[chunk] + group_chunk(self, chunk, groups + starts[chunk]);
    }
    return GRAZE_OK;
}

typedef struct list_job {
    const neighbours *self;
    const intake *in;
    size_t tasks;
    size_t *ends; /* Of each chunk's pairs in `to`; at first their number. */
    graze_pair *to;
    float share;
    uint64_t *movers;
    _Atomic size_t mover_count;
} list_job;

static size_t first_chunk(const list_job *job, size_t task) {
    return chunk_count(job->self) * task / job->tasks;
}

static uint64_t *live_bits(const neighbours *self, size_t chunk) {
    return (uint64_t *)self->live.items + chunk * (CHUNK_PAIRS / 64);
}

static void retest_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const list_job *job = context;
    const size_t *starts = job->self->chunks.items;
    for (size_t i = first_chunk(job, task), end = first_chunk(job, task + 1); i < end; i++) {
        job->ends[i] = AT_HOST_LEVEL(job->in->host, retest_chunk)(
            job->in, (doubtful_group *)job->self->groups.items + starts[i],
            starts[i + 1] - starts[i], live_bits(job->self, i));
    }
}

static void copy_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const list_job *job = context;
    const graze_pair *candidates = job->self->candidates.items;
    copy_live_kernel *copy = AT_HOST_LEVEL(job->in->host, copy_live);
    for (size_t i = first_chunk(job, task), end = first_chunk(job, task + 1); i < end; i++) {
        const size_t start = i ? job->ends[i - 1] : 0;
        copy(candidates + i * CHUNK_PAIRS, live_bits(job->self, i), job->ends[i] - start,
             job->to + start);
    }
}

static graze_status report(neighbours *self, const intake *in) {
    const size_t chunks = chunk_count(self);
    list_job job = {.self = self,
                    .in = in,
                    .tasks = task_count(in->host, chunks, CHUNKS_PER_TASK, TASKS_PER_THREAD),
                    .ends = graze_scratch(in->host, chunks, sizeof *job.ends)};
    REQUIRE_MEMORY(job.ends);
    in->host->parallel_for(in->host, job.tasks, retest_some, &job);
    size_t total = 0;
    for (size_t i = 0; i < chunks; i++) {
        job.ends[i] = total += job.ends[i];
    }
    REQUIRE_MEMORY(job.to = in->pass->reserve_pairs(in->pass, total));
    in->host->parallel_for(in->host, job.tasks, copy_some, &job);
    in->pass->sinks[0]->next += total;
    const size_t groups = ((const size_t *)self->chunks.items)[chunks];
    graze_count(in->pass, "exact_tests", (double)(GROUP_PAIRS * groups));
    self->count = in->count;
    return GRAZE_OK;
}

graze_status neighbours_start(neighbours *self, const intake *in, const float margin[3]) {
    self->count = self->candidate_count = 0;
    memcpy(self->margin, margin, sizeof self->margin);
    uint32_t *places =
        store_reserve(&self->places, in->host, in->pass->id_limit, 0, sizeof *places);
    graze_box *grown = store_reserve(&self->grown, in->host, in->count, 0, sizeof *grown);
    REQUIRE_MEMORY(places && grown);
    for (uint32_t place = 0; place < in->count; place++) {
        anchor(self, in, place);
        grown[place].flags |= GRAZE_BOX_UNCHANGED;
        places[grown[place].id] = place;
    }
    skip_fallback_chain(&self->chain);
    REQUIRE_MEMORY(add_candidates(self, in, NULL, in->count) == GRAZE_OK);
    REQUIRE_MEMORY(group_the_doubtful(self, in->host) == GRAZE_OK);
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
    list_job job = {.self = self,
                    .in = in,
                    .tasks = in->count < BOXES_PER_TASK ? 1 : in->count / BOXES_PER_TASK,
                    .share = share,
                    .movers = movers};
    in->host->parallel_for(in->host, job.tasks, find_some_movers, &job);
    return job.mover_count;
}

/* `stays` has 0 or 1 for each id. */
static void sift(neighbours *self, const uint8_t *stays) {
    graze_pair *pairs = self->candidates.items;
    size_t kept = 0;
#pragma GCC unroll 8
    for (size_t i = 0, count = self->candidate_count; i < count; i++) {
        const size_t step = stays[pairs[i].a & ~IN_DOUBT] & stays[pairs[i].b];
        pairs[kept] = pairs[i];
        kept += step;
    }
    self->candidate_count = kept;
}

static graze_status renew(neighbours *self, const intake *in, const uint64_t *movers,
                          size_t count) {
    uint8_t *stays = graze_scratch(in->host, in->pass->id_limit, sizeof *stays);
    uint32_t *places = graze_scratch(in->host, count, sizeof *places), *next = places;
    REQUIRE_MEMORY(stays && places);
    memset(stays, 1, in->pass->id_limit);
    for (size_t word = 0; word < parts_of(in->count, 64); word++) {
        for (uint64_t bits = movers[word]; bits; bits &= bits - 1) {
            *next = (uint32_t)(64 * word) + (uint32_t)__builtin_ctzll(bits);
            stays[in->boxes[*next].id] = 0;
            anchor(self, in, *next++);
        }
    }
    sift(self, stays);
    REQUIRE_MEMORY(add_candidates(self, in, movers, count) == GRAZE_OK);
    for (size_t i = 0; i < count; i++) {
        ((graze_box *)self->grown.items)[places[i]].flags |= GRAZE_BOX_UNCHANGED;
    }
    return group_the_doubtful(self, in->host);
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
             i < sizeof nearly_out / sizeof *nearly_out && count > in->count / MOST_RENEWED; i++) {
            count = mark_movers(self, in, nearly_out[i], movers);
        }
        REQUIRE_MEMORY(renew(self, in, movers, count) == GRAZE_OK);
    }
    return report(self, in);
}

void neighbours_release(neighbours *self, const graze_host *host) {
    store *stores[] = {&self->grown, &self->places, &self->candidates,
                       &self->live,  &self->groups, &self->chunks};
    for (size_t i = 0; i < sizeof stores / sizeof *stores; i++) {
        store_release(stores[i], host);
    }
    release_fallback_chain(&self->chain, host);
    *self = (neighbours){0};
}
