/* The one order that a broad phase's pairs end in: by lower id, then by higher. */
#pragma once

#include "base/cpu.h"

/* Some pairs, for one task. */
typedef struct gz_pair_span {
    graze_pair *pairs;
    size_t count;
} gz_pair_span;

static inline uint64_t gz_pair_rank(graze_pair pair) {
    uint64_t both; /* As one load and a rotation. */
    __builtin_memcpy(&both, &pair, sizeof both);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? both << 32 | both >> 32 : both;
}

/* Among sorted pairs, the place of the first that has this rank or a higher. */
static inline size_t gz_first_pair_from(const graze_pair *pairs, size_t count, uint64_t rank) {
    size_t first = 0;
    for (; count > 1; count -= count / 2) {
        first += gz_pair_rank(pairs[first + count / 2 - 1]) < rank ? count / 2 : 0;
    }
    return first + (count && gz_pair_rank(pairs[first]) < rank);
}

/* Writes the pairs of all the spans to `to` in order, each with its lower id first. The ids are
 * below `id_limit`. The spans may lie within `to`. It works in the host's scratch memory. */
graze_status gz_sort_pairs(const graze_host *host, const gz_pair_span *spans, size_t span_count,
                           uint32_t id_limit, graze_pair *to);
/* Merges `left` sorted pairs into `count` others, which have room for them behind. */
void gz_merge_pairs(graze_pair *pairs, size_t count, const graze_pair *added, size_t left);

/* The kernels behind the sort. A key is a pair in 31 bits: the higher id, and above it the low bits
 * of the lower id. Its other bits number the part that the pair is sorted in. */

enum {
    GZ_KEY_BITS = 31,
    GZ_SHORT_BIN = 32,
    GZ_KEY_PADDING = 64, /* More than a short bin and a vector. */
};

/* Keeps all the bits that fit. */
GZ_DECLARE_KERNEL(void, gz_pack_pairs, (gz_pair_span span, unsigned id_bits, uint32_t *keys));

/* A stable pass on the `bits` bits from `shift` up. Each bin's end is left in `ends`. Returns a
 * number that is above GZ_SHORT_BIN if some bin's length is. */
GZ_DECLARE_KERNEL(uint32_t, gz_distribute_keys,
                  (uint32_t * to, const uint32_t *from, size_t count, unsigned shift, unsigned bits,
                   uint32_t *ends));

/* For whole keys, several to an id: sorts by one id and then the other, and writes the pairs.
 * `bins` has room for 2^id_bits. */
GZ_DECLARE_KERNEL(void, gz_sort_by_ids,
                  (const uint32_t *keys, uint32_t *spare, size_t count, unsigned id_bits,
                   uint32_t *bins, graze_pair *to));

typedef struct gz_binned_keys {
    /* In order but for their low `loose_bits`, and wholly so in a bin of over GZ_SHORT_BIN. Padding
     * lies on both sides, and is overwritten. */
    uint32_t *keys;
    size_t count;
    unsigned loose_bits, id_bits;
    uint32_t first_id; /* Of the part. */
} gz_binned_keys;

/* Writes their pairs in order. `spare` has room for the keys. */
GZ_DECLARE_KERNEL(void, gz_finish_pairs,
                  (const gz_binned_keys *binned, uint32_t *spare, graze_pair *to));
