/* A bounding-volume tree with eight children to a node, and the searches on it.
 *
 * The tree is complete, so it needs no links: lane i of pack p bounds pack 8p + i of the level
 * below, and the lanes of level 0 are the elements. */
#pragma once

#include "base/cpu.h"
#include "geometry/shape.h"

enum {
    GZ_TREE_WIDTH = 8,
    GZ_TREE_LEVELS = 11,   /* Enough for 2^32 elements. */
    GZ_MOST_VISITED = 320, /* Pairs in one batch of results. */
};

typedef enum gz_volume {
    GZ_VOLUME_AABB,
    GZ_VOLUME_OBB,
    GZ_VOLUME_SPHERE,
} gz_volume;

typedef struct gz_element_pair {
    uint32_t a, b;
} gz_element_pair;

/* Each element is the convex hull of its vertices, and each vertex is a box. */
typedef struct gz_elements {
    /* 3 numbers to a vertex, rounded to nearest, and one spare at the end. They may be one array.
     */
    const float *low, *high;
    const uint32_t *corners; /* Null if element i is vertex i. */
    uint32_t arity;          /* 1, 2 or 3 vertices to an element. */
} gz_elements;

/* Rounds to single precision, and tells whether that changed `rounded`. */
static inline bool gz_round_point(float *rounded, gz_vec3 point) {
    const float x = (float)point.x, y = (float)point.y, z = (float)point.z;
    const bool changed = (rounded[0] != x) | (rounded[1] != y) | (rounded[2] != z);
    rounded[0] = x;
    rounded[1] = y;
    rounded[2] = z;
    return changed;
}

typedef struct gz_box_pack {
    _Alignas(32) float min[3][GZ_TREE_WIDTH];
    float max[3][GZ_TREE_WIDTH];
} gz_box_pack;

/* Oriented boxes; or spheres, whose radius is `half[0]` and which use no axes. */
typedef struct gz_volume_pack {
    _Alignas(32) float centre[3][GZ_TREE_WIDTH];
    float half[3][GZ_TREE_WIDTH];
    float axis[3][3][GZ_TREE_WIDTH];
} gz_volume_pack;

/* Cones of directions, each under a right angle wide. One with no axis holds every direction. */
typedef struct gz_cone_pack {
    _Alignas(32) float axis[3][GZ_TREE_WIDTH];
    float cosine[GZ_TREE_WIDTH], sine[GZ_TREE_WIDTH];
} gz_cone_pack;

typedef struct gz_tree_level {
    uint32_t first; /* Its first pack. */
    uint32_t lanes;
    float spread; /* The mean squared diagonal of its boxes. */
} gz_tree_level;

typedef struct gz_tree {
    gz_box_pack *boxes;
    gz_volume_pack *volumes; /* Like `boxes`; null for GZ_VOLUME_AABB. */
    uint32_t *order;         /* The element in each lane of level 0. */
    struct gz_tree_centre *centres;
    gz_volume volume;
    uint32_t depth;
    uint32_t builds;
    float built_spread;
    float magnitude; /* Of its largest coordinate. */
    gz_tree_level levels[GZ_TREE_LEVELS];
} gz_tree;

/* For one element or more. False if memory runs out; free it even then. */
bool gz_tree_create(gz_tree *tree, uint32_t count, gz_volume volume);
void gz_tree_free(gz_tree *tree);
/* Builds the tree the first time. Later it refits, and rebuilds once the tree has decayed. */
void gz_tree_fit(gz_tree *tree, const gz_elements *elements, graze_simd simd);

/* The tree of a single box, with its own storage. */
typedef struct gz_lone_tree {
    gz_tree tree;
    gz_box_pack box;
    gz_volume_pack volume;
    uint32_t order[GZ_TREE_WIDTH];
} gz_lone_tree;

void gz_lone_tree_fit(gz_lone_tree *lone, gz_aabb box, gz_volume volume);

/* Takes a search's results, a batch at a time. False stops the search, which returns false too. */
typedef bool gz_pair_visitor(void *context, const gz_element_pair *pairs, size_t count);

typedef struct gz_tree_search {
    const gz_tree *a, *b;  /* Of one kind of volume. A null `b` seeks a's own pairs, lower first. */
    const gz_pose *a_in_b; /* Null if they share a frame. */
    double reach;
    bool swapped; /* Reports b's element first. */
    /* Searches that differ only in `slice` share the results out. No slices means one. */
    uint32_t slice, slices;
    gz_pair_visitor *visit;
    void *context;
    /* Both or neither; for aligned boxes in two frames. The normals under each box: elements that
     * are apart are then reported only if they may face each other across the gap. */
    const gz_cone_pack *cones_a, *cones_b;
    bool two_sided; /* Each cone stands for its opposite too. */
} gz_tree_search;

/* Reports every pair of elements within `reach` once, with some that are not, in any order. */
bool gz_tree_find_pairs(const gz_tree_search *search, graze_simd simd);
/* Likewise for b's elements and the solid y <= 0, as element 0, which stands at `a_in_b`. With
 * `cones_b`, only those that may face it. */
bool gz_tree_find_below(const gz_tree_search *search);
