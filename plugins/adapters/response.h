/* A guest with the interface of graze/response.h. Its forces join the caller's in the world's
 * `applied`, and the rigid solver moves the bodies by them as if nothing touched. */
#pragma once

#include "step/guest.h"
#include "step/stages.h"

#include <graze/response.h>

/* A contact that overlapped in the last step. They are in the order of the world's touches. */
typedef struct remembered {
    uint64_t models; /* A gz_touch_key. */
    uint32_t element_a, element_b;
    uint64_t id;
    double memory[GZ_COUNT(((graze_reaction *)NULL)->memory)];
} remembered;

/* What became of one of the world's contacts. */
typedef struct outcome {
    graze_reaction reaction; /* Its size is 0 if the guest was not asked. */
    double longest_dt;       /* That keeps it stable; or infinity. */
} outcome;

typedef struct hosted_response {
    gz_response stage;
    gz_guest guest;
    graze_response functions;
    GZ_ARRAY(graze_side) sides; /* By model. */
    GZ_ARRAY(outcome) outcomes;
    GZ_ARRAY(remembered) memories;
    bool has_warned;
} hosted_response;

/* The `respond` of its stage. */
graze_status apply_reactions(gz_response *stage, gz_engine *engine);
