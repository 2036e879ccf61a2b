/* Comparing boxes with the last pass, and sifting the pairs that still hold. */
#include "host/broad_kernels.h"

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
static uint64_t update_64(graze_box *known, const graze_box *boxes, gz_box_tally *tally) {
    enum {
        ID_LANE = 1 << 3,
        FLAGS_LANE = 1 << 7,
        EVERY_LANE = 0xff
    };
    const __m256i callers = _mm256_setr_epi32(-1, -1, -1, -1, -1, -1, -1, (int)GZ_CALLER_FLAGS);
    const __m256i unchanged = _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, GRAZE_BOX_UNCHANGED);
    const __m256 lowest = _mm256_set1_ps(-FLT_MAX), highest = _mm256_set1_ps(FLT_MAX);
    __m256i any = _mm256_setzero_si256();
    __m256 unsound = _mm256_setzero_ps();
    uint64_t changed = 0;
    for (size_t i = 0; i < 64; i++) {
        __m256i *old = (__m256i *)&known[i];
        const __m256i box = _mm256_loadu_si256((const __m256i *)&boxes[i]) & callers;
        const int same = _mm256_movemask_ps((__m256)_mm256_cmpeq_epi32(box | unchanged, *old));
        any |= box;
        if (same == EVERY_LANE) {
            continue;
        }
        if ((same | FLAGS_LANE) == EVERY_LANE) {
            changed |= (uint64_t)update_box(&known[i], &boxes[i], tally) << i;
            continue;
        }
        const __m256 below = _mm256_insertf128_ps(lowest, _mm256_castps256_ps128((__m256)box), 1);
        unsound = _mm256_or_ps(unsound, _mm256_cmp_ps(below, (__m256)box, _CMP_NLE_UQ));
        unsound = _mm256_or_ps(unsound, _mm256_cmp_ps((__m256)box, highest, _CMP_NLE_UQ));
        changed |= UINT64_C(1) << i;
        if (same & ID_LANE) {
            *old = box;
        } else {
            tally->displaced = true;
        }
    }
    tally->any_flags |= (uint32_t)_mm256_extract_epi32(any, 7);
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

size_t GZ_KERNEL(gz_keep_pairs)(graze_pair *kept, const graze_pair *pairs, size_t count,
                                const uint64_t *stale) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const graze_pair pair = pairs[i];
        kept[total] = pair;
        total += ~(stale[pair.a / 64] >> pair.a % 64 | stale[pair.b / 64] >> pair.b % 64) & 1;
    }
    return total;
}
