/* Watches a few boxes, to tell when neighbour lists would pay. */
#pragma once

#include "common/survey.h"

enum {
    WATCHED_BOXES = 32
};

/* A zeroed one has seen nothing. */
typedef struct calm_watch {
    graze_box seen[WATCHED_BOXES];
    bool any_seen;
    unsigned wait, setbacks;
    float margin[3];      /* For the lists. */
    double pairs_per_box; /* As the last survey suggests. */
} calm_watch;

/* Takes the margins from a survey, and returns whether the boxes are crowded enough. */
bool is_crowded(calm_watch *self, const intake *in);
/* Call once a pass. True if the boxes are crowded, and have hardly moved for a while. */
bool is_calm(calm_watch *self, const intake *in);
/* The lists have failed: wait longer for the next try. */
void note_unrest(calm_watch *self);
