/* Removing and adding the elements of a mesh, and the index maps that result.
 *
 * New items go to the end. Then each removed one, from the highest down, gives its number to the
 * last. That is SOFA's numbering, which its scripts count on. */
#pragma once

#include "world/mesh_parts.h"

enum {
    GZ_MOST_ANCESTORS = 4
};

/* A new point: a weighted sum of old ones, the heaviest first. */
typedef struct gz_birth {
    uint32_t ancestors[GZ_MOST_ANCESTORS];
    double weights[GZ_MOST_ANCESTORS];
} gz_birth;

/* It uses the old numbers, and those of the new points count on from the last old one. */
typedef struct gz_mesh_edit {
    gz_cell_kind kind;
    bool keeps_points;         /* Else a point goes with its last element. */
    graze_indices removed;     /* Elements. One may be listed twice. */
    graze_indices added;       /* Corners. */
    graze_indices origins;     /* Empty, or the element that each added one inherits from. */
    graze_indices lost_points; /* Their elements go with them. */
    const gz_birth *births;
    size_t birth_count;
} gz_mesh_edit;

typedef struct gz_index_map {
    uint32_t old_count, count;
    uint32_t *now;    /* For each old item, then each added one: its number, or GZ_NONE. */
    uint32_t *before; /* For each item: the old one that it is or inherits from, or GZ_NONE. */
} gz_index_map;

static inline bool gz_is_new(const gz_index_map *map, uint32_t item) {
    return map->before[item] == GZ_NONE || map->now[map->before[item]] != item;
}

/* `gone` has a flag for each old item and each added one. */
graze_status gz_map_indices(gz_arena *arena, uint32_t old_count, uint32_t added,
                            const uint32_t *origins, const bool *gone, gz_index_map *map);

/* An edit at work on one mesh. All of it lies in a scratch arena. */
typedef struct gz_edited_mesh {
    gz_mesh mesh; /* The old elements and the added ones. */
    uint32_t old_counts[GZ_CELL_KINDS];
    bool *gone[GZ_CELL_KINDS]; /* For each of those. */
    const uint32_t *origins[GZ_CELL_KINDS];
    /* Corners of the edit's kind: of the removed elements, and of all that share a point with the
     * edit, before it and after. */
    graze_indices removed, near_before, near_after;
    gz_index_map maps[GZ_CELL_KINDS]; /* Set by gz_finish_mesh_edit. */
} gz_edited_mesh;

/* Adds and marks the elements, with their faces and edges. The indices have been checked against
 * `point_count`, which includes the births. */
graze_status gz_begin_mesh_edit(gz_arena *scratch, const gz_mesh *mesh, uint32_t point_count,
                                const gz_mesh_edit *edit, gz_edited_mesh *edited);
/* Drops the marked elements and those that lose a point, and writes the rest into `arena`. */
graze_status gz_finish_mesh_edit(gz_arena *scratch, gz_edited_mesh *edited,
                                 const gz_index_map *points, gz_arena *arena, gz_mesh *result);

/* Each of these gives its list new memory in `arena`. A null `map` changes no number. */

/* Renumbers a list of items, less those that are gone. With `heirs`, the new items that inherit
 * from listed ones join it. `places`, if not null, gets the map of the list's own entries. */
graze_status gz_remap_list(gz_arena *arena, const gz_index_map *map, bool heirs,
                           graze_indices *list, gz_index_map *places);
/* The same for the pairs that two lists form, less those that lose either item. */
graze_status gz_remap_pairs(gz_arena *arena, const gz_index_map *const maps[2],
                            graze_indices *const lists[2], gz_index_map *places);
/* Moves `size` bytes for each item. An item with no origin gets those of the first. */
void *gz_remap_array(gz_arena *arena, const gz_index_map *map, const void *items, size_t count,
                     size_t size);
/* The same for `width` numbers to an item, unless the list has one value for all. Items past its
 * end are taken to have the value at `fallback`. */
graze_status gz_remap_values(gz_arena *arena, const gz_index_map *map, size_t width,
                             size_t fallback, graze_reals *values);
