/* What the narrow phase finds. */
#pragma once

#include "base/array.h"
#include "base/vec3.h"

#include <stdint.h>

typedef struct gz_contact {
    gz_vec3 on_a, on_b; /* On the two surfaces, in the world. */
    gz_vec3 normal;     /* Unit, from a to b. */
    double distance;    /* The signed gap, with no margin taken off. */
    uint32_t element_a, element_b;
    /* Stays with a contact from step to step: SOFA's contact id, or a manifold's feature. */
    uint32_t id;
    uint32_t flags; /* The intersection method's own. */
} gz_contact;

typedef GZ_ARRAY(gz_contact) gz_contacts;

/* Two models with contacts, in the intersection method's order: `a` may be above `b`. */
typedef struct gz_touch {
    uint32_t a, b;
    uint32_t first, count;
} gz_touch;

typedef GZ_ARRAY(gz_touch) gz_touches;

/* Rises along a set's touches. */
static inline uint64_t gz_touch_key(gz_touch touch) {
    return touch.a < touch.b ? (uint64_t)touch.a << 32 | touch.b
                             : (uint64_t)touch.b << 32 | touch.a;
}

typedef struct gz_contact_set {
    gz_touches touches; /* By the lower model, then the higher. */
    gz_contacts contacts;
    /* For each contact, the mean force on b over the step. The pipeline zeroes them. */
    GZ_ARRAY(gz_vec3) forces;
} gz_contact_set;

static inline double gz_least_distance(const gz_contact_set *found, const gz_touch *touch) {
    double least = INFINITY;
    for (uint32_t i = 0; i < touch->count; i++) {
        least = gz_min(least, found->contacts.items[touch->first + i].distance);
    }
    return least;
}
