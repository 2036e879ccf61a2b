/* Lists of indices, one list for each key, in two flat arrays. */
#pragma once

#include "base/arena.h"
#include "base/status.h"

typedef struct gz_buckets {
    const uint32_t *first; /* The list of key k is items[first[k]] up to items[first[k + 1]]. */
    const uint32_t *items;
} gz_buckets;

/* Lists, in rising order, each i / `width` under keys[i]. A key of GZ_NONE is left out. */
graze_status gz_bucket_by_key(gz_arena *arena, const uint32_t *keys, size_t count, uint32_t width,
                              uint32_t key_count, gz_buckets *buckets);
/* Lists under each vertex those at the other ends of its edges. `ends` has two to an edge. */
graze_status gz_list_neighbours(gz_arena *arena, const uint32_t *ends, size_t count,
                                uint32_t vertex_count, gz_buckets *neighbours);
/* The indices from `first` up to `end`. Null if memory runs out. */
uint32_t *gz_index_range(gz_arena *arena, uint32_t first, uint32_t end);
