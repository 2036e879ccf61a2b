/* A projective constraint: it filters the changes of velocity, and may set the motion outright. */
#pragma once

#include "dynamics/mechanics.h"

/* The functions get a whole vector, or all positions, and any may be null. */
typedef struct gz_projection gz_projection;
struct gz_projection {
    gz_component *source;
    gz_state *state;
    gz_state *watched;         /* Another state that it reads, or null. */
    const graze_indices *held; /* All the points that it acts on, for its reaction. */
    /* These points never accelerate along `fixed_axes`, at no cost in a step. */
    graze_indices fixed;
    uint32_t fixed_axes; /* Bits 0 to 2 for x, y and z; 3 to 5 for a frame's turning. */
    bool drives;         /* It leads its points along a path, whatever the forces. */
    bool spares_matrix;  /* Its `project_change` is left out of an assembled system. */
    bool started;        /* The solver's: it has been applied to the state's first motion. */
    void (*project_change)(const gz_projection *self, double *vector);
    void (*project_velocity)(const gz_projection *self, double *v);
    void (*project_position)(const gz_projection *self, double *x);
    void (*after_step)(gz_projection *self); /* Outside parallel tasks, so it may warn. */
};

/* While building: makes it its component's product. It lies within the instance, and `derive` may
 * fill it in. */
graze_status gz_add_projection(gz_engine *engine, gz_projection *projection);

/* Where a state's slice starts, in an array laid out like the world's `x`. */
static inline size_t gz_position_offset(const gz_world *world, const gz_state *state) {
    return (size_t)(state->x - world->x);
}
