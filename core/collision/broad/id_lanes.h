/* Ids and pairs in SIMD lanes. For *.simd.c files. */
#pragma once

#define GZ_FLOAT_LANES
#if GRAZE_SIMD_LEVEL > 0
#define GZ_LANES 8
#else
#define GZ_LANES 4
#endif
#include "base/lanes.h"

#include <graze/broad_phase.h>

typedef int32_t gz_ints __attribute__((vector_size(GZ_LANES_BYTES)));
typedef uint32_t gz_words __attribute__((vector_size(GZ_LANES_BYTES)));

typedef struct gz_id_lanes {
    gz_ints a, b;
} gz_id_lanes;

GZ_INLINE gz_ints gz_load_ints(const void *from) {
    gz_ints value;
    memcpy(&value, from, sizeof value);
    return value;
}

/* The pairs come in some fixed order, not in their own. */
GZ_INLINE gz_id_lanes gz_load_pairs(const graze_pair *from) {
    const gz_lanes x = (gz_lanes)gz_load_ints(from),
                   y = (gz_lanes)gz_load_ints(from + GZ_LANES / 2);
#if GZ_LANES == 8
    return (gz_id_lanes){(gz_ints)__builtin_shufflevector(x, y, 0, 2, 8, 10, 4, 6, 12, 14),
                         (gz_ints)__builtin_shufflevector(x, y, 1, 3, 9, 11, 5, 7, 13, 15)};
#else
    return (gz_id_lanes){(gz_ints)__builtin_shufflevector(x, y, 0, 2, 4, 6),
                         (gz_ints)__builtin_shufflevector(x, y, 1, 3, 5, 7)};
#endif
}

/* From a bit for each lane of gz_load_pairs, vector after vector, to the order of the pairs. */
GZ_INLINE uint64_t gz_bits_by_pair(uint64_t bits) {
    const uint64_t swapped = GZ_LANES == 8 ? (bits ^ bits >> 2) & UINT64_C(0x0c0c0c0c0c0c0c0c) : 0;
    return bits ^ swapped ^ swapped << 2;
}

/* In the order of the lanes. */
GZ_INLINE void gz_store_pairs(graze_pair *to, gz_id_lanes ids) {
#if GZ_LANES == 8
    const gz_ints x = __builtin_shufflevector(ids.a, ids.b, 0, 8, 1, 9, 2, 10, 3, 11);
    const gz_ints y = __builtin_shufflevector(ids.a, ids.b, 4, 12, 5, 13, 6, 14, 7, 15);
#else
    const gz_ints x = __builtin_shufflevector(ids.a, ids.b, 0, 4, 1, 5);
    const gz_ints y = __builtin_shufflevector(ids.a, ids.b, 2, 6, 3, 7);
#endif
    memcpy(to, &x, sizeof x);
    memcpy(to + GZ_LANES / 2, &y, sizeof y);
}
