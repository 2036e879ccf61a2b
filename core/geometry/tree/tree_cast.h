/* Many rays, or boxes that move along rays, on their way through trees.
 *
 * They advance in rounds, each by one node, so that no branch depends on a ray and a node is on its
 * way from memory while the other rays work. It needs no coherence of the rays. */
#pragma once

#include "geometry/ray/ray.h"
#include "geometry/tree/tree.h"

enum {
    GZ_WAVE_RAYS = 128,
    GZ_WAVE_FINDS = GZ_WAVE_RAYS * GZ_TREE_WIDTH,
    GZ_WAVE_LEVEL_SHIFT = 28, /* An entry of a stack is a level, and below it a pack. */
};

typedef struct gz_wave_ray {
    /* For the sides of a box by which it enters, and then those by which it leaves: its start,
     * moved by its own half width, and where a pack holds them. */
    _Alignas(64) float from[2][3];
    uint8_t rows[2][3];
    float back[3];  /* Minus the reciprocal of its vector. */
    uint32_t owner; /* Its place among the limits. */
    const gz_tree *tree;
    const gz_box_pack *pack; /* Of `entry`. */
    int32_t lanes_left;      /* Of its level, from that pack on. */
    uint32_t entry, top;     /* The pack that it tests next; the count of those that wait. */
    uint32_t stack[GZ_TREE_WIDTH * GZ_TREE_LEVELS]; /* From 1. */
} gz_wave_ray;

/* Set `count` and `active_count` to 0 to empty it. */
typedef struct gz_wave {
    uint32_t count, active_count;
    bool launched; /* Then no ray may be added until it is emptied. */
    uint32_t active[GZ_WAVE_RAYS];
    gz_wave_ray rays[GZ_WAVE_RAYS];
    /* What the last advance found: rays, and elements whose boxes they meet. */
    uint32_t finders[GZ_WAVE_FINDS + GZ_TREE_WIDTH], elements[GZ_WAVE_FINDS + GZ_TREE_WIDTH];
} gz_wave;

/* Adds a box with these half extents, whose centre follows a ray in the tree's frame. */
static inline __attribute__((always_inline)) void
gz_wave_add(gz_wave *wave, const gz_tree *tree, gz_ray ray, gz_vec3 half, uint32_t owner) {
    /* Eight roundings to single precision, which covers the boxes' own and those of the test. */
    const double rounding = 0x1p-21, shortest = 1e-30;
    const gz_vec3 far = gz_add(gz_abs_each(ray.from), half);
    const double slack =
        rounding * (gz_max(far.x, gz_max(far.y, far.z)) + tree->magnitude) + shortest;
    gz_wave_ray *added = &wave->rays[wave->count];
    _Pragma("GCC unroll 3") for (int axis = 0; axis < 3; axis++) {
        const double along = gz_axis(ray.along, axis), wide = gz_axis(half, axis) + slack;
        const int upper = 3 * GZ_TREE_WIDTH, falls = signbit(along) != 0;
        added->from[0][axis] = (float)(gz_axis(ray.from, axis) + copysign(wide, along));
        added->from[1][axis] = (float)(gz_axis(ray.from, axis) - copysign(wide, along));
        added->rows[0][axis] = (uint8_t)(axis * GZ_TREE_WIDTH + falls * upper);
        added->rows[1][axis] = (uint8_t)(axis * GZ_TREE_WIDTH + upper - falls * upper);
        added->back[axis] = -1 / (float)copysign(gz_max(fabs(along), shortest), along);
    }
    added->owner = owner;
    added->tree = tree;
    added->pack = tree->boxes + tree->levels[tree->depth - 1].first;
    added->lanes_left = (int32_t)tree->levels[tree->depth - 1].lanes;
    added->top = added->stack[0] = 0;
    added->entry = (tree->depth - 1) << GZ_WAVE_LEVEL_SHIFT;
    wave->active_count = ++wave->count;
    wave->launched = false;
}

/* Goes on until it finds elements, and returns how many; 0 once every ray is through. A ray passes
 * over what lies beyond the fraction `limits[owner]`, which may fall between calls. */
GZ_DECLARE_KERNEL(uint32_t, gz_wave_advance, (gz_wave * wave, const float *limits));
