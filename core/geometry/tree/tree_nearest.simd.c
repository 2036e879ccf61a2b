#include "geometry/tree/tree_nearest.h"
#include "geometry/tree/tree_lanes.h"

/* Of the coordinates: what rounding to single precision can add to a bound. */
static const double rounding_share = 0x1p-19;
/* Lengths outside this range cannot be squared in single precision. */
static const double shortest = 1e-18, longest = 1e18;

/* A gap of this many half widths is far. */
static const float far_widths = 8;

enum {
    LOW_LEVELS =
        2, /* Up to this sum of levels, a pair's place in a heap costs more than it saves. */
};

/* One lane of each tree. A level equal to a tree's depth stands for all of it. */
typedef struct pairing {
    float bound;
    uint32_t lanes[2];
    uint16_t levels[2];
} pairing;

/* A box in each lane, or the same in all. Row k of `axes` is the direction of `half[k]`. */
typedef struct boxes {
    gz_lanes3 centre, half, axes[3];
} boxes;

/* Takes one tree's frame to the other's. */
typedef struct motion {
    gz_lanes3 turn[3], shift;
} motion;

GZ_INLINE void set_motion(motion *made, gz_mat3 turn, gz_vec3 shift) {
    *made = (motion){{gz_splat3(turn.row[0]), gz_splat3(turn.row[1]), gz_splat3(turn.row[2])},
                     gz_splat3(shift)};
}

GZ_INLINE boxes upright(gz_lanes3 min, gz_lanes3 max) {
    return (boxes){
        gz_halve3(gz_add3(min, max)),
        gz_halve3(gz_sub3(max, min)),
        {gz_splat3(gz_v3(1, 0, 0)), gz_splat3(gz_v3(0, 1, 0)), gz_splat3(gz_v3(0, 0, 1))}};
}

/* One of a tree's boxes, in every lane. */
GZ_INLINE boxes box_at(const gz_tree *tree, const gz_volume_pack *volumes, uint32_t level,
                       uint32_t lane) {
    const uint32_t pack = tree->levels[level].first + lane / GZ_TREE_WIDTH,
                   i = lane % GZ_TREE_WIDTH;
    if (!volumes) {
        return upright(gz_splat_lane(tree->boxes[pack].min, i),
                       gz_splat_lane(tree->boxes[pack].max, i));
    }
    const gz_volume_pack *own = &volumes[pack];
    return (boxes){gz_splat_lane(own->centre, i),
                   gz_splat_lane(own->half, i),
                   {gz_splat_lane(own->axis[0], i), gz_splat_lane(own->axis[1], i),
                    gz_splat_lane(own->axis[2], i)}};
}

GZ_INLINE float width_at(const gz_tree *tree, const gz_volume_pack *volumes, uint32_t level,
                         uint32_t lane) {
    const gz_lanes3 half = box_at(tree, volumes, level, lane).half;
    return gz_dot3(half, half)[0];
}

GZ_INLINE gz_lanes greatest(gz_lanes3 a) {
    return gz_lanes_max(a.x, gz_lanes_max(a.y, a.z));
}

/* A lower bound of the signed distance between two boxes: their gap along the line between their
 * centres, which is given in the axes of each and without signs. */
GZ_INLINE gz_lanes central_gap(gz_lanes3 half_a, gz_lanes3 half_b, gz_lanes3 along_a,
                               gz_lanes3 along_b) {
    const gz_lanes squared = gz_dot3(along_b, along_b);
    const gz_lanes radii = gz_dot3(along_a, half_a) + gz_dot3(along_b, half_b);
    return (squared - radii) / gz_lanes_sqrt(squared + (float)(shortest * shortest));
}

/* Another: the gaps along the axes of either, or their sums where the boxes are apart. Row k of
 * `cosines` is a's axis k in b's axes. */
GZ_INLINE gz_lanes axial_gap(gz_lanes3 half_a, gz_lanes3 half_b, gz_lanes3 along_a,
                             gz_lanes3 along_b, const gz_lanes3 cosines[3]) {
    const gz_lanes3 none = gz_splat3(gz_v3(0, 0, 0));
    const gz_lanes3 spread[3] = {gz_abs3(cosines[0]), gz_abs3(cosines[1]), gz_abs3(cosines[2])};
    const gz_lanes3 a_on_b =
        gz_add3(gz_add3(gz_scale3(spread[0], half_a.x), gz_scale3(spread[1], half_a.y)),
                gz_scale3(spread[2], half_a.z));
    const gz_lanes3 gaps_a = gz_sub3(gz_sub3(along_a, half_a), gz_apply3(spread, half_b));
    const gz_lanes3 gaps_b = gz_sub3(gz_sub3(along_b, half_b), a_on_b);
    const gz_lanes widest = greatest(gz_max3(gaps_a, gaps_b));
    const gz_lanes apart = gz_lanes_max(gz_dot3(gz_max3(gaps_a, none), gaps_a),
                                        gz_dot3(gz_max3(gaps_b, none), gaps_b));
    return gz_select(widest > none.x, gz_lanes_sqrt(apart), widest);
}

