/* The scene's broad phase used on the elements of deforming models, in place of their trees. */
#pragma once

#include "collision/broad/driver.h"
#include "forest.h"

typedef struct element_pass {
    gz_broad_driver *driver; /* Null unless the broad phase asks for this. */
    uint32_t *first_id;      /* Of each tree's elements, and one more for the end. */
    uint8_t *parts;          /* What each tree does in this pass. */
    GZ_ARRAY(graze_box) boxes;
    GZ_ARRAY(uint32_t) owners;   /* The pair of models that each pair of boxes belongs to. */
    GZ_ARRAY(size_t) run_starts; /* In `candidates`, for each pair of models. */
    GZ_ARRAY(gz_element_pair) candidates;
} element_pass;

graze_status element_pass_plan(element_pass *self, gz_engine *engine, const forest *trees);
void element_pass_free(element_pass *self);
/* Finds the candidates of every pair that it covers. The trees are up to date. */
graze_status element_pass_run(element_pass *self, gz_engine *engine, const forest *trees,
                              const graze_pair *pairs, size_t count);

bool element_pass_covers(const element_pass *self, const forest *trees, graze_pair pair);
/* Hands the candidates of this slice of pair number `index` to the search's visitor. */
bool element_pass_visit(const element_pass *self, size_t index, const gz_tree_search *search);
