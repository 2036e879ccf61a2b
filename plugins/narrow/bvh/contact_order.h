/* The one order of two models' contacts, whatever order the search found them in. */
#pragma once

#include "world/contact.h"

typedef struct ranked_contact {
    uint64_t key;
    uint32_t index;
} ranked_contact;

typedef GZ_ARRAY(ranked_contact) contact_ranks;

/* Appends `found` to `sorted` by element_a, then element_b; ties keep their order. `elements_b` is
 * above every element_b. False if memory runs out. */
bool append_in_order(gz_contacts *sorted, const gz_contacts *found, uint32_t elements_b,
                     contact_ranks *scratch);
