/* Fitting and walking a tree. A walk works through lists of node tests, a level at a time, so it
 * has no branch to mispredict and many nodes are on their way from memory at once. */
#include "common/tree.h"

#include "common/box_lanes.h"

#include <math.h>

enum {
    QUERIES_AHEAD = 6
};

GZ_INLINE float lowest_in_row(const float *row, float sign) {
    gz_lanes low = sign * gz_load(row);
    for (size_t i = GZ_LANES; i < FANOUT; i += GZ_LANES) {
        low = gz_lanes_min(low, sign * gz_load(row + i));
    }
#if GRAZE_SIMD_LEVEL == 2
    return _mm512_reduce_min_ps(low);
#else
#if GRAZE_SIMD_LEVEL == 1
    low = gz_lanes_min(low, _mm256_permute2f128_ps(low, low, 1));
#endif
    const float a = low[0] < low[1] ? low[0] : low[1], b = low[2] < low[3] ? low[2] : low[3];
    return a < b ? a : b;
#endif
}

GZ_INLINE void fit_slot(float *slot, tree_node *node) {
#pragma GCC unroll 3
    for (size_t k = 0; k < 3; k++) {
        slot[(ROW_MIN + k) * FANOUT] = lowest_in_row(node->rows + (ROW_MIN + k) * FANOUT, 1);
        slot[(ROW_MAX + k) * FANOUT] = -lowest_in_row(node->rows + (ROW_MAX + k) * FANOUT, -1);
    }
    const row_word *flags = slot_word(node->rows, ROW_FLAGS);
    uint32_t all = UINT32_MAX, any = 0;
    for (size_t i = 0; i < FANOUT; i++) {
        all &= flags[i];
        any |= flags[i];
    }
    *slot_word(slot, ROW_FLAGS) = shared_flags(all, any);
}

static void empty_slots(tree_node *node, size_t first) {
    for (float *slot = node->rows + first; slot < node->rows + FANOUT; slot++) {
        for (size_t k = 0; k < 3; k++) {
            slot[(ROW_MIN + k) * FANOUT] = INFINITY;
            slot[(ROW_MAX + k) * FANOUT] = -INFINITY;
        }
        *slot_word(slot, ROW_ID) = 0;
        *slot_word(slot, ROW_FLAGS) = *slot_word(node->rows, ROW_FLAGS);
    }
}

void AT_THIS_LEVEL(fit_nodes)(const tree *self, size_t level, size_t first, size_t end,
                              const graze_box *boxes) {
    enum {
        AHEAD = 4 * FANOUT
    };
    const size_t slots = level ? self->widths[level - 1] : self->count;
    for (size_t i = first; i < end; i++) {
        tree_node *node = &self->levels[level][i];
        const uint32_t *tickets = self->tickets + i * FANOUT;
        for (size_t lane = 0; !level && i + AHEAD / FANOUT < end && lane < FANOUT; lane++) {
            __builtin_prefetch(ticketed_box(boxes, tickets[AHEAD + lane]));
        }
        for (size_t lane = 0; !level && lane < FANOUT; lane += GZ_LANES) {
            const box_lanes lanes = load_ticketed(boxes, tickets + lane);
            store_rows(node->rows + lane, FANOUT, &lanes);
        }
        if ((i + 1) * FANOUT > slots) {
            empty_slots(node, slots % FANOUT);
        }
        if (level + 1 < self->height) {
            fit_slot(slot_at(self->levels[level + 1], i), node);
        }
    }
}

/* A bit for each slot of `node` that pairs with `box`. */
GZ_INLINE unsigned pairing_slots(const box_lanes *box, const tree_node *node, pair_filter filter) {
    unsigned bits = 0;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < FANOUT; lane += GZ_LANES) {
        const box_lanes others = load_rows(node->rows + lane, FANOUT);
        bits |= pairing_lanes(EVERYWHERE, box, &others, filter) << lane;
    }
    return bits;
}

