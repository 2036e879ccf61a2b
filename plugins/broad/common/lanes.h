/* Vectors as wide as the SIMD level that a *.simd.c file is built for. A broad phase uses
 * nothing of the core, so this repeats the few names of base/lanes.h that it needs. */
#pragma once

#include "common/intake.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

/* A file that gains nothing from AVX-512's width defines AT_MOST_EIGHT_LANES first. */
#if defined(AT_MOST_EIGHT_LANES) && GRAZE_SIMD_LEVEL == 2
#define LANE_LEVEL 1
#else
#define LANE_LEVEL GRAZE_SIMD_LEVEL
#endif

#define GZ_INLINE static inline __attribute__((always_inline))
#define GZ_UNROLLED _Pragma("GCC unroll 16")
#define GZ_LANES (4 << LANE_LEVEL)

typedef float gz_lanes __attribute__((vector_size(4 * GZ_LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * GZ_LANES), aligned(4), may_alias));
typedef uint32_t unsigned_ints __attribute__((vector_size(4 * GZ_LANES)));

GZ_INLINE gz_lanes gz_load(const float *from) {
    return *(const gz_lanes *)from;
}

GZ_INLINE ints load_ints(const void *from) {
    return *(const ints *)from;
}

GZ_INLINE void store_ints(void *to, ints value) {
    *(ints *)to = value;
}

GZ_INLINE gz_lanes gz_splat(float value) {
    return value - (gz_lanes){0};
}

GZ_INLINE ints splat_ints(uint32_t value) {
    return (int32_t)value + (ints){0};
}

GZ_INLINE ints lane_numbers(void) {
    return (ints) {
        0, 1, 2, 3,
#if GZ_LANES > 4
            4, 5, 6, 7,
#endif
#if GZ_LANES > 8
            8, 9, 10, 11, 12, 13, 14, 15
#endif
    };
}

/* A test holds in some lanes. Each of these narrows `where` to those in which its own holds too. */
#if LANE_LEVEL == 2
typedef __mmask16 gz_mask;
#define EVERYWHERE ((gz_mask)0xffff)

GZ_INLINE gz_mask and_at_most(gz_mask where, gz_lanes a, gz_lanes b) {
    return _mm512_mask_cmp_ps_mask(where, a, b, _CMP_LE_OQ);
}

GZ_INLINE gz_mask and_below(gz_mask where, ints a, ints b) {
    return _mm512_mask_cmplt_epi32_mask(where, (__m512i)a, (__m512i)b);
}

GZ_INLINE gz_mask and_no_common_bit(gz_mask where, ints a, ints b) {
    return _mm512_mask_testn_epi32_mask(where, (__m512i)a, (__m512i)b);
}

GZ_INLINE unsigned gz_mask_bits(gz_mask test) {
    return test;
}
#else
typedef ints gz_mask;
#define EVERYWHERE splat_ints(UINT32_MAX)

GZ_INLINE gz_mask and_at_most(gz_mask where, gz_lanes a, gz_lanes b) {
    return where & (a <= b);
}

GZ_INLINE gz_mask and_below(gz_mask where, ints a, ints b) {
    return where & (a < b);
}

GZ_INLINE gz_mask and_no_common_bit(gz_mask where, ints a, ints b) {
    return where & ((a & b) == 0);
}

GZ_INLINE unsigned gz_mask_bits(gz_mask test) {
#if LANE_LEVEL == 1
    return (unsigned)_mm256_movemask_ps((__m256)test);
#elif defined(__x86_64__)
    return (unsigned)_mm_movemask_ps((__m128)test);
#else
    test &= 1 << lane_numbers();
    return (unsigned)(test[0] | test[1] | test[2] | test[3]);
#endif
}
#endif

GZ_INLINE unsigned count_lanes(unsigned bits) {
#if LANE_LEVEL > 0
    return (unsigned)__builtin_popcount(bits);
#else
    /* A table of the counts for four bits, a hex digit each. */
    return (unsigned)(UINT64_C(0x4332322132212110) >> 4 * bits) & 7;
#endif
}

#ifdef __x86_64__
typedef long long native_ints __attribute__((vector_size(4 * GZ_LANES)));
#if LANE_LEVEL == 2
#define X86(name) _mm512_##name
#elif LANE_LEVEL == 1
#define X86(name) _mm256_##name
#else
#define X86(name) _mm_##name
#endif
#endif

/* Each is `b` where `a` is NaN. */
GZ_INLINE gz_lanes gz_lanes_min(gz_lanes a, gz_lanes b) {
#ifdef X86
    return X86(min_ps)(a, b);
#else
    return (gz_lanes)(((a < b) & (ints)a) | (~(a < b) & (ints)b));
#endif
}

GZ_INLINE gz_lanes gz_lanes_max(gz_lanes a, gz_lanes b) {
#ifdef X86
    return X86(max_ps)(a, b);
#else
    return -gz_lanes_min(-a, -b);
#endif
}

/* Lane k takes lane from[k]. */
GZ_INLINE ints permute(ints value, ints from) {
#if LANE_LEVEL == 2
    return (ints)_mm512_permutexvar_epi32((__m512i)from, (__m512i)value);
#elif LANE_LEVEL == 1
    return (ints)_mm256_permutevar8x32_epi32((__m256i)value, (__m256i)from);
#else
    return (ints){value[from[0] & 3], value[from[1] & 3], value[from[2] & 3], value[from[3] & 3]};
#endif
}

GZ_INLINE ints min_ints(ints a, ints b) {
#if LANE_LEVEL > 0
    return (ints)X86(min_epi32)((native_ints)a, (native_ints)b);
#else
    return ((a < b) & a) | (~(a < b) & b);
#endif
}

/* Each lane with all before it. */
GZ_INLINE ints prefix_sums(ints value) {
#if defined(X86) && LANE_LEVEL == 0
    value += (ints)_mm_slli_si128((__m128i)value, 4);
    return value + (ints)_mm_slli_si128((__m128i)value, 8);
#elif LANE_LEVEL == 1
    value += (ints)_mm256_slli_si256((__m256i)value, 4);
    value += (ints)_mm256_slli_si256((__m256i)value, 8);
    const __m256i halves = _mm256_shuffle_epi32((__m256i)value, 0xff);
    return value + (ints)_mm256_permute2x128_si256(halves, halves, 0x08);
#else
    GZ_UNROLLED for (int step = 1; step < GZ_LANES; step *= 2) {
        value += permute(value, lane_numbers() - step) & (lane_numbers() >= step);
    }
    return value;
#endif
}

/* For each set of eight bits, the numbers of those that are set, a byte each. */
extern const uint64_t compress_table[256];

/* Writes the lanes that `bits` names side by side, and up to a whole vector of junk after them. */
GZ_INLINE void compress_store(void *to, ints value, unsigned bits) {
#if LANE_LEVEL == 2
    /* Merging into `value` spares a false dependency, and storing apart a slow path, on Zen. */
    store_ints(to,
               (ints)_mm512_mask_compress_epi32((__m512i)value, (__mmask16)bits, (__m512i)value));
#elif GRAZE_SIMD_LEVEL == 2
    store_ints(to,
               (ints)_mm256_mask_compress_epi32((__m256i)value, (__mmask8)bits, (__m256i)value));
#elif LANE_LEVEL == 1
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&compress_table[bits]));
    store_ints(to, (ints)_mm256_permutevar8x32_epi32((__m256i)value, order));
#else
    int32_t *next = to;
#pragma GCC unroll 4
    for (int lane = 0; lane < GZ_LANES; lane++) {
        *next = value[lane];
        next += bits >> lane & 1;
    }
#endif
}
