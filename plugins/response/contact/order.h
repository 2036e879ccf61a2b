/* The order in which SOFA meets the contacts of two models.
 *
 * A constraint solver that stops early leaves a result that depends on the order of its rows.
 * SOFA's comes from a descent of two median-split trees, each built once, so it can be worked out
 * from every element's place in its tree, however the contacts were found. */
#pragma once

#include "collision/stages.h"

/* The digits that lead to an element: a bit for each split, then its index in the last cell. */
typedef struct tree_path {
    uint32_t splits; /* The first is the highest bit. */
    uint32_t index;
    uint8_t split_count, index_bits;
} tree_path;

typedef struct ranked {
    uint64_t rank;
    uint32_t index;
} ranked;

typedef struct contact_order {
    const tree_path **paths; /* For each model and element. */
    GZ_ARRAY(ranked) sorted, spare;
} contact_order;

/* At load, while the models are in their first positions. */
graze_status plant_trees(contact_order *self, gz_engine *engine);
/* Fills `sorted` with the touch's contacts, counted from its first. False if memory runs out. */
bool order_contacts(contact_order *self, const gz_contact *contacts, const gz_touch *touch);

/* By rank, keeping the order of equals. `spare` is as long as `items`. */
void sort_ranked(ranked *items, ranked *spare, size_t count);