/* Appends the slots of `node` that `bits` names to one list, and `other` as often to another. */
GZ_INLINE size_t add_node_tests(uint32_t *chosen, uint32_t *same, size_t count, uint32_t node,
                                uint32_t other, unsigned bits) {
#pragma GCC unroll 4
    for (uint32_t lane = 0; lane < FANOUT; lane += GZ_LANES) {
        const unsigned some = bits >> lane & ((1U << GZ_LANES) - 1);
        compress_store(chosen + count, lane_numbers() + splat_ints(node * FANOUT + lane), some);
        store_ints(same + count, splat_ints(other));
        count += count_lanes(some);
    }
    return count;
}

GZ_INLINE size_t add_leaf_hits(hits *found, size_t waiting, ints id, const tree_node *leaf,
                               unsigned bits) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < FANOUT; lane += GZ_LANES) {
        waiting = add_hits(found, waiting, id, load_ints(leaf->rows + ROW_ID * FANOUT + lane),
                           bits >> lane & ((1U << GZ_LANES) - 1));
    }
    return waiting;
}

/* Within one node, only the slots from `slot` on, so that each pair comes once. */
GZ_INLINE unsigned from_slot_on(uint32_t slot, uint32_t node, unsigned skip) {
    return ~0U << (slot / FANOUT == node ? slot % FANOUT + skip : 0);
}

static void pair_in_leaves(const tree_walk *walk, const node_tests *list, size_t count) {
    const tree_node *leaves = walk->in->levels[0];
    const pair_filter filter = walk->filter;
    hits found;
    found.sink = walk->sink;
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = list->slots[i], leaf = list->nodes[i];
        const box_lanes box = splat_rows(slot_at(leaves, slot), FANOUT);
        const unsigned bits = pairing_slots(&box, &leaves[leaf], filter);
        waiting = add_leaf_hits(&found, waiting, box.id, &leaves[leaf],
                                bits & from_slot_on(slot, leaf, 1));
    }
    write_hits(&found, waiting);
}

/* Two nodes meet in two steps: the bounds of one pick the slots of the other, and then each of
 * those picks slots of the first. Either step tests a slot against a node and swaps their roles,
 * so one loop does both: stage 2k + 1 is the first step for level k, and stage 2k the second. */
static void descend_both(const tree_walk *walk, size_t stage, size_t count) {
    const node_tests *list = &walk->stack[stage];
    if (stage == 0) {
        pair_in_leaves(walk, list, count);
        return;
    }
    const tree_node *slots = walk->in->levels[(stage + 1) / 2],
                    *nodes = walk->in->levels[stage / 2];
    const pair_filter filter = walk->filter;
    node_tests *next = &walk->stack[stage - 1];
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t slot = list->slots[i], node = list->nodes[i];
        const box_lanes box = splat_rows(slot_at(slots, slot), FANOUT);
        const unsigned bits = pairing_slots(&box, &nodes[node], filter) &
                              (stage % 2 ? ~0U : from_slot_on(slot, node, 0));
        waiting = add_node_tests(next->slots, next->nodes, waiting, node, slot, bits);
        if (waiting > TESTS_AT_ONCE) {
            descend_both(walk, stage - 1, waiting);
            waiting = 0;
        }
    }
    descend_both(walk, stage - 1, waiting);
}

/* Has node `one` of `level` meet itself and each later node that its bounds touch, of those under
 * `node`, which is on level `above`. Returns how many tests wait. */
