/* Where the rays of a wave start in their trees. For tree_cast.simd.c. */
#pragma once

#include "geometry/tree/tree_cast.h"
#include "geometry/tree/tree_lanes.h"

static const uint32_t pack_bits = (1U << GZ_WAVE_LEVEL_SHIFT) - 1;

GZ_INLINE void look_ahead(gz_wave_ray *ray) {
    const gz_tree_level *level = &ray->tree->levels[ray->entry >> GZ_WAVE_LEVEL_SHIFT];
    const uint32_t pack = ray->entry & pack_bits;
    ray->pack = ray->tree->boxes + level->first + pack;
    ray->lanes_left = (int32_t)(level->lanes - pack * GZ_TREE_WIDTH);
    GZ_UNROLLED for (size_t line = 0; line < sizeof *ray->pack; line += 64) {
        __builtin_prefetch((const char *)ray->pack + line);
    }
}

enum {
    BEAM_RAYS = 8,
    BEAM_ENTRIES = 8 /* Past this, the rays are quicker alone. */
};

/* What holds several rays whose vectors have the same signs: for the sides of entry and of exit,
 * the start and the reciprocal that give the widest span. */
typedef struct beam {
    float from[2][3], back[2][3];
} beam;

typedef struct beam_entry {
    uint32_t entry;
    float fraction;
} beam_entry;

/* Judged by the first ray and the last. A wrong guess costs only time. */
GZ_INLINE bool look_alike(const gz_wave_ray *a, const gz_wave_ray *b) {
    float length = 0, turn = 0, shift = 0;
    GZ_UNROLLED for (int axis = 0; axis < 3; axis++) {
        length += fabsf(1 / a->back[axis]);
        turn += fabsf(1 / a->back[axis] - 1 / b->back[axis]);
        shift += fabsf(a->from[0][axis] - b->from[0][axis]);
    }
    return turn < length / 8 && shift < a->tree->magnitude / 16;
}

GZ_INLINE bool make_beam(const gz_wave_ray *rays, beam *made) {
    if (!look_alike(&rays[0], &rays[BEAM_RAYS - 1])) {
        return false;
    }
    for (int i = 1; i < BEAM_RAYS; i++) {
        if (rays[i].tree != rays->tree || memcmp(rays[i].rows[0], rays->rows[0], 3) != 0) {
            return false;
        }
    }
    GZ_UNROLLED for (int axis = 0; axis < 3; axis++) {
        const float way = copysignf(1, -rays->back[axis]);
        float ahead = -INFINITY, behind = INFINITY, least = INFINITY, most = 0;
        GZ_UNROLLED for (int i = 0; i < BEAM_RAYS; i++) {
            const float in = way * rays[i].from[0][axis], out = way * rays[i].from[1][axis];
            const float rate = fabsf(rays[i].back[axis]);
            ahead = in > ahead ? in : ahead;
            behind = out < behind ? out : behind;
            least = rate < least ? rate : least;
            most = rate > most ? rate : most;
        }
        made->from[0][axis] = way * ahead;
        made->from[1][axis] = way * behind;
        made->back[0][axis] = -way * least;
        made->back[1][axis] = -way * most;
    }
    return true;
}

/* Lists the children of the entries that the beam meets, and stops if they are too many. */
GZ_INLINE uint32_t open_entries(const beam *self, const gz_wave_ray *first,
                                const beam_entry *entries, uint32_t count, beam_entry *children) {
    const uint32_t level = entries->entry >> GZ_WAVE_LEVEL_SHIFT;
    const gz_tree_level *own = &first->tree->levels[level];
    uint32_t listed = 0;
    for (uint32_t i = 0; i < count && listed <= BEAM_ENTRIES; i++) {
        const uint32_t pack = entries[i].entry & pack_bits;
        const float *rows = (const float *)&first->tree->boxes[own->first + pack];
        gz_lanes in = gz_splat(0), out = gz_splat(1);
        GZ_UNROLLED for (int axis = 0; axis < 3; axis++) {
            in = gz_lanes_max((self->from[0][axis] - gz_load_aligned(rows + first->rows[0][axis])) *
                                  self->back[0][axis],
                              in);
            out =
                gz_lanes_min((self->from[1][axis] - gz_load_aligned(rows + first->rows[1][axis])) *
                                 self->back[1][axis],
                             out);
        }
        for (uint32_t met = ~gz_bits_above(in, out) & gz_live_lanes(own, pack); met;
             met &= met - 1) {
            const uint32_t lane = (uint32_t)__builtin_ctz(met);
            children[listed++] = (beam_entry){
                (level - 1) << GZ_WAVE_LEVEL_SHIFT | (pack * GZ_TREE_WIDTH + lane), in[lane]};
        }
    }
    return listed;
}

/* Rays that run side by side, as a sensor's do, go down the tree together for as long as they meet
 * few boxes (Reshetov, Soupikov and Hurley, Multi-level ray tracing algorithm, 2005). Returns false
 * if they meet none. */
static inline bool share_descent(gz_wave_ray *rays) {
    beam whole;
    if (rays->entry <= pack_bits || !make_beam(rays, &whole)) {
        return true;
    }
    beam_entry lists[2][BEAM_ENTRIES + GZ_TREE_WIDTH], *entries = lists[0];
    uint32_t count = 1;
    for (entries[0] = (beam_entry){rays->entry, 0}; entries->entry > pack_bits;) {
        beam_entry *children = lists[entries == lists[0]];
        const uint32_t listed = open_entries(&whole, rays, entries, count, children);
        if (!listed) {
            return false;
        }
        if (listed > BEAM_ENTRIES) {
            break;
        }
        entries = children;
        count = listed;
    }
    uint32_t sorted[BEAM_ENTRIES] = {0}; /* The nearest last. */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = 0;
        for (uint32_t k = 0; k < count; k++) {
            place += (entries[k].fraction > entries[i].fraction) |
                     ((entries[k].fraction == entries[i].fraction) & (k < i));
        }
        sorted[place] = entries[i].entry;
    }
    for (gz_wave_ray *ray = rays; ray < rays + BEAM_RAYS; ray++) {
        memcpy(ray->stack + 1, sorted, sizeof sorted);
        ray->top = count - 1;
        ray->entry = sorted[count - 1];
        look_ahead(ray);
    }
    return true;
}
