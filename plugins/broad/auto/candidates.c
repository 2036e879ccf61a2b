/* Keeps the candidates in order, and reports them on all threads. */
#include "auto/candidates.h"

enum {
    CHUNKS_PER_TASK = 4,
    TASKS_PER_THREAD = 8,
    MOVED_AT_ONCE = 8,
};

void candidates_sift(candidate_pairs *self, const uint8_t *stays) {
    graze_pair *pairs = self->pairs.items;
    size_t kept = 0;
#pragma GCC unroll 8
    for (size_t i = 0, count = self->count; i < count; i++) {
        const size_t step = stays[pairs[i].a & ~IN_DOUBT] & stays[pairs[i].b];
        pairs[kept] = pairs[i];
        kept += step;
    }
    self->count = kept;
}

static uint64_t rank_of(graze_pair candidate) {
    return (uint64_t)(candidate.a & ~IN_DOUBT) << 32 | candidate.b;
}

static void merge(graze_pair *all, size_t old, const graze_pair *fresh, size_t left) {
    for (; left && old; left--) {
        const uint64_t rank = rank_of(fresh[left - 1]);
        while (old >= MOVED_AT_ONCE && rank_of(all[old - MOVED_AT_ONCE]) > rank) {
            graze_pair moved[MOVED_AT_ONCE];
            old -= MOVED_AT_ONCE;
            memcpy(moved, all + old, sizeof moved);
            memcpy(all + old + left, moved, sizeof moved);
        }
        for (; old && rank_of(all[old - 1]) > rank; old--) {
            all[old + left - 1] = all[old - 1];
        }
        all[old + left - 1] = fresh[left - 1];
    }
    memcpy(all, fresh, left * sizeof *all);
}

static size_t chunk_count(const candidate_pairs *self) {
    return parts_of(self->count, CHUNK_PAIRS);
}

/* Appends a chunk's groups. Every pair starts out as overlapping. */
static graze_status group_chunk(candidate_pairs *self, const graze_host *host, size_t chunk) {
    const graze_pair *pairs = (graze_pair *)self->pairs.items + chunk * CHUNK_PAIRS;
    const size_t count = smaller(self->count - chunk * CHUNK_PAIRS, CHUNK_PAIRS);
    uint16_t doubtful[CHUNK_PAIRS];
    size_t found = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        doubtful[found] = (uint16_t)i;
        found += pairs[i].a >= IN_DOUBT;
    }
    for (; found % GROUP_PAIRS; found++) {
        memcpy(&doubtful[found], doubtful, sizeof *doubtful);
    }
    size_t *starts = (size_t *)self->chunks.items + chunk;
    starts[1] = starts[0] + found / GROUP_PAIRS;
    doubtful_group *groups =
        store_reserve(&self->groups, host, starts[1], starts[0], sizeof *groups);
    REQUIRE_MEMORY(groups);
    for (size_t i = 0; i < found / GROUP_PAIRS; i++) {
        doubtful_group *group = &groups[starts[0] + i];
        group->overlapping = UINT64_MAX;
        memcpy(group->index, doubtful + i * GROUP_PAIRS, sizeof group->index);
    }
    self->doubtful += found;
    return GRAZE_OK;
}

static graze_status group_the_doubtful(candidate_pairs *self, const graze_host *host) {
    const size_t chunks = chunk_count(self), count = self->count;
    const size_t words = chunks * (CHUNK_PAIRS / 64) + 1;
    size_t *starts = store_reserve(&self->chunks, host, chunks + 1, 0, sizeof *starts);
    uint64_t *live = store_reserve(&self->live, host, words, 0, sizeof *live);
    REQUIRE_MEMORY(starts && live);
    memset(live, 0xff, count / 64 * sizeof *live);
    memset(live + count / 64, 0, (words - count / 64) * sizeof *live);
    live[count / 64] = (UINT64_C(1) << count % 64) - 1;
    starts[0] = self->doubtful = 0;
    for (size_t chunk = 0; chunk < chunks; chunk++) {
        REQUIRE_MEMORY(group_chunk(self, host, chunk) == GRAZE_OK);
    }
    return GRAZE_OK;
}

graze_status candidates_add(candidate_pairs *self, const graze_host *host, const graze_pair *fresh,
                            size_t count) {
    const size_t total = self->count + count, padded = total + CANDIDATES_AHEAD;
    /* They are the largest of the lists, so they get room to grow only once they do. */
    REQUIRE_MEMORY(
        padded * sizeof *fresh <= self->pairs.bytes ||
        store_resize(&self->pairs, host, padded + self->count / 32, self->count, sizeof *fresh));
    merge(self->pairs.items, self->count, fresh, count);
    self->count = total;
    return group_the_doubtful(self, host);
}

typedef struct report_job {
    const candidate_pairs *self;
    const intake *in;
    place_map places;
    size_t tasks;
    size_t *ends; /* Of each chunk's pairs in `to`; at first their number. */
    graze_pair *to;
} report_job;

static size_t first_chunk(const report_job *job, size_t task) {
    return chunk_count(job->self) * task / job->tasks;
}

static candidate_chunk chunk_at(const candidate_pairs *self, size_t number) {
    const size_t *starts = (const size_t *)self->chunks.items + number;
    return (candidate_chunk){(const graze_pair *)self->pairs.items + number * CHUNK_PAIRS,
                             (uint64_t *)self->live.items + number * (CHUNK_PAIRS / 64),
                             (doubtful_group *)self->groups.items + starts[0],
                             starts[1] - starts[0]};
}

static void retest_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const report_job *job = context;
    retest_kernel *retest = AT_HOST_LEVEL(job->in->host, retest_chunk);
    for (size_t i = first_chunk(job, task), end = first_chunk(job, task + 1); i < end; i++) {
        job->ends[i] = retest(job->in, job->places, chunk_at(job->self, i));
    }
}

static void copy_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const report_job *job = context;
    copy_live_kernel *copy = AT_HOST_LEVEL(job->in->host, copy_live);
    for (size_t i = first_chunk(job, task), end = first_chunk(job, task + 1); i < end; i++) {
        const size_t start = i ? job->ends[i - 1] : 0;
        copy(chunk_at(job->self, i), job->ends[i] - start, job->to + start);
    }
}

/* The host has kept the pairs of two unchanged boxes. Returns the number of the others. */
static size_t drop_unchanged(const report_job *job, size_t count) {
    const uint64_t *changed = job->in->pass->changed;
    const place_map places = job->places;
    graze_pair *pairs = job->to;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t a = place_of(places, pairs[i].a), b = place_of(places, pairs[i].b);
        pairs[kept] = pairs[i];
        kept += (changed[a / 64] >> a % 64 | changed[b / 64] >> b % 64) & 1;
    }
    return kept;
}

graze_status candidates_report(candidate_pairs *self, const intake *in, place_map places) {
    const size_t chunks = chunk_count(self);
    report_job job = {.self = self,
                      .in = in,
                      .places = places,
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
    const bool all_wanted = !(in->pass->unwanted & GRAZE_BOX_UNCHANGED);
    in->pass->sinks[0]->next += all_wanted ? total : drop_unchanged(&job, total);
    graze_count(in->pass, "exact_tests", (double)self->doubtful);
    return GRAZE_OK;
}

void candidates_release(candidate_pairs *self, const graze_host *host) {
    store *stores[] = {&self->pairs, &self->live, &self->groups, &self->chunks};
    for (size_t i = 0; i < sizeof stores / sizeof *stores; i++) {
        store_release(stores[i], host);
    }
    *self = (candidate_pairs){0};
}
