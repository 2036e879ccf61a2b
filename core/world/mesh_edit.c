#include "world/mesh_edit.h"

#include <string.h>

graze_status gz_map_indices(gz_arena *arena, uint32_t old_count, uint32_t added,
                            const uint32_t *origins, const bool *gone, gz_index_map *map) {
    const uint32_t all = old_count + added;
    *map =
        (gz_index_map){old_count, all, GZ_NEW(arena, uint32_t, all), GZ_NEW(arena, uint32_t, all)};
    GZ_NEED(map->now && map->before);
    for (uint32_t i = 0; i < all; i++) {
        map->now[i] = GZ_NONE;
        map->before[i] = i;
    }
    for (uint32_t i = all; i--;) {
        if (gone[i]) {
            map->before[i] = map->before[--map->count];
        }
    }
    for (uint32_t i = 0; i < map->count; i++) {
        const uint32_t item = map->before[i];
        map->now[item] = i;
        if (item >= old_count) {
            map->before[i] = origins ? origins[item - old_count] : GZ_NONE;
        }
    }
    return GRAZE_OK;
}

/* A copy of a list, with room for `more` indices. */
static uint32_t *widened(gz_arena *arena, graze_indices list, size_t more) {
    uint32_t *copy = GZ_NEW(arena, uint32_t, list.count + more);
    return copy && list.count ? memcpy(copy, list.values, list.count * sizeof *copy) : copy;
}

static uint32_t count_marked(const uint32_t *corners, uint32_t width, const bool *marks) {
    uint32_t count = 0;
    for (uint32_t k = 0; k < width; k++) {
        count += marks[corners[k]];
    }
    return count;
}

static void append(graze_indices *list, const uint32_t *corners, uint32_t width) {
    memcpy((uint32_t *)list->values + list->count, corners, width * sizeof *corners);
    list->count += width;
}

static graze_status find_neighbourhood(gz_arena *scratch, gz_cell_kind kind, bool *touched,
                                       gz_edited_mesh *self) {
    const graze_indices cells = self->mesh.cells[kind];
    const uint32_t width = gz_corner_count(kind);
    const size_t count = cells.count / width;
    size_t near = 0;
    for (size_t i = 0; i < count; i++) {
        for (uint32_t k = 0; (self->gone[kind][i] || i >= self->old_counts[kind]) && k < width;
             k++) {
            touched[cells.values[i * width + k]] = true;
        }
    }
    for (size_t i = 0; i < cells.count; i += width) {
        near += count_marked(cells.values + i, width, touched) ? width : 0;
    }
    GZ_NEED(self->removed.values = GZ_NEW(scratch, uint32_t, near));
    GZ_NEED(self->near_before.values = GZ_NEW(scratch, uint32_t, near));
    GZ_NEED(self->near_after.values = GZ_NEW(scratch, uint32_t, near));
    for (size_t i = 0; i < count; i++) {
        const uint32_t *corners = cells.values + i * width;
        if (count_marked(corners, width, touched)) {
            append(self->gone[kind][i] ? &self->removed : &self->near_after, corners, width);
            if (i < self->old_counts[kind]) {
                append(&self->near_before, corners, width);
            }
        }
    }
    return GRAZE_OK;
}

static graze_status parts_of(gz_arena *scratch, graze_indices wholes, gz_parts parts,
                             graze_indices *list) {
    gz_mesh mesh = {0};
    mesh.cells[parts.whole] = wholes;
    return gz_list_parts(scratch, &mesh, parts, list);
}

