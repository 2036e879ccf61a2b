/* Sorts short lists with no branch to mispredict: an id's place is the count of lesser ones. */
#include "collision/broad/order.h"

#if GRAZE_SIMD_LEVEL > 0
#include <immintrin.h>

/* A bit for each of 16 ids that is below `id`, or equal to it and named in `earlier`. */
static inline unsigned ranking_before(const uint32_t *ids, uint32_t id, unsigned earlier) {
    unsigned below = 0, equal = 0;
#if GRAZE_SIMD_LEVEL == 2
    below = _mm512_cmplt_epu32_mask(_mm512_loadu_si512(ids), _mm512_set1_epi32((int)id));
    equal = _mm512_cmpeq_epu32_mask(_mm512_loadu_si512(ids), _mm512_set1_epi32((int)id));
#else
    for (unsigned i = 0; i < 16; i += 8) {
        const __m256i others = _mm256_loadu_si256((const __m256i *)(ids + i));
        const __m256i own = _mm256_set1_epi32((int)id);
        below |= (unsigned)_mm256_movemask_ps((__m256)_mm256_cmpgt_epi32(own, others)) << i;
        equal |= (unsigned)_mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(own, others)) << i;
    }
#endif
    return below | (equal & earlier);
}

static inline unsigned first_bits(uint32_t count) {
    return (1U << (count < 16 ? count : 16)) - 1;
}

static inline uint32_t rank_in(const uint32_t *list, uint32_t length, uint32_t own) {
    uint32_t rank = 0;
    for (uint32_t i = 0; i < length; i += 16) {
        const unsigned before =
            ranking_before(list + i, list[own], first_bits(own > i ? own - i : 0));
        rank += (uint32_t)__builtin_popcount(before & first_bits(length - i));
    }
    return rank;
}
#else
static inline uint32_t rank_in(const uint32_t *list, uint32_t length, uint32_t own) {
    uint32_t rank = 0;
    for (uint32_t i = 0; i < length; i++) {
        rank += list[i] < list[own] + (i < own);
    }
    return rank;
}
#endif

/* Most ids write eight pairs, whatever their list's length, and the next overwrites the surplus. */
static void write_lower_ids(const uint32_t *starts, uint32_t first, uint32_t end,
                            graze_pair *pairs) {
    typedef uint32_t eight_pairs
        __attribute__((vector_size(8 * sizeof *pairs), aligned(4), may_alias));
    const size_t limit = starts[end];
    for (uint32_t id = first; id < end; id++) {
        size_t i = starts[id];
        const size_t next = starts[id + 1];
        while (i + 8 <= limit) {
            *(eight_pairs *)(pairs + i) = id + (eight_pairs){0};
            if ((i += 8) >= next) {
                break;
            }
        }
        for (; i < next; i++) {
            pairs[i].a = id;
        }
    }
}

bool GZ_KERNEL(gz_rank_partners)(const gz_partner_lists *lists, uint32_t first, uint32_t end,
                                 graze_pair *pairs) {
    const uint32_t *starts = lists->starts, *partners = lists->partners;
    bool any_long = false;
    write_lower_ids(starts, first, end, pairs);
    for (uint32_t i = starts[first], limit = starts[end]; i < limit; i++) {
        const uint32_t start = starts[pairs[i].a], length = starts[pairs[i].a + 1] - start;
        if (length > GZ_LONG_PARTNER_LIST) {
            pairs[i].b = partners[i];
            any_long = true;
        } else {
            pairs[start + rank_in(partners + start, length, i - start)].b = partners[i];
        }
    }
    return any_long;
}
