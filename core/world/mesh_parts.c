#include "world/mesh_parts.h"

#include <string.h>

const gz_parts gz_derived_parts[] = {
    {GZ_TETRAHEDRA, GZ_EDGES, GZ_TETRAHEDRON_EDGES, true},
    {GZ_HEXAHEDRA, GZ_EDGES, GZ_HEXAHEDRON_EDGES, true},
    {GZ_TRIANGLES, GZ_EDGES, GZ_TRIANGLE_EDGES, false},
    {GZ_QUADS, GZ_EDGES, GZ_QUAD_EDGES, true},
    {GZ_TETRAHEDRA, GZ_TRIANGLES, GZ_TETRAHEDRON_FACES, true},
    {GZ_HEXAHEDRA, GZ_QUADS, GZ_HEXAHEDRON_FACES, true},
};

/* With the hash at hand, a search reads the corners of no element but the one it finds. */
typedef struct gz_cell_slot {
    uint32_t hash, number; /* The number is GZ_NONE in an empty slot. */
} gz_cell_slot;

static uint64_t scrambled(uint32_t corner) {
    const uint64_t spread = (corner + 1ULL) * 0x9e3779b97f4a7c15U;
    return (spread ^ spread >> 32) * 0xd6e8feb86659fd93U;
}

/* A sum, so that the order of the corners does not matter. */
static uint32_t hash_of(const uint32_t *corners, uint32_t width) {
    uint64_t sum = 0;
    for (uint32_t i = 0; i < width; i++) {
        sum += scrambled(corners[i]);
    }
    return (uint32_t)(sum >> 32);
}

static bool same_corners(const uint32_t *a, const uint32_t *b, uint32_t width) {
    int surplus = 0;
    for (uint32_t i = 0; i < width && !surplus; i++) {
        for (uint32_t j = 0; j < width; j++) {
            surplus += (a[i] == a[j]) - (a[i] == b[j]);
        }
    }
    return !surplus;
}

/* The slot of this element, or the empty one where it belongs. Null `corners` match nothing. */
static gz_cell_slot *find_slot(const gz_cell_set *set, const uint32_t *corners, uint32_t hash) {
    for (size_t place = hash;; place++) {
        gz_cell_slot *slot = &set->slots[place & (set->slot_count - 1)];
        if (slot->number == GZ_NONE ||
            (slot->hash == hash && corners &&
             same_corners(corners, set->corners.items + (size_t)slot->number * set->width,
                          set->width))) {
            return slot;
        }
    }
}

static bool make_room(gz_cell_set *set, size_t more_corners) {
    const size_t corners = set->corners.count + more_corners, old_count = set->slot_count;
    size_t wanted = old_count ? old_count : 64;
    while (wanted * set->width < 2 * corners) {
        wanted *= 2;
    }
    if (!gz_array_reserve(&set->corners, corners)) {
        return false;
    }
    if (wanted == old_count) {
        return true;
    }
    gz_cell_slot *old = set->slots, *slots = gz_alloc_aligned(wanted, sizeof *slots);
    if (!slots) {
        return false;
    }
    set->slots = memset(slots, 0xff, wanted * sizeof *slots);
    set->slot_count = wanted;
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].number != GZ_NONE) {
            *find_slot(set, NULL, old[i].hash) = old[i];
        }
    }
    gz_free(old);
    return true;
}

/* Returns the number of the first with these corners. There must be room. */
static uint32_t insert(gz_cell_set *set, const uint32_t *corners, bool even_if_known) {
    const uint32_t hash = hash_of(corners, set->width);
    gz_cell_slot *slot = find_slot(set, corners, hash);
    const bool known = slot->number != GZ_NONE;
    if (!known) {
        *slot = (gz_cell_slot){hash, (uint32_t)(set->corners.count / set->width)};
    }
    for (uint32_t i = 0; i < set->width && (!known || even_if_known); i++) {
        set->corners.items[set->corners.count++] = corners[i];
    }
    return slot->number;
}

