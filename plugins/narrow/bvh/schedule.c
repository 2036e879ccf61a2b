/* Cuts a pass into waves and jobs, and joins their results. */
#include "schedule.h"

#include <string.h>

/* Work is counted in tests of two lone elements. */
enum {
    WAVE_PAIRS = 16384, /* Bounds the jobs' buffers. */
    WORK_WORTH_THREADS = 2500,
    CANDIDATES_PER_WORK = 24, /* Fewer in time, but their trees lie in the caller's cache. */
    SEARCH_WORK = 8,
    ELEMENTS_PER_WORK = 16,
    JOBS_PER_THREAD = 8,
    SLICES_PER_THREAD = 2,
    CONTACTS_WORTH_THREADS = 4096,
};

graze_status schedule_create(schedule *self, const gz_pool *pool) {
    const uint32_t threads = gz_pool_threads(pool);
    GZ_NEED(self->workspaces = gz_alloc_aligned(threads, sizeof *self->workspaces));
    memset(self->workspaces, 0, threads * sizeof *self->workspaces);
    self->threads = threads;
    return GRAZE_OK;
}

void schedule_free(schedule *self) {
    for (uint32_t i = 0; i < self->threads; i++) {
        gz_array_free(&self->workspaces[i].unsorted);
        gz_array_free(&self->workspaces[i].keys);
        gz_array_free(&self->workspaces[i].reported);
    }
    for (size_t i = 0; i < self->jobs.count; i++) {
        gz_array_free(&self->jobs.items[i].found.touches);
        gz_array_free(&self->jobs.items[i].found.contacts);
    }
    gz_array_free(&self->jobs);
    gz_free(self->workspaces);
}

/* Above SEARCH_WORK only for two trees, which alone can be sliced. */
static size_t work_of(const pass_input *input, size_t index) {
    const graze_pair pair = input->pairs[index];
    const gz_indexed_mesh *a = gz_index_compound(input->index, pair.a);
    const gz_indexed_mesh *b = gz_index_compound(input->index, pair.b);
    if (!a || !b || input->guest || is_taken_whole(input, pair)) {
        return a || b ? SEARCH_WORK : 1;
    }
    if (input->method->order(input->method, gz_model_at(input->world, pair.a),
                             gz_model_at(input->world, pair.b)) == GZ_NO_TEST) {
        return 1;
    }
    return SEARCH_WORK + ((size_t)a->element_count + b->element_count) / ELEMENTS_PER_WORK;
}

static graze_status add_job(schedule *self, size_t first, size_t count, uint32_t slice,
                            uint32_t slices) {
    if (self->planned == self->jobs.count) {
        GZ_NEED(gz_array_push(&self->jobs, (job){0}));
    }
    job *added = &self->jobs.items[self->planned++];
    *added = (job){first, count, slice, slices, .found = added->found};
    added->found.touches.count = added->found.contacts.count = 0;
    return GRAZE_OK;
}

static graze_status plan_wave(schedule *self, size_t first, size_t end) {
    size_t total = 0;
    for (size_t i = first; i < end; i++) {
        total += work_of(self->input, i);
    }
    const uint32_t slices = SLICES_PER_THREAD * self->threads;
    const size_t share = total / (JOBS_PER_THREAD * (size_t)self->threads);
    size_t gathered = 0;
    self->planned = 0;
    for (size_t i = first; i < end; i++) {
        const size_t work = work_of(self->input, i);
        const bool sliced = work > SEARCH_WORK && work * slices > total;
        if (gathered && (sliced || gathered > share)) {
            GZ_TRY(add_job(self, first, i - first, 0, 1));
            first = i;
            gathered = 0;
        }
        for (uint32_t slice = 0; sliced && slice < slices; slice++) {
            GZ_TRY(add_job(self, i, 1, slice, slices));
        }
        first += sliced;
        gathered += sliced ? 0 : work;
    }
    return gathered ? add_job(self, first, end - first, 0, 1) : GRAZE_OK;
}

