#include "geometry/tree/tree_nearest.h"
#include "geometry/tree/tree_lanes.h"

/* Of the coordinates: what rounding to single precision can add to a bound. */
static const double rounding_share = 0x1p-19;
/* Lengths outside this range cannot be squared in single precision. */
static const double shortest = 1e-18, longest = 1e18;

/* One lane of each tree. A level equal to a tree's depth stands for all of it. */
typedef struct pairing {
    float bound;
    uint32_t lanes[2];
    uint8_t levels[2];
} pairing;

typedef struct centred_box {
    float centre[3], half[3];
} centred_box;

/* Takes one tree's frame to the other's. */
typedef struct motion {
    float turn[3][3], spread[3][3], shift[3]; /* `spread` is `turn` without its signs. */
} motion;

GZ_INLINE motion motion_of(gz_mat3 turn, gz_vec3 shift) {
    motion made;
    GZ_UNROLLED for (int i = 0; i < 3; i++) {
        made.shift[i] = (float)gz_axis(shift, i);
        GZ_UNROLLED for (int k = 0; k < 3; k++) {
            made.turn[i][k] = (float)gz_axis(turn.row[i], k);
            made.spread[i][k] = fabsf(made.turn[i][k]);
        }
    }
    return made;
}

GZ_INLINE centred_box box_at(const gz_tree *tree, uint32_t level, uint32_t lane) {
    const gz_box_pack *pack = tree->boxes + tree->levels[level].first + lane / GZ_TREE_WIDTH;
    centred_box box;
    GZ_UNROLLED for (int k = 0; k < 3; k++) {
        const float min = pack->min[k][lane % GZ_TREE_WIDTH],
                    max = pack->max[k][lane % GZ_TREE_WIDTH];
        box.centre[k] = 0.5F * (min + max);
        box.half[k] = 0.5F * (max - min);
    }
    return box;
}

GZ_INLINE float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Lower bounds of the signed distance from a box to each of a pack's: the gaps along the axes of
 * either, their sums where the boxes are apart, and the gap along the line between the centres. */
GZ_INLINE gz_lanes bound_gaps(const centred_box *box, const motion *to_pack,
                              const gz_box_pack *pack) {
    const gz_lanes zero = gz_splat(0);
    gz_lanes between[3], half[3], widest = gz_splat(-INFINITY);
    gz_lanes apart[2] = {zero, zero}, squared = zero, radii = zero;
    GZ_UNROLLED for (int k = 0; k < 3; k++) {
        const gz_lanes min = gz_load_aligned(pack->min[k]), max = gz_load_aligned(pack->max[k]);
        half[k] = (max - min) * 0.5F;
        between[k] = min + half[k] - (dot(to_pack->turn[k], box->centre) + to_pack->shift[k]);
        const gz_lanes offset = gz_lanes_abs(between[k]);
        const gz_lanes gap = offset - half[k] - dot(to_pack->spread[k], box->half);
        widest = gz_lanes_max(gap, widest);
        apart[0] += gz_lanes_max(gap, zero) * gap;
        squared += offset * offset;
        radii += offset * half[k];
    }
    GZ_UNROLLED for (int k = 0; k < 3; k++) {
        const float(*turn)[3] = to_pack->turn, (*spread)[3] = to_pack->spread;
        const gz_lanes offset = gz_lanes_abs(between[0] * turn[0][k] + between[1] * turn[1][k] +
                                             between[2] * turn[2][k]);
        const gz_lanes gap =
            offset - box->half[k] -
            (half[0] * spread[0][k] + half[1] * spread[1][k] + half[2] * spread[2][k]);
        widest = gz_lanes_max(gap, widest);
        apart[1] += gz_lanes_max(gap, zero) * gap;
        radii += offset * box->half[k];
    }
    const gz_lanes sides =
        gz_select(widest > zero, gz_lanes_sqrt(gz_lanes_max(apart[0], apart[1])), widest);
    return gz_lanes_max((squared - radii) / gz_lanes_sqrt(squared + (float)(shortest * shortest)),
                        sides);
}

