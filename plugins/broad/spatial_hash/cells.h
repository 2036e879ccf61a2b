/* A uniform partition of all space, with coarser levels for the boxes that are too large for it. */
#pragma once

#include "common/float4.h"
#include "common/survey.h"

enum {
    LEVEL_BITS = 2, /* A level's cells are four times as wide as those of the one before. */
    TOP_LEVEL = 15, /* It has one cell. */
};

typedef int4 cell;

typedef struct partition {
    float4 origin, scale;
} partition;

/* The cell size that a sample of the boxes says is cheapest. */
partition choose_partition(const graze_box *boxes, size_t count);

/* On level 0. Each number is from 0 to below 2^30; what is further out lies in the last cell. */
static inline cell cell_of(const partition *space, const float *corner) {
    const int32_t half = 1 << 29;
    const float4 bound = (float)(half - 64) + (float4){0};
    const float4 clamped =
        min4(max4((xyz_of(corner) - space->origin) * space->scale, -bound), bound);
    return __builtin_convertvector(clamped, int4) + half;
}

/* The cells of a box, of which there are at most two each way on its own level and above. */
typedef struct footprint {
    cell first;
    unsigned spills; /* A bit for each axis on which it goes on into the next cell. */
} footprint;

static inline footprint footprint_of(const partition *space, const graze_box *box, unsigned level) {
    const int shift = (int)level * LEVEL_BITS;
    const cell first = cell_of(space, box->min) >> shift;
    const cell more = (cell_of(space, box->max) >> shift) - first;
    return (footprint){first, (unsigned)(more[0] | more[1] << 1 | more[2] << 2)};
}

static inline unsigned level_of(const partition *space, const graze_box *box) {
    cell first = cell_of(space, box->min), last = cell_of(space, box->max);
    for (unsigned level = 0;; level++, first >>= LEVEL_BITS, last >>= LEVEL_BITS) {
        const cell more = last - first;
        if ((more[0] | more[1] | more[2]) < 2) {
            return level;
        }
    }
}

/* The hash of Teschner et al. (2003), on blocks of 4 x 4 x 4 cells, with the cell's place in its
 * block as the low bits. Two cells of equal hash are thus too far apart to hold boxes that touch,
 * and a collision costs time but never repeats a pair. `marks` picks a cell of the footprint. */
static inline uint32_t hash_of(const footprint *cells, unsigned marks) {
    const uint32_t x = (uint32_t)cells->first[0] + (marks & 1);
    const uint32_t y = (uint32_t)cells->first[1] + (marks >> 1 & 1);
    const uint32_t z = (uint32_t)cells->first[2] + (marks >> 2);
    const uint32_t block = (x >> 2) * 73856093U ^ (y >> 2) * 19349663U ^ (z >> 2) * 83492791U;
    const uint32_t mixed = (uint32_t)(block * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    return (mixed << 6) | (x & 3) << 4 | (y & 3) << 2 | (z & 3);
}
