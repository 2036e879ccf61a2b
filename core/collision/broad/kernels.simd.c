/* Comparing boxes with the last pass, and inspecting pairs. */
#include "collision/broad/kernels.h"

#include "collision/broad/id_lanes.h"
#include "collision/broad/order.h"

#include <float.h>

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

enum {
    BOXES_AT_ONCE = 512 /* They stay in the first cache between the comparison and the copy. */
};

static inline void update_place(graze_box *known, const graze_box *boxes, uint32_t place,
                                uint64_t *changed, gz_box_tally *tally) {
    if (!update_box(&known[place], &boxes[place], tally)) {
        changed[place / 64] ^= UINT64_C(1) << place % 64;
        tally->changed--;
    }
}

#if GRAZE_SIMD_LEVEL > 0
enum {
    ID_LANE = 1 << 3,
    FLAGS_LANE = 1 << 7,
};

#define CALLERS_BITS _mm256_setr_epi32(-1, -1, -1, -1, -1, -1, -1, (int)GZ_CALLER_FLAGS)
#define UNCHANGED_BIT _mm256_setr_epi32(0, 0, 0, 0, 0, 0, 0, GRAZE_BOX_UNCHANGED)

/* A bit for each of 64 boxes that differs in any way from a box at rest. */
static inline uint64_t compare_64(const graze_box *known, const graze_box *boxes) {
    uint64_t same = 0;
    GZ_UNROLLED for (size_t i = 0; i < 64; i += 8) {
        __m256i words[8];
        GZ_UNROLLED for (size_t k = 0; k < 8; k++) {
            const __m256i box = _mm256_loadu_si256((const __m256i *)&boxes[i + k]) | UNCHANGED_BIT;
            words[k] = _mm256_cmpeq_epi32(box, *(const __m256i *)&known[i + k]);
        }
        /* Packing leaves a word for each half of each box. */
        const __m256i first = _mm256_packs_epi16(_mm256_packs_epi32(words[0], words[1]),
                                                 _mm256_packs_epi32(words[2], words[3]));
        const __m256i second = _mm256_packs_epi16(_mm256_packs_epi32(words[4], words[5]),
                                                  _mm256_packs_epi32(words[6], words[7]));
        const gz_ints both = (gz_ints)(_mm256_permute2x128_si256(first, second, 0x21) &
                                       _mm256_blend_epi32(first, second, 0xf0));
        same |= (uint64_t)gz_mask_bits(both == -1) << i;
    }
    return ~same;
}

static inline void update_listed(graze_box *known, const graze_box *boxes, const uint32_t *places,
                                 size_t count, uint64_t *changed, gz_box_tally *tally) {
    const __m256 lowest = _mm256_set1_ps(-FLT_MAX), highest = _mm256_set1_ps(FLT_MAX);
    __m256 unsound = _mm256_setzero_ps();
    for (const uint32_t *place = places; place < places + count; place++) {
        const size_t i = *place;
        const __m256 box = (__m256)(_mm256_loadu_si256((const __m256i *)&boxes[i]) & CALLERS_BITS);
        const unsigned differences = gz_mask_bits((gz_ints)box == gz_load_ints(&known[i])) ^ 0xff;
        if (differences & ID_LANE || !(differences & ~(unsigned)FLAGS_LANE)) {
            update_place(known, boxes, *place, changed, tally);
            continue;
        }
        const __m256 below = _mm256_insertf128_ps(lowest, _mm256_castps256_ps128(box), 1);
        unsound = _mm256_or_ps(unsound, _mm256_or_ps(_mm256_cmp_ps(below, box, _CMP_NLE_UQ),
                                                     _mm256_cmp_ps(box, highest, _CMP_NLE_UQ)));
        *(__m256 *)&known[i] = box;
        tally->any_flags |= boxes[i].flags;
    }
    tally->unsound |= (_mm256_movemask_ps(unsound) & ~(ID_LANE | FLAGS_LANE)) != 0;
}
#else
static inline uint64_t compare_64(const graze_box *known, const graze_box *boxes) {
    uint64_t differ = 0;
    for (size_t i = 0; i < 64; i++) {
        const gz_ints *old = (const gz_ints *)&known[i];
        const gz_ints upper = gz_load_ints(boxes[i].max) | (gz_ints){0, 0, 0, GRAZE_BOX_UNCHANGED};
        differ |= (uint64_t)(gz_mask_bits((gz_load_ints(&boxes[i]) == gz_load_ints(old)) &
                                          (upper == gz_load_ints(old + 1))) != 15)
                  << i;
    }
    return differ;
}

static inline void update_listed(graze_box *known, const graze_box *boxes, const uint32_t *places,
                                 size_t count, uint64_t *changed, gz_box_tally *tally) {
    for (size_t i = 0; i < count; i++) {
        update_place(known, boxes, places[i], changed, tally);
    }
}
#endif

/* Those of up to 64 boxes that may have changed. */
static inline uint64_t find_doubtful(const graze_box *known, const graze_box *boxes, size_t count,
                                     uint64_t suspects) {
    if (count >= 64) {
        return suspects == UINT64_MAX ? compare_64(known, boxes) : suspects;
    }
    return suspects & ((UINT64_C(1) << count) - 1);
}

/* Where 64 boxes all changed the last time and the first now rests, they are flagged as resting
 * beforehand, so that only those that still move differ. */
