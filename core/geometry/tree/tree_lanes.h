/* Eight floats at once: one for each child of a tree's node. For *.simd.c files. */
#pragma once

#define GZ_FLOAT_LANES
#define GZ_LANES 8
#include "base/lanes.h"
#include "geometry/tree/tree_kernels.h"

GZ_INLINE gz_lanes gz_load_aligned(const float *aligned) {
    return *(const gz_lanes *)aligned;
}

/* A bit for each lane where a > b. The intrinsic keeps AVX-512 from going through a mask register.
 */
GZ_INLINE uint32_t gz_bits_above(gz_lanes a, gz_lanes b) {
#if GRAZE_SIMD_LEVEL > 0
    return gz_mask_bits((gz_mask)_mm256_cmp_ps(a, b, _CMP_GT_OQ));
#else
    return gz_mask_bits(a > b);
#endif
}

GZ_INLINE gz_lanes3 gz_load_rows(const float rows[3][GZ_TREE_WIDTH]) {
    return (gz_lanes3){gz_load_aligned(rows[0]), gz_load_aligned(rows[1]),
                       gz_load_aligned(rows[2])};
}

/* One lane of `rows`, in every lane. */
GZ_INLINE gz_lanes3 gz_splat_lane(const float rows[3][GZ_TREE_WIDTH], uint32_t lane) {
    return (gz_lanes3){gz_splat(rows[0][lane]), gz_splat(rows[1][lane]), gz_splat(rows[2][lane])};
}

GZ_INLINE void gz_store_rows(float rows[3][GZ_TREE_WIDTH], gz_lanes3 a) {
    *(gz_lanes *)rows[0] = a.x;
    *(gz_lanes *)rows[1] = a.y;
    *(gz_lanes *)rows[2] = a.z;
}

GZ_INLINE gz_lanes3 gz_halve3(gz_lanes3 a) {
    return (gz_lanes3){a.x * 0.5F, a.y * 0.5F, a.z * 0.5F};
}
GZ_INLINE gz_lanes3 gz_abs3(gz_lanes3 a) {
    return (gz_lanes3){gz_lanes_abs(a.x), gz_lanes_abs(a.y), gz_lanes_abs(a.z)};
}
GZ_INLINE gz_lanes3 gz_max3(gz_lanes3 a, gz_lanes3 b) {
    return (gz_lanes3){gz_lanes_max(a.x, b.x), gz_lanes_max(a.y, b.y), gz_lanes_max(a.z, b.z)};
}

/* Two vertices side by side, each with a fourth number that is never used. */
GZ_INLINE gz_lanes gz_two_vertices(const float *points, uint32_t first, uint32_t second) {
    typedef float four __attribute__((vector_size(16)));
    four low, high;
    memcpy(&low, points + 3 * (size_t)first, sizeof low);
    memcpy(&high, points + 3 * (size_t)second, sizeof high);
    return __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
}

/* From rows that hold lanes i and i + 4, to one row for each axis. */
GZ_INLINE gz_lanes3 gz_transpose(const gz_lanes rows[4]) {
    const gz_lanes xy01 = __builtin_shufflevector(rows[0], rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
    const gz_lanes xy23 = __builtin_shufflevector(rows[2], rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
    const gz_lanes z01 = __builtin_shufflevector(rows[0], rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
    const gz_lanes z23 = __builtin_shufflevector(rows[2], rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
    return (gz_lanes3){__builtin_shufflevector(xy01, xy23, 0, 1, 8, 9, 4, 5, 12, 13),
                       __builtin_shufflevector(xy01, xy23, 2, 3, 10, 11, 6, 7, 14, 15),
                       __builtin_shufflevector(z01, z23, 0, 1, 8, 9, 4, 5, 12, 13)};
}
