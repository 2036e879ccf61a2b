/* Refits a tree's boxes, eight at a time. */
#include "geometry/tree/tree_lanes.h"

GZ_INLINE gz_lanes squared_diagonals(const gz_box_pack *pack) {
    const gz_lanes3 diagonal = gz_sub3(gz_load_rows(pack->max), gz_load_rows(pack->min));
    return gz_dot3(diagonal, diagonal);
}

static float mean_of(gz_lanes sums, uint32_t packs) {
    float sum = 0;
    for (int i = 0; i < GZ_TREE_WIDTH; i++) {
        sum += sums[i];
    }
    return sum / ((float)packs * GZ_TREE_WIDTH);
}

GZ_INLINE void bound_pack(gz_box_pack *pack, const uint32_t *order, gz_elements elements) {
    gz_lanes low[4], high[4];
#pragma GCC unroll 4
    for (uint32_t i = 0; i < 4; i++) {
#pragma GCC unroll 3
        for (uint32_t k = 0; k < elements.arity; k++) {
            const uint32_t first = gz_vertex_at_corner(&elements, order[i], k);
            const uint32_t second = gz_vertex_at_corner(&elements, order[i + 4], k);
            const gz_lanes least = gz_two_vertices(elements.low, first, second);
            const gz_lanes most = gz_two_vertices(elements.high, first, second);
            low[i] = k ? gz_lanes_min(low[i], least) : least;
            high[i] = k ? gz_lanes_max(high[i], most) : most;
        }
    }
    gz_store_rows(pack->min, gz_transpose(low));
    gz_store_rows(pack->max, gz_transpose(high));
}

GZ_INLINE void bound_packs(gz_tree *tree, gz_elements elements) {
    const uint32_t packs = gz_packs_for(tree->levels[0].lanes);
    gz_box_pack *boxes = tree->boxes;
    const uint32_t *order = tree->order;
    gz_lanes spread = {0};
    for (size_t pack = 0; pack < packs; pack++) {
        bound_pack(&boxes[pack], order + pack * GZ_TREE_WIDTH, elements);
        spread += squared_diagonals(&boxes[pack]);
    }
    tree->levels[0].spread = mean_of(spread, packs);
}

/* The constants let the compiler unroll the common cases and halve their loads. */
void GZ_KERNEL(gz_tree_bound_elements)(gz_tree *tree, const gz_elements *elements) {
    const float *low = elements->low, *high = elements->high;
    const uint32_t *corners = elements->corners;
    if (!corners) {
        bound_packs(tree, (gz_elements){low, high, NULL, 1});
    } else if (low == high && elements->arity == 2) {
        bound_packs(tree, (gz_elements){low, low, corners, 2});
    } else if (low == high && elements->arity == 3) {
        bound_packs(tree, (gz_elements){low, low, corners, 3});
    } else if (elements->arity == 1) {
        bound_packs(tree, (gz_elements){low, high, corners, 1});
    } else if (elements->arity == 2) {
        bound_packs(tree, (gz_elements){low, high, corners, 2});
    } else {
        bound_packs(tree, (gz_elements){low, high, corners, 3});
    }
}

GZ_INLINE gz_lanes extreme(gz_lanes a, gz_lanes b, bool most) {
    return most ? gz_lanes_max(a, b) : gz_lanes_min(a, b);
}

/* Lane i of the result is the least or the most of `rows[i]`. */
GZ_INLINE gz_lanes extremes(const gz_lanes rows[GZ_TREE_WIDTH], bool most) {
    gz_lanes halves[4], quarters[2];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const gz_lanes a = rows[2 * i], b = rows[2 * i + 1];
        halves[i] = extreme(__builtin_shufflevector(a, b, 0, 1, 8, 9, 4, 5, 12, 13),
                            __builtin_shufflevector(a, b, 2, 3, 10, 11, 6, 7, 14, 15), most);
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        const gz_lanes a = halves[2 * i], b = halves[2 * i + 1];
        quarters[i] = extreme(__builtin_shufflevector(a, b, 0, 2, 8, 10, 4, 6, 12, 14),
                              __builtin_shufflevector(a, b, 1, 3, 9, 11, 5, 7, 13, 15), most);
    }
    const gz_lanes a = quarters[0], b = quarters[1];
    return extreme(__builtin_shufflevector(a, b, 0, 1, 2, 3, 8, 9, 10, 11),
                   __builtin_shufflevector(a, b, 4, 5, 6, 7, 12, 13, 14, 15), most);
}

/* Spare lanes repeat the last child. */
GZ_INLINE void bound_children(gz_box_pack *parent, const gz_box_pack *children, uint32_t last) {
    for (int axis = 0; axis < 3; axis++) {
        gz_lanes low[GZ_TREE_WIDTH], high[GZ_TREE_WIDTH];
#pragma GCC unroll 8
        for (uint32_t i = 0; i < GZ_TREE_WIDTH; i++) {
            const gz_box_pack *child = &children[i < last ? i : last];
            low[i] = gz_load_aligned(child->min[axis]);
            high[i] = gz_load_aligned(child->max[axis]);
        }
        *(gz_lanes *)parent->min[axis] = extremes(low, false);
        *(gz_lanes *)parent->max[axis] = extremes(high, true);
    }
}

static float magnitude_of(const gz_box_pack *top) {
    const gz_lanes3 reach =
        gz_max3(gz_abs3(gz_load_rows(top->min)), gz_abs3(gz_load_rows(top->max)));
    const gz_lanes lanes = gz_lanes_max(reach.x, gz_lanes_max(reach.y, reach.z));
    float magnitude = 0;
    for (int i = 0; i < GZ_TREE_WIDTH; i++) {
        magnitude = lanes[i] > magnitude ? lanes[i] : magnitude;
    }
    return magnitude;
}

void GZ_KERNEL(gz_tree_bound_levels)(gz_tree *tree) {
    for (uint32_t depth = 1; depth < tree->depth; depth++) {
        gz_tree_level *level = &tree->levels[depth];
        const gz_box_pack *children = tree->boxes + level[-1].first;
        const uint32_t packs = gz_packs_for(level->lanes);
        gz_lanes spread = {0};
        for (uint32_t pack = 0; pack < packs; pack++) {
            const uint32_t first = pack * GZ_TREE_WIDTH;
            gz_box_pack *parent = &tree->boxes[level->first + pack];
            bound_children(parent, children + first, level->lanes - first - 1);
            spread += squared_diagonals(parent);
        }
        level->spread = mean_of(spread, packs);
    }
    tree->magnitude = magnitude_of(&tree->boxes[tree->levels[tree->depth - 1].first]);
}
