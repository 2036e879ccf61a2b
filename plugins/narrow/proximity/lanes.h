/* Doubles side by side in one register, for the SIMD level that a *.simd.c file is built for. The
 * arithmetic never mixes lanes, so their number cannot change a result. */
#pragma once

#include <graze/vector.h>
#include <stdint.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define LANES_BYTES (16 << GRAZE_SIMD_LEVEL)
#define LANES (LANES_BYTES / 8)

/* f(0), f(1) and so on, for each lane. */
#if LANES == 2
#define EACH_LANE(f) f(0), f(1)
#elif LANES == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#else
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#endif

typedef double lanes __attribute__((vector_size(LANES_BYTES)));
/* What a comparison gives: all bits set in the lanes where it holds. */
typedef __typeof__((lanes){0} < (lanes){0}) mask;

typedef struct lanes3 {
    lanes x, y, z;
} lanes3;

INLINE lanes splat(double value) {
    return value - (lanes){0};
}

INLINE lanes select_lanes(mask where, lanes yes, lanes no) {
    return (lanes)((where & (mask)yes) | (~where & (mask)no));
}

/* Bit i is set where lane i is. */
INLINE uint32_t mask_bits(mask where) {
#if LANES == 8
    return _mm512_movepi64_mask((__m512i)where);
#elif LANES == 4
    return (uint32_t)_mm256_movemask_pd((lanes)where);
#elif defined(__x86_64__)
    return (uint32_t)_mm_movemask_pd((lanes)where);
#else
    return (uint32_t)((where[0] & 1) | (where[1] & 2));
#endif
}

INLINE lanes3 splat3(graze_vec3 a) {
    return (lanes3){splat(a.x), splat(a.y), splat(a.z)};
}

INLINE lanes3 add3(lanes3 a, lanes3 b) {
    return (lanes3){a.x + b.x, a.y + b.y, a.z + b.z};
}

INLINE lanes3 sub3(lanes3 a, lanes3 b) {
    return (lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

INLINE lanes dot3(lanes3 a, lanes3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* A matrix, given by its rows, times `a`. */
INLINE lanes3 apply3(const lanes3 rows[3], lanes3 a) {
    return (lanes3){dot3(rows[0], a), dot3(rows[1], a), dot3(rows[2], a)};
}
