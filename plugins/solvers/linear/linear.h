/* What the linear solvers of this family share. */
#pragma once

#include "cholesky.h"

/* Something that inverts the assembled system, exactly or roughly. It serves as a linear solver on
 * its own, or as a preconditioner. */
typedef struct inverter inverter;
struct inverter {
    gz_linear_solver linear;
    graze_status (*invert)(inverter *self, gz_group *group);
    /* On the group's part of two vectors, which may be one. */
    void (*apply)(inverter *self, const double *b, double *x);
};

/* The `solve` of every inverter. */
graze_status invert_and_apply(gz_linear_solver *linear, gz_group *group, const double *b,
                              double *x);
/* Null unless this linear solver is one. */
inverter *as_inverter(const gz_component *component);

/* The variants of direct solvers and of corrections. */
enum {
    PLAIN,
    PRECOMPUTED,
    WHOLE_GROUP,
    ASYNCHRONOUS,
    PRECOMPUTED_WARP
};

/* A matrix that outlives its step. */
typedef struct kept_matrix {
    GZ_ARRAY(uint32_t) starts, columns;
    GZ_ARRAY(gz_mat3) blocks;
} kept_matrix;

typedef struct direct_solver {
    inverter base;
    gz_inverse inverse;
    factor factor;
    gz_group *group; /* Set by a correction that uses `inverse`. */
    bool fresh;      /* It has been factorised since `inverse` was last prepared. */
    bool frozen;     /* The first step's matrix serves for ever. */
    kept_matrix first;
    bool has_warned;
} direct_solver;

void start_direct_solver(direct_solver *self, gz_engine *engine);
void archive_direct_solver(void *instance, gz_archive *archive);
void release_direct_solver(void *instance);
/* Null unless this linear solver is one. */
direct_solver *as_direct_solver(const gz_component *component);

#define LINEAR_SYSTEM_ATTRIBUTES                                                                   \
    GZ_INERT("linearSystem parallelInverseProduct factorizationInvalidation verbose graph")
