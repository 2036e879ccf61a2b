/* Tests the doubtful candidates again, and copies out those that overlap. */
#define AT_MOST_EIGHT_LANES
#include "auto/candidates.h"

#include "auto/four_pairs.h"

/* A doubtful candidate's two boxes. */
GZ_INLINE void find_boxes(const graze_box *boxes, place_map places, const graze_pair *candidate,
                          const graze_box *found[2]) {
    found[0] = boxes + place_of(places, candidate->a - IN_DOUBT);
    found[1] = boxes + place_of(places, candidate->b);
}

/* A bit for each pair that overlaps. What is prefetched is for the next group. */
GZ_INLINE uint64_t retest_group(const graze_box *boxes, place_map places, const graze_pair *pairs,
                                const doubtful_group *group, bool prefetch) {
    uint64_t overlapping = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < GROUP_PAIRS; i += 4) {
        const graze_box *sides[8];
        four_pairs unused;
        GZ_UNROLLED for (size_t k = 0; k < 4; k++) {
            const graze_box **two = sides + 2 * k;
            if (prefetch) {
                find_boxes(boxes, places, &pairs[group[1].index[i + k]], two);
                __builtin_prefetch(two[1]);
            }
            if (prefetch && k % 2) {
                __builtin_prefetch(&pairs[group[1].index[i + k] + CANDIDATES_AHEAD]);
            }
            find_boxes(boxes, places, &pairs[group->index[i + k]], two);
        }
        overlapping |= (uint64_t)test_four_pairs(sides, &unused) << i;
    }
    return overlapping;
}

GZ_INLINE void retest(const graze_box *boxes, place_map places, candidate_chunk chunk,
                      bool prefetch) {
    for (size_t i = 0; i < chunk.group_count; i++) {
        doubtful_group *group = &chunk.groups[i];
        const uint64_t now = prefetch && i + 1 < chunk.group_count
                                 ? retest_group(boxes, places, chunk.pairs, group, true)
                                 : retest_group(boxes, places, chunk.pairs, group, false);
        for (uint64_t flips = now ^ group->overlapping; flips; flips &= flips - 1) {
            const int lane = __builtin_ctzll(flips);
            const unsigned index = group->index[lane];
            uint64_t *word = &chunk.live[index / 64];
            *word = (*word & ~(UINT64_C(1) << index % 64)) | (now >> lane & 1) << index % 64;
        }
        group->overlapping = now;
    }
}

size_t AT_THIS_LEVEL(retest_chunk)(const intake *in, place_map places, candidate_chunk chunk) {
    const bool prefetch = in->count > BOXES_IN_REACH;
    if (places.table) {
        retest(in->boxes, places, chunk, prefetch);
    } else { /* Compiled apart, without the look-up. */
        retest(in->boxes, (place_map){NULL, places.first_id}, chunk, prefetch);
    }
    size_t total = 0;
    for (size_t word = 0; word < CHUNK_PAIRS / 64; word++) {
        total += (size_t)__builtin_popcountll(chunk.live[word]);
    }
    return total;
}

/* Writes those of 64 candidates that `bits` names, and up to eight pairs of junk after them. */
GZ_INLINE graze_pair *copy_live_64(const graze_pair *from, uint64_t bits, graze_pair *to) {
#if GRAZE_SIMD_LEVEL == 2
    GZ_UNROLLED for (size_t i = 0; i < 64; i += 8, bits >>= 8) {
        const __m512i pairs = _mm512_loadu_si512(from + i) & _mm512_set1_epi32(INT32_MAX);
        _mm512_storeu_si512(to, _mm512_mask_compress_epi64(pairs, (__mmask8)bits, pairs));
        to += count_lanes(bits & UINT8_MAX);
    }
#else
    GZ_UNROLLED for (size_t i = 0; i < 64; i += 4, bits >>= 4) {
        to = store_chosen_pairs(to, *(const four_pairs *)(from + i) & INT32_MAX, bits & 15);
    }
#endif
    return to;
}

void AT_THIS_LEVEL(copy_live)(candidate_chunk chunk, size_t count, graze_pair *to) {
    /* Junk must not pass the end, where another thread's pairs begin. */
    const graze_pair *end = to + count;
    for (; end - to >= 64 + 8; chunk.pairs += 64) {
        to = copy_live_64(chunk.pairs, *chunk.live++, to);
    }
    for (; to < end; chunk.pairs += 64) {
        for (uint64_t bits = *chunk.live++; bits; bits &= bits - 1) {
            *to++ = without_doubt(chunk.pairs[__builtin_ctzll(bits)]);
        }
    }
}