static void run_job(void *context, size_t task, uint32_t worker) {
    const schedule *self = context;
    job *work = &self->jobs.items[task];
    workspace *scratch = &self->workspaces[worker];
    gz_contact_set found = work->found; /* Neighbouring jobs share cache lines. */
    work->done = work->slices == 1
                     ? collide_pairs(self->input, work->first, work->count, scratch, &found)
                     : collide_slice(self->input, work->first, work->slice, work->slices, scratch,
                                     &found.contacts);
    work->found = found;
}

/* Leaves a sliced pair's results in its first job, as if that had done it all. */
static bool merge_slices(schedule *self, job *slices) {
    gz_contacts *all = &self->workspaces[0].unsorted;
    all->count = 0;
    for (uint32_t i = 0; i < slices->slices; i++) {
        gz_contacts *part = &slices[i].found.contacts;
        if (part->count) {
            if (!gz_array_reserve(all, all->count + part->count)) {
                return false;
            }
            memcpy(all->items + all->count, part->items, part->count * sizeof *part->items);
            all->count += part->count;
            part->count = 0;
        }
    }
    return conclude_pair(self->input, slices->first, &self->workspaces[0], &slices->found);
}

static void copy_results(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const schedule *self = context;
    const job *work = &self->jobs.items[task];
    const gz_contacts *contacts = &work->found.contacts;
    if (contacts->count) {
        memcpy(self->found->contacts.items + work->contacts_before, contacts->items,
               contacts->count * sizeof *contacts->items);
    }
    for (size_t i = 0; i < work->found.touches.count; i++) {
        gz_touch touch = work->found.touches.items[i];
        touch.first += (uint32_t)work->contacts_before;
        self->found->touches.items[work->touches_before + i] = touch;
    }
}

static graze_status join_wave(schedule *self, gz_pool *pool) {
    gz_contact_set *found = self->found;
    const size_t before = found->contacts.count;
    size_t touches = found->touches.count, contacts = before;
    for (size_t i = 0; i < self->planned; i++) {
        job *work = &self->jobs.items[i];
        GZ_NEED(work->done && (work->slices == 1 || work->slice || merge_slices(self, work)));
        work->touches_before = touches;
        work->contacts_before = contacts;
        touches += work->found.touches.count;
        contacts += work->found.contacts.count;
    }
    GZ_NEED(contacts <= UINT32_MAX && gz_array_reserve(&found->touches, touches) &&
            gz_array_resize(&found->contacts, contacts));
    found->touches.count = touches;
    gz_parallel_for(contacts - before >= CONTACTS_WORTH_THREADS ? pool : NULL, self->planned,
                    copy_results, self);
    return GRAZE_OK;
}

static graze_status run_waves(schedule *self, gz_pool *pool, size_t count) {
    for (size_t first = 0; first < count; first += WAVE_PAIRS) {
        GZ_TRY(plan_wave(self, first, count - first < WAVE_PAIRS ? count : first + WAVE_PAIRS));
        gz_parallel_for(pool, self->planned, run_job, self);
        GZ_TRY(join_wave(self, pool));
    }
    return GRAZE_OK;
}

graze_status schedule_run(schedule *self, gz_pool *pool, const pass_input *input, size_t count,
                          gz_contact_set *found) {
    self->input = input;
    self->found = found;
    const size_t expected_work = count + self->last_candidates / CANDIDATES_PER_WORK;
    if (self->threads > 1 && expected_work >= WORK_WORTH_THREADS) {
        GZ_TRY(run_waves(self, pool, count));
    } else {
        GZ_NEED(collide_pairs(input, 0, count, &self->workspaces[0], found));
    }
    self->last_candidates = 0;
    for (uint32_t i = 0; i < self->threads; i++) {
        self->last_candidates += self->workspaces[i].candidates;
        self->workspaces[i].candidates = 0;
    }
    return GRAZE_OK;
}