static double largest(gz_vec3 a) {
    return gz_max(fabs(a.x), gz_max(fabs(a.y), fabs(a.z)));
}

/* Keeps the new entries in falling order, so that the nearest is on top. */
GZ_INLINE size_t push(pairing *stack, size_t floor, size_t top, pairing added) {
    size_t at = top;
    for (; at > floor && stack[at - 1].bound < added.bound; at--) {
        stack[at] = stack[at - 1];
    }
    stack[at] = added;
    return top + 1;
}

bool GZ_KERNEL(gz_tree_find_nearest)(const gz_nearest_search *search) {
    const gz_tree *trees[2] = {search->a, search->b};
    const gz_aabb all = search->box;
    const double magnitude =
        gz_max(largest(all.min), largest(all.max)) + largest(search->shift) + trees[1]->magnitude;
    const double slack =
        magnitude < longest ? search->rounding + rounding_share * magnitude + shortest : INFINITY;
    motion motions[2]; /* Into each tree's frame. */
    motions[1] = motion_of(search->turn, search->shift);
    if (trees[0]) {
        const gz_mat3 back = gz_mat3_transpose(search->turn);
        motions[0] = motion_of(back, gz_neg(gz_mat3_apply(back, search->shift)));
    }
    centred_box whole;
    GZ_UNROLLED for (int k = 0; k < 3; k++) {
        whole.centre[k] = (float)(0.5 * (gz_axis(all.min, k) + gz_axis(all.max, k)));
        whole.half[k] = (float)(0.5 * (gz_axis(all.max, k) - gz_axis(all.min, k)));
    }
    const uint32_t depths[2] = {trees[0] ? trees[0]->depth : 0, trees[1]->depth};
    pairing stack[2 * GZ_TREE_LEVELS * GZ_TREE_WIDTH];
    stack[0] = (pairing){-INFINITY, {0, 0}, {(uint8_t)depths[0], (uint8_t)depths[1]}};
    for (size_t top = 1; top;) {
        pairing pair = stack[--top];
        const float limit = (float)(*search->reach + slack);
        if (pair.bound > limit) {
            continue;
        }
        if (!pair.levels[0] && !pair.levels[1]) {
            if (!search->visit(search->context, trees[0] ? trees[0]->order[pair.lanes[0]] : 0,
                               trees[1]->order[pair.lanes[1]])) {
                return false;
            }
            continue;
        }
        /* The larger of the two is opened. */
        centred_box box =
            pair.levels[0] < depths[0] ? box_at(trees[0], pair.levels[0], pair.lanes[0]) : whole;
        int side = 1;
        if (pair.levels[0] && pair.levels[1] < depths[1]) {
            const centred_box other = box_at(trees[1], pair.levels[1], pair.lanes[1]);
            side = pair.levels[1] && dot(other.half, other.half) > dot(box.half, box.half);
            box = side ? box : other;
        }
        const gz_tree_level *level = &trees[side]->levels[--pair.levels[side]];
        const uint32_t first = pair.lanes[side] * GZ_TREE_WIDTH, left = level->lanes - first;
        const gz_lanes bounds =
            bound_gaps(&box, &motions[side], trees[side]->boxes + level->first + pair.lanes[side]);
        uint32_t near = ~gz_bits_above(bounds, gz_splat(limit)) &
                        ((1U << (left < GZ_TREE_WIDTH ? left : GZ_TREE_WIDTH)) - 1);
        for (const size_t floor = top; near; near &= near - 1) {
            const int lane = __builtin_ctz(near);
            pair.bound = bounds[lane];
            pair.lanes[side] = first + (uint32_t)lane;
            top = push(stack, floor, top, pair);
        }
    }
    return true;
}
