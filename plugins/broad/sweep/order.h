/* The boxes in the order of their lower bounds along one axis. */
#pragma once

#include "common/rows.h"

typedef struct sweep_entry {
    int32_t key;
    uint32_t ticket;
} sweep_entry;

/* A zeroed one is empty. */
typedef struct sweep_sequence {
    store entries;
    int axis;
    bool reusable;         /* It is the order of the last pass, along `axis`. */
    unsigned failures;     /* How often in a row the old order was too far off to mend. */
    unsigned backoff_left; /* The passes left before that is tried again. */
} sweep_sequence;

/* Compares as the coordinates do, with both zeros equal. */
static inline int32_t key_of(float coordinate) {
    int32_t bits;
    memcpy(&bits, &coordinate, sizeof bits);
    return bits < 0 ? INT32_MIN - bits : bits;
}

/* The pass's boxes, sorted; null if memory runs out. */
const sweep_entry *sort_along(sweep_sequence *self, const intake *in, int axis);
