/* The methods that find pairs, from the fastest to the one that suits any boxes: columns, columns
 * for rods, the tree. Each hands over to the next when its work runs past a budget. */
#pragma once

#include "auto/bitmaps.h"
#include "auto/list_costs.h"
#include "auto/resting.h"
#include "common/dynamic_tree.h"

typedef enum method {
    COLUMNS,
    RODS,
    TREE
} method;

typedef struct column_plan {
    survey world;
    grid layout;
    size_t count;        /* Of the boxes that it was made for. */
    unsigned life;       /* The passes left before the next survey. */
    double correction;   /* Of the cost model. */
    double first_cost;   /* Of its first pass. */
    unsigned unfoldings; /* How often folding has proved too tight. */
} column_plan;

/* A zeroed one has no plan yet. */
typedef struct fallback_chain {
    column_plan plan;
    bitmap_index bitmaps;
    resting_boxes resting;
    dynamic_tree tree;
    method current;
    double pairs;                   /* For each box, as last measured. */
    unsigned backoff, backoff_left; /* The passes until the columns are tried again. */
} fallback_chain;

/* Reports the pairs. With `may_rest`, it prepares for a next pass in which few boxes change. */
graze_status run_fallback_chain(fallback_chain *self, const intake *in, bool may_rest);
/* What its passes cost, as far as it has measured them. */
plain_search plain_search_of(const fallback_chain *self, graze_simd simd);
/* For an owner that leaves a pass out. */
void skip_fallback_chain(fallback_chain *self);
/* Gives its memory and what it has learnt to a chain that has none, and keeps its plan. */
void hand_over_fallback_chain(fallback_chain *self, fallback_chain *to);
/* Frees its memory, and keeps its plan. */
void release_fallback_chain(fallback_chain *self, const graze_host *host);
