#include "geometry/tree/tree_cast.h"
#include "geometry/tree/tree_lanes.h"

#include <float.h>

typedef uint32_t words __attribute__((vector_size(32)));

/* For each set of lanes, their numbers in rising order, four bits to each. */
#define LANE(set, i) (((set) >> (i)&1U) * (i) << 4 * __builtin_popcount((set) & ((1U << (i)) - 1)))
#define LANES(s)                                                                                   \
    (LANE(s, 1) | LANE(s, 2) | LANE(s, 3) | LANE(s, 4) | LANE(s, 5) | LANE(s, 6) | LANE(s, 7))
#define SETS_4(s) LANES(s), LANES((s) + 1), LANES((s) + 2), LANES((s) + 3)
#define SETS_16(s) SETS_4(s), SETS_4((s) + 4), SETS_4((s) + 8), SETS_4((s) + 12)
#define SETS_64(s) SETS_16(s), SETS_16((s) + 16), SETS_16((s) + 32), SETS_16((s) + 48)
static const uint32_t lanes_of[256] = {SETS_64(0U), SETS_64(64U), SETS_64(128U), SETS_64(192U)};

GZ_INLINE words list_lanes(uint32_t set) {
    return (lanes_of[set] + (words){0}) >> (words){0, 4, 8, 12, 16, 20, 24, 28} & 7;
}

/* Of numbers that are not negative. Their last three bits give way to the lane's number. */
GZ_INLINE uint32_t least_lane(gz_lanes values) {
    gz_lanes keys = (gz_lanes)(((words)values & ~7U) | (words){0, 1, 2, 3, 4, 5, 6, 7});
    keys = gz_lanes_min(keys, __builtin_shufflevector(keys, keys, 4, 5, 6, 7, 0, 1, 2, 3));
    keys = gz_lanes_min(keys, __builtin_shufflevector(keys, keys, 2, 3, 0, 1, 6, 7, 4, 5));
    keys = gz_lanes_min(keys, __builtin_shufflevector(keys, keys, 1, 0, 3, 2, 5, 4, 7, 6));
    return ((words)keys)[0] & 7;
}

/* The slab test. Gives the fraction at which the ray enters each box, or FLT_MAX. */
GZ_INLINE uint32_t meet_boxes(const gz_wave_ray *ray, float limit, gz_lanes *entries) {
    gz_lanes in = gz_splat(0), out = gz_splat(limit);
    GZ_UNROLLED for (int axis = 0; axis < 3; axis++) {
        const float inverse = ray->inverse[axis];
        const gz_lanes a = (gz_load_aligned(ray->pack->min[axis]) - ray->low[axis]) * inverse;
        const gz_lanes b = (gz_load_aligned(ray->pack->max[axis]) - ray->high[axis]) * inverse;
        in = gz_lanes_max(gz_lanes_min(a, b), in);
        out = gz_lanes_min(gz_lanes_max(a, b), out);
    }
    const gz_mask met = in <= out;
    *entries = gz_select(met, in, gz_splat(FLT_MAX));
    return gz_mask_bits(met);
}

/* Takes the ray's top entry, and pushes the children that it meets with the nearest last, or lists
 * them if they are elements. Both are written, and only one of the two counts moves. */
GZ_INLINE uint32_t advance_ray(gz_wave *wave, uint32_t index, const float *limits, uint32_t found) {
    const uint32_t pack_bits = (1U << GZ_WAVE_LEVEL_SHIFT) - 1;
    gz_wave_ray *ray = &wave->rays[index];
    const gz_tree *tree = ray->tree;
    uint32_t top = ray->top;
    const uint32_t level = ray->stack[top] >> GZ_WAVE_LEVEL_SHIFT;
    const uint32_t first = (ray->stack[top] & pack_bits) * GZ_TREE_WIDTH;
    const uint32_t left = tree->levels[level].lanes - first;
    gz_lanes entries;
    uint32_t met = meet_boxes(ray, limits[ray->owner], &entries);
    if (__builtin_expect(left < GZ_TREE_WIDTH, 0)) {
        met &= (1U << left) - 1;
        entries = gz_select((words){0, 1, 2, 3, 4, 5, 6, 7} < left, entries, gz_splat(FLT_MAX));
    }
    const uint32_t count = (uint32_t)__builtin_popcount(met), nearest = least_lane(entries);
    const uint32_t inner = -(uint32_t)(level != 0);
    const uint32_t base = ((level - 1) << GZ_WAVE_LEVEL_SHIFT & inner) + first;
    const words children = list_lanes(met & ~(1U << nearest & inner)) + base;
    const words finders = index + (words){0};
    memcpy(wave->elements + found, &children, sizeof children);
    memcpy(wave->finders + found, &finders, sizeof finders);
    memcpy(ray->stack + top, &children, sizeof children);
    const uint32_t pushed = count & inner;
    ray->stack[top + pushed - (pushed != 0)] = base + nearest;
    ray->top = top = top + pushed - 1;

    const uint32_t next = ray->stack[top];
    ray->pack = tree->boxes + tree->levels[next >> GZ_WAVE_LEVEL_SHIFT].first + (next & pack_bits);
    GZ_UNROLLED for (size_t line = 0; line < sizeof *ray->pack; line += 64) {
        __builtin_prefetch((const char *)ray->pack + line);
    }
    return found + count - pushed;
}

uint32_t GZ_KERNEL(gz_wave_advance)(gz_wave *wave, const float *limits) {
    uint32_t found = 0, active = wave->active_count;
    while (active && !found) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < active; i++) {
            const uint32_t index = wave->active[kept] = wave->active[i];
            found = advance_ray(wave, index, limits, found);
            kept += wave->rays[index].top != 0;
        }
        active = kept;
    }
    wave->active_count = active;
    for (uint32_t i = 0; i < found; i++) {
        wave->elements[i] = wave->rays[wave->finders[i]].tree->order[wave->elements[i]];
    }
    return found;
}
