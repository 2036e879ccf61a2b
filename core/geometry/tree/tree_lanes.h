/* Eight floats at once: one for each child of a tree's node. For *.simd.c files. */
#pragma once

#include "geometry/tree/tree_kernels.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define GZ_LANE_FUNCTION static inline __attribute__((always_inline))

typedef float gz_eight __attribute__((vector_size(32), may_alias));
typedef int32_t gz_eight_bits __attribute__((vector_size(32)));

GZ_LANE_FUNCTION gz_eight gz_eight_at(const float *aligned) {
    return *(const gz_eight *)aligned;
}

GZ_LANE_FUNCTION gz_eight gz_eight_of(float x) {
    return (gz_eight){x, x, x, x, x, x, x, x};
}

GZ_LANE_FUNCTION gz_eight gz_eight_abs(gz_eight a) {
    return (gz_eight)((gz_eight_bits)a & INT32_MAX);
}

#if GRAZE_SIMD_LEVEL > 0
GZ_LANE_FUNCTION gz_eight gz_eight_min(gz_eight a, gz_eight b) {
    return _mm256_min_ps(a, b);
}
GZ_LANE_FUNCTION gz_eight gz_eight_max(gz_eight a, gz_eight b) {
    return _mm256_max_ps(a, b);
}
/* A bit for each lane where a > b. */
GZ_LANE_FUNCTION uint32_t gz_eight_above(gz_eight a, gz_eight b) {
    return (uint32_t)_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ));
}
#else
GZ_LANE_FUNCTION gz_eight gz_eight_min(gz_eight a, gz_eight b) {
    for (int i = 0; i < GZ_TREE_WIDTH; i++) {
        a[i] = a[i] < b[i] ? a[i] : b[i];
    }
    return a;
}
GZ_LANE_FUNCTION gz_eight gz_eight_max(gz_eight a, gz_eight b) {
    for (int i = 0; i < GZ_TREE_WIDTH; i++) {
        a[i] = a[i] > b[i] ? a[i] : b[i];
    }
    return a;
}
GZ_LANE_FUNCTION uint32_t gz_eight_above(gz_eight a, gz_eight b) {
    uint32_t bits = 0;
    for (int i = 0; i < GZ_TREE_WIDTH; i++) {
        bits |= (uint32_t)(a[i] > b[i]) << i;
    }
    return bits;
}
#endif

typedef struct gz_eight3 {
    gz_eight x, y, z;
} gz_eight3;

GZ_LANE_FUNCTION gz_eight3 gz_eight3_at(const float rows[3][GZ_TREE_WIDTH]) {
    return (gz_eight3){gz_eight_at(rows[0]), gz_eight_at(rows[1]), gz_eight_at(rows[2])};
}

/* One lane of `rows`, in every lane. */
GZ_LANE_FUNCTION gz_eight3 gz_eight3_of(const float rows[3][GZ_TREE_WIDTH], uint32_t lane) {
    return (gz_eight3){gz_eight_of(rows[0][lane]), gz_eight_of(rows[1][lane]),
                       gz_eight_of(rows[2][lane])};
}

GZ_LANE_FUNCTION void gz_eight3_store(float rows[3][GZ_TREE_WIDTH], gz_eight3 a) {
    *(gz_eight *)rows[0] = a.x;
    *(gz_eight *)rows[1] = a.y;
    *(gz_eight *)rows[2] = a.z;
}

GZ_LANE_FUNCTION gz_eight3 gz_eight3_add(gz_eight3 a, gz_eight3 b) {
    return (gz_eight3){a.x + b.x, a.y + b.y, a.z + b.z};
}
GZ_LANE_FUNCTION gz_eight3 gz_eight3_sub(gz_eight3 a, gz_eight3 b) {
    return (gz_eight3){a.x - b.x, a.y - b.y, a.z - b.z};
}
GZ_LANE_FUNCTION gz_eight3 gz_eight3_halve(gz_eight3 a) {
    return (gz_eight3){a.x * 0.5F, a.y * 0.5F, a.z * 0.5F};
}
GZ_LANE_FUNCTION gz_eight3 gz_eight3_abs(gz_eight3 a) {
    return (gz_eight3){gz_eight_abs(a.x), gz_eight_abs(a.y), gz_eight_abs(a.z)};
}
GZ_LANE_FUNCTION gz_eight3 gz_eight3_max(gz_eight3 a, gz_eight3 b) {
    return (gz_eight3){gz_eight_max(a.x, b.x), gz_eight_max(a.y, b.y), gz_eight_max(a.z, b.z)};
}
GZ_LANE_FUNCTION gz_eight gz_eight3_dot(gz_eight3 a, gz_eight3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
GZ_LANE_FUNCTION gz_eight3 gz_eight3_cross(gz_eight3 a, gz_eight3 b) {
    return (gz_eight3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
GZ_LANE_FUNCTION gz_eight3 gz_eight3_spread(gz_vec3 a) {
    return (gz_eight3){gz_eight_of((float)a.x), gz_eight_of((float)a.y), gz_eight_of((float)a.z)};
}

GZ_LANE_FUNCTION gz_eight3 gz_turned(const gz_eight3 matrix[3], gz_eight3 a) {
    return (gz_eight3){gz_eight3_dot(matrix[0], a), gz_eight3_dot(matrix[1], a),
                       gz_eight3_dot(matrix[2], a)};
}

/* Two vertices side by side, each with a fourth number that is never used. */
GZ_LANE_FUNCTION gz_eight gz_two_vertices(const float *points, uint32_t first, uint32_t second) {
    typedef float four __attribute__((vector_size(16)));
    four low, high;
    memcpy(&low, points + 3 * (size_t)first, sizeof low);
    memcpy(&high, points + 3 * (size_t)second, sizeof high);
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
}

/* From rows that hold lanes i and i + 4, to one row for each axis. */
GZ_LANE_FUNCTION gz_eight3 gz_transpose(const gz_eight rows[4]) {
    const gz_eight xy01 = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const gz_eight xy23 = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
    const gz_eight z01 = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
    const gz_eight z23 = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    return (gz_eight3){__builtin_shufflevector(xy01, xy23, 0, 1, 8, 9, 4, 5, 12, 13),
                       __builtin_shufflevector(xy01, xy23, 2, 3, 10, 11, 6, 7, 14, 15),
                       __builtin_shufflevector(z01, z23, 0, 1, 8, 9, 4, 5, 12, 13)};
}
