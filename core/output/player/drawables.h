/* The things that the player draws, as they come and go, and the JSON that describes them. */
#pragma once

#include "output/cells.h"

#include <jansson.h>

/* A solid or rigid mesh, which a pose places; or a skin, whose vertices are a state's points. */
typedef struct gz_drawable {
    const gz_table *table; /* It lasts as long as the model or state `owner` in this table. */
    gz_id owner;
    const gz_model *model; /* Null for a skin. */
    gz_state *state;
    uint32_t piece;    /* Of the model. */
    uint32_t remeshes; /* Of the state, when it was described. */
    uint64_t number;   /* In the order of all that the recording has described. */
    bool fixed;        /* Its description places it, so frames hold nothing of it. */
} gz_drawable;

/* A zeroed one is empty. */
typedef struct gz_drawables {
    GZ_ARRAY(gz_drawable) live; /* By number. */
    uint64_t described, epoch;
    json_t *mesh_numbers; /* By a hash of the mesh, as many bodies may have the same one. */
} gz_drawables;

/* Catches up with the world's edits, and appends to the arrays "added", "meshes" and "removed" of
 * `changes`. */
graze_status gz_drawables_update(gz_drawables *drawables, const gz_world *world, json_t *changes);
void gz_drawables_free(gz_drawables *drawables);
