/* Testing and writing four pairs at a time. For *.simd.c files that define AT_MOST_EIGHT_LANES. */
#pragma once

#include "common/float4.h"
#include "common/lanes.h"

typedef int32_t four_pairs __attribute__((vector_size(32), aligned(4), may_alias));

/* Takes the two boxes of each pair in turn. Returns a bit for each that overlaps, and its ids. */
GZ_INLINE unsigned test_four_pairs(const graze_box *const boxes[8], four_pairs *ids) {
#if LANE_LEVEL == 1
    /* Whole boxes, since the loads are what takes the time. */
    __m256 mins[4];
    __m256i apart[4];
    GZ_UNROLLED for (size_t i = 0; i < 4; i++) {
        const __m256 a = gz_load(boxes[2 * i]->min), b = gz_load(boxes[2 * i + 1]->min);
        mins[i] = _mm256_permute2f128_ps(a, b, 0x20);
        apart[i] = (__m256i)_mm256_cmp_ps(_mm256_permute2f128_ps(a, b, 0x13), mins[i], _CMP_LT_OQ);
    }
    const __m256 sides = _mm256_shuffle_ps(_mm256_unpackhi_ps(mins[0], mins[1]),
                                           _mm256_unpackhi_ps(mins[2], mins[3]), 0xee);
    *ids = permute((ints)sides, (ints){0, 4, 1, 5, 2, 6, 3, 7});
    const __m256i halves = _mm256_packs_epi16(_mm256_packs_epi32(apart[0], apart[1]),
                                              _mm256_packs_epi32(apart[2], apart[3]));
    const __m128i packed = _mm256_castsi256_si128(halves) | _mm256_extracti128_si256(halves, 1);
#else
    int4 apart[4];
    GZ_UNROLLED for (size_t i = 0; i < 4; i++) {
        const graze_box *a = boxes[2 * i], *b = boxes[2 * i + 1];
        apart[i] = (load4(a->min) > load4(b->max)) | (load4(b->min) > load4(a->max));
        ((graze_pair *)ids)[i] = (graze_pair){a->id, b->id};
    }
#endif
#if defined(X86) && LANE_LEVEL == 0
    const __m128i packed = _mm_packs_epi16(_mm_packs_epi32((__m128i)apart[0], (__m128i)apart[1]),
                                           _mm_packs_epi32((__m128i)apart[2], (__m128i)apart[3]));
#endif
#ifdef X86
    return (unsigned)_mm_movemask_ps((__m128)((int4)_mm_slli_epi32(packed, 8) == 0));
#else
    unsigned bits = 0;
    for (int i = 0; i < 4; i++) {
        bits |= (unsigned)all_xyz(~apart[i]) << i;
    }
    return bits;
#endif
}

/* Writes those that `bits` names, and returns their end. Up to four pairs of junk follow it. */
GZ_INLINE graze_pair *store_chosen_pairs(graze_pair *to, four_pairs pairs, unsigned bits) {
#if LANE_LEVEL == 1
#define PICK(a, b, c, d)                                                                           \
    { 2 * (a), 2 * (a) + 1, 2 * (b), 2 * (b) + 1, 2 * (c), 2 * (c) + 1, 2 * (d), 2 * (d) + 1 }
    static _Alignas(32) const ints picks[16] = {
        PICK(0, 0, 0, 0), PICK(0, 0, 0, 0), PICK(1, 0, 0, 0), PICK(0, 1, 0, 0),
        PICK(2, 0, 0, 0), PICK(0, 2, 0, 0), PICK(1, 2, 0, 0), PICK(0, 1, 2, 0),
        PICK(3, 0, 0, 0), PICK(0, 3, 0, 0), PICK(1, 3, 0, 0), PICK(0, 1, 3, 0),
        PICK(2, 3, 0, 0), PICK(0, 2, 3, 0), PICK(1, 2, 3, 0), PICK(0, 1, 2, 3)};
#undef PICK
    store_ints(to, permute(pairs, picks[bits]));
    return to + count_lanes(bits);
#else
    GZ_UNROLLED for (size_t i = 0; i < 4; i++) {
        memcpy(to, (const char *)&pairs + i * sizeof *to, sizeof *to);
        to += bits >> i & 1;
    }
    return to;
#endif
}
