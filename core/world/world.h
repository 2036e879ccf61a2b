/* The compiled scene: flat arrays, and no behaviour. */
#pragma once

#include "world/body.h"
#include "world/contact.h"
#include "world/model.h"

#include <graze/broad_phase.h>

enum {
    GZ_MOST_LAYERS = 32
};

typedef struct gz_world {
    /* In document order, and allocated before any build: a component's is at its `ordinal`. */
    gz_state *states;
    gz_model *models;
    uint32_t state_count, model_count;

    double *x, *v; /* Of every state. */
    size_t position_count, velocity_count;
    double *applied; /* Like `v`: forces from the caller, for the next step. Null until used. */

    gz_vec3 gravity;
    double dt, time;
    uint64_t step; /* Steps completed. */

    /* The last collision pass. */
    graze_box *boxes; /* By model, as given to the broad phase; min > max if it has none. */
    GZ_ARRAY(graze_pair) pairs; /* After the filters: lower model first, sorted. */
    gz_contact_set found;
    bool unchanged; /* Nothing had moved, so the pass left all this as it was, forces included. */

    GZ_ARRAY(gz_push) pushes; /* The response's, for this step. Each collision pass empties it. */
    const char *layer_names[GZ_MOST_LAYERS]; /* By bit; null from the first unused one. */
} gz_world;
