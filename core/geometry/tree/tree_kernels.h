/* The parts of a tree that are compiled for each SIMD level or kind of volume. */
#pragma once

#include "geometry/tree/tree.h"

/* Fills the boxes of level 0 and their spread. */
GZ_DECLARE_KERNEL(void, gz_tree_bound_elements, (gz_tree * tree, const gz_elements *elements));
/* Fills the boxes of every other level and their spread. */
GZ_DECLARE_KERNEL(void, gz_tree_bound_levels, (gz_tree * tree));
GZ_DECLARE_KERNEL(bool, gz_tree_walk, (const gz_tree_search *search));

/* Fills the oriented boxes or spheres of every level, given the boxes. */
void gz_tree_fit_volumes(gz_tree *tree, const gz_elements *elements);

static inline uint32_t gz_packs_for(uint32_t lanes) {
    return lanes / GZ_TREE_WIDTH + (lanes % GZ_TREE_WIDTH != 0);
}

/* A bit for each lane of this pack that is in use. */
static inline uint32_t gz_live_lanes(const gz_tree_level *level, uint32_t pack) {
    const uint32_t left = level->lanes - pack * GZ_TREE_WIDTH;
    return left < GZ_TREE_WIDTH ? (1U << left) - 1 : 0xFF;
}

static inline uint32_t gz_vertex_at_corner(const gz_elements *elements, uint32_t element,
                                           uint32_t corner) {
    return elements->corners ? elements->corners[(size_t)element * elements->arity + corner]
                             : element;
}
