/* A set of damped linear springs, which each tag fills in its own way. */
#pragma once

#include "base/cpu.h"
#include "dynamics/force.h"
#include "world/mesh_parts.h"

typedef struct spring {
    uint32_t a, b; /* In the first state and in the second. */
    double stiffness, damping, length;
    bool tension_only;
} spring;

/* Four springs side by side. Lanes past the last spring are all zero. */
typedef struct spring_batch {
    double stiffness[4], damping[4], length[4];
    double slack[4]; /* At this length or less it does nothing. */
    uint32_t a[4], b[4];
} spring_batch;

typedef struct spring_set {
    gz_force force;
    gz_component *first, *second, *topology_link;
    const gz_topology *topology;
    double shortest; /* A spring this short has no direction, and does nothing. */
    spring_batch *batches;
    const gz_runtime *runtime;
    uint32_t runs; /* Of batches. No two even runs share a point, nor do two odd ones. */
    /* Until finish_springs. */
    GZ_ARRAY(spring) springs;
    gz_cell_set pairs;
} spring_set;

#define SPRING_ROW(instance, field, ...) GRAZE_ATTRIBUTE(instance, set.field, __VA_ARGS__)
/* The instance begins with a spring_set named `set`. */
#define SPRING_ATTRIBUTES(instance)                                                                \
    GZ_FORCE_ATTRIBUTES(instance, set.force),                                                      \
        SPRING_ROW(instance, first, "object1", GZ_LINK, NULL, "Without it: the nearest state.",    \
                   .aliases = "mstate", .flags = GZ_LINK_TO(GZ_ROLE_STATE)),                       \
        SPRING_ROW(instance, second, "object2", GZ_LINK, NULL, "Without it: the nearest state.",   \
                   .flags = GZ_LINK_TO(GZ_ROLE_STATE))

static inline const gz_state *far_state(const spring_set *set) {
    return set->force.second ? set->force.second : set->force.state;
}

/* The `build` of springs between any points, and of those along a topology within one state. */
graze_status build_springs(void *instance, gz_component *component, gz_engine *engine);
graze_status build_mesh_springs(void *instance, gz_component *component, gz_engine *engine);
double rest_distance(const spring_set *set, uint32_t a, uint32_t b);
/* Whether this is the first time that the two points are asked about. */
graze_status is_new_pair(spring_set *set, uint32_t a, uint32_t b, bool *is_new);
/* Makes the batches, unless `listing` the springs has failed. Frees the lists either way. */
graze_status finish_springs(spring_set *set, gz_engine *engine, graze_status listing);

typedef struct spring_job {
    const spring_set *set;
    double *f;       /* May be null. */
    gz_mat3 *blocks; /* May be null. */
    double factor;
    size_t parity; /* Of the runs in hand. */
} spring_job;
GZ_DECLARE_KERNEL(void, add_springs, (const spring_job *job, size_t first_batch, size_t end_batch));
