/* Growing pair lists, and a radix sort that works a cache-sized bucket at a time. */
#include "host/broad_pairs.h"

#include "host/broad_services.h"

enum {
    FEW_PAIRS = 40,
    DIGIT_BITS = 11,
    PAIRS_PER_BUCKET = 8192,
    MOST_BUCKET_BITS = 8,
};

bool gz_pair_list_reserve(gz_pair_list *list, size_t extra) {
    const size_t count = gz_pair_list_count(list);
    if (!gz_reserve_bulk(&list->pairs, &list->capacity, count + extra, count, sizeof(graze_pair))) {
        return false;
    }
    list->sink.next = list->pairs + count;
    list->sink.limit = list->pairs + list->capacity;
    return true;
}

static void grow(graze_pair_sink *sink) {
    gz_pair_list *list = (gz_pair_list *)sink;
    if (sink->limit - sink->next >= GRAZE_PAIR_SINK_ROOM) {
        return;
    }
    if (list->failed || !gz_pair_list_reserve(list, list->capacity)) {
        list->failed = true;
        gz_pair_list_cut(list, 0);
    }
}

graze_status gz_pair_list_open(gz_pair_list *list) {
    *list = (gz_pair_list){.sink.grow = grow};
    GZ_NEED(gz_pair_list_reserve(list, GRAZE_PAIR_SINK_ROOM));
    return GRAZE_OK;
}

void gz_pair_list_close(gz_pair_list *list) {
    gz_free(list->pairs);
}

static uint64_t rank_of(graze_pair pair, unsigned id_bits) {
    return (uint64_t)pair.a << id_bits | pair.b;
}

static unsigned bits_for(size_t limit) {
    return limit > 1 ? 64 - (unsigned)__builtin_clzll(limit - 1) : 0;
}

static void insertion_sort(graze_pair *pairs, size_t count) {
    for (size_t i = 1; i < count; i++) {
        const graze_pair pair = pairs[i];
        size_t j = i;
        for (; j && rank_of(pairs[j - 1], 32) > rank_of(pair, 32); j--) {
            pairs[j] = pairs[j - 1];
        }
        pairs[j] = pair;
    }
}

/* A stable pass on `bits` bits of the rank. `ends` gets where each digit's pairs end. */
static void distribute(graze_pair *to, const graze_pair *from, size_t count, unsigned id_bits,
                       unsigned shift, unsigned bits, size_t *ends) {
    const size_t mask = ((size_t)1 << bits) - 1;
    memset(ends, 0, (mask + 1) * sizeof *ends);
    for (size_t i = 0; i < count; i++) {
        ends[rank_of(from[i], id_bits) >> shift & mask]++;
    }
    for (size_t digit = 0, start = 0; digit <= mask; digit++) {
        const size_t size = ends[digit];
        ends[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        graze_pair *slot = &to[ends[rank_of(from[i], id_bits) >> shift & mask]++];
        __builtin_prefetch(slot + 8, 1);
        *slot = from[i];
    }
}

/* Sorts by the low `bits` of the rank, from `pairs` into `result`, which is `pairs` or `other`. */
static void radix_sort(graze_pair *pairs, graze_pair *other, graze_pair *result, size_t count,
                       unsigned id_bits, unsigned bits) {
    if (count <= FEW_PAIRS) {
        insertion_sort(pairs, count);
    } else {
        size_t ends[1 << DIGIT_BITS];
        const unsigned widest = bits_for(count) < DIGIT_BITS ? bits_for(count) : DIGIT_BITS;
        const unsigned passes = (bits + widest - 1) / widest;
        for (unsigned pass = 0; pass < passes; pass++) {
            const unsigned shift = bits * pass / passes;
            distribute(other, pairs, count, id_bits, shift, bits * (pass + 1) / passes - shift,
                       ends);
            graze_pair *const sorted = other;
            other = pairs;
            pairs = sorted;
        }
    }
    if (pairs != result) {
        memcpy(result, pairs, count * sizeof *pairs);
    }
}

typedef struct buckets {
    graze_pair *pairs, *other, *result;
    unsigned id_bits, bits;
    size_t ends[1 << MOST_BUCKET_BITS];
} buckets;

static void sort_bucket(void *context, size_t bucket, uint32_t worker) {
    (void)worker;
    const buckets *job = context;
    const size_t first = bucket ? job->ends[bucket - 1] : 0;
    radix_sort(job->pairs + first, job->other + first, job->result + first,
               job->ends[bucket] - first, job->id_bits, job->bits);
}

static void sort_into(gz_pool *pool, graze_pair *pairs, graze_pair *spare, graze_pair *result,
                      size_t count, unsigned id_bits) {
    unsigned top = bits_for(count / PAIRS_PER_BUCKET);
    top = top < MOST_BUCKET_BITS ? top : MOST_BUCKET_BITS;
    if (top < 2 || top > id_bits) {
        radix_sort(pairs, spare, result, count, id_bits, 2 * id_bits);
        return;
    }
    buckets job = {spare, pairs, result, id_bits, 2 * id_bits - top, {0}};
    distribute(spare, pairs, count, id_bits, job.bits, top, job.ends);
    gz_parallel_for(pool, (size_t)1 << top, sort_bucket, &job);
}

void gz_sort_pairs(gz_pool *pool, graze_pair *pairs, size_t sorted, size_t count, uint32_t id_limit,
                   graze_pair *spare) {
    size_t fresh = count - sorted;
    sort_into(pool, pairs + sorted, spare, sorted ? spare : pairs, fresh, bits_for(id_limit));
    for (size_t old = sorted; sorted && fresh; fresh--) {
        const graze_pair pair = spare[fresh - 1];
        for (; old && rank_of(pairs[old - 1], 32) > rank_of(pair, 32); old--) {
            pairs[old + fresh - 1] = pairs[old - 1];
        }
        pairs[old + fresh - 1] = pair;
    }
}
