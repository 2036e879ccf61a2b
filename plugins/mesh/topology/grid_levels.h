/* The levels of a sparse grid, from the finest up. Where cells may branch, a coarse cell holds a
 * piece for each connected part of the matter in it: Nesme et al., "Preserving topology and
 * elasticity for embedded deformable models", 2009. */
#pragma once

#include "lattice.h"

/* A future hexahedron. Those of one cell follow each other. */
typedef struct piece {
    uint32_t cell;
    uint32_t parent; /* In the next level. */
    double stiffness;
    bool boundary;
} piece;

/* Two pieces that share a face. */
typedef struct adjacency {
    uint32_t upper, lower, axis;
} adjacency;

typedef struct level {
    gz_grid grid;
    piece *pieces;
    adjacency *adjacencies;
    uint32_t *first_in_cell; /* GZ_NONE where it is empty. */
    uint32_t *rank_of_cell;  /* Among the cells that are not. */
    uint32_t piece_count, adjacency_count;
} level;

typedef struct level_rules {
    bool branching, only_inside, weighted;
    bool joined_by_edges; /* Two boundary cells join only where the surface passes between them. */
} level_rules;

/* `made->grid` is laid out already. All lists go into `scratch`. */
graze_status make_finest_level(gz_arena *scratch, const gz_mesh *surface, level_rules rules,
                               level *made);
graze_status make_coarser_level(gz_arena *scratch, level *fine, level_rules rules, level *made);
/* The level's points and hexahedra. Unless `branching`, neighbours share every common corner. */
graze_status make_level_mesh(gz_arena *scratch, gz_arena *arena, level *from, bool branching,
                             gz_mesh *mesh);
