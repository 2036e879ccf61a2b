/* The faces and edges of a mesh's elements, and finding an element by its corners. */
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/status.h"
#include "world/mesh.h"

/* Elements of up to four corners, where those with the same corners in any order are one. Start
 * from {.width = ...}. */
typedef struct gz_cell_set {
    uint32_t width;
    GZ_ARRAY(uint32_t) corners; /* In the order of their arrival. */
    struct gz_cell_slot *slots;
    size_t slot_count;
} gz_cell_set;

/* Adds it unless it is there, and gives its number. False if memory runs out. */
bool gz_cell_set_add(gz_cell_set *set, const uint32_t *corners, uint32_t *number);
/* Adds every one, repeats too, so that each keeps its number; a search finds the first. */
bool gz_cell_set_append(gz_cell_set *set, graze_indices cells);
/* Its number, or GZ_NONE. */
uint32_t gz_cell_set_find(const gz_cell_set *set, const uint32_t *corners);
void gz_cell_set_free(gz_cell_set *set);

/* How to take elements of one kind from each element of another. */
typedef struct gz_parts {
    gz_cell_kind whole, part;
    const char *corners; /* A word of corner numbers for each part, such as "012 023". */
    bool lowest_first;   /* Each part is rotated to start at its lowest index. */
} gz_parts;

#define GZ_TRIANGLE_EDGES "12 20 01"
#define GZ_QUAD_EDGES "12 23 30 01"
#define GZ_QUAD_HALVES "012 023"
#define GZ_TETRAHEDRON_EDGES "01 02 03 12 13 23"
#define GZ_TETRAHEDRON_FACES "123 032 130 021"
#define GZ_HEXAHEDRON_EDGES "01 03 04 12 15 23 26 37 45 47 56 67"
#define GZ_HEXAHEDRON_FACES "0321 4567 0154 1265 2376 3047"

enum {
    GZ_DERIVED_PARTS = 6
};
/* The edges and faces that a topology derives, in its order. */
extern const gz_parts gz_derived_parts[GZ_DERIVED_PARTS];

/* Each writes new lists into `arena`, and leaves the old ones as they were. */

/* Every part of every element, in order and with repeats. */
graze_status gz_list_parts(gz_arena *arena, const gz_mesh *mesh, gz_parts parts,
                           graze_indices *list);
/* Appends the parts that the mesh lacks, each at its first appearance. */
graze_status gz_add_missing_parts(gz_arena *arena, gz_mesh *mesh, gz_parts parts);
/* Replaces each quad by two triangles, after the other triangles. */
graze_status gz_triangulate(gz_arena *arena, gz_mesh *mesh);

typedef enum gz_hexahedron_split {
    GZ_SPLIT_ALIKE,
    GZ_SPLIT_MIRRORED,         /* In alternate cells, so that the faces of neighbours match. */
    GZ_SPLIT_MIRRORED_UPRIGHT, /* The same, with every tetrahedron keeping its handedness. */
} gz_hexahedron_split;

/* Six tetrahedra for each hexahedron, these lying in layers of `columns` by `rows`. */
graze_status gz_split_hexahedra(gz_arena *arena, graze_indices hexahedra, uint32_t columns,
                                uint32_t rows, gz_hexahedron_split split,
                                graze_indices *tetrahedra);

/* Replaces each index i by numbers[i]. */
graze_status gz_renumber(gz_arena *arena, graze_indices *list, const uint32_t *numbers);
/* Keeps the points that are in some element, in order. */
graze_status gz_drop_loose_points(gz_arena *arena, gz_mesh *mesh);