static size_t meet_later_nodes(const tree_walk *walk, size_t level, uint32_t one, size_t above,
                               uint32_t node, size_t waiting) {
    const box_lanes box = splat_rows(slot_at(walk->in->levels[level + 1], one), FANOUT);
    const uint32_t own = one >> FANOUT_BITS * (above - level - 1);
    unsigned bits = pairing_slots(&box, &walk->in->levels[above][node], walk->filter) &
                    from_slot_on(own, node, 0);
    if (above == level + 1) {
        node_tests *list = &walk->stack[2 * level + 1];
        waiting = add_node_tests(list->slots, list->nodes, waiting, node, one, bits);
        if (waiting <= TESTS_AT_ONCE) {
            return waiting;
        }
        descend_both(walk, 2 * level + 1, waiting);
        return 0;
    }
    for (; bits; bits &= bits - 1) {
        const uint32_t child = node * FANOUT + (uint32_t)__builtin_ctz(bits);
        waiting = meet_later_nodes(walk, level, one, above - 1, child, waiting);
    }
    return waiting;
}

void AT_THIS_LEVEL(walk_self)(const tree_walk *walk, size_t level, size_t first, size_t end) {
    const size_t top = walk->in->height - 1;
    if (level == top) {
        node_tests *list = &walk->stack[2 * top];
        descend_both(walk, 2 * top, add_node_tests(list->slots, list->nodes, 0, 0, 0, 0xffff));
        return;
    }
    size_t waiting = 0;
    for (size_t one = first; one < end; one++) {
        waiting = meet_later_nodes(walk, level, (uint32_t)one, top, 0, waiting);
    }
    descend_both(walk, 2 * level + 1, waiting);
}

static void report_partners(const tree_walk *walk, const tree_query *query, const node_tests *list,
                            size_t count) {
    const tree_node *leaves = walk->in->levels[0];
    for (size_t first = 0; first < count; first += GRAZE_PAIR_SINK_ROOM) {
        graze_pair *to = graze_pair_sink_reserve(walk->sink, GRAZE_PAIR_SINK_ROOM);
        for (size_t i = first; i < smaller(first + GRAZE_PAIR_SINK_ROOM, count); i++) {
            const uint32_t a = query->boxes[list->slots[i]].id;
            const uint32_t b = *slot_word(slot_at(leaves, list->nodes[i]), ROW_ID);
            *to = (graze_pair){a, b};
            const bool b_asks_too = query->asking[b / 64] >> b % 64 & 1;
            to += (a < b) | !b_asks_too;
        }
        walk->sink->next = to;
    }
}

/* The tests of stage k + 1 are of a query's box with a node of level k. */
static void descend_one(const tree_walk *walk, const tree_query *query, size_t stage,
                        size_t count) {
    const node_tests *list = &walk->stack[stage];
    if (stage == 0) {
        report_partners(walk, query, list, count);
        return;
    }
    const tree_node *nodes = walk->in->levels[stage - 1];
    const pair_filter filter = walk->filter;
    node_tests *next = &walk->stack[stage - 1];
    size_t waiting = 0;
    for (size_t i = 0; i < count; i++) {
        if (stage <= 2 && i + QUERIES_AHEAD < count) {
            prefetch_node(&nodes[list->nodes[i + QUERIES_AHEAD]]);
        }
        const box_lanes box = splat_box(&query->boxes[list->slots[i]]);
        const unsigned bits = pairing_slots(&box, &nodes[list->nodes[i]], filter);
        waiting =
            add_node_tests(next->nodes, next->slots, waiting, list->nodes[i], list->slots[i], bits);
        if (waiting > TESTS_AT_ONCE) {
            descend_one(walk, query, stage - 1, waiting);
            waiting = 0;
        }
    }
    descend_one(walk, query, stage - 1, waiting);
}

void AT_THIS_LEVEL(walk_query)(const tree_walk *walk, const tree_query *query) {
    node_tests *list = &walk->stack[walk->in->height];
    for (size_t first = 0; first < query->count; first += TESTS_AT_ONCE) {
        const size_t count = smaller(query->count - first, TESTS_AT_ONCE);
        for (size_t i = 0; i < count; i++) {
            list->slots[i] = (uint32_t)(first + i);
            list->nodes[i] = 0;
        }
        descend_one(walk, query, walk->in->height, count);
    }
}
