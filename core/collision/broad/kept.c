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
    DEFERRED_SHARE = 512,   /* One stale pair in this many, or fewer, waits for the fresh ones. */
    FEWEST_TO_DEFER = 8192, /* Kept pairs. To move fewer costs next to nothing. */
};

/* The pairs are cut into a stretch for each thread, the same in every stage, so that each stays in
 * its thread's cache. */
static size_t stretches_for(const graze_host *host, size_t count) {
    const size_t wanted = count / PAIRS_PER_TASK + 1;
    const size_t most = host->threads < MOST_TASKS ? host->threads : MOST_TASKS;
    return wanted < most ? wanted : most;
}

static size_t stretch_start(size_t count, size_t tasks, size_t task) {
    return task == tasks ? count : !task ? 0 : count * task / tasks / 64 * 64;
}

static size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

typedef struct pair_filter {
    graze_pair *pairs;
    size_t count, tasks;
    const uint8_t *stays;
    gz_stale_hints hints;
    graze_simd simd;
    size_t kept[MOST_TASKS], to[MOST_TASKS];
    graze_pair *heads[MOST_TASKS]; /* What goes from a stretch into those before it. */
} pair_filter;

static size_t start_of(const pair_filter *job, size_t task) {
    return stretch_start(job->count, job->tasks, task);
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

static size_t head_of(const pair_filter *job, size_t task) {
    return lesser(start_of(job, task) - job->to[task], job->kept[task]);
}

static void shift_down(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const pair_filter *job = context;
    graze_pair *own = job->pairs + start_of(job, task);
    const size_t head = head_of(job, task);
    if (head) {
        memcpy(job->heads[task], own, head * sizeof *own);
        memmove(own, own + head, (job->kept[task] - head) * sizeof *own);
    }
}

/* Joins what each stretch has kept, and sets `count` to the sum. */
static graze_status close_gaps(const graze_host *host, pair_filter *job, size_t *count) {
    *count = job->kept[0];
    for (size_t task = 1; task < job->tasks; *count += job->kept[task++]) {
        job->to[task] = *count;
        GZ_NEED(job->heads[task] = graze_scratch(host, head_of(job, task), sizeof *job->pairs));
    }
    if (job->tasks > 1 && job->to[job->tasks - 1] < start_of(job, job->tasks - 1)) {
        host->parallel_for(host, job->tasks, shift_down, job);
    }
    for (size_t task = 1; task < job->tasks; task++) {
        memcpy(job->pairs + job->to[task], job->heads[task],
               head_of(job, task) * sizeof *job->pairs);
    }
    return GRAZE_OK;
}

/* Whether a stale id, which is not among the last movers, must be searched for. One that is new has
 * no pairs, and those that have gone from the end of a row of ids are found all at once. */
static bool is_woken(const gz_box_history *history, uint32_t id, gz_stale_hints *hints) {
    const graze_box *box = gz_box_history_find(history, id);
    if (!box && history->ids_in_a_row == history->count &&
        id >= history->first_id + history->count) {
        hints->highest_id = (int32_t)(history->first_id + history->count) - 1;
        return false;
    }
    return !box || !(box->flags & GRAZE_BOX_NEW);
}

/* Lists the woken ids. False if there are too many. */
static bool find_woken(gz_box_history *history, const gz_last_merge *last, gz_stale_hints *hints) {
    uint8_t *stays = history->stays.items;
    const uint32_t *movers = last->movers.items, *stale = history->stale.items;
    for (size_t i = 0, end = last->movers.count; i < end; i++) {
        stays[movers[i]] |= 2;
    }
    size_t count = 0;
    for (size_t i = 0, end = history->stale.count; i < end && count <= GZ_MOST_WOKEN; i++) {
        hints->woken[count] = stale[i];
        count += !stays[stale[i]] && (history->same_ids || is_woken(history, stale[i], hints));
    }
    for (size_t i = 0, end = last->movers.count; i < end; i++) {
        stays[movers[i]] &= 1;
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

/* Whether the stale pairs are few, and all among those that the last merge added. They are replaced
 * on one thread, in one pass over the list at most, where two threads would take two. */
static bool can_defer(const gz_box_history *history, const gz_last_merge *last,
                      const pair_filter *job) {
    return last->known && history->same_ids && !job->hints.woken_count && job->tasks <= 2 &&
           job->count >= FEWEST_TO_DEFER && job->count <= INT32_MAX &&
           last->places.count + history->changed_count <= job->count / DEFERRED_SHARE;
}

static void defer_stale(gz_last_merge *last, const pair_filter *job) {
    size_t count = 0;
    for (size_t i = 0; i < last->places.count; i++) {
        const graze_pair pair = job->pairs[last->places.items[count] = last->places.items[i]];
        count += !(job->stays[pair.a] & job->stays[pair.b]);
    }
    last->places.count = count;
}

graze_status gz_drop_stale_pairs(const graze_host *host, gz_box_history *history,
                                 gz_last_merge *last, graze_pair *pairs, size_t *count) {
    pair_filter job = {.pairs = pairs,
                       .count = *count,
                       .tasks = stretches_for(host, *count),
                       .hints.highest_id = INT32_MAX,
                       .stays = gz_box_history_stays(history),
                       .simd = host->simd};
    GZ_NEED(job.stays);
    if (!last->known) {
        last->movers.count = last->places.count = 0;
    }
    const bool hinted = find_woken(history, last, &job.hints);
    last->deferred = hinted && can_defer(history, last, &job);
    last->known = false;
    GZ_TRY(note_movers(history, last));
    if (last->deferred) {
        defer_stale(last, &job);
        return GRAZE_OK;
    }
    GZ_TRY(hinted ? mark_stale(host, last, &job) : GRAZE_OK);
    host->parallel_for(host, job.tasks, filter_some, &job);
    return close_gaps(host, &job, count);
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
    const size_t likely = 2 * SEARCHES_AT_ONCE * job.kept / job.count + 1; /* It is to double. */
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

typedef struct insertion {
    graze_pair *pairs;
    const graze_pair *added;
    const uint32_t *places;
    size_t kept, count, tasks;
    graze_pair *heads[MOST_TASKS]; /* Of each stretch, what those before it will write over. */
} insertion;

/* How many added pairs go before the kept one at this index. All, if it is the end. */
static size_t added_before(const insertion *job, size_t index) {
    size_t low = 0, high = job->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (job->places[middle] - middle <= index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* Moves the kept pairs from `first` to `end`, which stand at `from`, to their places, and with each
 * the added ones that follow it. */
static void spread_out(const insertion *job, const graze_pair *from, size_t first, size_t end) {
    graze_pair *pairs = job->pairs;
    const size_t least = added_before(job, first);
    for (size_t added = added_before(job, end); added > least; added--) {
        const size_t place = job->places[added - 1], start = place + 1 - added;
        memmove(pairs + place + 1, from + (start - first), (end - start) * sizeof *pairs);
        pairs[place] = job->added[added - 1];
        end = start;
    }
    if (pairs + first + least != from) {
        memmove(pairs + first + least, from, (end - first) * sizeof *pairs);
    }
}

static size_t head_end(const insertion *job, size_t task) {
    const size_t first = stretch_start(job->kept, job->tasks, task);
    return !task ? 0
                 : lesser(first + added_before(job, first),
                          stretch_start(job->kept, job->tasks, task + 1));
}

static void insert_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const insertion *job = context;
    const size_t body = head_end(job, task);
    spread_out(job, job->pairs + body, body, stretch_start(job->kept, job->tasks, task + 1));
    if (task) {
        spread_out(job, job->heads[task], stretch_start(job->kept, job->tasks, task), body);
    }
}

static graze_status insert_at_places(const graze_host *host, insertion *job) {
    job->tasks = stretches_for(host, job->kept);
    for (size_t task = 1; task < job->tasks; task++) {
        const size_t first = stretch_start(job->kept, job->tasks, task);
        const size_t count = head_end(job, task) - first;
        GZ_NEED(job->heads[task] = graze_scratch(host, count, sizeof *job->pairs));
        memcpy(job->heads[task], job->pairs + first, count * sizeof *job->pairs);
    }
    host->parallel_for(host, job->tasks, insert_some, job);
    memcpy(job->pairs, job->added, added_before(job, 0) * sizeof *job->pairs);
    return GRAZE_OK;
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
    insertion moves = {
        .pairs = pairs, .added = fresh, .places = job.places, .kept = kept, .count = added};
    GZ_TRY(added ? insert_at_places(host, &moves) : GRAZE_OK);
    last->known = true;
    return GRAZE_OK;
}

/* Kept pairs that move as one. */
typedef struct kept_run {
    size_t from, to, count;
} kept_run;

static void move_run(graze_pair *pairs, kept_run run) {
    memmove(pairs + run.to, pairs + run.from, run.count * sizeof *pairs);
}

/* Cuts the list at the stale and the fresh pairs, and returns the number of runs. The places of the
 * fresh ones, at first as if the stale ones stayed, become the final ones. */
static size_t cut_runs(const gz_last_merge *last, const bisection *fresh, kept_run *runs) {
    size_t count = 0, from = 0, to = 0;
    for (size_t gone = 0, added = 0;;) {
        const size_t stale = gone < last->places.count ? last->places.items[gone] : fresh->kept;
        const bool adds = added < fresh->count && fresh->places[added] - added <= stale;
        const size_t end = adds ? fresh->places[added] - added : stale;
        runs[count] = (kept_run){from, to, end - from};
        count += from != to && from != end;
        to += end - from;
        from = end;
        if (adds) {
            fresh->places[added++] = (uint32_t)to++;
        } else if (gone++ < last->places.count) {
            from++;
        } else {
            return count;
        }
    }
}

graze_status gz_replace_stale_pairs(const graze_host *host, gz_last_merge *last, graze_pair *pairs,
                                    size_t kept, size_t added) {
    graze_pair *fresh = graze_scratch(host, added, sizeof *fresh);
    uint32_t *places = graze_scratch(host, added + SEARCHES_AT_ONCE, sizeof *places);
    kept_run *runs = graze_scratch(host, last->places.count + added + 1, sizeof *runs);
    GZ_NEED(fresh && places && runs && kept + added <= UINT32_MAX &&
            gz_array_reserve(&last->places, added + 1));
    memcpy(fresh, pairs + kept, added * sizeof *fresh);
    bisection job = {pairs, fresh, kept, added, places};
    host->parallel_for(host, (added + SEARCHES_PER_TASK - 1) / SEARCHES_PER_TASK, place_some, &job);
    const size_t count = cut_runs(last, &job, runs);
    /* In this order no run lands on one that is yet to move. */
    for (size_t i = 0; i < count; i++) {
        if (runs[i].to < runs[i].from) {
            move_run(pairs, runs[i]);
        }
    }
    for (size_t i = count; i--;) {
        if (runs[i].to > runs[i].from) {
            move_run(pairs, runs[i]);
        }
    }
    for (size_t i = 0; i < added; i++) {
        pairs[last->places.items[i] = places[i]] = fresh[i];
    }
    last->places.count = added;
    last->known = true;
    return GRAZE_OK;
}

void gz_last_merge_free(gz_last_merge *last) {
    gz_array_free(&last->movers);
    gz_array_free(&last->places);
}
