/* A problem that is solved together with the rigid solver's substeps.
 *
 * In a substep, the deformable objects answer as if its forces lasted for the whole step, and the
 * bodies for that substep alone. As the answer is linear, the mean of the forces then moves the
 * deformable objects by just as much as the substeps have moved the bodies. Both sides get the same
 * impulse, so momentum is kept however early the iterations stop. */
#pragma once

#include "problem.h"

typedef struct coupled_problem {
    gz_coupling coupling;
    problem problem;
    gz_constraint_set set;
    double *change, *spare; /* Vectors, as spread_impulses takes them. */

    scratch memory;
    /* By block: the impulse of the substeps that are final, and of those since the last start. */
    gz_four *settled, *pending;
    /* For the iteration: like the impulses, and like the problem's `motion`. */
    gz_four *last_impulses, *impulse_steps;
    double *last_motion, *motion_steps;
    gz_vec3 *first_velocities; /* By body: its velocity and spin at the start of the step. */
    double since, share; /* The time of the last start; and a substep, as a share of the step. */
    double tolerance;    /* For each block that acts. */
    bool started, held;
} coupled_problem;

/* In a `build`. */
void init_coupled(coupled_problem *self, gz_engine *engine);
/* In a `prepare`, when the mechanics have changed. */
graze_status prepare_coupled(coupled_problem *self, bool on_velocities, bool built);
void free_coupled(coupled_problem *self);

/* Lays out the set, which has blocks, and lists its bodies. */
graze_status pose_coupled(coupled_problem *self, double regularization);
/* Applies the set's guesses, before the substeps. `size` is that of the smallest element in
 * contact, or infinite. */
graze_status guess_coupled(coupled_problem *self, double size);
/* Solves with every body at rest, and leaves the impulses in the set. */
void solve_with_bodies_held(coupled_problem *self);
/* Leaves the step's impulses in the set, whether the rigid solver has run substeps or not. */
graze_status conclude_coupled(coupled_problem *self);
