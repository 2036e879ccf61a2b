#include "grid_levels.h"

#include "base/buckets.h"
#include "base/union_find.h"
#include "voxels.h"

#include <stdlib.h>
#include <string.h>

static void merge_into(uint32_t *forest, uint32_t item, uint32_t other) {
    const uint32_t kept = gz_find_root(forest, sizeof *forest, other);
    forest[gz_find_root(forest, sizeof *forest, item)] = kept;
}

static graze_status open_level(gz_arena *scratch, level *made, size_t pieces, size_t adjacencies) {
    const uint32_t cells = volume_of(cells_of(&made->grid));
    made->pieces = GZ_NEW(scratch, piece, pieces);
    made->adjacencies = GZ_NEW(scratch, adjacency, adjacencies);
    made->first_in_cell = GZ_NEW(scratch, uint32_t, cells);
    made->rank_of_cell = GZ_NEW(scratch, uint32_t, cells);
    GZ_NEED(made->pieces && made->adjacencies && made->first_in_cell && made->rank_of_cell);
    memset(made->first_in_cell, 0xff, cells * sizeof *made->first_in_cell); /* GZ_NONE */
    return GRAZE_OK;
}

static void join_neighbours(level *made, const uint8_t *cells, level_rules rules) {
    const lattice_index counts = cells_of(&made->grid);
    for (uint32_t upper = 0; upper < made->piece_count; upper++) {
        const piece *own = &made->pieces[upper];
        for (uint32_t axis = 0; axis < 3; axis++) {
            lattice_index at = unflatten(counts, own->cell);
            const uint32_t lower =
                at.along[axis]-- ? made->first_in_cell[flatten(counts, at)] : GZ_NONE;
            if (lower != GZ_NONE &&
                (!rules.joined_by_edges || !own->boundary || !made->pieces[lower].boundary ||
                 cells[own->cell] & CELL_PIERCED << axis)) {
                made->adjacencies[made->adjacency_count++] = (adjacency){upper, lower, axis};
            }
        }
    }
}

graze_status make_finest_level(gz_arena *scratch, const gz_mesh *surface, level_rules rules,
                               level *made) {
    const uint32_t cell_count = volume_of(cells_of(&made->grid));
    uint8_t *cells = classify_cells(scratch, &made->grid, surface);
    GZ_NEED(cells);
    size_t filled = 0;
    for (uint32_t cell = 0; cell < cell_count; cell++) {
        filled += cells[cell] != CELL_OUTSIDE;
    }
    GZ_TRY(open_level(scratch, made, filled, 3 * filled));
    for (int boundary = !rules.only_inside; boundary >= 0; boundary--) {
        for (uint32_t cell = 0; cell < cell_count; cell++) {
            if (cells[cell] == (boundary ? CELL_BOUNDARY : 0)) {
                made->first_in_cell[cell] = made->rank_of_cell[cell] = made->piece_count;
                made->pieces[made->piece_count++] =
                    (piece){cell, GZ_NONE, boundary && rules.weighted ? 0.5 : 1, boundary};
            }
        }
    }
    if (rules.joined_by_edges) {
        mark_pierced_faces(&made->grid, surface, cells);
    }
    join_neighbours(made, cells, rules);
    return GRAZE_OK;
}

static uint32_t coarse_cell_of(const level *fine, const level *coarse, uint32_t fine_piece) {
    const lattice_index at = unflatten(cells_of(&fine->grid), fine->pieces[fine_piece].cell);
    return flatten(cells_of(&coarse->grid),
                   (lattice_index){{at.along[0] / 2, at.along[1] / 2, at.along[2] / 2}});
}

/* Gathers the eight fine cells of one coarse cell. `parts` groups the fine pieces, if they branch.
 * The stiffness follows SOFA: a branch weighs as its last child alone, and a whole cell finds its
 * children's weights by the ranks of their cells. */
static void gather_cell(level *fine, level *made, lattice_index at, uint32_t *parts) {
    const uint32_t first = made->piece_count, cell = flatten(cells_of(&made->grid), at);
    double whole = 0;
    bool boundary = false;
    for (uint32_t child = 0; child < 8; child++) {
        const uint32_t fine_cell =
            flatten(cells_of(&fine->grid), (lattice_index){{2 * at.along[0] + (child & 1),
                                                            2 * at.along[1] + (child >> 1 & 1),
                                                            2 * at.along[2] + (child >> 2)}});
        const uint32_t start = fine->first_in_cell[fine_cell];
        boundary |= start == GZ_NONE || fine->pieces[start].boundary;
        whole += start == GZ_NONE ? 0 : fine->pieces[fine->rank_of_cell[fine_cell]].stiffness / 8;
        for (uint32_t i = start; i < fine->piece_count && fine->pieces[i].cell == fine_cell; i++) {
            piece *root = &fine->pieces[parts ? gz_find_root(parts, sizeof *parts, i) : i];
            if (root->parent == GZ_NONE) {
                root->parent = parts || made->piece_count == first ? made->piece_count++ : first;
            }
            fine->pieces[i].parent = root->parent;
            made->pieces[root->parent] =
                (piece){cell, GZ_NONE, fine->pieces[i].stiffness / 8, true};
        }
    }
    if (made->piece_count == first + 1) {
        made->pieces[first] = (piece){cell, GZ_NONE, whole, boundary};
    }
}

