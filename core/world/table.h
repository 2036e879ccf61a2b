/* Objects in numbered slots. A table grows by pages, so an object never moves, and a slot that is
 * given back is used again under a new generation. */
#pragma once

#include "base/array.h"

#include <stdint.h>

enum {
    GZ_PAGE_SLOTS = 256
};

/* Names one object for good: it never matches a later one in the same slot. */
typedef struct gz_id {
    uint32_t index, generation;
} gz_id;

/* A zeroed one is empty. */
typedef struct gz_table {
    GZ_ARRAY(char *) pages;
    GZ_ARRAY(uint32_t) generations; /* By slot: odd while it is taken. */
    uint32_t count;                 /* Of slots, taken or vacant. It falls only in a rollback. */
    uint32_t first_vacant;          /* No slot below it is vacant. */
} gz_table;

static inline void *gz_table_at(const gz_table *table, size_t index, size_t item_size) {
    return table->pages.items[index / GZ_PAGE_SLOTS] + index % GZ_PAGE_SLOTS * item_size;
}

static inline bool gz_table_holds(const gz_table *table, size_t index) {
    return index < table->count && table->generations.items[index] % 2;
}

static inline gz_id gz_table_id(const gz_table *table, uint32_t index) {
    return (gz_id){index, table->generations.items[index]};
}

/* The start of the lowest run of `count` vacant slots at or above `from`. It may pass the end. */
uint32_t gz_table_find_run(const gz_table *table, uint32_t from, uint32_t count);
/* The first adds vacant slots up to `count`, the second takes a run. False if memory runs out. */
bool gz_table_grow(gz_table *table, size_t count, size_t item_size);
bool gz_table_take(gz_table *table, size_t start, uint32_t count, size_t item_size);
/* Zeroes the slot. Never allocates. */
void gz_table_give_back(gz_table *table, uint32_t index, size_t item_size);
void gz_table_free(gz_table *table);
