/* The warm-start cache: what a solver keeps of each contact, as its next step's first guess. */
#pragma once

#include "world/contact.h"

/* The touches are in the order of their keys, and each names its run of `contacts`. An entry has
 * the solver's own axes and precision. A zeroed cache is empty. */
#define GZ_WARM_START(entry)                                                                       \
    struct {                                                                                       \
        gz_touches touches;                                                                        \
        GZ_ARRAY(entry) contacts;                                                                  \
    }

#define gz_warm_start_free(cache)                                                                  \
    (gz_array_free(&(cache)->touches), gz_array_free(&(cache)->contacts))

/* The index of the first touch with this key or a later one; `count` if there is none. */
static inline size_t gz_first_touch_from(const gz_touches *touches, uint64_t key) {
    size_t low = 0, high = touches->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (gz_touch_key(touches->items[middle]) < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}