graze_status make_coarser_level(gz_arena *scratch, level *fine, level_rules rules, level *made) {
    *made =
        (level){.grid = {.origin = fine->grid.origin, .spacing = gz_scale(fine->grid.spacing, 2)}};
    for (int axis = 0; axis < 3; axis++) {
        made->grid.points[axis] = fine->grid.points[axis] / 2 + 1;
    }
    GZ_TRY(open_level(scratch, made, fine->piece_count, fine->adjacency_count));
    uint32_t *parts = gz_index_range(scratch, 0, fine->piece_count);
    GZ_NEED(parts);
    for (const adjacency *j = fine->adjacencies; j < fine->adjacencies + fine->adjacency_count;
         j++) {
        if (coarse_cell_of(fine, made, j->upper) == coarse_cell_of(fine, made, j->lower)) {
            merge_into(parts, j->upper, j->lower);
        }
    }
    const lattice_index counts = cells_of(&made->grid);
    const lattice_index z_fastest = {{counts.along[2], counts.along[1], counts.along[0]}};
    for (uint32_t i = 0, rank = 0; i < volume_of(counts); i++) {
        const lattice_index turned = unflatten(z_fastest, i);
        const lattice_index at = {{turned.along[2], turned.along[1], turned.along[0]}};
        const uint32_t first = made->piece_count;
        gather_cell(fine, made, at, rules.branching ? parts : NULL);
        if (made->piece_count > first) {
            made->first_in_cell[flatten(counts, at)] = first;
            made->rank_of_cell[flatten(counts, at)] = rank++;
        }
    }
    for (const adjacency *j = fine->adjacencies; j < fine->adjacencies + fine->adjacency_count;
         j++) {
        const adjacency raised = {fine->pieces[j->upper].parent, fine->pieces[j->lower].parent,
                                  j->axis};
        if (raised.upper != raised.lower) {
            made->adjacencies[made->adjacency_count++] = raised;
        }
    }
    return GRAZE_OK;
}

static int compare_adjacencies(const void *left, const void *right) {
    const adjacency *a = left, *b = right;
    const int64_t by_upper = (int64_t)a->upper - b->upper, by_axis = (int64_t)b->axis - a->axis;
    const int64_t order = by_upper ? by_upper : by_axis ? by_axis : (int64_t)a->lower - b->lower;
    return (order > 0) - (order < 0);
}

/* Each corner gets a key; those with one key are one point, and the points follow their keys. */
static graze_status key_by_adjacency(gz_arena *scratch, level *from, uint32_t *keys) {
    static const uint8_t lower_face[3][4] = {{0, 4, 7, 3}, {0, 4, 5, 1}, {0, 1, 2, 3}};
    static const uint8_t across[3] = {1, 3, 4};
    uint32_t *forest = gz_index_range(scratch, 0, 8 * from->piece_count);
    GZ_NEED(forest);
    qsort(from->adjacencies, from->adjacency_count, sizeof(adjacency), compare_adjacencies);
    for (const adjacency *j = from->adjacencies; j < from->adjacencies + from->adjacency_count;
         j++) {
        for (int k = 0; k < 4; k++) {
            const uint32_t corner = lower_face[j->axis][k];
            merge_into(forest, 8 * j->upper + corner, 8 * j->lower + (corner ^ across[j->axis]));
        }
    }
    for (uint32_t i = 0; i < 8 * from->piece_count; i++) {
        keys[i] = gz_find_root(forest, sizeof *forest, i);
    }
    return GRAZE_OK;
}

static lattice_index corner_index(const level *from, uint32_t corner) {
    return corner_of(unflatten(cells_of(&from->grid), from->pieces[corner / 8].cell), corner % 8);
}

graze_status make_level_mesh(gz_arena *scratch, gz_arena *arena, level *from, bool branching,
                             gz_mesh *mesh) {
    const uint32_t corners = 8 * from->piece_count, *n = from->grid.points;
    const uint32_t key_count = branching ? corners : volume_of(points_of(&from->grid));
    uint32_t *keys = GZ_NEW(arena, uint32_t, corners),
             *numbers = GZ_NEW(scratch, uint32_t, key_count);
    GZ_NEED(keys && numbers);
    if (branching) {
        GZ_TRY(key_by_adjacency(scratch, from, keys));
    }
    for (uint32_t i = 0; i < corners; i++) {
        const lattice_index at = corner_index(from, i);
        keys[i] = branching ? keys[i] : at.along[2] + n[2] * (at.along[1] + n[1] * at.along[0]);
        numbers[keys[i]] = 1;
    }
    uint32_t point_count = 0;
    for (uint32_t key = 0; key < key_count; key++) {
        numbers[key] = numbers[key] ? point_count++ : GZ_NONE;
    }
    double *points = GZ_NEW(arena, double, 3 * (size_t)point_count);
    GZ_NEED(points);
    for (uint32_t i = 0; i < corners; i++) {
        keys[i] = numbers[keys[i]];
        gz_store3(points + 3 * (size_t)keys[i], lattice_point(&from->grid, corner_index(from, i)));
    }
    *mesh = (gz_mesh){.points = {points, 3 * (size_t)point_count}, .hexahedra = {keys, corners}};
    return GRAZE_OK;
}
