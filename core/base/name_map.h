/* A hash table from a name within an owner to a pointer. A zeroed one is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct gz_name_map {
    struct gz_name_entry *entries;
    size_t count, capacity;
} gz_name_map;

/* Null if absent. `owner` is any pointer, or null; `name` need not be terminated. */
void *gz_name_map_get(const gz_name_map *map, const void *owner, const char *name, size_t length);
/* Adds or replaces. The map keeps `name` without a copy. False if memory runs out. */
bool gz_name_map_put(gz_name_map *map, const void *owner, const char *name, size_t length,
                     void *value);
/* Removes the entry if it holds this value. Never allocates. */
void gz_name_map_remove(gz_name_map *map, const void *owner, const char *name, size_t length,
                        const void *value);
void gz_name_map_free(gz_name_map *map);