static inline void presume_rest(graze_box *known, const graze_box *boxes) {
    if (gz_same_box(known, boxes)) {
        GZ_UNROLLED for (size_t i = 0; i < 64; i++) {
            known[i].flags = (known[i].flags & GZ_CALLER_FLAGS) | GRAZE_BOX_UNCHANGED;
        }
    }
}

gz_box_tally GZ_KERNEL(gz_update_boxes)(graze_box *known, const graze_box *boxes, size_t count,
                                        uint64_t *changed, const uint64_t *suspects) {
    gz_box_tally tally = {0};
    for (size_t first = 0; first < count; first += BOXES_AT_ONCE) {
        const size_t end = count - first < BOXES_AT_ONCE ? count : first + BOXES_AT_ONCE;
        for (size_t i = first; i < end; i += 64) {
            /* A box that changed the last time is yet to be flagged as unchanged. */
            const uint64_t bits = suspects ? suspects[i / 64] | changed[i / 64] : UINT64_MAX;
            /* The last few are compared along with some before them, if there are any. */
            const size_t left = end - i, before = left < 64 && i && !suspects ? 64 - left : 0;
            if (changed[i / 64] == UINT64_MAX && left >= 64) {
                presume_rest(known + i, boxes + i);
            }
            changed[i / 64] =
                find_doubtful(known + i - before, boxes + i - before, left + before, bits) >>
                before;
        }
        uint32_t places[BOXES_AT_ONCE + 1];
        const size_t listed = gz_list_bits(changed + first / 64, (end - first + 63) / 64, places);
        tally.changed += listed;
        update_listed(known + first, boxes + first, places, listed, changed + first / 64, &tally);
    }
    return tally;
}

/* The half at `offset` of as many boxes as fit a vector. */
GZ_INLINE gz_lanes load_corners(const graze_box *boxes, size_t offset) {
    const float *corner = (const float *)((const char *)boxes + offset);
#if GRAZE_SIMD_LEVEL > 0
    return _mm256_loadu2_m128(corner + sizeof *boxes / sizeof *corner, corner);
#else
    return gz_load(corner);
#endif
}

gz_box_tally GZ_KERNEL(gz_vet_boxes)(const graze_box *boxes, size_t count, uint32_t first_id) {
    const size_t at_once = GZ_LANES / 4;
    gz_ints ordered = ~(gz_ints){0}, other_ids = {0}, flags = {0}, ids = {0};
    gz_lanes lowest = {0}, highest = {0};
    for (size_t k = 0; k < at_once; k++) {
        ids[4 * k + 3] = (int32_t)(first_id + k);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i + at_once <= count; i += at_once, ids += (int32_t)at_once) {
        const gz_lanes min = load_corners(boxes + i, offsetof(graze_box, min));
        const gz_lanes max = load_corners(boxes + i, offsetof(graze_box, max));
        ordered &= min <= max;
        lowest = gz_lanes_min(lowest, min);
        highest = gz_lanes_max(highest, max);
        other_ids |= (gz_ints)min ^ ids;
        flags |= (gz_ints)max;
    }
    const graze_box *last = &boxes[count - 1];
    gz_box_tally tally = {count, last->flags, last->id != first_id + count - 1,
                          !gz_box_is_sound(last)};
    const unsigned sound = gz_mask_bits(ordered & (lowest >= -FLT_MAX) & (highest <= FLT_MAX));
    for (size_t k = 0; k < at_once; k++) {
        tally.any_flags |= (uint32_t)flags[4 * k + 3];
        tally.displaced |= other_ids[4 * k + 3] != 0;
        tally.unsound |= (sound >> 4 * k & 7) != 7;
    }
    return tally;
}

enum {
    PAIRS_SAMPLED = 32 /* If these are out of order, the order of the rest does not matter. */
};

GZ_INLINE gz_ints are_known(gz_id_lanes ids, uint32_t first_id, uint32_t id_count) {
    return ((gz_words)ids.a - first_id < id_count) & ((gz_words)ids.b - first_id < id_count) &
           (ids.a != ids.b);
}

gz_pair_tally GZ_KERNEL(gz_inspect_pairs)(const graze_pair *pairs, size_t count, uint32_t first_id,
                                          uint32_t id_count) {
    gz_ints known = ~(gz_ints){0}, rising = known;
    size_t i = 0;
    for (; i + GZ_LANES < count && (i != PAIRS_SAMPLED || !gz_mask_bits(~rising)); i += GZ_LANES) {
        const gz_id_lanes own = gz_load_pairs(pairs + i), next = gz_load_pairs(pairs + i + 1);
        known &= are_known(own, first_id, id_count);
        rising &= (own.a < own.b) & ((own.a < next.a) | ((own.a == next.a) & (own.b < next.b)));
    }
    for (; i + GZ_LANES < count; i += GZ_LANES) {
        known &= are_known(gz_load_pairs(pairs + i), first_id, id_count);
    }
    gz_pair_tally tally = {gz_mask_bits(~known) != 0, gz_mask_bits(~rising) != 0};
    for (; i < count; i++) {
        const graze_pair own = pairs[i];
        tally.doubtful |=
            own.a - first_id >= id_count || own.b - first_id >= id_count || own.a == own.b;
        tally.out_of_order |=
            own.a > own.b || (i + 1 < count && gz_pair_rank(own) >= gz_pair_rank(pairs[i + 1]));
    }
    return tally;
}
