/* Comparing boxes with the last pass, and keeping the pairs that still hold. */
#include "collision/broad/kernels.h"

#include <float.h>

#if GRAZE_SIMD_LEVEL > 0
#include <immintrin.h>
#endif

static inline bool update_box(graze_box *known, const graze_box *box, gz_box_tally *tally) {
    tally->any_flags |= box->flags;
    if (gz_same_box(known, box)) {
        if (!(known->flags & GRAZE_BOX_UNCHANGED)) {
            known->flags = (box->flags & GZ_CALLER_FLAGS) | GRAZE_BOX_UNCHANGED;
        }
        return false;
    }
    tally->unsound |= !gz_box_is_sound(box);
    if (known->id == box->id) {
        *known = *box;
        known->flags = box->flags & GZ_CALLER_FLAGS;
    } else {
        tally->displaced = true;
    }
    return true;
}

static uint64_t update_few(graze_box *known, const graze_box *boxes, size_t count,
                           gz_box_tally *tally) {
    uint64_t changed = 0;
    for (size_t i = 0; i < count; i++) {
        changed |= (uint64_t)update_box(&known[i], &boxes[i], tally) << i;
    }
    return changed;
}

#if GRAZE_SIMD_LEVEL > 0
enum {
    ID_LANE = 1 << 3,
    FLAGS_LANE = 1 << 7,
};

#define CALLERS_BITS _mm256_setr_epi32(-1, -1, -1, -1, -1, -1, -1, (int)GZ_CALLER_FLAGS)
#define UNCHANGED_BIT _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, GRAZE_BOX_UNCHANGED)

/* A byte for each of 64 boxes, with a bit for each word that differs from a box at rest. Returns a
 * bit for each byte that is not zero. */
static inline uint64_t compare_64(const graze_box *known, const graze_box *boxes,
                                  uint8_t *differences, gz_box_tally *tally) {
#if GRAZE_SIMD_LEVEL == 2
    const __m512i callers = _mm512_broadcast_i32x8(CALLERS_BITS);
    const __m512i unchanged = _mm512_broadcast_i32x8(UNCHANGED_BIT);
    __m512i any = _mm512_setzero_si512();
    uint64_t differing = 0;
    for (size_t i = 0; i < 64; i += 8) {
        uint64_t eight = 0;
#pragma GCC unroll 4
        for (size_t j = 0; j < 8; j += 2) {
            const __m512i two = _mm512_loadu_si512(&boxes[i + j]) & callers;
            eight |= (uint64_t)_mm512_cmpneq_epi32_mask(two | unchanged,
                                                        _mm512_load_si512(&known[i + j]))
                     << 8 * j;
            any |= two;
        }
        memcpy(differences + i, &eight, sizeof eight);
        const __m128i bytes = _mm_cvtsi64_si128((long long)eight);
        differing |= (uint64_t)_mm_test_epi8_mask(bytes, bytes) << i;
    }
    tally->any_flags |= (uint32_t)(((__v16si)any)[7] | ((__v16si)any)[15]);
    return differing;
#else
    __m256i any = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (size_t i = 0; i < 64; i++) {
        const __m256i box = _mm256_loadu_si256((const __m256i *)&boxes[i]) & CALLERS_BITS;
        const __m256i same = _mm256_cmpeq_epi32(box | UNCHANGED_BIT, *(const __m256i *)&known[i]);
        differences[i] = (uint8_t)~_mm256_movemask_ps((__m256)same);
        any |= box;
    }
    tally->any_flags |= (uint32_t)_mm256_extract_epi32(any, 7);
    uint64_t same = 0;
    for (size_t i = 0; i < 64; i += 32) {
        const __m256i bytes = _mm256_loadu_si256((const __m256i *)(differences + i));
        same |= (uint64_t)(uint32_t)_mm256_movemask_epi8(
                    _mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()))
                << i;
    }
    return ~same;
#endif
}

static uint64_t update_64(graze_box *known, const graze_box *boxes, gz_box_tally *tally) {
    const __m256 lowest = _mm256_set1_ps(-FLT_MAX), highest = _mm256_set1_ps(FLT_MAX);
    __m256 unsound = _mm256_setzero_ps();
    uint8_t differences[64];
    uint64_t changed = compare_64(known, boxes, differences, tally);
    for (uint64_t left = changed; left; left &= left - 1) {
        const int i = __builtin_ctzll(left);
        if (differences[i] & ID_LANE || differences[i] == FLAGS_LANE) {
            changed ^= (uint64_t)!update_box(&known[i], &boxes[i], tally) << i;
            continue;
        }
        const __m256 box = (__m256)(_mm256_loadu_si256((const __m256i *)&boxes[i]) & CALLERS_BITS);
        const __m256 below = _mm256_insertf128_ps(lowest, _mm256_castps256_ps128(box), 1);
        unsound = _mm256_or_ps(unsound, _mm256_or_ps(_mm256_cmp_ps(below, box, _CMP_NLE_UQ),
                                                     _mm256_cmp_ps(box, highest, _CMP_NLE_UQ)));
        *(__m256 *)&known[i] = box;
    }
    tally->unsound |= (_mm256_movemask_ps(unsound) & ~(ID_LANE | FLAGS_LANE)) != 0;
    return changed;
}
#else
static uint64_t update_64(graze_box *known, const graze_box *boxes, gz_box_tally *tally) {
    return update_few(known, boxes, 64, tally);
}
#endif

gz_box_tally GZ_KERNEL(gz_update_boxes)(graze_box *known, const graze_box *boxes, size_t count,
                                        uint64_t *changed) {
    gz_box_tally tally = {0};
    for (size_t i = 0; i < count; i += 64) {
        const uint64_t word = count - i >= 64 ? update_64(known + i, boxes + i, &tally)
                                              : update_few(known + i, boxes + i, count - i, &tally);
        changed[i / 64] = word;
        tally.changed += (size_t)__builtin_popcountll(word);
    }
    return tally;
}

size_t GZ_KERNEL(gz_keep_pairs)(graze_pair *pairs, size_t count, const uint64_t *stale) {
    size_t total = 0, i = 0;
#if GRAZE_SIMD_LEVEL == 2
    for (; i + 8 <= count; i += 8) {
        const __m512i ids = _mm512_loadu_si512(pairs + i);
        const __m512i words = _mm512_i32gather_epi32(_mm512_srli_epi32(ids, 5), stale, 4);
        const __mmask8 holds =
            _mm512_testn_epi64_mask(_mm512_rorv_epi32(words, ids), _mm512_set1_epi32(1));
        _mm512_storeu_si512(pairs + total, _mm512_mask_compress_epi64(ids, holds, ids));
        total += (size_t)__builtin_popcount(holds);
    }
#endif
#pragma GCC unroll 4
    for (; i < count; i++) {
        const graze_pair pair = pairs[i];
        pairs[total] = pair;
        total += ~(stale[pair.a / 64] >> pair.a % 64 | stale[pair.b / 64] >> pair.b % 64) & 1;
    }
    return total;
}
