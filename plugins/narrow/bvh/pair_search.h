/* The candidate elements of two models, of which at least one has a tree. */
#pragma once

#include "forest.h"

/* Completes and runs `search`, which holds the reach, the slice and the visitor. */
bool search_models(const forest *trees, const gz_world *world, uint32_t a, uint32_t b,
                   gz_tree_search search);
