/* The generalized winding number of a surface (Jacobson et al., 2013), which small holes do not
 * upset, with far triangles taken together as dipoles (Barill et al., "Fast winding numbers for
 * soups and clouds", 2018). */
#pragma once

#include "base/sort.h"
#include "world/topology.h"

typedef struct winding_tree {
    gz_mesh surface;
    gz_keyed *order;       /* Of the triangles. Each node holds a run, and its children half. */
    struct cluster *nodes; /* The children of node i are 2i + 1 and 2i + 2. */
} winding_tree;

/* Free it even if this fails. */
graze_status build_winding_tree(winding_tree *tree, gz_mesh surface);
void free_winding_tree(winding_tree *tree);
/* 4 pi inside a closed surface that faces outwards, and 0 outside. */
double solid_angle_at(const winding_tree *tree, gz_vec3 point);
/* The triangles that a ray meets, even if only at its start or on their borders. */
size_t count_crossings(const winding_tree *tree, gz_vec3 start, gz_vec3 unit_direction);
