/* A quantizer, applied to a box in each lane. For *.simd.c files. */
#pragma once

#include "auto/grid.h"
#include "common/box_lanes.h"

typedef struct interval {
    ints low, high;
} interval;

GZ_INLINE gz_lanes clamped(gz_lanes value, float low, float high) {
    return gz_lanes_min(gz_lanes_max(value, gz_splat(low)), gz_splat(high));
}

/* The image of an interval under the distance to the nearest whole number. Every step is exact. */
GZ_INLINE void fold(gz_lanes *low, gz_lanes *high) {
    const float largest = 0x1p21F, rounder = 0x1.8p23F; /* Adding it leaves no fraction. */
    const gz_lanes from = clamped(*low, -largest, largest), to = clamped(*high, -largest, largest);
    const gz_lanes first = (from + rounder) - rounder, last = (to + rounder) - rounder;
    const gz_lanes a = (gz_lanes)((ints)(from - first) & INT32_MAX);
    const gz_lanes b = (gz_lanes)((ints)(to - last) & INT32_MAX);
    const ints past_half = first < last;
    const ints past_whole =
        ((from <= first) & (first <= to)) | ((from <= last) & (last <= to)) | (first + 1 < last);
    *low = (gz_lanes)((ints)gz_lanes_min(a, b) & ~past_whole);
    *high = gz_lanes_max(gz_lanes_max(a, b), (gz_lanes)(past_half & (ints)gz_splat(0.5F)));
}

GZ_INLINE interval quantize(const quantizer *by, gz_lanes min, gz_lanes max) {
    gz_lanes low = (min - by->start) * by->scale, high = (max - by->start) * by->scale;
    const float last = (float)(int32_t)by->last;
    if (by->folded) {
        fold(&low, &high);
        low *= 2 * (last + 1);
        high *= 2 * (last + 1);
    }
    return (interval){__builtin_convertvector(clamped(low, 0, last), ints),
                      __builtin_convertvector(clamped(high, 0, last), ints)};
}
