/* The search for the nearest elements of two trees, or of a box and a tree: branch and bound. */
#pragma once

#include "geometry/tree/tree.h"

typedef struct gz_nearest_search {
    const gz_tree *a, *b; /* A null `a` is one element, number 0. */
    /* Null, or oriented boxes laid out like each tree's own. On a curved surface they err by the
     * square of their size, where boxes along the axes err by the size. */
    const gz_volume_pack *volumes[2];
    gz_aabb box;  /* Round all of a, in its frame. */
    gz_mat3 turn; /* With `shift`, takes a's frame to b's. */
    gz_vec3 shift;
    double rounding;     /* How far the elements of both, together, reach beyond their boxes. */
    const double *reach; /* A signed distance, which the visitor may lower. */
    bool (*visit)(void *context, uint32_t a, uint32_t b); /* False ends the search. */
    void *context;
} gz_nearest_search;

/* Visits every pair whose signed distance may be `reach` or less, roughly the nearest first. False
 * if the visitor ended it. */
GZ_DECLARE_KERNEL(bool, gz_tree_find_nearest, (const gz_nearest_search *search));

/* Visits, as `b`, every element whose box may meet this one. */
GZ_DECLARE_KERNEL(void, gz_tree_find_in_box,
                  (const gz_tree *tree, const gz_aabb *box,
                   bool (*visit)(void *context, uint32_t a, uint32_t b), void *context));

static inline gz_aabb gz_tree_box(const gz_tree *tree, uint32_t level, uint32_t lane) {
    const gz_box_pack *pack = tree->boxes + tree->levels[level].first + lane / GZ_TREE_WIDTH;
    const uint32_t i = lane % GZ_TREE_WIDTH;
    return (gz_aabb){{pack->min[0][i], pack->min[1][i], pack->min[2][i]},
                     {pack->max[0][i], pack->max[1][i], pack->max[2][i]}};
}

/* How far its elements may be outside its boxes, which are rounded to nearest. */
static inline double gz_tree_slack(const gz_tree *tree) {
    return 0x1p-23 * tree->magnitude;
}

/* Round all of its elements. */
static inline gz_aabb gz_tree_bounds(const gz_tree *tree) {
    gz_aabb box = GZ_EMPTY_AABB;
    for (uint32_t i = 0; i < tree->levels[tree->depth - 1].lanes; i++) {
        box = gz_aabb_union(box, gz_tree_box(tree, tree->depth - 1, i));
    }
    const gz_vec3 slack = gz_scale(gz_v3(1, 1, 1), gz_tree_slack(tree));
    return (gz_aabb){gz_sub(box.min, slack), gz_add(box.max, slack)};
}
