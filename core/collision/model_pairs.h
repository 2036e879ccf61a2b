/* From the broad phase's pairs to the world's: adds planes and self collision, and filters. */
#pragma once

#include "collision/stages.h"

typedef struct gz_model_pairs {
    gz_engine *engine;
    /* By model: equal for two that share a node or body, and GZ_NONE for one with groups or layers.
     * Only such pairs need the whole filter. */
    uint32_t *owners;
    GZ_ARRAY(uint32_t) planes, self_colliding;
    GZ_ARRAY(graze_pair) extra; /* Those that no broad phase sees, sorted. */
    const double *region;
} gz_model_pairs;

/* The `box` of the scene's own broad phase (min xyz, max xyz), or null. Models whose boxes miss it
 * take no part, whichever broad phase runs. */
const double *gz_collision_region(const gz_engine *engine);
bool gz_box_in_region(const graze_box *box, const double *region);

/* Free it even if this fails. */
graze_status gz_model_pairs_create(gz_model_pairs *pairs, gz_engine *engine);
void gz_model_pairs_free(gz_model_pairs *pairs);
/* Fills the world's `pairs`, given its boxes and the sorted pairs of those that overlap. */
graze_status gz_model_pairs_update(gz_model_pairs *pairs, const graze_pair *overlapping,
                                   size_t count);