/* A part of a removed element goes too, or else turns as in an element that still has it. */
static graze_status follow_parts(gz_arena *scratch, gz_parts parts, const bool *touched,
                                 gz_cell_set *needed, gz_cell_set *freed, gz_edited_mesh *self) {
    const uint32_t width = needed->width;
    graze_indices kept, lost, *cells = &self->mesh.cells[parts.part];
    GZ_TRY(parts_of(scratch, self->near_after, parts, &kept));
    GZ_TRY(parts_of(scratch, self->removed, parts, &lost));
    GZ_NEED(gz_cell_set_append(freed, lost));
    for (size_t i = 0; i < kept.count; i += width) {
        uint32_t number;
        GZ_NEED(count_marked(kept.values + i, width, touched) < width ||
                gz_cell_set_add(needed, kept.values + i, &number));
    }
    uint32_t *corners = widened(scratch, *cells, needed->corners.count);
    bool *present = GZ_NEW(scratch, bool, needed->corners.count / width);
    bool *gone = GZ_NEW(scratch, bool, (cells->count + needed->corners.count) / width);
    GZ_NEED(corners && present && gone);
    for (size_t i = 0; i < cells->count; i += width) {
        if (count_marked(corners + i, width, touched) < width) {
            continue;
        }
        const uint32_t number = gz_cell_set_find(needed, corners + i);
        const bool is_freed = gz_cell_set_find(freed, corners + i) != GZ_NONE;
        if (number == GZ_NONE) {
            gone[i / width] = is_freed;
            continue;
        }
        present[number] = true;
        if (is_freed) {
            memcpy(corners + i, needed->corners.items + (size_t)number * width,
                   width * sizeof *corners);
        }
    }
    cells->values = corners;
    self->gone[parts.part] = gone;
    for (size_t i = 0; i < needed->corners.count; i += width) {
        if (!present[i / width]) {
            append(cells, needed->corners.items + i, width);
        }
    }
    return GRAZE_OK;
}

graze_status gz_begin_mesh_edit(gz_arena *scratch, const gz_mesh *mesh, uint32_t point_count,
                                const gz_mesh_edit *edit, gz_edited_mesh *edited) {
    *edited = (gz_edited_mesh){.mesh = *mesh};
    graze_indices *cells = &edited->mesh.cells[edit->kind];
    GZ_NEED(cells->values = widened(scratch, *cells, edit->added.count));
    if (edit->added.count) {
        append(cells, edit->added.values, (uint32_t)edit->added.count);
    }
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        edited->old_counts[kind] = (uint32_t)gz_cell_count(mesh, kind);
        GZ_NEED(edited->gone[kind] = GZ_NEW(scratch, bool, gz_cell_count(&edited->mesh, kind)));
    }
    edited->origins[edit->kind] = edit->origins.count ? edit->origins.values : NULL;
    for (size_t i = 0; i < edit->removed.count; i++) {
        edited->gone[edit->kind][edit->removed.values[i]] = true;
    }
    bool *touched = GZ_NEW(scratch, bool, point_count);
    GZ_NEED(touched);
    GZ_TRY(find_neighbourhood(scratch, edit->kind, touched, edited));
    for (size_t i = 0; i < GZ_DERIVED_PARTS; i++) {
        gz_parts parts = gz_derived_parts[i];
        /* As in SOFA, the faces of an added tetrahedron keep their first corners. */
        parts.lowest_first &= parts.part != GZ_TRIANGLES || !edit->added.count;
        if (parts.whole == edit->kind && edit->added.count + edit->removed.count) {
            gz_cell_set needed = {.width = gz_corner_count(parts.part)}, freed = needed;
            const graze_status status =
                follow_parts(scratch, parts, touched, &needed, &freed, edited);
            gz_cell_set_free(&needed);
            gz_cell_set_free(&freed);
            GZ_TRY(status);
        }
    }
    return GRAZE_OK;
}

graze_status gz_finish_mesh_edit(gz_arena *scratch, gz_edited_mesh *edited,
                                 const gz_index_map *points, gz_arena *arena, gz_mesh *result) {
    *result = (gz_mesh){0};
    for (gz_cell_kind kind = 0; kind < GZ_CELL_KINDS; kind++) {
        const uint32_t width = gz_corner_count(kind), old_count = edited->old_counts[kind];
        const uint32_t count = (uint32_t)gz_cell_count(&edited->mesh, kind);
        const uint32_t *old = edited->mesh.cells[kind].values;
        gz_index_map *map = &edited->maps[kind];
        for (size_t i = 0; i < count; i++) {
            for (uint32_t k = 0; k < width; k++) {
                edited->gone[kind][i] |= points->now[old[i * width + k]] == GZ_NONE;
            }
        }
        GZ_TRY(gz_map_indices(scratch, old_count, count - old_count, edited->origins[kind],
                              edited->gone[kind], map));
        uint32_t *corners = GZ_NEW(arena, uint32_t, (size_t)map->count * width);
        GZ_NEED(corners);
        for (size_t i = 0; i < count; i++) {
            for (uint32_t k = 0; map->now[i] != GZ_NONE && k < width; k++) {
                corners[(size_t)map->now[i] * width + k] = points->now[old[i * width + k]];
            }
        }
        result->cells[kind] = (graze_indices){corners, (size_t)map->count * width};
    }
    return GRAZE_OK;
}