GZ_INLINE gz_lanes3 turn_back(const motion *by, gz_lanes3 a) {
    return gz_add3(gz_add3(gz_scale3(by->turn[0], a.x), gz_scale3(by->turn[1], a.y)),
                   gz_scale3(by->turn[2], a.z));
}

/* From a box of the other tree to each of one pack's. */
GZ_INLINE gz_lanes bound_pack(const boxes *box, const motion *to_pack, const gz_tree *tree,
                              const gz_volume_pack *volumes, uint32_t pack, float limit) {
    const gz_volume_pack *oriented = volumes ? &volumes[pack] : NULL;
    const boxes own =
        oriented
            ? (boxes){gz_load_rows(oriented->centre),
                      gz_load_rows(oriented->half),
                      {gz_load_rows(oriented->axis[0]), gz_load_rows(oriented->axis[1]),
                       gz_load_rows(oriented->axis[2])}}
            : upright(gz_load_rows(tree->boxes[pack].min), gz_load_rows(tree->boxes[pack].max));
    const gz_lanes3 offset =
        gz_sub3(own.centre, gz_add3(gz_apply3(to_pack->turn, box->centre), to_pack->shift));
    const gz_lanes3 along_a = gz_abs3(gz_apply3(box->axes, turn_back(to_pack, offset)));
    const gz_lanes3 along_b = gz_abs3(oriented ? gz_apply3(own.axes, offset) : offset);
    const gz_lanes central = central_gap(box->half, own.half, along_a, along_b);
    /* Between boxes that are far apart for their size, no other axis does much better. */
    const gz_lanes far =
        gz_lanes_min(far_widths * (greatest(box->half) + greatest(own.half)), gz_splat(limit));
    if (oriented && gz_bits_above(central, far) == 0xFF) {
        return central;
    }
    gz_lanes3 cosines[3];
    GZ_UNROLLED for (int k = 0; k < 3; k++) {
        cosines[k] = gz_apply3(to_pack->turn, box->axes[k]);
        cosines[k] = oriented ? gz_apply3(own.axes, cosines[k]) : cosines[k];
    }
    return gz_lanes_max(central, axial_gap(box->half, own.half, along_a, along_b, cosines));
}

static double largest(gz_vec3 a) {
    return gz_max(fabs(a.x), gz_max(fabs(a.y), fabs(a.z)));
}

/* The pairs that wait: a heap with the least bound first, and a stack for those near the leaves,
 * or for all while the heap is full. The stack is emptied first, so the search is then depth first,
 * which limits its height. */
typedef struct frontier {
    size_t heaped, stacked;
    pairing heap[1024], stack[2 * GZ_TREE_LEVELS * GZ_TREE_WIDTH];
} frontier;

GZ_INLINE void put(frontier *self, pairing added) {
    if (added.levels[0] + added.levels[1] <= LOW_LEVELS || self->heaped == GZ_COUNT(self->heap)) {
        self->stack[self->stacked++] = added;
        return;
    }
    size_t at = self->heaped++;
    for (; at && added.bound < self->heap[(at - 1) / 2].bound; at = (at - 1) / 2) {
        self->heap[at] = self->heap[(at - 1) / 2];
    }
    self->heap[at] = added;
}

/* False if none is within the limit. */
GZ_INLINE bool take(frontier *self, float limit, pairing *next) {
    while (self->stacked) {
        *next = self->stack[--self->stacked];
        if (next->bound <= limit) {
            return true;
        }
    }
    if (!self->heaped || self->heap[0].bound > limit) {
        return false;
    }
    *next = self->heap[0];
    const pairing last = self->heap[--self->heaped];
    size_t at = 0;
    for (size_t child = 1; child < self->heaped; at = child, child = 2 * at + 1) {
        child += self->heap[child + 1].bound < self->heap[child].bound;
        if (last.bound <= self->heap[child].bound) {
            break;
        }
        self->heap[at] = self->heap[child];
    }
    self->heap[at] = last;
    return true;
}

/* `pair` has the child's levels already. */
GZ_INLINE pairing child_of(pairing pair, int side, int lane, float bound) {
    const uint32_t child = (side ? pair.lanes[1] : pair.lanes[0]) * GZ_TREE_WIDTH + (uint32_t)lane;
    return (pairing){bound,
                     {side ? pair.lanes[0] : child, side ? child : pair.lanes[1]},
                     {pair.levels[0], pair.levels[1]}};
}

/* It dives by the nearest child, which soon gives a reach, and then starts again from the nearest
 * of all that wait. */
