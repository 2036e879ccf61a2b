/* Many rays, or boxes that move along rays, on their way through trees.
 *
 * They advance in rounds, each by one node, so that no branch depends on a ray and a node is on its
 * way from memory while the other rays work. It asks no coherence of the rays. */
#pragma once

#include "geometry/ray/ray.h"
#include "geometry/tree/tree.h"

enum {
    GZ_WAVE_RAYS = 128,
    GZ_WAVE_FINDS = GZ_WAVE_RAYS * GZ_TREE_WIDTH,
    GZ_WAVE_LEVEL_SHIFT = 28, /* An entry of a stack is a level, and below it a pack. */
};

typedef struct gz_wave_ray {
    float low[3], high[3]; /* Its start, as the boxes' lower and upper sides are measured from. */
    float inverse[3];
    uint32_t owner; /* Its place among the limits. */
    const gz_tree *tree;
    const gz_box_pack *pack; /* Of the entry at `top`. */
    uint32_t top;            /* Entry 0 is never used. */
    uint32_t stack[GZ_TREE_WIDTH * (GZ_TREE_LEVELS + 1) + 1];
} gz_wave_ray;

/* Set `count` and `active_count` to 0 to empty it. */
typedef struct gz_wave {
    uint32_t count, active_count;
    uint32_t active[GZ_WAVE_RAYS];
    gz_wave_ray rays[GZ_WAVE_RAYS];
    /* What the last advance found: rays, and elements whose boxes they meet. */
    uint32_t finders[GZ_WAVE_FINDS + GZ_TREE_WIDTH], elements[GZ_WAVE_FINDS + GZ_TREE_WIDTH];
} gz_wave;

/* Adds a box with these half extents, whose centre follows a ray in the tree's frame. */
static inline void gz_wave_add(gz_wave *wave, const gz_tree *tree, gz_ray ray, gz_vec3 half,
                               uint32_t owner) {
    /* Eight roundings to single precision, which covers the boxes' own and those of the test. */
    const double rounding = 0x1p-21, shortest = 1e-30;
    const gz_vec3 far = gz_add(gz_abs_each(ray.from), half);
    const double slack =
        rounding * (gz_max(far.x, gz_max(far.y, far.z)) + tree->magnitude) + shortest;
    gz_wave_ray *added = &wave->rays[wave->count];
    _Pragma("GCC unroll 3") for (int axis = 0; axis < 3; axis++) {
        const double along = gz_axis(ray.along, axis), wide = gz_axis(half, axis) + slack;
        added->low[axis] = (float)(gz_axis(ray.from, axis) + wide);
        added->high[axis] = (float)(gz_axis(ray.from, axis) - wide);
        added->inverse[axis] = 1 / (float)copysign(gz_max(fabs(along), shortest), along);
    }
    added->owner = owner;
    added->tree = tree;
    added->pack = tree->boxes + tree->levels[tree->depth - 1].first;
    added->top = 1;
    added->stack[0] = 0;
    added->stack[1] = (tree->depth - 1) << GZ_WAVE_LEVEL_SHIFT;
    wave->active[wave->active_count++] = wave->count++;
}

/* Goes on until it finds elements, and returns how many; 0 once every ray is through. A ray passes
 * over what lies beyond the fraction `limits[owner]`, which may fall between calls. */
GZ_DECLARE_KERNEL(uint32_t, gz_wave_advance, (gz_wave * wave, const float *limits));
