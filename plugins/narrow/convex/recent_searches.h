/* The last search of each pair with a rigid mesh, kept by the smaller of its two models. What is
 * kept changes only the speed. */
#pragma once

#include "geometry/concave/snapping.h"

#include <stdatomic.h>

typedef struct recent_search recent_search;

typedef struct model_searches {
    recent_search *latest; /* A list, from the one last used. */
    uint64_t edition;      /* No other model has had it, nor this one before a change. */
    atomic_bool locked;
} model_searches;

typedef struct search_key {
    uint64_t partner; /* Its edition. */
    gz_snapped_search search;
} search_key;

/* These two run on any thread. The first returns GZ_NONE if that search is not kept, and the second
 * false if memory runs out. */
uint32_t recall_search(model_searches *self, const search_key *key, gz_mesh_point *points);
bool keep_search(model_searches *self, const search_key *key, const gz_mesh_point *points,
                 uint32_t count);
void forget_searches(model_searches *self);
