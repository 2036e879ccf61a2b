/* Sorts pairs on all threads. They are dealt into parts by their lower id. Each part is small
 * enough for the cache and for keys of one word, and gets a counting sort into bins of a few keys.
 */
#include "collision/broad/order.h"

#include "base/sort.h"
#include "base/status.h"

enum {
    FEW_PAIRS = 16,
    CACHED_PAIRS = 1 << 17, /* On one thread, fewer than this are best left in one part. */
    PAIRS_PER_PART = 1 << 13,
    PAIRS_PER_TASK = 1 << 12,
    TASKS_PER_THREAD = 16,
    DIGIT_BITS = 8,
    SPARSE_MERGE = 64, /* One added pair in this many, or fewer, is placed by bisection. */
};

typedef struct sorting {
    const graze_host *host;
    const gz_pair_span *spans;
    size_t span_count, count;
    unsigned id_bits, low_bits; /* Of an id, and those of the lower id that are in its key. */
    size_t parts, dealers, tasks;
    uint32_t *starts; /* For each dealer, where its next key of each part goes. */
    uint32_t *keys;
    uint32_t *room; /* For each worker: bins, then keys between two paddings. */
    size_t longest, room_each;
    graze_pair *to;
} sorting;

static unsigned bits_for(size_t limit) {
    return limit > 1 ? 64 - (unsigned)__builtin_clzll(limit - 1) : 0;
}

