/* Several doubles at once, one for each probe. Lanes never mix, so every level gives the same bits.
 */
#pragma once

#include "nearest.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define LANE_FUNCTION static inline __attribute__((always_inline))

/* EACH_LANE gives an item for each lane, with commas between. */
#if GRAZE_SIMD_LEVEL == 2
#define LANES 8
#define EACH_LANE(item) item(0), item(1), item(2), item(3), item(4), item(5), item(6), item(7)
#elif GRAZE_SIMD_LEVEL == 1
#define LANES 4
#define EACH_LANE(item) item(0), item(1), item(2), item(3)
#else
#define LANES 2
#define EACH_LANE(item) item(0), item(1)
#endif

typedef double lanes __attribute__((vector_size(8 * LANES)));
typedef int64_t lane_flags __attribute__((vector_size(8 * LANES)));

typedef struct lanes3 {
    lanes x, y, z;
} lanes3;

LANE_FUNCTION lanes spread(double x) {
    return x - (lanes){0};
}

LANE_FUNCTION lanes3 spread3(gz_vec3 a) {
    return (lanes3){spread(a.x), spread(a.y), spread(a.z)};
}

LANE_FUNCTION lanes choose(lane_flags condition, lanes yes, lanes no) {
    return (lanes)((condition & (lane_flags)yes) | (~condition & (lane_flags)no));
}

LANE_FUNCTION unsigned lane_bits(lane_flags flags) {
#if GRAZE_SIMD_LEVEL == 2
    return _mm512_movepi64_mask((__m512i)flags);
#elif GRAZE_SIMD_LEVEL == 1
    return (unsigned)_mm256_movemask_pd((__m256d)flags);
#else
    return (unsigned)((flags[0] & 1) | (flags[1] & 2));
#endif
}

LANE_FUNCTION lanes3 minus(lanes3 a, lanes3 b) {
    return (lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

/* a + b * s */
LANE_FUNCTION lanes3 plus_scaled(lanes3 a, lanes3 b, lanes s) {
    return (lanes3){a.x + b.x * s, a.y + b.y * s, a.z + b.z * s};
}

LANE_FUNCTION lanes dot(lanes3 a, lanes3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* Two numbers from every other point, starting at the first, side by side. */
LANE_FUNCTION lanes side_by_side(const double *const *points, int axis) {
#if GRAZE_SIMD_LEVEL == 2
    const __m256d low = _mm256_loadu2_m128d(points[2] + axis, points[0] + axis);
    const __m256d high = _mm256_loadu2_m128d(points[6] + axis, points[4] + axis);
    return _mm512_insertf64x4(_mm512_castpd256_pd512(low), high, 1);
#elif GRAZE_SIMD_LEVEL == 1
    return _mm256_loadu2_m128d(points[2] + axis, points[0] + axis);
#else
    return (lanes){points[0][axis], points[0][axis + 1]};
#endif
}

/* Indices that interleave the first, or the second, of each two numbers of two vectors. */
#define FIRST_OF_TWO(lane) ((lane) / 2 * 2 + (lane) % 2 * LANES)
#define SECOND_OF_TWO(lane) (FIRST_OF_TWO(lane) + 1)

/* One vertex of each lane's probe, in the world. */
LANE_FUNCTION lanes3 gather(const point_source *source, const probe *probes, int which) {
#define POINT_OF(lane) (source->x + source->stride * probes[lane].vertex[which])
    const double *const points[] = {EACH_LANE(POINT_OF)};
    const lanes even_xy = side_by_side(points, 0), odd_xy = side_by_side(points + 1, 0);
    const lanes even_yz = side_by_side(points, 1), odd_yz = side_by_side(points + 1, 1);
    const lanes3 own = {__builtin_shufflevector(even_xy, odd_xy, EACH_LANE(FIRST_OF_TWO)),
                        __builtin_shufflevector(even_xy, odd_xy, EACH_LANE(SECOND_OF_TWO)),
                        __builtin_shufflevector(even_yz, odd_yz, EACH_LANE(SECOND_OF_TWO))};
    if (__builtin_expect(!source->placed, 1)) {
        return own;
    }
    return (lanes3){dot(spread3(source->turn.row[0]), own) + source->shift.x,
                    dot(spread3(source->turn.row[1]), own) + source->shift.y,
                    dot(spread3(source->turn.row[2]), own) + source->shift.z};
}
