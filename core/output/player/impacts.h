/* The contact forces of the steps that the player has no frame for. */
#pragma once

#include "base/sort.h"
#include "graph/engine.h"

#include <jansson.h>

/* A zeroed one is empty. */
typedef struct gz_impacts {
    GZ_ARRAY(struct gz_impact) of_models; /* The strongest contact of each since the last frame. */
    GZ_ARRAY(gz_keyed) order;
} gz_impacts;

/* After every step, framed or not. */
graze_status gz_impacts_note(gz_impacts *impacts, const gz_world *world);
/* At a frame: the "strongest" force since the last, and as "impacts" the position and force of
 * each contact that was much stronger than its model's are now. Null if memory runs out. */
json_t *gz_impacts_take(gz_impacts *impacts, const gz_world *world);
void gz_impacts_free(gz_impacts *impacts);
