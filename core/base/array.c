#include "base/array.h"

void *gz_array_grow(void *items, size_t *capacity, size_t wanted, size_t item_size) {
    const size_t roomy = *capacity + *capacity / 2 + 8;
    const size_t grown = wanted > roomy ? wanted : roomy;
    void *moved = gz_resize(items, grown, item_size);
    if (!moved) {
        return items;
    }
    *capacity = grown;
    return moved;
}
