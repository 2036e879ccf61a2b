/* The order in which the rows of a matrix are eliminated. */
#pragma once

#include "dynamics/solver.h"

/* An order with its elimination tree. Columns are numbered by their place in the order. */
typedef struct ordering {
    int *order;  /* The matrix's row at each place. */
    int *parent; /* -1 for a root. */
    int *below;  /* The blocks under the diagonal in each column of L. */
    double work;
} ordering;

/* Refuses the component in a build that cannot order. */
graze_status require_ordering(const gz_component *component);
/* Its lists go in `arena`. It depends on the pattern alone. */
graze_status choose_ordering(gz_arena *arena, const gz_block_matrix *matrix, ordering *chosen);
