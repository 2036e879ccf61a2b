/* Between points that lie one by one in memory and a point in each SIMD lane. A point is read and
 * given as four numbers, of which the last means nothing. For *.simd.c files. */
#pragma once

#include "base/lanes.h"

/* A sum's order must not depend on the level, so kernels that add up go by eight lanes at each. */
enum {
    GZ_VECTORS_TO_EIGHT = 8 / GZ_LANES
};

#define GZ_EACH_PART(part)                                                                         \
    GZ_UNROLLED for (size_t(part) = 0; (part) < GZ_VECTORS_TO_EIGHT; (part)++)
#define GZ_MIX __builtin_shufflevector

#if GZ_LANES == 8
GZ_INLINE gz_lanes gz_two_points(const double *first, const double *second) {
    return _mm512_insertf64x4(_mm512_castpd256_pd512(gz_load4(first)), gz_load4(second), 1);
}
#endif

/* Lane i's point starts at numbers[width * places[i * stride]]. */
GZ_INLINE gz_lanes3 gz_gather_points(const double *numbers, size_t width, const uint32_t *places,
                                     size_t stride) {
#define GZ_POINT(lane) (numbers + width * places[(lane)*stride])
#if GZ_LANES == 8
    const gz_lanes a = gz_two_points(GZ_POINT(0), GZ_POINT(2));
    const gz_lanes b = gz_two_points(GZ_POINT(1), GZ_POINT(3));
    const gz_lanes c = gz_two_points(GZ_POINT(4), GZ_POINT(6));
    const gz_lanes d = gz_two_points(GZ_POINT(5), GZ_POINT(7));
    const gz_lanes low_xz = GZ_MIX(a, b, 0, 8, 2, 10, 4, 12, 6, 14);
    const gz_lanes low_y = GZ_MIX(a, b, 1, 9, 3, 11, 5, 13, 7, 15);
    const gz_lanes high_xz = GZ_MIX(c, d, 0, 8, 2, 10, 4, 12, 6, 14);
    const gz_lanes high_y = GZ_MIX(c, d, 1, 9, 3, 11, 5, 13, 7, 15);
    return (gz_lanes3){GZ_MIX(low_xz, high_xz, 0, 1, 4, 5, 8, 9, 12, 13),
                       GZ_MIX(low_y, high_y, 0, 1, 4, 5, 8, 9, 12, 13),
                       GZ_MIX(low_xz, high_xz, 2, 3, 6, 7, 10, 11, 14, 15)};
#elif GZ_LANES == 4
    const gz_lanes even_xy = _mm256_loadu2_m128d(GZ_POINT(2), GZ_POINT(0));
    const gz_lanes odd_xy = _mm256_loadu2_m128d(GZ_POINT(3), GZ_POINT(1));
    const gz_lanes even_z = _mm256_loadu2_m128d(GZ_POINT(2) + 2, GZ_POINT(0) + 2);
    const gz_lanes odd_z = _mm256_loadu2_m128d(GZ_POINT(3) + 2, GZ_POINT(1) + 2);
    return (gz_lanes3){GZ_MIX(even_xy, odd_xy, 0, 4, 2, 6), GZ_MIX(even_xy, odd_xy, 1, 5, 3, 7),
                       GZ_MIX(even_z, odd_z, 0, 4, 2, 6)};
#else
    const double *a = GZ_POINT(0), *b = GZ_POINT(1);
    return (gz_lanes3){{a[0], b[0]}, {a[1], b[1]}, {a[2], b[2]}};
#endif
#undef GZ_POINT
}

GZ_INLINE void gz_split_points(gz_lanes3 v, gz_four points[GZ_LANES]) {
#if GZ_LANES == 8
    const gz_lanes even = GZ_MIX(v.x, v.y, 0, 8, 2, 10, 4, 12, 6, 14);
    const gz_lanes odd = GZ_MIX(v.x, v.y, 1, 9, 3, 11, 5, 13, 7, 15);
    const gz_lanes pairs[4] = {GZ_MIX(even, v.z, 0, 1, 8, 8, 2, 3, 10, 10),
                               GZ_MIX(odd, v.z, 0, 1, 9, 9, 2, 3, 11, 11),
                               GZ_MIX(even, v.z, 4, 5, 12, 12, 6, 7, 14, 14),
                               GZ_MIX(odd, v.z, 4, 5, 13, 13, 6, 7, 15, 15)};
    GZ_UNROLLED for (int i = 0; i < 4; i++) {
        points[i + (i & 2)] = _mm512_castpd512_pd256(pairs[i]);
        points[i + (i & 2) + 2] = _mm512_extractf64x4_pd(pairs[i], 1);
    }
#elif GZ_LANES == 4
    const gz_lanes even = GZ_MIX(v.x, v.y, 0, 4, 2, 6), odd = GZ_MIX(v.x, v.y, 1, 5, 3, 7);
    const gz_lanes odd_z = GZ_MIX(v.z, v.z, 1, 1, 3, 3);
    points[0] = GZ_MIX(even, v.z, 0, 1, 4, 5);
    points[1] = GZ_MIX(odd, odd_z, 0, 1, 4, 5);
    points[2] = GZ_MIX(even, v.z, 2, 3, 6, 7);
    points[3] = GZ_MIX(odd, odd_z, 2, 3, 6, 7);
#else
    points[0] = (gz_four){v.x[0], v.y[0], v.z[0], 0};
    points[1] = (gz_four){v.x[1], v.y[1], v.z[1], 0};
#endif
}

/* Adds lane after lane to the four numbers at sums[places[lane]], which are aligned. */
GZ_INLINE void gz_add_to_fours(double *sums, const uint32_t *places, gz_lanes3 v) {
    /* Else the compiler keeps the addresses of an earlier gather, and spills them. */
    __asm__("" : "+r"(places));
    gz_four points[GZ_LANES];
    gz_split_points(v, points);
    GZ_UNROLLED for (int lane = 0; lane < GZ_LANES; lane++) {
        *(gz_four *)(sums + places[lane]) += points[lane];
    }
}
