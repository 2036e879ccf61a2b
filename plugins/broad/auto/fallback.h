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
typedef struct fallback_chain {
    grid layout;
    size_t planned_count;
    unsigned plan_life; /* The passes left before the next survey. */
    double correction;  /* Of the cost model. */
    method current;
    unsigned backoff, backoff_left; /* The passes until the columns are tried again. */
} fallback_chain;

/* Whether the cost model expects the columns to keep to their budget. */
bool columns_look_fit(fallback_chain *self, const intake *in);
graze_status run_fallback_chain(fallback_chain *self, const intake *in, dynamic_tree *last_resort);
