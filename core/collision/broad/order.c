/* Sorts pairs: by counting where most ids have some, and by radix where few do. */
#include "collision/broad/order.h"

#include "base/status.h"

#include <stdatomic.h>

enum {
    FEW_PAIRS = 24,
    DIGIT_BITS = 10,
    IDS_PER_PAIR = 4, /* With more, walking every id costs more than the radix passes. */
    PAIRS_PER_TASK = 8192,
    PAIRS_AHEAD = 16,
};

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

/* A stable pass on `bits` bits of the rank. */
static void distribute(graze_pair *to, const graze_pair *from, size_t count, unsigned id_bits,
                       unsigned shift, unsigned bits) {
    size_t starts[1 << DIGIT_BITS];
    const size_t mask = ((size_t)1 << bits) - 1;
    memset(starts, 0, (mask + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[rank_of(from[i], id_bits) >> shift & mask]++;
    }
    for (size_t digit = 0, start = 0; digit <= mask; digit++) {
        const size_t size = starts[digit];
        starts[digit] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        to[starts[rank_of(from[i], id_bits) >> shift & mask]++] = from[i];
    }
}

/* Sorts by the low `bits` of the rank. `spare` has room for the pairs. */
static void radix_sort(graze_pair *pairs, graze_pair *spare, size_t count, unsigned id_bits,
                       unsigned bits) {
    const unsigned widest = bits_for(count) < DIGIT_BITS ? bits_for(count) + 1 : DIGIT_BITS;
    const unsigned passes = (bits + widest - 1) / widest;
    for (unsigned pass = 0; pass < passes; pass++) {
        const unsigned shift = bits * pass / passes;
        distribute(pass % 2 ? pairs : spare, pass % 2 ? spare : pairs, count, id_bits, shift,
                   bits * (pass + 1) / passes - shift);
    }
    if (passes % 2) {
        memcpy(pairs, spare, count * sizeof *pairs);
    }
}

typedef struct ranking {
    gz_partner_lists lists;
    graze_pair *pairs;
    size_t id_limit, tasks;
    graze_simd simd;
    atomic_bool any_long;
} ranking;

static void rank_some(void *context, size_t task, uint32_t worker) {
    (void)worker;
    ranking *job = context;
    const uint32_t first = (uint32_t)(job->id_limit * task / job->tasks);
    const uint32_t end = (uint32_t)(job->id_limit * (task + 1) / job->tasks);
    if (GZ_KERNEL_FOR(job->simd, gz_rank_partners)(&job->lists, first, end, job->pairs)) {
        job->any_long = true;
    }
}

static void list_partners(const graze_pair *pairs, size_t count, uint32_t id_limit,
                          uint32_t *restrict starts, uint32_t *restrict partners) {
    memset(starts, 0, ((size_t)id_limit + 1) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[pairs[i].a]++;
    }
    for (uint32_t id = 0, end = 0; id <= id_limit; id++) {
        starts[id] = end += starts[id];
    }
    for (size_t i = 0; i < count; i++) {
        if (i + PAIRS_AHEAD < count) {
            __builtin_prefetch(partners + starts[pairs[i + PAIRS_AHEAD].a] - 1, 1);
        }
        partners[--starts[pairs[i].a]] = pairs[i].b;
    }
}

static graze_status sort_long_lists(const graze_host *host, const ranking *job) {
    const uint32_t *starts = job->lists.starts;
    const unsigned id_bits = bits_for(job->id_limit);
    graze_pair *spare = NULL;
    for (size_t id = 0, room = 0; id < job->id_limit; id++) {
        const size_t length = starts[id + 1] - starts[id];
        if (length > GZ_LONG_PARTNER_LIST) {
            if (length > room) {
                GZ_NEED(spare = graze_scratch(host, room = 2 * length, sizeof *spare));
            }
            radix_sort(job->pairs + starts[id], spare, length, id_bits, id_bits);
        }
    }
    return GRAZE_OK;
}

static graze_status counting_sort(const graze_host *host, graze_pair *pairs, size_t count,
                                  uint32_t id_limit) {
    uint32_t *partners = graze_scratch(host, count + GZ_PARTNER_PADDING, sizeof *partners);
    uint32_t *starts = graze_scratch(host, (size_t)id_limit + 1, sizeof *starts);
    GZ_NEED(starts && partners);
    list_partners(pairs, count, id_limit, starts, partners);
    ranking job = {{starts, partners},         pairs,      id_limit,
                   count / PAIRS_PER_TASK + 1, host->simd, false};
    host->parallel_for(host, job.tasks, rank_some, &job);
    return job.any_long ? sort_long_lists(host, &job) : GRAZE_OK;
}

static graze_status sort(const graze_host *host, graze_pair *pairs, size_t count,
                         uint32_t id_limit) {
    if (count <= FEW_PAIRS) {
        insertion_sort(pairs, count);
        return GRAZE_OK;
    }
    if (count >= id_limit / IDS_PER_PAIR && count < UINT32_MAX) {
        return counting_sort(host, pairs, count, id_limit);
    }
    graze_pair *spare = graze_scratch(host, count, sizeof *spare);
    GZ_NEED(spare);
    radix_sort(pairs, spare, count, bits_for(id_limit), 2 * bits_for(id_limit));
    return GRAZE_OK;
}

void gz_merge_pairs(graze_pair *pairs, size_t count, const graze_pair *added, size_t left) {
    for (; left; left--) {
        const uint64_t rank = rank_of(added[left - 1], 32);
        for (; count && rank_of(pairs[count - 1], 32) > rank; count--) {
            pairs[count + left - 1] = pairs[count - 1];
        }
        pairs[count + left - 1] = added[left - 1];
    }
}

graze_status gz_sort_pairs(const graze_host *host, graze_pair *pairs, size_t sorted, size_t count,
                           uint32_t id_limit) {
    const size_t left = count - sorted;
    GZ_TRY(sort(host, pairs + sorted, left, id_limit));
    if (!sorted || !left) {
        return GRAZE_OK;
    }
    graze_pair *fresh = graze_scratch(host, left, sizeof *fresh);
    GZ_NEED(fresh);
    memcpy(fresh, pairs + sorted, left * sizeof *fresh);
    gz_merge_pairs(pairs, sorted, fresh, left);
    return GRAZE_OK;
}
