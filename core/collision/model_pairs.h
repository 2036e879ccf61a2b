/* From the broad phase's pairs to the world's: adds planes and self collision, and filters. */
#pragma once

#include "collision/index.h"

/* The `box` of the scene's own broad phase (min xyz, max xyz), or null. Models whose boxes miss it
 * take no part, whichever broad phase runs. */
const double *gz_collision_region(const gz_engine *engine);
bool gz_box_in_region(const gz_engine *engine, const gz_model *model, const graze_box *box,
                      const double *region);

/* Fills the world's `pairs` with those in which a model is not still, given its boxes and the
 * sorted pairs of all that overlap. */
graze_status gz_filter_pairs(gz_engine *engine, const double *region, const graze_pair *overlapping,
                             size_t count);
