#include "geometry/tree/tree_beam.h"

typedef uint32_t words __attribute__((vector_size(32)));

typedef int32_t integers __attribute__((vector_size(32)));

/* For each set of lanes, their numbers in rising order, a byte to each. */
#define LANE(set, i)                                                                               \
    ((uint64_t)((set) >> (i)&1U) * (i) << 8 * __builtin_popcount((set) & ((1U << (i)) - 1)))
#define LANES(s)                                                                                   \
    (LANE(s, 1) | LANE(s, 2) | LANE(s, 3) | LANE(s, 4) | LANE(s, 5) | LANE(s, 6) | LANE(s, 7))
#define SETS_4(s) LANES(s), LANES((s) + 1), LANES((s) + 2), LANES((s) + 3)
#define SETS_16(s) SETS_4(s), SETS_4((s) + 4), SETS_4((s) + 8), SETS_4((s) + 12)
#define SETS_64(s) SETS_16(s), SETS_16((s) + 16), SETS_16((s) + 32), SETS_16((s) + 48)
static const uint64_t lanes_of[256] = {SETS_64(0U), SETS_64(64U), SETS_64(128U), SETS_64(192U)};

GZ_INLINE words list_lanes(uint32_t set) {
#if GRAZE_SIMD_LEVEL > 0
    return (words)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)&lanes_of[set]));
#else
    words lanes;
    for (int i = 0; i < GZ_TREE_WIDTH; i++) {
        lanes[i] = lanes_of[set] >> 8 * i & 7;
    }
    return lanes;
#endif
}

/* The lane that is entered first among those that are not missed, to about three digits. */
GZ_INLINE uint32_t nearest_lane(gz_lanes entries, gz_mask missed) {
    const words keys = ((words)entries | (words)missed) >> 16;
#if GRAZE_SIMD_LEVEL > 0
    const __m256i wide = (__m256i)keys;
    const __m128i narrow =
        _mm_packus_epi32(_mm256_castsi256_si128(wide), _mm256_extracti128_si256(wide, 1));
    return (uint32_t)_mm_cvtsi128_si32(_mm_minpos_epu16(narrow)) >> 16;
#else
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < GZ_TREE_WIDTH; i++) {
        nearest = keys[i] < keys[nearest] ? i : nearest;
    }
    return nearest;
#endif
}

/* The slab test. Gives the fraction at which the ray enters each box. */
GZ_INLINE gz_mask miss_boxes(const gz_wave_ray *ray, float limit, gz_lanes *entries) {
    gz_lanes crossings[2][3];
    GZ_UNROLLED for (int axis = 0; axis < 3; axis++) {
        GZ_UNROLLED for (int side = 0; side < 2; side++) {
            const float *row = (const float *)ray->pack + ray->rows[side][axis];
            crossings[side][axis] =
                (ray->from[side][axis] - gz_load_aligned(row)) * ray->back[axis];
        }
    }
    const gz_lanes *in = crossings[0], *out = crossings[1];
    *entries = gz_lanes_max(gz_lanes_max(in[0], in[1]), gz_lanes_max(in[2], gz_splat(0)));
    return *entries >
           gz_lanes_min(gz_lanes_min(out[0], out[1]), gz_lanes_min(out[2], gz_splat(limit)));
}

/* A bit for each child of the ray's entry that it meets, and above those the nearest's lane. */
GZ_INLINE uint32_t test_ray(const gz_wave_ray *ray, const float *limits) {
    gz_lanes entries;
    const gz_mask missed = miss_boxes(ray, limits[ray->owner], &entries) |
                           ((integers){1, 2, 3, 4, 5, 6, 7, 8} > ray->lanes_left);
    return (gz_mask_bits(missed) ^ 0xFF) | nearest_lane(entries, missed) << GZ_TREE_WIDTH;
}

