/* The one order of two models' contacts, whatever order the search found them in. */
#pragma once

#include "world/contact.h"

typedef struct ranked_item {
    uint64_t key;
    uint32_t index;
} ranked_item;

typedef GZ_ARRAY(ranked_item) rank_list;

/* Sorts the first `count` by key; ties keep their order. The list has room for twice as many, and
 * the result is in either half. */
const ranked_item *sort_ranks(rank_list *list, size_t count);

/* Appends `found` to `sorted` by element_a, then element_b; ties keep their order. `elements_b` is
 * above every element_b. False if memory runs out. */
bool append_in_order(gz_contacts *sorted, const gz_contacts *found, uint32_t elements_b,
                     rank_list *scratch);
