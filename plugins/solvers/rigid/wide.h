/* Floats in the lanes of one SIMD register, for the kernels. No operation crosses lanes, so the
 * width cannot change a result. */
#pragma once

#include "solver.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define WIDTH (4 << GRAZE_SIMD_LEVEL)
#define INLINE static inline __attribute__((always_inline))

typedef float quad __attribute__((vector_size(16), may_alias));
typedef float wide __attribute__((vector_size(4 * WIDTH), may_alias));
typedef int32_t wide_mask __attribute__((vector_size(4 * WIDTH)));

typedef struct wide3 {
    wide x, y, z;
} wide3;

INLINE wide splat(float value) {
    return value - (wide){0};
}

INLINE wide choose(wide_mask mask, wide yes, wide no) {
    return (wide)((mask & (wide_mask)yes) | (~mask & (wide_mask)no));
}

#if GRAZE_SIMD_LEVEL == 2
#define INTRINSIC(name) _mm512_##name##_ps
#define IN_QUADS(f) f(0), f(4), f(8), f(12)
#elif GRAZE_SIMD_LEVEL == 1
#define INTRINSIC(name) _mm256_##name##_ps
#define IN_QUADS(f) f(0), f(4)
#else
#ifdef __x86_64__
#define INTRINSIC(name) _mm_##name##_ps
#endif
#define IN_QUADS(f) f(0)
#endif

INLINE wide larger(wide a, wide b) {
#ifdef INTRINSIC
    return INTRINSIC(max)(a, b);
#else
    return choose(a > b, a, b);
#endif
}

INLINE wide root(wide a) {
#ifdef INTRINSIC
    return INTRINSIC(sqrt)(a);
#else
    return (wide){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
#endif
}

INLINE wide3 add(wide3 a, wide3 b) {
    return (wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}
INLINE wide3 sub(wide3 a, wide3 b) {
    return (wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}
INLINE wide3 scale(wide3 a, wide s) {
    return (wide3){a.x * s, a.y * s, a.z * s};
}
INLINE wide dot(wide3 a, wide3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
INLINE wide3 cross(wide3 a, wide3 b) {
    return (wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The register of a row that begins at lane `at`. */
INLINE wide get(const lane_row *row, size_t at) {
    return *(const wide *)(row->lane + at);
}
INLINE void put(lane_row *row, size_t at, wide value) {
    *(wide *)(row->lane + at) = value;
}
INLINE wide3 get3(const lane_row rows[3], size_t at) {
    return (wide3){get(rows, at), get(rows + 1, at), get(rows + 2, at)};
}
INLINE void put3(lane_row rows[3], size_t at, wide3 value) {
    put(rows, at, value.x);
    put(rows + 1, at, value.y);
    put(rows + 2, at, value.z);
}

/* Transposes four registers, within each quad of lanes. */
INLINE void transpose(wide r[4]) {
#define LOW(i) (i), (i) + WIDTH, (i) + 1, (i) + 1 + WIDTH
#define HIGH(i) LOW((i) + 2)
#define FRONT(i) (i), (i) + 1, (i) + WIDTH, (i) + 1 + WIDTH
#define BACK(i) FRONT((i) + 2)
    const wide a = __builtin_shufflevector(r[0], r[1], IN_QUADS(LOW));
    const wide b = __builtin_shufflevector(r[0], r[1], IN_QUADS(HIGH));
    const wide c = __builtin_shufflevector(r[2], r[3], IN_QUADS(LOW));
    const wide d = __builtin_shufflevector(r[2], r[3], IN_QUADS(HIGH));
    r[0] = __builtin_shufflevector(a, c, IN_QUADS(FRONT));
    r[1] = __builtin_shufflevector(a, c, IN_QUADS(BACK));
    r[2] = __builtin_shufflevector(b, d, IN_QUADS(FRONT));
    r[3] = __builtin_shufflevector(b, d, IN_QUADS(BACK));
}

/* Quad `part` of every fourth record. */
INLINE wide load_quads(quad *const *records, int part) {
#if GRAZE_SIMD_LEVEL == 2
    const wide two =
        _mm512_insertf32x4(_mm512_castps128_ps512(records[0][part]), records[4][part], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(two, records[8][part], 2), records[12][part], 3);
#elif GRAZE_SIMD_LEVEL == 1
    return _mm256_set_m128(records[4][part], records[0][part]);
#else
    return records[0][part];
#endif
}

INLINE void store_quads(quad *const *records, int part, wide value) {
#define STORE(i)                                                                                   \
    records[i][part] = __builtin_shufflevector(value, value, (i), (i) + 1, (i) + 2, (i) + 3)
    IN_QUADS(STORE);
}

/* Quad `part` of each lane's record, as four registers. */
INLINE void gather(quad *const records[WIDTH], int part, wide3 *first, wide *last) {
    wide r[4] = {load_quads(records, part), load_quads(records + 1, part),
                 load_quads(records + 2, part), load_quads(records + 3, part)};
    transpose(r);
    *first = (wide3){r[0], r[1], r[2]};
    *last = r[3];
}

INLINE void scatter(quad *const records[WIDTH], int part, wide3 first, wide last) {
    wide r[4] = {first.x, first.y, first.z, last};
    transpose(r);
    store_quads(records, part, r[0]);
    store_quads(records + 1, part, r[1]);
    store_quads(records + 2, part, r[2]);
    store_quads(records + 3, part, r[3]);
}
