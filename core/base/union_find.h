/* Disjoint sets with path halving (Tarjan and van Leeuwen, 1984). A root is its own parent. To
 * unite two sets, make one root the parent of the other: which one stays is the caller's choice. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The parents are `stride` bytes apart, so each may be a member of a record:
 * gz_find_root(&nodes->parent, sizeof *nodes, item). */
static inline uint32_t gz_find_root(uint32_t *parents, size_t stride, uint32_t item) {
    for (;;) {
        uint32_t *parent = (uint32_t *)((char *)parents + item * stride);
        if (*parent == item) {
            return item;
        }
        item = *parent = *(uint32_t *)((char *)parents + *parent * stride);
    }
}
