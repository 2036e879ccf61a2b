/* Keeps the pairs that still hold. */
#include "collision/broad/id_lanes.h"

#include "collision/broad/kernels.h"

GZ_INLINE graze_pair *look_each_up(const graze_pair *from, size_t count, const uint8_t *stays,
                                   graze_pair *to) {
    size_t total = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        uint64_t both;
        memcpy(&both, &from[i], sizeof both);
        const size_t step = stays[(uint32_t)both] & stays[both >> 32];
        memcpy(&to[total], &both, sizeof both);
        total += step;
    }
    return to + total;
}

GZ_INLINE bool any_woken_in_64(const graze_pair *pairs, const gz_stale_hints *hints) {
    gz_ints found[2] = {{0}, {0}};
    for (size_t k = 0; k < hints->woken_count; k++) {
        GZ_UNROLLED for (size_t i = 0; i < 128 / GZ_LANES; i++) {
            found[i % 2] |= gz_load_ints(pairs + i * GZ_LANES / 2) == (int32_t)hints->woken[k];
        }
    }
    return gz_mask_bits(found[0] | found[1]);
}

/* A bit for each of 64 pairs that has a woken id, or one that is too high. */
GZ_INLINE uint64_t find_hinted_in_64(const graze_pair *pairs, const gz_stale_hints *hints) {
    gz_ints found[64 / GZ_LANES];
    GZ_UNROLLED for (size_t i = 0; i < 64 / GZ_LANES; i++) {
        found[i] = gz_load_pairs(pairs + i * GZ_LANES).b > hints->highest_id;
    }
    for (size_t k = 0; k < hints->woken_count; k++) {
        const int32_t woken = (int32_t)hints->woken[k];
        GZ_UNROLLED for (size_t i = 0; i < 64 / GZ_LANES; i++) {
            const gz_id_lanes ids = gz_load_pairs(pairs + i * GZ_LANES);
            found[i] |= (ids.a == woken) | (ids.b == woken);
        }
    }
    uint64_t bits = 0;
    GZ_UNROLLED for (size_t i = 0; i < 64 / GZ_LANES; i++) {
        bits |= (uint64_t)gz_mask_bits(found[i]) << i * GZ_LANES;
    }
    return gz_bits_by_pair(bits);
}

/* Copies those of 64 pairs that `bits` names. `to` is not beyond `from`. */
GZ_INLINE graze_pair *copy_chosen_64(const graze_pair *from, uint64_t bits, graze_pair *to) {
#if GRAZE_SIMD_LEVEL == 2
    GZ_UNROLLED for (size_t i = 0; i < 64; i += 8, bits >>= 8) {
        const __m512i pairs = _mm512_loadu_si512(from + i);
        _mm512_storeu_si512(to, _mm512_mask_compress_epi64(pairs, (__mmask8)bits, pairs));
        to += __builtin_popcountll(bits & UINT8_MAX);
    }
#elif GRAZE_SIMD_LEVEL == 1
#define PICK(a, b, c, d)                                                                           \
    { 2 * (a), 2 * (a) + 1, 2 * (b), 2 * (b) + 1, 2 * (c), 2 * (c) + 1, 2 * (d), 2 * (d) + 1 }
    static const gz_ints picks[16] = {
        PICK(0, 0, 0, 0), PICK(0, 0, 0, 0), PICK(1, 0, 0, 0), PICK(0, 1, 0, 0),
        PICK(2, 0, 0, 0), PICK(0, 2, 0, 0), PICK(1, 2, 0, 0), PICK(0, 1, 2, 0),
        PICK(3, 0, 0, 0), PICK(0, 3, 0, 0), PICK(1, 3, 0, 0), PICK(0, 1, 3, 0),
        PICK(2, 3, 0, 0), PICK(0, 2, 3, 0), PICK(1, 2, 3, 0), PICK(0, 1, 2, 3)};
#undef PICK
    GZ_UNROLLED for (size_t i = 0; i < 64; i += 4, bits >>= 4) {
        const __m256i pairs = (__m256i)gz_load_ints(from + i);
        _mm256_storeu_si256((__m256i *)to,
                            _mm256_permutevar8x32_epi32(pairs, (__m256i)picks[bits & 15]));
        to += __builtin_popcountll(bits & 15);
    }
#else
    GZ_UNROLLED for (size_t i = 0; i < 64; i++, bits >>= 1) {
        *to = from[i];
        to += bits & 1;
    }
#endif
    return to;
}

size_t GZ_KERNEL(gz_keep_pairs)(graze_pair *pairs, size_t count, const uint8_t *stays,
                                const gz_stale_hints *shared) {
    const gz_stale_hints hints = *shared;
    graze_pair *to = pairs;
    size_t i = 0;
    for (; hints.stale && i + 64 <= count; i += 64) {
        uint64_t stale = hints.stale[i / 64];
        if (hints.highest_id < INT32_MAX || any_woken_in_64(pairs + i, &hints)) {
            stale |= find_hinted_in_64(pairs + i, &hints);
        }
        to = to == pairs + i && !stale ? to + 64 : copy_chosen_64(pairs + i, ~stale, to);
    }
    return (size_t)(look_each_up(pairs + i, count - i, stays, to) - pairs);
}
