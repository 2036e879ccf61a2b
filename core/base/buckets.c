/* A counting sort of indices by key. */
#include "base/buckets.h"

graze_status gz_bucket_by_key(gz_arena *arena, const uint32_t *keys, size_t count, uint32_t width,
                              uint32_t key_count, gz_buckets *buckets) {
    uint32_t *first = GZ_NEW(arena, uint32_t, (size_t)key_count + 2);
    uint32_t *items = GZ_NEW(arena, uint32_t, count);
    GZ_NEED(first && items);
    for (size_t i = 0; i < count; i++) {
        if (keys[i] != GZ_NONE) {
            first[keys[i] + 2]++;
        }
    }
    for (size_t key = 2; key < (size_t)key_count + 2; key++) {
        first[key] += first[key - 1];
    }
    for (size_t i = 0; i < count; i++) {
        if (keys[i] != GZ_NONE) {
            items[first[keys[i] + 1]++] = (uint32_t)(i / width);
        }
    }
    *buckets = (gz_buckets){first, items};
    return GRAZE_OK;
}

graze_status gz_list_neighbours(gz_arena *arena, const uint32_t *ends, size_t count,
                                uint32_t vertex_count, gz_buckets *neighbours) {
    GZ_TRY(gz_bucket_by_key(arena, ends, count, 1, vertex_count, neighbours));
    uint32_t *items = (uint32_t *)neighbours->items;
    for (size_t i = 0; i < count; i++) {
        items[i] = ends[items[i] ^ 1];
    }
    return GRAZE_OK;
}

uint32_t *gz_index_range(gz_arena *arena, uint32_t first, uint32_t end) {
    uint32_t *indices = GZ_NEW(arena, uint32_t, end - first);
    for (uint32_t i = first; indices && i < end; i++) {
        indices[i - first] = i;
    }
    return indices;
}
