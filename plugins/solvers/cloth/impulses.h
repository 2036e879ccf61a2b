/* The least shifts, by mass, that undo every impact found so far in a step. */
#pragma once

#include "finder.h"
#include "particles.h"

/* An impact in terms of the particles' shifts. */
typedef struct impulse_row {
    size_t first, end; /* In the solver's `terms`. */
    gz_vec3 normal, slip;
    double needed; /* The least that the shifts must add along the normal. */
    double normal_compliance, tangent_compliance, friction;
    double normal_impulse;
    gz_vec3 friction_impulse;
    impact hit;
} impulse_row;

typedef struct impulse_solver {
    GZ_ARRAY(impulse_row) rows;
    influence_list terms;
} impulse_solver;

void impulses_reset(impulse_solver *self);
/* Adds the impacts to those since the reset, and improves the shifts. Friction holds only if the
 * first of a step's calls gets close to the solution, so that one may take longer. */
graze_status impulses_solve(impulse_solver *self, particle_set *particles,
                            const impact_list *impacts);
void impulses_free(impulse_solver *self);
