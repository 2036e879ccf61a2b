/* Vectors as wide as the SIMD level that a *.simd.c file is built for. */
#pragma once

#include "common/intake.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define LANES (4 << GRAZE_SIMD_LEVEL)

typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

INLINE floats load_floats(const float *from) {
    return *(const floats *)from;
}

INLINE ints load_ints(const void *from) {
    return *(const ints *)from;
}

INLINE void store_ints(void *to, ints value) {
    *(ints *)to = value;
}

INLINE floats all_floats(float value) {
    return value - (floats){0};
}

INLINE ints all_ints(uint32_t value) {
    return (int32_t)value + (ints){0};
}

INLINE ints lane_numbers(void) {
    return (ints) {
        0, 1, 2, 3,
#if LANES > 4
            4, 5, 6, 7,
#endif
#if LANES > 8
            8, 9, 10, 11, 12, 13, 14, 15
#endif
    };
}

/* A test holds in some lanes. Each of these narrows `where` to those in which its own holds too. */
#if GRAZE_SIMD_LEVEL == 2
typedef __mmask16 lane_test;
#define EVERYWHERE ((lane_test)0xffff)

INLINE lane_test and_at_most(lane_test where, floats a, floats b) {
    return _mm512_mask_cmp_ps_mask(where, a, b, _CMP_LE_OQ);
}

INLINE lane_test and_below(lane_test where, ints a, ints b) {
    return _mm512_mask_cmplt_epi32_mask(where, (__m512i)a, (__m512i)b);
}

INLINE lane_test and_no_common_bit(lane_test where, ints a, ints b) {
    return _mm512_mask_testn_epi32_mask(where, (__m512i)a, (__m512i)b);
}

INLINE unsigned lane_bits(lane_test test) {
    return test;
}
#else
typedef ints lane_test;
#define EVERYWHERE all_ints(UINT32_MAX)

INLINE lane_test and_at_most(lane_test where, floats a, floats b) {
    return where & (a <= b);
}

INLINE lane_test and_below(lane_test where, ints a, ints b) {
    return where & (a < b);
}

INLINE lane_test and_no_common_bit(lane_test where, ints a, ints b) {
    return where & ((a & b) == 0);
}

INLINE unsigned lane_bits(lane_test test) {
#if GRAZE_SIMD_LEVEL == 1
    return (unsigned)_mm256_movemask_ps((__m256)test);
#elif defined(__x86_64__)
    return (unsigned)_mm_movemask_ps((__m128)test);
#else
    test &= 1 << lane_numbers();
    return (unsigned)(test[0] | test[1] | test[2] | test[3]);
#endif
}
#endif

INLINE unsigned count_lanes(unsigned bits) {
#if GRAZE_SIMD_LEVEL > 0
    return (unsigned)__builtin_popcount(bits);
#else
    return (unsigned)(UINT64_C(0x4332322132212110) >> 4 * bits) & 7;
#endif
}

#ifdef __x86_64__
typedef long long native_ints __attribute__((vector_size(4 * LANES)));
#if GRAZE_SIMD_LEVEL == 2
#define X86(name) _mm512_##name
#elif GRAZE_SIMD_LEVEL == 1
#define X86(name) _mm256_##name
#else
#define X86(name) _mm_##name
#endif
#endif

/* Each is `b` where `a` is NaN. */
INLINE floats least(floats a, floats b) {
#ifdef X86
    return X86(min_ps)(a, b);
#else
    return (floats)(((a < b) & (ints)a) | (~(a < b) & (ints)b));
#endif
}

INLINE floats greatest(floats a, floats b) {
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return -least(-a, -b);
#endif
}

/* Lane k takes lane from[k]. */
INLINE ints pick_lanes(ints value, ints from) {
#if GRAZE_SIMD_LEVEL == 2
    return (ints)_mm512_permutexvar_epi32((__m512i)from, (__m512i)value);
#elif GRAZE_SIMD_LEVEL == 1
    return (ints)_mm256_permutevar8x32_epi32((__m256i)value, (__m256i)from);
#else
    return (ints){value[from[0] & 3], value[from[1] & 3], value[from[2] & 3], value[from[3] & 3]};
#endif
}

/* Of two vectors, end to end. */
INLINE ints odd_lanes(ints low, ints high) {
#if GRAZE_SIMD_LEVEL == 2
    return (ints)_mm512_permutex2var_epi32((__m512i)low, (__m512i)(2 * lane_numbers() + 1),
                                           (__m512i)high);
#elif GRAZE_SIMD_LEVEL == 1
    return (ints)_mm256_permute4x64_epi64(
        (__m256i)_mm256_shuffle_ps((__m256)low, (__m256)high, 0xdd), 0xd8);
#else
    return (ints){low[1], low[3], high[1], high[3]};
#endif
}

INLINE ints least_ints(ints a, ints b) {
#if GRAZE_SIMD_LEVEL > 0
    return (ints)X86(min_epi32)((native_ints)a, (native_ints)b);
#else
    return ((a < b) & a) | (~(a < b) & b);
#endif
}

/* Each lane with all before it. */
INLINE ints running_sums(ints value) {
#pragma GCC unroll 4
    for (int step = 1; step < LANES; step *= 2) {
        value += pick_lanes(value, lane_numbers() - step) & (lane_numbers() >= step);
    }
    return value;
}

/* The least of each lane and all after it. */
INLINE ints least_to_come(ints value) {
#pragma GCC unroll 4
    for (int step = 1; step < LANES; step *= 2) {
        const ints later = least_ints(lane_numbers() + step, all_ints(LANES - 1));
        value = least_ints(value, pick_lanes(value, later));
    }
    return value;
}

/* For each set of eight bits, the numbers of those that are set, a byte each. */
extern const uint64_t chosen_lanes[256];

/* Writes the lanes that `bits` names side by side, and up to a whole vector of junk after them. */
INLINE void store_chosen(void *to, ints value, unsigned bits) {
#if GRAZE_SIMD_LEVEL == 2
    /* Merging into `value` spares a false dependency, and storing apart a slow path, on Zen. */
    store_ints(to,
               (ints)_mm512_mask_compress_epi32((__m512i)value, (__mmask16)bits, (__m512i)value));
#elif GRAZE_SIMD_LEVEL == 1
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&chosen_lanes[bits]));
    store_ints(to, (ints)_mm256_permutevar8x32_epi32((__m256i)value, order));
#else
    int32_t *next = to;
#pragma GCC unroll 4
    for (int lane = 0; lane < LANES; lane++) {
        *next = value[lane];
        next += bits >> lane & 1;
    }
#endif
}