bool GZ_KERNEL(gz_tree_find_nearest)(const gz_nearest_search *search) {
    const gz_tree *trees[2] = {search->a, search->b};
    const gz_aabb all = search->box;
    const double magnitude =
        gz_max(largest(all.min), largest(all.max)) + largest(search->shift) + trees[1]->magnitude;
    const double slack =
        magnitude < longest ? search->rounding + rounding_share * magnitude + shortest : INFINITY;
    motion motions[2]; /* Into each tree's frame. */
    set_motion(&motions[1], search->turn, search->shift);
    if (trees[0]) {
        const gz_mat3 back = gz_mat3_transpose(search->turn);
        set_motion(&motions[0], back, gz_neg(gz_mat3_apply(back, search->shift)));
    }
    const gz_volume_pack *const *volumes = search->volumes;
    const uint32_t depths[2] = {trees[0] ? trees[0]->depth : 0, trees[1]->depth};
    frontier waiting;
    waiting.heaped = waiting.stacked = 0;
    pairing pair = {-INFINITY, {0, 0}, {(uint16_t)depths[0], (uint16_t)depths[1]}};
    float limit = (float)(*search->reach + slack);
    for (bool diving = true; diving || take(&waiting, limit, &pair);) {
        if (!pair.levels[0] && !pair.levels[1]) {
            if (!search->visit(search->context, trees[0] ? trees[0]->order[pair.lanes[0]] : 0,
                               trees[1]->order[pair.lanes[1]])) {
                return false;
            }
            limit = (float)(*search->reach + slack);
            diving = false;
            continue;
        }
        /* The larger of the two is opened. */
        const int side = !pair.levels[0] || pair.levels[1] == depths[1] ||
                         (pair.levels[1] && pair.levels[0] < depths[0] &&
                          width_at(trees[1], volumes[1], pair.levels[1], pair.lanes[1]) >
                              width_at(trees[0], volumes[0], pair.levels[0], pair.lanes[0]));
        const uint32_t kept = side ? pair.lanes[0] : pair.lanes[1],
                       opened = side ? pair.lanes[1] : pair.lanes[0];
        const uint32_t kept_level = side ? pair.levels[0] : pair.levels[1];
        const boxes box = kept_level < depths[!side]
                              ? box_at(trees[!side], volumes[!side], kept_level, kept)
                              : upright(gz_splat3(all.min), gz_splat3(all.max));
        pair.levels[0] = (uint16_t)(pair.levels[0] - !side);
        pair.levels[1] = (uint16_t)(pair.levels[1] - side);
        const gz_tree_level *level = &trees[side]->levels[side ? pair.levels[1] : pair.levels[0]];
        const uint32_t pack = level->first + opened;
        /* Each of the two calls is compiled for its own kind of box. */
        const gz_lanes bounds =
            volumes[side]
                ? bound_pack(&box, &motions[side], trees[side], volumes[side], pack, limit)
                : bound_pack(&box, &motions[side], trees[side], NULL, pack, limit);
        uint32_t near = ~gz_bits_above(bounds, gz_splat(limit)) & gz_live_lanes(level, opened);
        diving = near;
        if (!near) {
            continue;
        }
        /* A bound that has overflowed says nothing. */
        const gz_lanes known = gz_lanes_max(bounds, gz_splat(-INFINITY));
        int nearest = __builtin_ctz(near);
        for (near &= near - 1; near; near &= near - 1) {
            const int lane = __builtin_ctz(near);
            const int later = known[lane] < known[nearest] ? nearest : lane;
            nearest ^= lane ^ later;
            put(&waiting, child_of(pair, side, later, known[later]));
        }
        pair = child_of(pair, side, nearest, known[nearest]);
    }
    return true;
}

void GZ_KERNEL(gz_tree_find_in_box)(const gz_tree *tree, const gz_aabb *box,
                                    bool (*visit)(void *context, uint32_t a, uint32_t b),
                                    void *context) {
    const double far = gz_max(largest(box->min), largest(box->max));
    const gz_vec3 slack = gz_scale(gz_v3(1, 1, 1), gz_tree_slack(tree) + 0x1p-23 * far + shortest);
    const gz_lanes3 low = gz_splat3(gz_sub(box->min, slack)),
                    high = gz_splat3(gz_add(box->max, slack));
    struct {
        uint32_t level, pack;
    } stack[GZ_TREE_LEVELS * GZ_TREE_WIDTH];
    stack[0].level = tree->depth - 1;
    stack[0].pack = 0;
    for (size_t top = 1; top--;) {
        const uint32_t level = stack[top].level, pack = stack[top].pack;
        const gz_box_pack *own = &tree->boxes[tree->levels[level].first + pack];
        const gz_lanes gaps = greatest(
            gz_max3(gz_sub3(gz_load_rows(own->min), high), gz_sub3(low, gz_load_rows(own->max))));
        uint32_t met =
            ~gz_bits_above(gaps, gz_splat(0)) & gz_live_lanes(&tree->levels[level], pack);
        for (; met; met &= met - 1) {
            const uint32_t lane = pack * GZ_TREE_WIDTH + (uint32_t)__builtin_ctz(met);
            if (level) {
                stack[top].level = level - 1;
                stack[top++].pack = lane;
            } else if (!visit(context, 0, tree->order[lane])) {
                return;
            }
        }
    }
}