/* Goes on to the nearest child that the ray met, and stacks the others. */
GZ_INLINE void descend(gz_wave_ray *ray, uint32_t result) {
    const uint32_t met = result & 0xFF, nearest = result >> GZ_TREE_WIDTH, entry = ray->entry;
    const uint32_t base =
        (entry & ~pack_bits) - (pack_bits + 1) + (entry & pack_bits) * GZ_TREE_WIDTH;
    const uint32_t others = met & ~(1U << nearest), top = ray->top;
    const words children = list_lanes(others) + base;
    memcpy(ray->stack + top + 1, &children, sizeof children);
    ray->top = top + (uint32_t)__builtin_popcount(others);
    ray->entry = base + nearest;
}

/* The compiler would otherwise work the address out again for each field. */
GZ_INLINE gz_wave_ray *ray_at(gz_wave *wave, uint32_t index) {
    gz_wave_ray *ray = &wave->rays[index];
    __asm__("" : "+r"(ray));
    return ray;
}

/* Each loop does one thing to the rays that need it, so none has a branch, and no store's address
 * waits for a test. */
static uint32_t run_round(gz_wave *wave, const float *limits) {
    uint32_t results[GZ_WAVE_RAYS]; /* Each with its ray's number above it. */
    const uint32_t active = wave->active_count, ray_shift = 16, leaf_shift = 15;
    for (uint32_t i = 0; i < active; i++) {
        const gz_wave_ray *ray = ray_at(wave, wave->active[i]);
        results[i] = test_ray(ray, limits) | wave->active[i] << ray_shift |
                     (uint32_t)(ray->entry <= pack_bits) << leaf_shift;
    }
    uint32_t descending[GZ_WAVE_RAYS], returning[GZ_WAVE_RAYS], finding[GZ_WAVE_RAYS];
    uint32_t descents = 0, finds = 0;
    for (uint32_t i = 0; i < active; i++) {
        const uint32_t result = results[i], met = (result & 0xFF) != 0,
                       leaf = result >> leaf_shift & 1;
        descending[descents] = returning[i - descents] = finding[finds] = result;
        descents += met & ~leaf;
        finds += met & leaf;
    }
    uint32_t found = 0, kept = descents;
    for (uint32_t i = 0; i < finds; i++) {
        const uint32_t index = finding[i] >> ray_shift, met = finding[i] & 0xFF;
        const words lanes = list_lanes(met) + wave->rays[index].entry * GZ_TREE_WIDTH;
        const words finders = index + (words){0};
        memcpy(wave->elements + found, &lanes, sizeof lanes);
        memcpy(wave->finders + found, &finders, sizeof finders);
        found += (uint32_t)__builtin_popcount(met);
    }
    for (uint32_t i = 0; i < descents; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all were listed. */
        gz_wave_ray *ray = ray_at(wave, wave->active[i] = descending[i] >> ray_shift);
        descend(ray, descending[i] & 0xFFFF);
        look_ahead(ray);
    }
    for (uint32_t i = 0; i < active - descents; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all were listed. */
        gz_wave_ray *ray = ray_at(wave, wave->active[kept] = returning[i] >> ray_shift);
        kept += ray->top != 0;
        ray->entry = ray->stack[ray->top--];
        look_ahead(ray);
    }
    wave->active_count = kept;
    return found;
}

static void launch(gz_wave *wave) {
    wave->active_count = 0;
    for (uint32_t first = 0; first < wave->count; first += BEAM_RAYS) {
        if (first + BEAM_RAYS > wave->count || share_descent(&wave->rays[first])) {
            for (uint32_t i = first; i < first + BEAM_RAYS && i < wave->count; i++) {
                wave->active[wave->active_count++] = i;
            }
        }
    }
    wave->launched = true;
}

uint32_t GZ_KERNEL(gz_wave_advance)(gz_wave *wave, const float *limits) {
    if (wave->active_count && !wave->launched) {
        launch(wave);
    }
    uint32_t found = 0;
    while (wave->active_count && !found) {
        found = run_round(wave, limits);
    }
    for (uint32_t i = 0; i < found; i++) {
        wave->elements[i] = wave->rays[wave->finders[i]].tree->order[wave->elements[i]];
    }
    return found;
}
