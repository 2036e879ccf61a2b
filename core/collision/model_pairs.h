/* From the broad phase's pairs to the world's: adds planes and self collision, and filters. */
#pragma once

#include "collision/index.h"

typedef struct gz_model_pairs {
    GZ_ARRAY(graze_pair) extra; /* Those that no broad phase sees, sorted. */
    const double *region;
} gz_model_pairs;

/* The `box` of the scene's own broad phase (min xyz, max xyz), or null. Models whose boxes miss it
 * take no part, whichever broad phase runs. */
const double *gz_collision_region(const gz_engine *engine);
bool gz_box_in_region(const graze_box *box, const double *region);

/* Fills the world's `pairs`, given its boxes and the sorted pairs of those that overlap. */
graze_status gz_model_pairs_update(gz_model_pairs *pairs, gz_engine *engine,
                                   const graze_pair *overlapping, size_t count);
