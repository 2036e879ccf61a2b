/* From a detected contact to two points that move with the models. */
#pragma once

#include "dynamics/penalty.h"
#include "order.h"

typedef struct contact_tie {
    gz_anchor a, b;
    gz_vec3 normal;
    double rest; /* The distance along the normal at which the two start to push. */
} contact_tie;

double rest_distance(const gz_engine *engine, const gz_model *a, uint32_t element_a,
                     const gz_model *b, uint32_t element_b);
contact_tie tie_contact(const gz_engine *engine, const gz_touch *touch, const gz_contact *contact);
/* Whether an anchor from a checkpoint names points of this world. */
bool anchor_is_sound(const gz_world *world, const gz_anchor *anchor);

static inline gz_vec3 tie_offset(const gz_world *world, const contact_tie *tie) {
    return gz_sub(gz_anchor_position(world, &tie->b), gz_anchor_position(world, &tie->a));
}

/* Thins out the contacts of one touch. A zeroed one is ready for use. */
typedef struct contact_sieve {
    GZ_ARRAY(uint32_t) kept; /* Indices of the world's contacts. */
    contact_order order;
    GZ_ARRAY(uint32_t) table, links;
} contact_sieve;

/* Keeps the nearest contact of each id. Both are false if memory runs out. */
bool sieve_by_id(contact_sieve *sieve, const gz_contact *contacts, const gz_touch *touch);
/* Goes through them in `order`, and keeps the first of those that lie in one place. */
bool sieve_by_place(contact_sieve *sieve, const gz_contact *contacts, const gz_touch *touch);
void free_sieve(contact_sieve *sieve);
