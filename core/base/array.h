/* Growable arrays. A zeroed one is empty. The macros that can grow one are false when memory runs
 * out, and then leave it as it was. They evaluate `array` more than once. */
#pragma once

#include "base/memory.h"

#define GZ_ARRAY(type)                                                                             \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Returns the items, moved or not, and raises `capacity` to `wanted` or more if it could. */
void *gz_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

#define gz_array_reserve(array, wanted)                                                            \
    __extension__({                                                                                \
        const size_t gz_wanted = (wanted);                                                         \
        if (gz_wanted > (array)->capacity || !(array)->items) {                                    \
            size_t gz_capacity = (array)->capacity;                                                \
            (array)->items =                                                                       \
                gz_array_grow((array)->items, &gz_capacity, gz_wanted, sizeof *(array)->items);    \
            (array)->capacity = gz_capacity;                                                       \
        }                                                                                          \
        (array)->items &&gz_wanted <= (array)->capacity;                                           \
    })

/* New items are not zeroed. */
#define gz_array_resize(array, wanted)                                                             \
    __extension__({                                                                                \
        const size_t gz_count = (wanted);                                                          \
        gz_array_reserve(array, gz_count) && ((array)->count = gz_count, true);                    \
    })

#define gz_array_push(array, ...)                                                                  \
    (gz_array_reserve(array, (array)->count + 1) &&                                                \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

#define gz_array_free(array)                                                                       \
    (gz_free((void *)(array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)
