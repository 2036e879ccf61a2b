/* Points and the elements between them, as a file or a topology gives them. */
#pragma once

#include <graze/plugin.h>

typedef enum gz_cell_kind {
    GZ_EDGES,
    GZ_TRIANGLES,
    GZ_QUADS,
    GZ_TETRAHEDRA,
    GZ_HEXAHEDRA,
    GZ_CELL_KINDS,
} gz_cell_kind;

/* Flat lists: 3 numbers to a point, and 2, 3, 4, 4 and 8 indices to an element. */
typedef struct gz_mesh {
    graze_reals points;
    union {
        struct {
            graze_indices edges, triangles, quads, tetrahedra, hexahedra;
        };
        graze_indices cells[GZ_CELL_KINDS];
    };
    graze_reals radii; /* Empty unless the points are the centres of spheres. */
} gz_mesh;

static inline uint32_t gz_corner_count(gz_cell_kind kind) {
    return kind == GZ_HEXAHEDRA ? 8 : kind == GZ_EDGES ? 2 : kind == GZ_TRIANGLES ? 3 : 4;
}

static inline size_t gz_cell_count(const gz_mesh *mesh, gz_cell_kind kind) {
    return mesh->cells[kind].count / gz_corner_count(kind);
}

/* The name of the attribute that lists them. */
static inline const char *gz_cells_name(gz_cell_kind kind) {
    static const char *const names[] = {"edges", "triangles", "quads", "tetrahedra", "hexahedra"};
    return names[kind];
}

/* A row of an attribute table for one list of the gz_mesh at `field`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): offsetof takes no brackets. */
#define GZ_MESH_LIST(instance, field, list, name_, aliases_, type_, width_, flags_, help_)         \
    GRAZE_ATTRIBUTE(instance, field.list, name_, type_, NULL, help_, .aliases = (aliases_),        \
                    .width = (width_), .flags = (flags_))
/* NOLINTEND(bugprone-macro-parentheses) */

/* The rows for all of its elements. */
#define GZ_CELL_ATTRIBUTES(instance, field, flags_)                                                \
    GZ_MESH_LIST(instance, field, edges, "edges", "lines", GRAZE_INDICES, 2, flags_,               \
                 "Two points to an edge."),                                                        \
        GZ_MESH_LIST(instance, field, triangles, "triangles", NULL, GRAZE_INDICES, 3, flags_,      \
                     "Three points to a triangle."),                                               \
        GZ_MESH_LIST(instance, field, quads, "quads", NULL, GRAZE_INDICES, 4, flags_,              \
                     "Four points to a quad."),                                                    \
        GZ_MESH_LIST(instance, field, tetrahedra, "tetrahedra", "tetras", GRAZE_INDICES, 4,        \
                     flags_, "Four points to a tetrahedron."),                                     \
        GZ_MESH_LIST(instance, field, hexahedra, "hexahedra", "hexas", GRAZE_INDICES, 8, flags_,   \
                     "Eight points to a hexahedron.")
