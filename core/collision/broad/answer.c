/* Checks a broad phase's pairs on all threads, and sorts them unless they are in order. */
#include "collision/broad/answer.h"

#include "collision/broad/kernels.h"
#include "collision/broad/order.h"

#include <stdatomic.h>

enum {
    PAIRS_PER_SPAN = 8192
};

typedef struct inspection {
    const gz_answer *answer;
    gz_pair_span *spans;
    size_t span_count;
    atomic_bool out_of_order, any_stranger;
} inspection;

static bool is_stranger(const gz_answer *answer, graze_pair pair) {
    return !gz_box_history_find(answer->history, pair.a) ||
           !gz_box_history_find(answer->history, pair.b) || (answer->exact && pair.a == pair.b);
}

static bool any_strangers(const gz_answer *answer, gz_pair_span span) {
    bool any = false;
    for (size_t i = 0; i < span.count; i++) {
        any |= is_stranger(answer, span.pairs[i]);
    }
    return any;
}

static size_t drop_extras(const gz_answer *answer, gz_pair_span span) {
    size_t kept = 0;
    for (size_t i = 0; i < span.count; i++) {
        const graze_pair pair = span.pairs[kept] = span.pairs[i];
        const graze_box *a = gz_box_history_find(answer->history, pair.a);
        const graze_box *b = gz_box_history_find(answer->history, pair.b);
        kept += a != b && graze_boxes_overlap(a, b) && graze_pair_wanted(answer->pass, a, b);
    }
    return kept;
}

static void inspect_span(void *context, size_t task, uint32_t worker) {
    (void)worker;
    inspection *job = context;
    const gz_answer *answer = job->answer;
    const gz_box_history *history = answer->history;
    gz_pair_span *span = &job->spans[task];
    const gz_pair_tally tally = GZ_KERNEL_FOR(answer->pass->host->simd, gz_inspect_pairs)(
        span->pairs, span->count, history->first_id, (uint32_t)history->ids_in_a_row);
    if (tally.doubtful && any_strangers(answer, *span)) {
        job->any_stranger = true;
    } else if (!answer->exact) {
        span->count = drop_extras(answer, *span);
    }
    if (tally.out_of_order && !job->out_of_order) {
        job->out_of_order = true;
    }
}

/* Returns the number of pairs. Counts the spans alone while there is no room for them. */
static size_t cut_spans(inspection *job) {
    const gz_answer *answer = job->answer;
    size_t total = job->span_count = 0;
    for (uint32_t i = 0; i < answer->pass->host->threads; i++) {
        const gz_pair_list *list = &answer->lists[i];
        for (size_t at = i ? 0 : answer->kept, end = gz_pair_list_count(list); at < end;) {
            const size_t count = end - at < PAIRS_PER_SPAN ? end - at : PAIRS_PER_SPAN;
            if (job->spans) {
                job->spans[job->span_count] = (gz_pair_span){list->pairs + at, count};
            }
            job->span_count++;
            total += count;
            at += count;
        }
    }
    return total;
}

static graze_pair first_stranger(const inspection *job) {
    for (const gz_pair_span *span = job->spans;; span++) {
        for (size_t i = 0; i < span->count; i++) {
            const graze_pair pair = span->pairs[i];
            if (is_stranger(job->answer, pair)) {
                return pair.a < pair.b ? pair : (graze_pair){pair.b, pair.a};
            }
        }
    }
}

/* Whether the spans, each in order, lie end to end in the first list and continue each other. */
static bool already_settled(const inspection *job) {
    const graze_pair *next = job->answer->lists->pairs + job->answer->kept;
    for (size_t i = 0; i < job->span_count; next += job->spans[i++].count) {
        if (job->spans[i].pairs != next || (i && gz_pair_rank(next[-1]) >= gz_pair_rank(*next))) {
            return false;
        }
    }
    return true;
}

static size_t drop_repeats(graze_pair *pairs, size_t count) {
    size_t last = 0;
    for (size_t i = 1; i < count; i++) {
        last += gz_pair_rank(pairs[i]) != gz_pair_rank(pairs[last]);
        pairs[last] = pairs[i];
    }
    return count ? last + 1 : 0;
}

graze_status gz_settle_answer(const gz_answer *answer, graze_pair *stranger, bool *was_in_order) {
    const graze_host *host = answer->pass->host;
    gz_pair_list *all = answer->lists;
    inspection job = {.answer = answer};
    GZ_NEED(gz_pair_list_reserve(all, answer->kept + cut_spans(&job) - gz_pair_list_count(all)));
    GZ_NEED(job.spans = graze_scratch(host, job.span_count, sizeof *job.spans));
    cut_spans(&job);
    host->parallel_for(host, job.span_count, inspect_span, &job);
    if (job.any_stranger) {
        *stranger = first_stranger(&job);
        return GRAZE_PLUGIN_FAILED;
    }
    if ((*was_in_order = answer->exact && !job.out_of_order && already_settled(&job))) {
        return GRAZE_OK;
    }
    graze_pair *fresh = all->pairs + answer->kept;
    GZ_TRY(gz_sort_pairs(host, job.spans, job.span_count, answer->pass->id_limit, fresh));
    size_t count = 0;
    for (size_t i = 0; i < job.span_count; i++) {
        count += job.spans[i].count;
    }
    gz_pair_list_cut(all, answer->kept + (answer->exact ? count : drop_repeats(fresh, count)));
    for (uint32_t i = 1; i < host->threads; i++) {
        gz_pair_list_cut(&answer->lists[i], 0);
    }
    return GRAZE_OK;
}
