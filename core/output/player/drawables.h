/* The things that the player draws, chosen once, and the JSON that describes them. */
#pragma once

#include "output/cells.h"

#include <jansson.h>

/* One solid or rigid mesh, which a pose places. */
typedef struct gz_piece {
    const gz_model *model;
    uint32_t index;
} gz_piece;

/* A zeroed one is empty. */
typedef struct gz_drawables {
    GZ_ARRAY(gz_piece) moving;          /* Each frame holds their poses, */
    GZ_ARRAY(const gz_state *) skinned; /* and these states' points. */
    size_t point_count;
} gz_drawables;

/* The caller releases `description`, even after a failure. */
graze_status gz_find_drawables(gz_drawables *drawables, const gz_world *world,
                               json_t **description);
void gz_drawables_free(gz_drawables *drawables);
