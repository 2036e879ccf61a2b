/* A bounding-volume tree with 16 children to a node and no pointers: slot s of one level holds the
 * bounds of node s of the level below, and the slots of level 0 hold the boxes. */
#pragma once

#include "common/rows.h"

enum {
    FANOUT_BITS = 4,
    FANOUT = 1 << FANOUT_BITS,
    MOST_LEVELS = 8
};

/* An empty slot runs from +infinity to -infinity. A slot above level 0 has the flags that all the
 * boxes under it share, so that a static or one-set subtree is never tested against itself. */
typedef struct tree_node {
    float rows[BOX_ROWS * FANOUT];
} tree_node;

/* A zeroed one is empty. */
typedef struct tree {
    store memory;
    size_t count, height;
    tree_node *levels[MOST_LEVELS];
    size_t widths[MOST_LEVELS]; /* In nodes. */
    uint32_t *tickets;          /* Of the box that each slot was built with. */
} tree;

static inline float *slot_at(const tree_node *nodes, size_t slot) {
    return (float *)nodes[slot / FANOUT].rows + slot % FANOUT;
}

static inline row_word *slot_word(float *slot, size_t row) {
    return (row_word *)(slot + row * FANOUT);
}

static inline void prefetch_node(const tree_node *node) {
#pragma GCC unroll 8
    for (size_t row = 0; row < BOX_ROWS; row++) {
        __builtin_prefetch(node->rows + row * FANOUT);
    }
}

static inline uint32_t shared_flags(uint32_t a, uint32_t b) {
    return a & b & ((a ^ b) & SET_BITS ? ~SET_BITS : UINT32_MAX);
}

/* Over at least one box. */
graze_status tree_build(tree *self, const graze_host *host, const graze_box *boxes, size_t count);
/* Takes the boxes now at the places that it was built with, and keeps its shape. */
void tree_refit(const tree *self, const graze_host *host, const graze_box *boxes);
/* Reports the wanted pairs among its boxes. */
graze_status tree_find_pairs(const tree *self, const graze_broad_pass *pass);

/* Boxes that are in the tree, or in another, and look for their partners in it. */
typedef struct tree_query {
    const graze_box *boxes;
    size_t count;
    const uint64_t *asking; /* A bit for each of their ids, so that two of them pair only once. */
} tree_query;

graze_status tree_find_partners(const tree *self, const graze_broad_pass *pass,
                                const tree_query *query);

/* The kernels behind these. */

/* Fills the nodes from `first` to `end` of a level, and their slots in the level above. */
typedef void fit_nodes_kernel(const tree *self, size_t level, size_t first, size_t end,
                              const graze_box *boxes);
AT_EACH_LEVEL(fit_nodes_kernel, fit_nodes);

enum {
    TESTS_AT_ONCE = 256
};

/* Slots, each to be tested against a node. */
typedef struct node_tests {
    uint32_t slots[TESTS_AT_ONCE + 2 * FANOUT], nodes[TESTS_AT_ONCE + 2 * FANOUT];
} node_tests;

typedef struct tree_walk {
    const tree *in;
    pair_filter filter;
    graze_pair_sink *sink;
    node_tests *stack; /* 2 * MOST_LEVELS of them. */
} tree_walk;

/* Reports the pairs of the boxes under nodes `first` to `end` of `level` with all later boxes. */
typedef void walk_self_kernel(const tree_walk *walk, size_t level, size_t first, size_t end);
AT_EACH_LEVEL(walk_self_kernel, walk_self);
typedef void walk_query_kernel(const tree_walk *walk, const tree_query *query);
AT_EACH_LEVEL(walk_query_kernel, walk_query);