bool gz_cell_set_add(gz_cell_set *set, const uint32_t *corners, uint32_t *number) {
    if (!make_room(set, set->width)) {
        return false;
    }
    *number = insert(set, corners, false);
    return true;
}

bool gz_cell_set_append(gz_cell_set *set, graze_indices cells) {
    if (!make_room(set, cells.count)) {
        return false;
    }
    for (size_t i = 0; i < cells.count; i += set->width) {
        insert(set, cells.values + i, true);
    }
    return true;
}

uint32_t gz_cell_set_find(const gz_cell_set *set, const uint32_t *corners) {
    return set->slots ? find_slot(set, corners, hash_of(corners, set->width))->number : GZ_NONE;
}

void gz_cell_set_free(gz_cell_set *set) {
    gz_array_free(&set->corners);
    gz_free(set->slots);
    *set = (gz_cell_set){.width = set->width};
}

static size_t parts_per_element(gz_parts parts) {
    return (strlen(parts.corners) + 1) / (gz_corner_count(parts.part) + 1);
}

static void take_part(const uint32_t *element, gz_parts parts, size_t which, uint32_t *part) {
    const uint32_t width = gz_corner_count(parts.part);
    const char *word = parts.corners + which * (width + 1);
    uint32_t first = 0;
    for (uint32_t i = 1; parts.lowest_first && i < width; i++) {
        first = element[word[i] - '0'] < element[word[first] - '0'] ? i : first;
    }
    for (uint32_t i = 0; i < width; i++) {
        part[i] = element[word[first + i < width ? first + i : first + i - width] - '0'];
    }
}

graze_status gz_list_parts(gz_arena *arena, const gz_mesh *mesh, gz_parts parts,
                           graze_indices *list) {
    const graze_indices wholes = mesh->cells[parts.whole];
    const size_t each = parts_per_element(parts), width = gz_corner_count(parts.part);
    const size_t count = gz_cell_count(mesh, parts.whole) * each * width;
    uint32_t *next = GZ_NEW(arena, uint32_t, count);
    GZ_NEED(next);
    *list = (graze_indices){next, count};
    for (size_t i = 0; i < wholes.count; i += gz_corner_count(parts.whole)) {
        for (size_t which = 0; which < each; which++, next += width) {
            take_part(wholes.values + i, parts, which, next);
        }
    }
    return GRAZE_OK;
}

static graze_status gather_parts(gz_arena *arena, gz_mesh *mesh, gz_parts parts, gz_cell_set *set) {
    const graze_indices wholes = mesh->cells[parts.whole];
    const size_t each = parts_per_element(parts);
    GZ_NEED(gz_cell_set_append(set, mesh->cells[parts.part]));
    for (size_t i = 0; i < wholes.count; i += gz_corner_count(parts.whole)) {
        for (size_t which = 0; which < each; which++) {
            uint32_t part[8] = {0}, number;
            take_part(wholes.values + i, parts, which, part);
            GZ_NEED(gz_cell_set_add(set, part, &number));
        }
    }
    if (set->corners.count > mesh->cells[parts.part].count) {
        const uint32_t *all =
            gz_arena_copy(arena, set->corners.items, set->corners.count, sizeof *all);
        GZ_NEED(all);
        mesh->cells[parts.part] = (graze_indices){all, set->corners.count};
    }
    return GRAZE_OK;
}

graze_status gz_add_missing_parts(gz_arena *arena, gz_mesh *mesh, gz_parts parts) {
    gz_cell_set set = {.width = gz_corner_count(parts.part)};
    const graze_status status =
        mesh->cells[parts.whole].count ? gather_parts(arena, mesh, parts, &set) : GRAZE_OK;
    gz_cell_set_free(&set);
    return status;
}

