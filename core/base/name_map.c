#include "base/name_map.h"

#include "base/memory.h"

#include <stdint.h>
#include <string.h>
#include <xxhash.h>

typedef struct gz_name_entry {
    const void *owner;
    const char *name;
    size_t length;
    void *value;
} gz_name_entry;

static gz_name_entry *slot_for(const gz_name_map *map, const void *owner, const char *name,
                               size_t length) {
    for (size_t at = XXH3_64bits_withSeed(name, length, (uintptr_t)owner);; at++) {
        gz_name_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->name || (entry->owner == owner && entry->length == length &&
                             memcmp(entry->name, name, length) == 0)) {
            return entry;
        }
    }
}

void *gz_name_map_get(const gz_name_map *map, const void *owner, const char *name, size_t length) {
    return map->count ? slot_for(map, owner, name, length)->value : NULL;
}

static bool grow(gz_name_map *map) {
    gz_name_map grown = {.count = map->count, .capacity = map->capacity ? 2 * map->capacity : 64};
    grown.entries = gz_alloc(grown.capacity, sizeof *grown.entries);
    if (!grown.entries) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        const gz_name_entry *entry = &map->entries[i];
        if (entry->name) {
            *slot_for(&grown, entry->owner, entry->name, entry->length) = *entry;
        }
    }
    gz_free(map->entries);
    *map = grown;
    return true;
}

bool gz_name_map_put(gz_name_map *map, const void *owner, const char *name, size_t length,
                     void *value) {
    const bool known = map->count && slot_for(map, owner, name, length)->name;
    if (!known && 4 * map->count >= 3 * map->capacity && !grow(map)) {
        return false;
    }
    gz_name_entry *entry = slot_for(map, owner, name, length);
    map->count += !entry->name;
    *entry = (gz_name_entry){owner, name, length, value};
    return true;
}

void gz_name_map_remove(gz_name_map *map, const void *owner, const char *name, size_t length,
                        const void *value) {
    if (gz_name_map_get(map, owner, name, length) != value) {
        return;
    }
    size_t at = (size_t)(slot_for(map, owner, name, length) - map->entries);
    map->entries[at] = (gz_name_entry){0};
    map->count--;
    /* The entries behind it may have probed past it, so they are placed again. */
    while (map->entries[at = (at + 1) & (map->capacity - 1)].name) {
        const gz_name_entry entry = map->entries[at];
        map->entries[at] = (gz_name_entry){0};
        *slot_for(map, entry.owner, entry.name, entry.length) = entry;
    }
}

void gz_name_map_free(gz_name_map *map) {
    gz_free(map->entries);
    *map = (gz_name_map){0};
}
