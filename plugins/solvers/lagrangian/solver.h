/* A constraint solver: its settings, and the iterations that they choose among. */
#pragma once

#include "problem.h"

typedef enum solver_method {
    GAUSS_SEIDEL,
    UNBUILT_GAUSS_SEIDEL,
    NONSMOOTH_CONJUGATE_GRADIENT,
    JACOBI,
    LCP,
    BY_ATTRIBUTE, /* Only until GenericConstraintSolver is built. */
} solver_method;

/* The `product` of a component of GZ_ROLE_CONSTRAINT_SOLVER. */
typedef struct constraint_solver {
    const gz_component *source; /* Null for the default. */
    int32_t method;
    int32_t iterations;
    double tolerance, relaxation, regularization;
    bool scale_tolerance, all_verified;
    bool built; /* If not, SOFA leaves the integration factor out of an uncoupled compliance. */

    /* The regularisation goes only to rows that have a part in the null space of W. */
    bool selective;
    double null_value, null_entry;

    /* Of LCP. */
    double friction, least_compliance, greatest_impulse;
    bool guess_contacts;

    /* Of GenericConstraintSolver. */
    int32_t old_iterations;
    bool old_unbuilt;

    /* Of JACOBI. */
    bool spectral, conjugate;
    double spectral_factor, conjugate_delay;
} constraint_solver;

/* For a scene that names none. */
extern const constraint_solver default_solver;

/* Solves a posed problem from the set's guesses, and leaves the impulses in the set. */
graze_status solve_constraints(const constraint_solver *solver, problem *posed);
graze_status regularise_redundant_rows(const constraint_solver *solver, problem *self);
graze_status iterate_jacobi(const constraint_solver *solver, problem *posed);
/* Once the corrections have their slots. */
void warn_of_settings(const constraint_solver *solver, const problem *posed, bool on_velocities);

extern const graze_component free_motion_loop, lcp_solver, gauss_seidel_solver, unbuilt_solver,
    nncg_solver, jacobi_solver, generic_solver, uncoupled_correction, bilateral_constraint,
    sliding_constraint, fixed_constraint, uniform_constraint, unilateral_constraint,
    impulse_response_tag;
