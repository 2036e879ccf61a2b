#include "following.h"

#include "base/buckets.h"

#include <string.h>

static bool holds(const uint32_t *holder, uint32_t holder_width, const uint32_t *corners,
                  uint32_t width) {
    bool all = true;
    for (uint32_t i = 0; all && i < width; i++) {
        all = false;
        for (uint32_t k = 0; k < holder_width; k++) {
            all |= holder[k] == corners[i];
        }
    }
    return all;
}

graze_status find_held(gz_arena *scratch, const gz_topology *topology, gz_cell_kind kind,
                       graze_indices holders, uint32_t holder_width, graze_indices *held) {
    const graze_indices cells = topology->mesh.cells[kind];
    const uint32_t width = gz_corner_count(kind), count = (uint32_t)(cells.count / width);
    uint32_t points = topology->point_count, *found = GZ_NEW(scratch, uint32_t, count);
    for (size_t i = 0; i < holders.count; i++) {
        points = holders.values[i] < points ? points : holders.values[i] + 1;
    }
    gz_buckets around;
    GZ_NEED(found);
    GZ_TRY(gz_bucket_by_key(scratch, holders.values, holders.count, holder_width, points, &around));
    *held = (graze_indices){found, 0};
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *corners = cells.values + (size_t)i * width;
        for (uint32_t k = around.first[*corners]; k < around.first[*corners + 1]; k++) {
            if (holds(holders.values + (size_t)around.items[k] * holder_width, holder_width,
                      corners, width)) {
                found[held->count++] = i;
                break;
            }
        }
    }
    return GRAZE_OK;
}

/* Away from the edit each part is counted as often before as after, so the neighbourhood is enough.
 */
static graze_status compare(gz_arena *scratch, const graze_indices parts[2], gz_cell_set *set,
                            graze_indices only[2]) {
    const uint32_t width = set->width;
    uint32_t(*uses)[2] = gz_arena_alloc(scratch, parts[0].count + parts[1].count, sizeof *uses);
    GZ_NEED(uses);
    for (int side = 0; side < 2; side++) {
        for (size_t i = 0; i < parts[side].count; i += width) {
            uint32_t number;
            GZ_NEED(gz_cell_set_add(set, parts[side].values + i, &number));
            uses[number][side]++;
        }
    }
    for (int side = 0; side < 2; side++) {
        uint32_t *corners = GZ_NEW(scratch, uint32_t, parts[side].count);
        GZ_NEED(only[side].values = corners);
        for (size_t i = 0; i < parts[side].count; i += width) {
            const uint32_t *count = uses[gz_cell_set_find(set, parts[side].values + i)];
            if (count[side] == 1 && count[!side] != 1) {
                memcpy(corners + only[side].count, parts[side].values + i, width * sizeof *corners);
                only[side].count += width;
            }
        }
    }
    return GRAZE_OK;
}

graze_status change_of_boundary(gz_arena *scratch, const gz_edited_mesh *edited, gz_parts parts,
                                graze_indices *lost, graze_indices *gained) {
    graze_indices all[2], only[2] = {0};
    for (int side = 0; side < 2; side++) {
        gz_mesh near = {0};
        near.cells[parts.whole] = side ? edited->near_after : edited->near_before;
        GZ_TRY(gz_list_parts(scratch, &near, parts, &all[side]));
    }
    gz_cell_set set = {.width = gz_corner_count(parts.part)};
    const graze_status status = compare(scratch, all, &set, only);
    gz_cell_set_free(&set);
    *lost = only[0];
    *gained = only[1];
    return status;
}
