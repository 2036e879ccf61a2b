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

/* Springs lie as a sliced ELLPACK matrix does (Kreutzer and others, "A unified sparse matrix data
 * format", 2014). A slice has a first end in each of its lanes, and each of its batches has one
 * more spring from each. A point is given as four times its index. */
enum {
    SPRING_LANES = 8,
    LONGEST_ROW = 16, /* A point with more springs takes several lanes. */
    MOST_RUNS = 32
};

typedef struct spring_slice {
    uint32_t a[SPRING_LANES];
    uint32_t first_batch, end_batch;
} spring_slice;

typedef struct spring_batch {
    double stiffness[SPRING_LANES], damping[SPRING_LANES], length[SPRING_LANES];
    double slack[SPRING_LANES]; /* At this length or less it does nothing; infinite for a spare. */
} spring_batch;

/* The stiffness at the last `add_force`: axial * u uT + lateral * I. */
typedef struct spring_tangents {
    double u[3][SPRING_LANES], axial[SPRING_LANES], lateral[SPRING_LANES];
} spring_tangents;

typedef struct spring_set {
    gz_force force;
    gz_component *first, *second, *topology_link;
    const gz_topology *topology;
    double shortest; /* A spring this short has no direction, and does nothing. */
    spring_slice *slices;
    /* For each batch. */
    spring_batch *batches;
    spring_tangents *tangents;
    uint32_t (*b)[SPRING_LANES];
    uint32_t batch_count;
    uint32_t *lanes; /* Of the stencil's elements, counted through the batches. */
    const gz_runtime *runtime;
    uint32_t runs; /* Of slices. No two even runs share a point, nor do two odd ones. */
    uint32_t first_slice[MOST_RUNS + 1];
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
/* The `prepare` of those that SOFA leaves out of an assembled matrix, in whole or in part. */
graze_status warn_if_assembled(void *instance, gz_component *component, gz_engine *engine);
double rest_distance(const spring_set *set, uint32_t a, uint32_t b);
/* Whether this is the first time that the two points are asked about. */
graze_status is_new_pair(spring_set *set, uint32_t a, uint32_t b, bool *is_new);
/* Makes the batches, unless `listing` the springs has failed. Frees the lists either way. */
graze_status finish_springs(spring_set *set, gz_engine *engine, graze_status listing);

typedef struct spring_job {
    const spring_set *set;
    const double *p; /* Null for forces. */
    double *out;
    double factor;
    size_t parity; /* Of the runs in hand. */
} spring_job;

/* Each takes one run. */
GZ_DECLARE_KERNEL(void, add_spring_forces, (const spring_job *job, size_t run));
GZ_DECLARE_KERNEL(void, multiply_springs, (const spring_job *job, size_t run));
