/* Takes stale pairs out of the sorted list, and merges fresh ones in. */
#include "collision/broad/kept.h"

#include "collision/broad/kernels.h"
#include "collision/broad/order.h"

enum {
    PAIRS_PER_TASK = 16384,
    MOST_TASKS = 8,
    SPARSE_SHARE = 10, /* One added pair in this many, or fewer, is placed by bisection. */
    SEARCHES_AT_ONCE = 8,
    SEARCHES_PER_TASK = 512,
};

typedef struct pair_filter {
    graze_pair *pairs;
    size_t count, tasks;
    const uint8_t *stays;
    gz_stale_hints hints;
    graze_simd simd;
    size_t kept[MOST_TASKS];
} pair_filter;

static size_t start_of(const pair_filter *job, size_t task) {
    return task == job->tasks ? job->count : job->count * task / job->tasks / 64 * 64;
}

static void filter_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    pair_filter *job = context;
    const size_t first = start_of(job, task);
    gz_stale_hints hints = job->hints;
    hints.stale = hints.stale ? hints.stale + first / 64 : NULL;
    job->kept[task] = GZ_KERNEL_FOR(job->simd, gz_keep_pairs)(
        job->pairs + first, start_of(job, task + 1) - first, job->stays, &hints);
}

/* Lists the stale ids that are not among the last movers. False if there are too many. */
static bool find_woken(gz_box_history *history, const gz_last_merge *last, gz_stale_hints *hints) {
    uint8_t *stays = history->stays.items;
    for (size_t i = 0; i < last->movers.count; i++) {
        stays[last->movers.items[i]] |= 2;
    }
    size_t count = 0;
    for (size_t i = 0; i < history->stale.count && count <= GZ_MOST_WOKEN; i++) {
        hints->woken[count] = history->stale.items[i];
        count += !stays[history->stale.items[i]];
    }
    for (size_t i = 0; i < last->movers.count; i++) {
        stays[last->movers.items[i]] &= 1;
    }
    hints->woken_count = count;
    return count <= GZ_MOST_WOKEN;
}

static graze_status mark_stale(const graze_host *host, const gz_last_merge *last,
                               pair_filter *job) {
    uint64_t *stale = graze_scratch(host, job->count / 64 + 1, sizeof *stale);
    GZ_NEED(job->hints.stale = stale);
    memset(stale, 0, (job->count / 64 + 1) * sizeof *stale);
    for (size_t i = 0; i < last->places.count; i++) {
        const uint32_t place = last->places.items[i];
        const graze_pair pair = job->pairs[place];
        stale[place / 64] |= (uint64_t) !(job->stays[pair.a] & job->stays[pair.b]) << place % 64;
    }
    return GRAZE_OK;
}

static graze_status note_movers(const gz_box_history *history, gz_last_merge *last) {
    GZ_NEED(gz_array_reserve(&last->movers, history->stale.count));
    size_t count = 0;
    for (size_t i = 0; i < history->stale.count; i++) {
        last->movers.items[count] = history->stale.items[i];
        count += !history->stays.items[history->stale.items[i]];
    }
    last->movers.count = count;
    return GRAZE_OK;
}

graze_status gz_drop_stale_pairs(const graze_host *host, gz_box_history *history,
                                 gz_last_merge *last, graze_pair *pairs, size_t *count) {
    size_t tasks = *count / PAIRS_PER_TASK + 1;
    tasks = tasks < host->threads ? tasks : host->threads;
    pair_filter job = {.pairs = pairs,
                       .count = *count,
                       .tasks = tasks < MOST_TASKS ? tasks : MOST_TASKS,
                       .stays = gz_box_history_stays(history),
                       .simd = host->simd};
    GZ_NEED(job.stays);
    if (last->known && find_woken(history, last, &job.hints)) {
        GZ_TRY(mark_stale(host, last, &job));
    }
    last->known = false;
    GZ_TRY(note_movers(history, last));
    host->parallel_for(host, job.tasks, filter_some, &job);
    size_t total = job.kept[0];
    for (size_t task = 1; task < job.tasks; task++) {
        memmove(pairs + total, pairs + start_of(&job, task), job.kept[task] * sizeof *pairs);
        total += job.kept[task];
    }
    *count = total;
    return GRAZE_OK;
}

typedef struct bisection {
    const graze_pair *pairs, *added;
    size_t kept, count;
    uint32_t *places;
} bisection;

/* Several searches go side by side, so that none waits for its own loads, and among just the pairs
 * from where the last ones ended to a little beyond their own. */
static void place_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const bisection job = *(const bisection *)context;
    const size_t first = task * SEARCHES_PER_TASK;
    const size_t end =
        job.count - first < SEARCHES_PER_TASK ? job.count : first + SEARCHES_PER_TASK;
    const size_t likely = 2 * SEARCHES_AT_ONCE * job.kept / job.count;
    for (size_t i = first, start = 0; i < end; i += SEARCHES_AT_ONCE) {
        uint64_t ranks[SEARCHES_AT_ONCE];
        size_t at[SEARCHES_AT_ONCE], span = likely;
#pragma GCC unroll 8
        for (size_t k = 0; k < SEARCHES_AT_ONCE; k++) {
            ranks[k] = gz_pair_rank(job.added[i + k < end ? i + k : end - 1]);
            at[k] = start;
        }
        while (start + span < job.kept &&
               gz_pair_rank(job.pairs[start + span]) < ranks[SEARCHES_AT_ONCE - 1]) {
            span *= 2;
        }
        span = start + span < job.kept ? span : job.kept - start;
        for (size_t left = span + 1; left > 1; left -= left / 2) {
#pragma GCC unroll 8
            for (size_t k = 0; k < SEARCHES_AT_ONCE; k++) {
                const size_t further = at[k] + left / 2;
                at[k] = gz_pair_rank(job.pairs[further - 1]) < ranks[k] ? further : at[k];
            }
        }
#pragma GCC unroll 8
        for (size_t k = 0; k < SEARCHES_AT_ONCE; k++) {
            job.places[i + k] = (uint32_t)(at[k] + i + k);
        }
        start = at[SEARCHES_AT_ONCE - 1];
    }
}

graze_status gz_merge_with_kept(const graze_host *host, gz_last_merge *last, graze_pair *pairs,
                                size_t kept, size_t added) {
    last->known = false;
    if (!kept) {
        return GRAZE_OK;
    }
    graze_pair *fresh = graze_scratch(host, added, sizeof *fresh);
    GZ_NEED(fresh);
    memcpy(fresh, pairs + kept, added * sizeof *fresh);
    if (added > kept / SPARSE_SHARE || kept > INT32_MAX) {
        gz_merge_pairs(pairs, kept, fresh, added);
        return GRAZE_OK;
    }
    GZ_NEED(gz_array_reserve(&last->places, added + SEARCHES_AT_ONCE));
    last->places.count = added;
    bisection job = {pairs, fresh, kept, added, last->places.items};
    host->parallel_for(host, (added + SEARCHES_PER_TASK - 1) / SEARCHES_PER_TASK, place_some, &job);
    for (size_t end = kept + added; added; end = job.places[--added]) {
        const size_t place = job.places[added - 1];
        memmove(pairs + place + 1, pairs + place + 1 - added, (end - place - 1) * sizeof *pairs);
        pairs[place] = fresh[added - 1];
    }
    last->known = true;
    return GRAZE_OK;
}

void gz_last_merge_free(gz_last_merge *last) {
    gz_array_free(&last->movers);
    gz_array_free(&last->places);
}
