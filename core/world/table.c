#include "world/table.h"

#include <string.h>

bool gz_table_grow(gz_table *table, size_t count, size_t item_size) {
    if (count <= table->count) {
        return true;
    }
    if (count >= UINT32_MAX || !gz_array_reserve(&table->generations, count) ||
        !gz_array_reserve(&table->pages, count / GZ_PAGE_SLOTS + 1)) {
        return false;
    }
    while (table->pages.count * GZ_PAGE_SLOTS < count) {
        char *page = gz_alloc_aligned(GZ_PAGE_SLOTS, item_size);
        if (!page) {
            return false;
        }
        table->pages.items[table->pages.count++] = memset(page, 0, GZ_PAGE_SLOTS * item_size);
    }
    while (table->generations.count < count) {
        table->generations.items[table->generations.count++] = 0;
    }
    table->count = (uint32_t)count;
    return true;
}

uint32_t gz_table_find_run(const gz_table *table, uint32_t from, uint32_t count) {
    uint32_t start = from > table->first_vacant ? from : table->first_vacant;
    for (uint32_t i = start; i - start < count && i < table->count; i++) {
        start = gz_table_holds(table, i) ? i + 1 : start;
    }
    return start;
}

bool gz_table_take(gz_table *table, size_t start, uint32_t count, size_t item_size) {
    if (!gz_table_grow(table, start + count, item_size)) {
        return false;
    }
    for (size_t i = start; i < start + count; i++) {
        table->generations.items[i]++;
    }
    while (gz_table_holds(table, table->first_vacant)) {
        table->first_vacant++;
    }
    return true;
}

void gz_table_give_back(gz_table *table, uint32_t index, size_t item_size) {
    memset(gz_table_at(table, index, item_size), 0, item_size);
    table->generations.items[index]++;
    table->first_vacant = index < table->first_vacant ? index : table->first_vacant;
}

void gz_table_free(gz_table *table) {
    for (size_t i = 0; i < table->pages.count; i++) {
        gz_free(table->pages.items[i]);
    }
    gz_array_free(&table->pages);
    gz_array_free(&table->generations);
    *table = (gz_table){0};
}
