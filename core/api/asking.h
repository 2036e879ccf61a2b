/* One public query call: its arguments checked, and turned into the core's own terms. */
#pragma once

#include "collision/query/query.h"
#include "scene/simulation.h"

typedef struct gz_asking {
    graze_simulation *simulation;
    gz_question question;
    size_t count;
    gz_arena arena;
    uint64_t float_mode;

    const graze_probe *probes;
    const gz_hull **hulls; /* By probe; null if none is a hull. */
    const gz_node **nodes[2];
} gz_asking;

/* Brings the index up to date. Call gz_end_asking even if this fails. */
graze_status gz_begin_asking(gz_asking *self, graze_simulation *simulation, size_t count,
                             const graze_filter *filter, gz_query_needs needs);
/* Returns `status`. */
graze_status gz_end_asking(gz_asking *self, graze_status status);

#define gz_refuse_query(self, ...)                                                                 \
    gz_error(&(self)->simulation->engine.runtime.report, GZ_NOWHERE, __VA_ARGS__)

/* An array that is null is an error, unless there are no queries. */
graze_status gz_require_array(gz_asking *self, const char *what, const void *array);
/* Three numbers to a query. */
graze_status gz_check_vectors(gz_asking *self, const char *what, const double *vectors);
graze_status gz_take_probes(gz_asking *self, const graze_probe *probes);
/* Into `nodes[side]`. Each must have a model that queries see. */
graze_status gz_take_nodes(gz_asking *self, int side, const char *const *paths);

gz_target gz_probe_target(const gz_asking *self, size_t index);

/* Whether it is finite, and so small that products of several lengths are too. */
static inline bool gz_is_usable(double number) {
    return fabs(number) <= 1e30;
}
