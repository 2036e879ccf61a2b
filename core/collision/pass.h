/* The collision stages in order: bounds, broad phase, filters, narrow phase. */
#pragma once

#include "collision/stages.h"

typedef struct gz_collision_pass gz_collision_pass;

/* After every `prepare`, also for a scene without a pipeline. Refuses or warns of pairs that the
 * scene's stages cannot handle. Free it even if this fails. */
graze_status gz_collision_pass_create(gz_engine *engine, gz_collision_pass **created);
/* After every `prepare` of each later epoch. It drops the pairs and touches of removed models. With
 * removals alone it allocates nothing and cannot fail. */
graze_status gz_collision_pass_prepare(gz_collision_pass *pass);
void gz_collision_pass_free(gz_collision_pass *pass);
/* Fills the world's `boxes`, `pairs` and `found`, and adds to the engine's `seconds`. The pass owns
 * those arrays, and frees them. */
graze_status gz_collision_pass_run(gz_collision_pass *pass);
