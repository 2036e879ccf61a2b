/* A tree that follows its boxes from pass to pass. */
#pragma once

#include "common/tree.h"

enum {
    FEW_CHANGED = 8 /* One box in this many. */
};

/* A zeroed one is empty. */
typedef struct dynamic_tree {
    tree settled;
    tree newcomers;  /* Over `strays`: boxes that are new, or have moved far from their leaf. */
    store strays;    /* graze_box */
    store fat_boxes; /* By leaf: the bounds that its boxes may move within. */
    store slots;     /* By id: where its box is. */
    store marks;     /* A bit by id, all clear between passes. */
    size_t count, stray_count, id_limit;
    size_t rebuild_debt; /* The boxes built into `newcomers` since `settled` was built. */
    bool strays_changed; /* Since `newcomers` was built. */
    bool current;        /* It has seen every pass since it was built. */
    bool same_places;    /* Every box is in `settled`, and at the place that its ticket names. */
} dynamic_tree;

/* Whether so few boxes have changed that only they should look for partners. */
bool few_have_changed(const intake *in);
/* Brings the tree up to the pass's boxes, at least one, and reports their pairs. An owner that
 * leaves a pass out clears `current`. */
graze_status dynamic_tree_find_pairs(dynamic_tree *self, const intake *in);
void dynamic_tree_release(dynamic_tree *self, const graze_host *host);
