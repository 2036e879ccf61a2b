/* Numbers side by side in SIMD lanes. The arithmetic never mixes lanes, so their number cannot
 * change a result.
 *
 * gz_lanes fills one register of the level that the file is built for. It holds doubles, or floats
 * in a file that defines GZ_FLOAT_LANES first. Such a file may also fix GZ_LANES, their number. */
#pragma once

#include "base/vec3.h"

#include <stdint.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define GZ_INLINE static inline __attribute__((always_inline))
#define GZ_UNROLLED _Pragma("GCC unroll 16")

#ifdef GRAZE_SIMD_LEVEL
#define GZ_REGISTER_BYTES (16 << GRAZE_SIMD_LEVEL)
#else
#define GZ_REGISTER_BYTES 16
#endif

#ifdef GZ_FLOAT_LANES
typedef float gz_lane;
#define GZ_LANE_BYTES 4
#define GZ_OF_LANE_TYPE(name) name##_ps
#else
typedef double gz_lane;
#define GZ_LANE_BYTES 8
#define GZ_OF_LANE_TYPE(name) name##_pd
#endif

#ifndef GZ_LANES
#define GZ_LANES (GZ_REGISTER_BYTES / GZ_LANE_BYTES)
#endif
#define GZ_LANES_BYTES (GZ_LANES * GZ_LANE_BYTES)

/* The intrinsic for gz_lanes, where they fit one register. */
#if defined(__x86_64__) && GZ_LANES_BYTES <= GZ_REGISTER_BYTES
#if GZ_LANES_BYTES == 64
#define GZ_INTRINSIC(name) GZ_OF_LANE_TYPE(_mm512_##name)
#elif GZ_LANES_BYTES == 32
#define GZ_INTRINSIC(name) GZ_OF_LANE_TYPE(_mm256_##name)
#else
#define GZ_INTRINSIC(name) GZ_OF_LANE_TYPE(_mm_##name)
#endif
#endif

/* f(0), f(1) and so on, for each lane. */
#if GZ_LANES == 2
#define GZ_EACH_LANE(f) f(0), f(1)
#elif GZ_LANES == 4
#define GZ_EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif GZ_LANES == 8
#define GZ_EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#endif

typedef gz_lane gz_lanes __attribute__((vector_size(GZ_LANES_BYTES), may_alias));
/* What a comparison gives: all bits set in the lanes where it holds. */
typedef __typeof__((gz_lanes){0} < (gz_lanes){0}) gz_mask;

GZ_INLINE gz_lanes gz_splat(gz_lane value) {
    return value - (gz_lanes){0};
}

