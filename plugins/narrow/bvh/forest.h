/* The trees of the models that have several elements. Each is made when first needed. */
#pragma once

#include "collision/stages.h"
#include "elements.h"

typedef struct model_tree {
    const gz_model *model;
    gz_tree tree; /* In the world; or, for a placed mesh, in its own frame. */
    /* The vertices that the tree was fitted to, or the boxes of solids. */
    float *low, *high;
    double radius; /* If not 0, the model is spheres of this one size, and the tree has their
                      centres. */
    uint64_t pass; /* The last that needed it. */
} model_tree;

typedef struct forest {
    model_tree *trees;
    uint32_t count;
    uint32_t *tree_of_model; /* GZ_NONE for one element. Null if there is no tree. */
    GZ_ARRAY(model_tree *) due;
    uint64_t pass;
    gz_volume volume;
    graze_simd simd;
} forest;

graze_status forest_plan(forest *self, gz_engine *engine, gz_volume volume);
void forest_free(forest *self);
/* Brings the trees of these pairs up to date. */
graze_status forest_update(forest *self, gz_engine *engine, const graze_pair *pairs, size_t count);

/* Null for a model of one element. Copies of one placed mesh share a tree. */
static inline model_tree *forest_tree(const forest *self, uint32_t model) {
    return self->tree_of_model && self->tree_of_model[model] != GZ_NONE
               ? &self->trees[self->tree_of_model[model]]
               : NULL;
}

/* Rounds to single precision, and tells whether that changed anything in `rounded`. */
GZ_DECLARE_KERNEL(bool, round_numbers, (float *rounded, const double *numbers, size_t count));
