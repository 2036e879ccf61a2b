/* A stable sort by key that allocates nothing, unlike qsort, and so may run in a step. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct gz_keyed {
    uint64_t key;
    uint32_t index;
} gz_keyed;

/* Sorts by rising key. `spare` has room for `count` items, and is overwritten. */
void gz_sort_by_key(gz_keyed *items, gz_keyed *spare, size_t count);

/* A key that rises as the number does. Both zeros have the same. */
static inline uint64_t gz_key_of_number(double number) {
    const uint64_t sign = (uint64_t)1 << 63;
    uint64_t bits;
    number += 0.0;
    memcpy(&bits, &number, sizeof bits);
    return bits & sign ? ~bits : bits | sign;
}
