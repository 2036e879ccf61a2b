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
    static const int32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return load_ints(numbers);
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
