/* The methods for boxes that all move, from the fastest to the one that suits any: columns, columns
 * for rods, the tree. Each hands over to the next when its work runs past a budget. */
#pragma once

#include "auto/grid.h"
#include "common/dynamic_tree.h"

typedef enum method {
    COLUMNS,
    RODS,
    TREE
} method;

/* A zeroed one has no plan yet. */
typedef struct ladder {
    grid layout;
    size_t planned_count;
    unsigned plan_life; /* The passes left before the next survey. */
    double correction;  /* Of the cost model. */
    method rung;
    unsigned exile, exile_left; /* The passes until the columns are tried again. */
} ladder;

/* Whether the cost model expects the columns to keep to their budget. */
bool columns_look_fit(ladder *self, const intake *in);
graze_status climb_ladder(ladder *self, const intake *in, dynamic_tree *last_resort);