graze_status gz_remap_list(gz_arena *arena, const gz_index_map *map, bool heirs,
                           graze_indices *list, gz_index_map *places) {
    const size_t room = list->count + (map && heirs && list->count ? map->count : 0);
    uint32_t *items = GZ_NEW(arena, uint32_t, room);
    uint32_t *place_of = GZ_NEW(arena, uint32_t, room > list->count ? map->old_count : 0);
    gz_index_map own = {(uint32_t)list->count, 0, GZ_NEW(arena, uint32_t, list->count),
                        GZ_NEW(arena, uint32_t, room)};
    GZ_NEED(items && place_of && own.now && own.before);
    for (uint32_t i = 0; i < list->count; i++) {
        const uint32_t old = list->values[i];
        const uint32_t item = !map ? old : old < map->old_count ? map->now[old] : GZ_NONE;
        own.now[i] = item == GZ_NONE ? GZ_NONE : own.count;
        if (item != GZ_NONE) {
            own.before[own.count] = i;
            items[own.count++] = item;
        }
        if (room > list->count && old < map->old_count) {
            place_of[old] = i + 1;
        }
    }
    for (uint32_t i = 0; room > list->count && i < map->count; i++) {
        if (gz_is_new(map, i) && map->before[i] != GZ_NONE && place_of[map->before[i]]) {
            own.before[own.count] = place_of[map->before[i]] - 1;
            items[own.count++] = i;
        }
    }
    *list = (graze_indices){items, own.count};
    if (places) {
        *places = own;
    }
    return GRAZE_OK;
}

graze_status gz_remap_pairs(gz_arena *arena, const gz_index_map *const maps[2],
                            graze_indices *const lists[2], gz_index_map *places) {
    const size_t count = lists[0]->count < lists[1]->count ? lists[0]->count : lists[1]->count;
    uint32_t *items = GZ_NEW(arena, uint32_t, 2 * count);
    *places = (gz_index_map){(uint32_t)count, 0, GZ_NEW(arena, uint32_t, count),
                             GZ_NEW(arena, uint32_t, count)};
    GZ_NEED(items && places->now && places->before);
    for (uint32_t i = 0; i < count; i++) {
        bool lasts = true;
        for (size_t side = 0; side < 2; side++) {
            const uint32_t old = lists[side]->values[i],
                           item = maps[side] ? maps[side]->now[old] : old;
            items[side * count + places->count] = item;
            lasts &= item != GZ_NONE;
        }
        places->before[places->count] = i;
        places->now[i] = lasts ? places->count++ : GZ_NONE;
    }
    *lists[0] = (graze_indices){items, places->count};
    *lists[1] = (graze_indices){items + count, places->count};
    return GRAZE_OK;
}

static void *gather(gz_arena *arena, const gz_index_map *map, const char *items, size_t count,
                    size_t size, size_t fallback) {
    const size_t total = map ? map->count : count;
    char *moved = gz_arena_alloc(arena, total, size);
    for (size_t i = 0; moved && count && i < total; i++) {
        const size_t old = map ? map->before[i] : i;
        memcpy(moved + i * size, items + (old < count ? old : fallback) * size, size);
    }
    return moved;
}

void *gz_remap_array(gz_arena *arena, const gz_index_map *map, const void *items, size_t count,
                     size_t size) {
    return gather(arena, map, items, count, size, 0);
}

graze_status gz_remap_values(gz_arena *arena, const gz_index_map *map, size_t width,
                             size_t fallback, graze_reals *values) {
    const size_t count = values->count / width;
    map = count > 1 && map && map->count ? map : NULL;
    GZ_NEED(values->values =
                gather(arena, map, (const char *)values->values, count, width * sizeof(double),
                       fallback < count ? fallback : count - 1));
    values->count = (map ? map->count : count) * width;
    return GRAZE_OK;
}