graze_status gz_triangulate(gz_arena *arena, gz_mesh *mesh) {
    if (!mesh->quads.count) {
        return GRAZE_OK;
    }
    const gz_parts halves = {GZ_QUADS, GZ_TRIANGLES, GZ_QUAD_HALVES, false};
    const size_t kept = mesh->triangles.count, quads = gz_cell_count(mesh, GZ_QUADS);
    uint32_t *all = GZ_NEW(arena, uint32_t, kept + 6 * quads);
    GZ_NEED(all);
    if (kept) {
        memcpy(all, mesh->triangles.values, kept * sizeof *all);
    }
    for (size_t i = 0; i < 2 * quads; i++) {
        take_part(mesh->quads.values + 4 * (i / 2), halves, i % 2, all + kept + 3 * i);
    }
    mesh->triangles = (graze_indices){all, kept + 6 * quads};
    mesh->quads = (graze_indices){0};
    return GRAZE_OK;
}

graze_status gz_split_hexahedra(gz_arena *arena, graze_indices hexahedra, uint32_t columns,
                                uint32_t rows, gz_hexahedron_split split,
                                graze_indices *tetrahedra) {
    /* By the way that corners are numbered, these exclusive ors mirror a cell in x, y and z. */
    static const uint32_t mirror_x = 1, mirror_y = 3, mirror_z = 4;
    static const char *const sixths[] = {"0516 0136 1362 6307 6705 7540",
                                         "0561 0163 1326 6370 6750 7504"};
    uint32_t *next = GZ_NEW(arena, uint32_t, 3 * hexahedra.count);
    GZ_NEED(next);
    *tetrahedra = (graze_indices){next, 3 * hexahedra.count};
    for (size_t i = 0; i < hexahedra.count / 8; i++) {
        const bool mirrored = split != GZ_SPLIT_ALIKE;
        const bool x = mirrored && i % columns % 2 == 0, y = mirrored && i / columns % rows % 2;
        const bool z = mirrored && i / columns / rows % 2;
        uint32_t cell[8];
        for (uint32_t k = 0; k < 8; k++) {
            cell[k] = hexahedra.values[8 * i + (k ^ x * mirror_x ^ y * mirror_y ^ z * mirror_z)];
        }
        const bool exchange = split == GZ_SPLIT_MIRRORED_UPRIGHT && (x ^ y ^ z);
        const gz_parts parts = {GZ_HEXAHEDRA, GZ_TETRAHEDRA, sixths[exchange], false};
        for (size_t which = 0; which < 6; which++, next += 4) {
            take_part(cell, parts, which, next);
        }
    }
    return GRAZE_OK;
}

graze_status gz_renumber(gz_arena *arena, graze_indices *list, const uint32_t *numbers) {
    uint32_t *changed = GZ_NEW(arena, uint32_t, list->count);
    GZ_NEED(changed);
    for (size_t i = 0; i < list->count; i++) {
        changed[i] = numbers[list->values[i]];
    }
    list->values = changed;
    return GRAZE_OK;
}

graze_status gz_drop_loose_points(gz_arena *arena, gz_mesh *mesh) {
    const size_t before = mesh->points.count / 3;
    uint32_t *numbers = GZ_NEW(arena, uint32_t, before);
    double *points = GZ_NEW(arena, double, 3 * before);
    GZ_NEED(numbers && points);
    for (int kind = 0; kind < GZ_CELL_KINDS; kind++) {
        for (size_t i = 0; i < mesh->cells[kind].count; i++) {
            numbers[mesh->cells[kind].values[i]] = 1;
        }
    }
    size_t count = 0;
    for (size_t i = 0; i < before; i++) {
        if (numbers[i]) {
            memcpy(points + 3 * count, mesh->points.values + 3 * i, 3 * sizeof *points);
            numbers[i] = (uint32_t)count++;
        }
    }
    mesh->points = (graze_reals){points, 3 * count};
    for (int kind = 0; kind < GZ_CELL_KINDS; kind++) {
        GZ_TRY(gz_renumber(arena, &mesh->cells[kind], numbers));
    }
    return GRAZE_OK;
}
