/* The things that the player draws, chosen once, and the JSON that describes them. */
#pragma once

#include "output/scenery.h"

#include <jansson.h>

/* One solid or rigid mesh, which a pose places. */
typedef struct gz_piece {
    const gz_model *model;
    uint32_t index;
} gz_piece;

/* A zeroed one is empty. */
typedef struct gz_cast {
    GZ_ARRAY(gz_piece) moving;          /* Each frame holds their poses, */
    GZ_ARRAY(const gz_state *) skinned; /* and these states' points. */
    size_t point_count;
} gz_cast;

/* The caller releases `description`, even after a failure. */
graze_status gz_cast_choose(gz_cast *cast, const gz_world *world, json_t **description);
void gz_cast_free(gz_cast *cast);
