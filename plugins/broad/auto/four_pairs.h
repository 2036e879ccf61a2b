/* Testing and writing four pairs at a time. For *.simd.c files that define AT_MOST_EIGHT_LANES. */
#pragma once

#include "common/float4.h"
#include "common/lanes.h"

/* Lanes 0 to 2 are set where the two boxes are apart. */
GZ_INLINE int4 apart_on_axes(const graze_box *a, const graze_box *b) {
    return (load4(a->min) > load4(b->max)) | (load4(b->min) > load4(a->max));
}

/* Given that of four pairs, a bit for each that overlaps. */
GZ_INLINE unsigned overlapping_of_four(const int4 apart[4]) {
#ifdef X86
    const __m128i packed = _mm_packs_epi16(_mm_packs_epi32((__m128i)apart[0], (__m128i)apart[1]),
                                           _mm_packs_epi32((__m128i)apart[2], (__m128i)apart[3]));
    return (unsigned)_mm_movemask_ps((__m128)((int4)_mm_slli_epi32(packed, 8) == 0));
#else
    unsigned bits = 0;
    for (int i = 0; i < 4; i++) {
        bits |= (unsigned)all_xyz(~apart[i]) << i;
    }
    return bits;
#endif
}

typedef int32_t four_pairs __attribute__((vector_size(32), aligned(4), may_alias));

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
