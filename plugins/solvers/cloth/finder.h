/* Finds every impact of a round, in an order that depends on the paths alone. */
#pragma once

#include "base/sort.h"
#include "impact.h"

typedef struct finder_worker {
    _Alignas(64) impact_list found;
    bool out_of_memory;
} finder_worker;

typedef struct impact_finder {
    path_set *paths;
    gz_pool *pool;
    finder_worker *workers;
    uint32_t threads;
    double closeness;
    impact_list unsorted, found;
    GZ_ARRAY(gz_keyed) keys;
} impact_finder;

graze_status finder_create(impact_finder *self, gz_engine *engine, path_set *paths);
void finder_free(impact_finder *self);
/* Fills `found` from the pairs with a suspect vertex. Afterwards only theirs are suspect. */
graze_status finder_run(impact_finder *self, double closeness);