static size_t lesser(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline graze_pair lower_first(graze_pair pair) {
    const uint32_t low = pair.a < pair.b ? pair.a : pair.b;
    return (graze_pair){low, pair.a ^ pair.b ^ low};
}

static void insertion_sort(const sorting *job) {
    graze_pair sorted[FEW_PAIRS];
    size_t count = 0;
    for (const gz_pair_span *span = job->spans; span < job->spans + job->span_count; span++) {
        for (size_t i = 0; i < span->count; i++) {
            const graze_pair pair = lower_first(span->pairs[i]);
            size_t j = count++;
            for (; j && gz_pair_rank(sorted[j - 1]) > gz_pair_rank(pair); j--) {
                sorted[j] = sorted[j - 1];
            }
            sorted[j] = pair;
        }
    }
    memcpy(job->to, sorted, count * sizeof *sorted);
}

/* For few pairs among millions of ids, which would leave most parts empty. */
static graze_status sort_whole_ranks(const sorting *job) {
    gz_keyed *items = graze_scratch(job->host, job->count, 2 * sizeof *items), *next = items;
    GZ_NEED(items);
    for (const gz_pair_span *span = job->spans; span < job->spans + job->span_count; span++) {
        for (size_t i = 0; i < span->count; i++) {
            *next++ = (gz_keyed){.key = gz_pair_rank(lower_first(span->pairs[i]))};
        }
    }
    gz_sort_by_key(items, next, job->count);
    for (size_t i = 0; i < job->count; i++) {
        job->to[i] = (graze_pair){(uint32_t)(items[i].key >> 32), (uint32_t)items[i].key};
    }
    return GRAZE_OK;
}

/* Each dealer's counts have cache lines of their own. */
static uint32_t *starts_of(const sorting *job, size_t dealer) {
    return job->starts + dealer * (job->parts + 64 / sizeof *job->starts);
}

static inline void deal(const sorting *job, size_t dealer, bool counting) {
    uint32_t *restrict starts = starts_of(job, dealer), *restrict keys = job->keys;
    const unsigned id_bits = job->id_bits, low_bits = job->low_bits;
    const uint32_t mask = (UINT32_C(1) << (id_bits + low_bits)) - 1;
    const size_t end = job->span_count * (dealer + 1) / job->dealers;
    for (size_t k = job->span_count * dealer / job->dealers; k < end; k++) {
        const gz_pair_span span = job->spans[k];
#pragma GCC unroll 4
        for (size_t i = 0; i < span.count; i++) {
            const graze_pair pair = lower_first(span.pairs[i]);
            const uint32_t at = starts[pair.a >> low_bits]++;
            if (!counting) {
                keys[at] = (pair.a << id_bits | pair.b) & mask;
            }
        }
    }
}

static void count_parts(void *context, size_t task, uint32_t worker) {
    (void)worker;
    const sorting *job = context;
    memset(starts_of(job, task), 0, job->parts * sizeof *job->starts);
    deal(job, task, true);
}

static void fill_parts(void *context, size_t task, uint32_t worker) {
    (void)worker;
    deal(context, task, false);
}

/* Leaves the end of each part as the last dealer's start. */
static void make_keys(sorting *job) {
    if (job->parts == 1) {
        uint32_t *next = job->keys;
        for (size_t i = 0; i < job->span_count; next += job->spans[i++].count) {
            GZ_KERNEL_FOR(job->host->simd, gz_pack_pairs)(job->spans[i], job->id_bits, next);
        }
        job->longest = *starts_of(job, job->dealers - 1) = (uint32_t)job->count;
        return;
    }
    job->host->parallel_for(job->host, job->dealers, count_parts, job);
    uint32_t end = 0;
    for (size_t part = 0; part < job->parts; part++) {
        const uint32_t start = end;
        for (size_t dealer = 0; dealer < job->dealers; dealer++) {
            uint32_t *own = starts_of(job, dealer) + part;
            end += *own;
            *own = end - *own;
        }
        job->longest = end - start > job->longest ? end - start : job->longest;
    }
    job->host->parallel_for(job->host, job->dealers, fill_parts, job);
}

/* Sorts by the low `bits`. */
static void radix_sort(graze_simd simd, uint32_t *keys, uint32_t *spare, size_t count,
                       unsigned bits) {
    uint32_t ends[1 << DIGIT_BITS];
    const unsigned widest = (unsigned)lesser(bits_for(count), DIGIT_BITS);
    for (unsigned shift = 0, digit; shift < bits; shift += 2 * digit) {
        digit = (unsigned)lesser((bits - shift + 1) / 2, widest);
        GZ_KERNEL_FOR(simd, gz_distribute_keys)(spare, keys, count, shift, digit, ends);
        GZ_KERNEL_FOR(simd, gz_distribute_keys)(keys, spare, count, shift + digit, digit, ends);
    }
}

static void sort_part(const sorting *job, size_t part, uint32_t *room) {
    const uint32_t *part_ends = starts_of(job, job->dealers - 1);
    const size_t first = part ? part_ends[part - 1] : 0, count = part_ends[part] - first;
    if (!count) {
        return;
    }
    const unsigned key_bits = job->id_bits + job->low_bits;
    const unsigned bin_bits = (unsigned)lesser(bits_for(count / 4), key_bits);
    uint32_t *ends = room, *own = job->keys + first;
    const gz_binned_keys binned = {room + job->longest / 2 + 1 + GZ_KEY_PADDING, count,
                                   key_bits - bin_bits, job->id_bits,
                                   (uint32_t)part << job->low_bits};
    const graze_simd simd = job->host->simd;
    if (job->parts == 1 && count >= (size_t)2 << job->id_bits) {
        GZ_KERNEL_FOR(simd, gz_sort_by_ids)(own, binned.keys, count, job->id_bits, ends, job->to);
        return;
    }
    if (GZ_KERNEL_FOR(simd, gz_distribute_keys)(binned.keys, own, count, binned.loose_bits,
                                                bin_bits, ends) > GZ_SHORT_BIN) {
        for (uint32_t bin = 0, start = 0; start < count; start = ends[bin++]) {
            if (ends[bin] - start > GZ_SHORT_BIN) {
                radix_sort(simd, binned.keys + start, own, ends[bin] - start, binned.loose_bits);
            }
        }
    }
    GZ_KERNEL_FOR(simd, gz_finish_pairs)(&binned, own, job->to + first);
}

static void sort_parts(void *context, size_t task, uint32_t worker) {
    const sorting *job = context;
    uint32_t *room = job->room + (job->tasks > 1 ? worker * job->room_each : 0);
    const size_t end = job->parts * (task + 1) / job->tasks;
    for (size_t part = job->parts * task / job->tasks; part < end; part++) {
        sort_part(job, part, room);
    }
}

static void choose_parts(sorting *job, uint32_t id_limit) {
    const size_t threads = job->host->threads;
    const size_t workers = lesser(threads, job->count / PAIRS_PER_TASK + 1);
    size_t wanted = workers > 1 || job->count > CACHED_PAIRS ? job->count / PAIRS_PER_PART : 1;
    wanted = workers > 1 && wanted < 4 * workers ? 4 * workers : wanted;
    job->id_bits = bits_for(id_limit);
    job->low_bits = (unsigned)lesser(job->id_bits - lesser(bits_for(wanted), job->id_bits),
                                     GZ_KEY_BITS - job->id_bits);
    job->parts = ((id_limit - 1) >> job->low_bits) + 1;
    job->dealers = lesser(workers, job->span_count);
    job->tasks = workers > 1 ? lesser(job->parts, TASKS_PER_THREAD * workers) : 1;
}

graze_status gz_sort_pairs(const graze_host *host, const gz_pair_span *spans, size_t span_count,
                           uint32_t id_limit, graze_pair *to) {
    sorting job = {.host = host, .spans = spans, .span_count = span_count, .to = to};
    for (size_t i = 0; i < span_count; i++) {
        job.count += spans[i].count;
    }
    if (job.count <= FEW_PAIRS) {
        insertion_sort(&job);
        return GRAZE_OK;
    }
    choose_parts(&job, id_limit);
    if (job.parts > job.count / 4 || job.count > INT32_MAX) {
        return sort_whole_ranks(&job);
    }
    GZ_NEED(job.starts = graze_scratch(host, job.dealers, job.parts * sizeof *job.starts + 64));
    GZ_NEED(job.keys = graze_scratch(host, job.count, sizeof *job.keys));
    make_keys(&job);
    job.room_each = job.longest / 2 + 1 + job.longest + 2 * GZ_KEY_PADDING;
    GZ_NEED(job.room = graze_scratch(host, job.tasks > 1 ? host->threads : 1,
                                     job.room_each * sizeof *job.room));
    host->parallel_for(host, job.tasks, sort_parts, &job);
    return GRAZE_OK;
}

void gz_merge_pairs(graze_pair *pairs, size_t count, const graze_pair *added, size_t left) {
    if (!count && left) {
        memcpy(pairs, added, left * sizeof *pairs);
        return;
    }
    const bool sparse = left <= count / SPARSE_MERGE;
    for (; left; left--) {
        const uint64_t rank = gz_pair_rank(added[left - 1]);
        if (sparse) {
            const size_t stay = gz_first_pair_from(pairs, count, rank);
            memmove(pairs + stay + left, pairs + stay, (count - stay) * sizeof *pairs);
            count = stay;
        }
        for (; count && gz_pair_rank(pairs[count - 1]) > rank; count--) {
            pairs[count + left - 1] = pairs[count - 1];
        }
        pairs[count + left - 1] = added[left - 1];
    }
}
