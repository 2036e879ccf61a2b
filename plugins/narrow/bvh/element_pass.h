/* The scene's broad phase used on the elements of deforming models, in place of their trees. */
#pragma once

#include "collision/broad/driver.h"
#include "collision/index.h"

typedef struct element_pass {
    gz_broad_driver *driver;     /* Null unless the broad phase asks for this. */
    bool stale;                  /* A deforming model has come since the ids were given out. */
    GZ_ARRAY(uint32_t) first_id; /* Of each model's elements. */
    GZ_ARRAY(uint8_t) parts;     /* What each model does in this pass. */
    GZ_ARRAY(graze_box) boxes;
    GZ_ARRAY(uint32_t) owners;   /* The pair of models that each pair of boxes belongs to. */
    GZ_ARRAY(size_t) run_starts; /* In `candidates`, for each pair of models. */
    GZ_ARRAY(gz_element_pair) candidates;
} element_pass;

void element_pass_prepare(element_pass *self, const gz_engine *engine);
void element_pass_free(element_pass *self);
/* Finds the candidates of every pair that it covers. The trees are up to date. */
graze_status element_pass_run(element_pass *self, gz_engine *engine, const graze_pair *pairs,
                              size_t count);

bool element_pass_covers(const element_pass *self, const gz_model *a, const gz_model *b);
/* Hands the candidates of this slice of pair number `index` to the search's visitor. */
bool element_pass_visit(const element_pass *self, size_t index, const gz_tree_search *search);
