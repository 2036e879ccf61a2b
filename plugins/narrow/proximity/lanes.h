/* Four doubles at once, one for each probe. Lanes never mix, so every level gives the same bits. */
#pragma once

#include "nearest.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define LANE_FUNCTION static inline __attribute__((always_inline))

typedef double lanes __attribute__((vector_size(8 * PROBE_LANES)));
typedef int64_t lane_flags __attribute__((vector_size(8 * PROBE_LANES)));

typedef struct lanes3 {
    lanes x, y, z;
} lanes3;

LANE_FUNCTION lanes spread(double x) {
    return (lanes){x, x, x, x};
}

LANE_FUNCTION lanes3 spread3(gz_vec3 a) {
    return (lanes3){spread(a.x), spread(a.y), spread(a.z)};
}

LANE_FUNCTION lanes choose(lane_flags condition, lanes yes, lanes no) {
    return (lanes)((condition & (lane_flags)yes) | (~condition & (lane_flags)no));
}

LANE_FUNCTION unsigned lane_bits(lane_flags flags) {
#if GRAZE_SIMD_LEVEL > 0
    return (unsigned)_mm256_movemask_pd((__m256d)flags);
#else
    return (unsigned)((flags[0] & 1) | (flags[1] & 2) | (flags[2] & 4) | (flags[3] & 8));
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

LANE_FUNCTION lanes side_by_side(const double *first, const double *second) {
#if GRAZE_SIMD_LEVEL > 0
    return _mm256_loadu2_m128d(second, first);
#else
    return (lanes){first[0], first[1], second[0], second[1]};
#endif
}

/* One vertex of each of four probes, in the world. */
LANE_FUNCTION lanes3 gather(const point_source *source, const probe *probes, int which) {
    const double *p0 = source->x + source->stride * probes[0].vertex[which];
    const double *p1 = source->x + source->stride * probes[1].vertex[which];
    const double *p2 = source->x + source->stride * probes[2].vertex[which];
    const double *p3 = source->x + source->stride * probes[3].vertex[which];
    const lanes xy02 = side_by_side(p0, p2), xy13 = side_by_side(p1, p3);
    const lanes yz02 = side_by_side(p0 + 1, p2 + 1), yz13 = side_by_side(p1 + 1, p3 + 1);
    const lanes3 own = {__builtin_shufflevector(xy02, xy13, 0, 4, 2, 6),
                        __builtin_shufflevector(xy02, xy13, 1, 5, 3, 7),
                        __builtin_shufflevector(yz02, yz13, 1, 5, 3, 7)};
    if (__builtin_expect(!source->placed, 1)) {
        return own;
    }
    return (lanes3){dot(spread3(source->turn.row[0]), own) + source->shift.x,
                    dot(spread3(source->turn.row[1]), own) + source->shift.y,
                    dot(spread3(source->turn.row[2]), own) + source->shift.z};
}
