/* Solver groups, and the ODE and linear solvers that work on them.
 *
 * A group is the subtree under one ODE solver. Groups are solved side by side, so all that is here
 * may run inside a parallel task: it reports nothing, and writes only its group's part of a
 * vector. */
#pragma once

#include "dynamics/mechanics.h"

typedef struct gz_ode_solver gz_ode_solver;
typedef struct gz_linear_solver gz_linear_solver;

/* Vectors that all groups share, each using its own part. */
typedef struct gz_work {
    double *ode[6], *linear[5]; /* Scratch for the two solvers. */
    double *warm_start;         /* Its values follow their states into the next layout. */
} gz_work;

struct gz_group {
    gz_engine *engine;
    gz_component *source; /* Its first ODE solver. */
    gz_node *node;
    gz_ode_solver *ode_solver;
    gz_linear_solver *linear_solver; /* The first at or below `node`, or null. */
    const gz_work *work;
    uint32_t index;
    size_t first, count; /* Its unmapped states' numbers in a vector. */
    /* The next group that a group manager has joined to it for this step, or null. Every function
     * here serves the whole chain, which forms only among linear solvers that have `joins`. */
    gz_group *joined;
    struct gz_group_data *data;
};

/* The `product` of a component of GZ_ROLE_ODE_SOLVER. */
struct gz_ode_solver {
    /* One step from the world's state into `x` and `v`, which may be the world's own. */
    graze_status (*advance)(gz_ode_solver *self, gz_group *group, double *x, double *v);
    /* Sets the next three for a step of this length, before any `prepare`. May be null. */
    void (*set_factors)(gz_ode_solver *self, double h);
    /* What a unit of the linear system's solution adds to the velocity and to the position. */
    double velocity_factor, position_factor;
    double force_lead; /* The forces that act are f + force_lead * K v, at the new velocity. */
    gz_component *linear_solver; /* The one that it links to, or null. */
    gz_group *group;             /* Set before any `prepare`, if it is the first of one. */
    gz_ode_solver *next;         /* In the same node; it steps the group again. */
    bool implicit;               /* It needs stiffness, and a linear solver. */
    bool in_stages;              /* It is one of Runge and Kutta's. */
};

/* The `product` of a component of GZ_ROLE_LINEAR_SOLVER. */
struct gz_linear_solver {
    /* Solves the system that gz_form_system last set up. `b` is projected already. Returns
     * GRAZE_DIVERGED for a system that it cannot solve. */
    graze_status (*solve)(gz_linear_solver *self, gz_group *group, const double *b, double *x);
    bool joins;
    bool direct;          /* It factorises the assembled matrix. */
    bool only_multiplies; /* It never calls gz_assemble_system. */
};

/* From `prepare` on. */
gz_group *gz_groups(gz_engine *engine, uint32_t *count);
/* The group whose subtree holds this node, or null. */
gz_group *gz_group_at(gz_engine *engine, const gz_node *node);

/* Returns the total force at the world's present state, gravity included and not projected. With
 * `with_stiffness` it also assembles K = df/dx, else K is 0. Null if memory runs out. */
const double *gz_compute_forces(gz_group *group, bool with_stiffness);

/* The matrix mass * M + damping * df/dv + stiffness * K. */
typedef struct gz_weights {
    double mass, damping, stiffness;
} gz_weights;

/* out = (mass * M + stiffness * K) v for the world's velocities. Before gz_form_system. */
void gz_multiply_velocity(gz_group *group, double mass, double stiffness, double *out);
/* Sets up the system matrix A, with the components' own Rayleigh terms. */
void gz_form_system(gz_group *group, gz_weights weights);
/* out = A p, projected. Returns p . out. It may write to the mapped part of both. */
double gz_multiply_system(gz_group *group, double *p, double *out);
/* The same, after setting p = r + s * p. */
double gz_turn_and_multiply(gz_group *group, const double *r, double s, double *p, double *out);
/* Tells the core, for the reactions, that the new velocities v solve A (v - start) = b, and that b
 * times `to_force` is a force. `b` is not projected yet; a null `start` is zero. Without this call,
 * a reaction only balances the last gz_compute_forces. */
void gz_note_system(gz_group *group, const double *b, const double *start, double to_force);
/* Applies the projective constraints to a change of velocity. */
void gz_project(gz_group *group, double *vector);
/* out = f / M. False, with nothing done, if the mass matrix couples different points. */
bool gz_divide_by_mass(gz_group *group, const double *f, double *out);

/* v += h * g for the masses that keep gravity out of the forces. */
void gz_add_separate_gravity(gz_group *group, double h, double *v);

/* Compressed rows of 3x3 blocks, with both triangles and every diagonal block. Rows and columns
 * count from the group's first slot, and the columns of a row ascend. */
typedef struct gz_block_matrix {
    uint32_t rows;
    const uint32_t *starts, *columns;
    const gz_mat3 *blocks;
    uint64_t pattern; /* A hash of `starts` and `columns`; never 0. */
} gz_block_matrix;

/* A in full, with mapped forces and penalties, for a group that is not joined. With P the
 * projection it is P A P + I - P. Valid until the next call. */
graze_status gz_assemble_system(gz_group *group, gz_block_matrix *matrix);

/* From `prepare` on: whether the forces on unmapped states couple only slots that lie in the same
 * run of `width`, or in two that follow each other. */
bool gz_is_tridiagonal(const gz_group *group, uint32_t width);

/* to = from + h * v on the group's unmapped positions; a frame turns by the rotation vector. */
void gz_move_group(gz_group *group, const double *from, const double *v, double h, double *to);
/* The same for one state's slices. */
void gz_move_state(const gz_state *state, const double *from, const double *v, double h,
                   double *to);
void gz_copy_group_positions(const gz_group *group, const double *from, double *to);
/* After a solver has changed the world's unmapped states within a step: projects and maps them. */
void gz_update_group_mapped(gz_group *group);

/* On the unmapped part of vectors, with the same bits at every SIMD level. */
double gz_group_dot(const gz_group *group, const double *a, const double *b);
/* out = a + s * b; `out` may be either. */
void gz_group_add_scaled(const gz_group *group, const double *a, double s, const double *b,
                         double *out);
void gz_group_scale(const gz_group *group, const double *a, double s, double *out);
void gz_group_copy(const gz_group *group, const double *a, double *out);
void gz_group_clear(const gz_group *group, double *out);
/* x += s * p and r -= s * q in one pass. Returns r . r. */
double gz_group_descend(const gz_group *group, double s, const double *p, const double *q,
                        double *x, double *r);

/* In the `build` of a linear solver that starts from its last solution. */
static inline void gz_warn_if_cuts_drop_guess(const gz_component *solver) {
    if (gz_has_remesher(solver)) {
        gz_warn(solver, "after a cut it starts from zero, and in SOFA from its last solution, so "
                        "the two agree only as far as they converge");
    }
}

/* While loading. The linear solver may be null. */
static inline bool gz_has_matrix_template(const gz_component *solver) {
    const char *matrix = solver ? gz_written(solver, "template") : NULL;
    return matrix && __builtin_strstr(matrix, "Matrix");
}

/* Likewise: whether its linear solver is direct, or has a matrix as its template. */
static inline bool gz_sofa_assembles(const gz_group *group) {
    const gz_component *solver =
        group ? gz_peek(group->node, GZ_ROLE_LINEAR_SOLVER, GZ_AT_OR_BELOW) : NULL;
    return solver && (group->linear_solver->direct || gz_has_matrix_template(solver));
}