/* At any address. Memory that is aligned like gz_lanes may be cast to it instead. */
GZ_INLINE gz_lanes gz_load(const gz_lane *from) {
    gz_lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

GZ_INLINE void gz_store(gz_lane *to, gz_lanes value) {
    memcpy(to, &value, sizeof value);
}

GZ_INLINE gz_lanes gz_select(gz_mask where, gz_lanes yes, gz_lanes no) {
    return (gz_lanes)((where & (gz_mask)yes) | (~where & (gz_mask)no));
}

/* Bit i is set where lane i is. */
GZ_INLINE uint32_t gz_mask_bits(gz_mask mask) {
#if defined(GZ_INTRINSIC) && GZ_LANES_BYTES < 64
    return (uint32_t)GZ_INTRINSIC(movemask)((gz_lanes)mask);
#elif defined(GZ_INTRINSIC) && defined(GZ_FLOAT_LANES)
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(GZ_INTRINSIC)
    return _mm512_movepi64_mask((__m512i)mask);
#else
    uint32_t bits = 0;
    for (int i = 0; i < GZ_LANES; i++) {
        bits |= (uint32_t)(mask[i] & 1) << i;
    }
    return bits;
#endif
}

/* The least and the greatest are `b` where either is NaN. */
GZ_INLINE gz_lanes gz_lanes_min(gz_lanes a, gz_lanes b) {
#ifdef GZ_INTRINSIC
    return GZ_INTRINSIC(min)(a, b);
#else
    for (int i = 0; i < GZ_LANES; i++) {
        a[i] = a[i] < b[i] ? a[i] : b[i];
    }
    return a;
#endif
}

GZ_INLINE gz_lanes gz_lanes_max(gz_lanes a, gz_lanes b) {
#ifdef GZ_INTRINSIC
    return GZ_INTRINSIC(max)(a, b);
#else
    for (int i = 0; i < GZ_LANES; i++) {
        a[i] = a[i] > b[i] ? a[i] : b[i];
    }
    return a;
#endif
}

GZ_INLINE gz_lanes gz_lanes_abs(gz_lanes a) {
    return (gz_lanes)((gz_mask)a & ~(gz_mask)gz_splat(-0.0F));
}

GZ_INLINE gz_lanes gz_lanes_sqrt(gz_lanes a) {
#ifdef GZ_INTRINSIC
    return GZ_INTRINSIC(sqrt)(a);
#else
    for (int i = 0; i < GZ_LANES; i++) {
        a[i] = (gz_lane)sqrt(a[i]); /* Rounding twice is harmless for a float's root. */
    }
    return a;
#endif
}

/* A three-vector in each lane. */
typedef struct gz_lanes3 {
    gz_lanes x, y, z;
} gz_lanes3;

GZ_INLINE gz_lanes3 gz_splat3(gz_vec3 a) {
    return (gz_lanes3){gz_splat((gz_lane)a.x), gz_splat((gz_lane)a.y), gz_splat((gz_lane)a.z)};
}

GZ_INLINE gz_lanes gz_axis3(gz_lanes3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

GZ_INLINE gz_lanes3 gz_select3(gz_mask where, gz_lanes3 yes, gz_lanes3 no) {
    return (gz_lanes3){gz_select(where, yes.x, no.x), gz_select(where, yes.y, no.y),
                       gz_select(where, yes.z, no.z)};
}

GZ_INLINE gz_lanes3 gz_add3(gz_lanes3 a, gz_lanes3 b) {
    return (gz_lanes3){a.x + b.x, a.y + b.y, a.z + b.z};
}

GZ_INLINE gz_lanes3 gz_sub3(gz_lanes3 a, gz_lanes3 b) {
    return (gz_lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

GZ_INLINE gz_lanes3 gz_scale3(gz_lanes3 a, gz_lanes s) {
    return (gz_lanes3){a.x * s, a.y * s, a.z * s};
}

GZ_INLINE gz_lanes gz_dot3(gz_lanes3 a, gz_lanes3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

GZ_INLINE gz_lanes3 gz_cross3(gz_lanes3 a, gz_lanes3 b) {
    return (gz_lanes3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* A matrix, given by its rows, times `a`. */
GZ_INLINE gz_lanes3 gz_apply3(const gz_lanes3 rows[3], gz_lanes3 a) {
    return (gz_lanes3){gz_dot3(rows[0], a), gz_dot3(rows[1], a), gz_dot3(rows[2], a)};
}

/* Four doubles at every level, for kernels that hold one vector across the lanes. */
typedef double gz_four __attribute__((vector_size(32), may_alias));
typedef double gz_two __attribute__((vector_size(16)));
typedef int64_t gz_four_mask __attribute__((vector_size(32)));

static inline gz_four gz_load4(const double *p) {
    gz_four value;
    memcpy(&value, p, sizeof value);
    return value;
}

/* For a value with two uses, which the compiler would otherwise load for each. */
static inline gz_four gz_load4_once(const double *p) {
    gz_four value = gz_load4(p);
#ifdef __AVX__
    __asm__("" : "+v"(value));
#endif
    return value;
}

static inline void gz_store4(double *p, gz_four value) {
    memcpy(p, &value, sizeof value);
}

static inline void gz_store_first3(double *p, gz_four value) {
    const gz_two low = {value[0], value[1]};
    memcpy(p, &low, sizeof low);
    p[2] = value[2];
}

static inline void gz_accumulate_first3(double *p, gz_four value) {
    gz_two low;
    memcpy(&low, p, sizeof low);
    low += (gz_two){value[0], value[1]};
    memcpy(p, &low, sizeof low);
    p[2] += value[2];
}

static inline gz_four gz_splat4(double value) {
    return (gz_four){value, value, value, value};
}

static inline gz_four gz_keep4(gz_four_mask mask, gz_four value) {
    return (gz_four)(mask & (gz_four_mask)value);
}

static inline gz_four gz_sqrt4(gz_four a) {
#ifdef __AVX__
    return _mm256_sqrt_pd(a);
#else
    return (gz_four){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])};
#endif
}

static inline void gz_transpose4(gz_four *a, gz_four *b, gz_four *c, gz_four *d) {
    const gz_four ab_even = __builtin_shufflevector(*a, *b, 0, 4, 2, 6);
    const gz_four ab_odd = __builtin_shufflevector(*a, *b, 1, 5, 3, 7);
    const gz_four cd_even = __builtin_shufflevector(*c, *d, 0, 4, 2, 6);
    const gz_four cd_odd = __builtin_shufflevector(*c, *d, 1, 5, 3, 7);
    *a = __builtin_shufflevector(ab_even, cd_even, 0, 1, 4, 5);
    *b = __builtin_shufflevector(ab_odd, cd_odd, 0, 1, 4, 5);
    *c = __builtin_shufflevector(ab_even, cd_even, 2, 3, 6, 7);
    *d = __builtin_shufflevector(ab_odd, cd_odd, 2, 3, 6, 7);
}
