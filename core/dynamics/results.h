/* What the mechanics can tell beside positions and velocities: stresses, forces and reactions.
 * Asking for them changes no bit of the motion. */
#pragma once

#include "dynamics/force.h"

/* The von Mises stress of one force field's finite elements. A zeroed one is ready for use. */
struct gz_stresses {
    /* The topology's elements. One that the force field splits has the mean of its pieces. */
    graze_indices corners;
    GZ_ARRAY(double) of_elements;
    GZ_ARRAY(double) of_points; /* The mean of the elements around each; NaN if it has none. */
    gz_arena scratch;
};

void gz_stresses_free(gz_stresses *stresses);
/* The next force field that has a stress, or null. `at` starts at 0. */
const gz_force *gz_next_stressed(const gz_engine *engine, size_t *at);
/* That of this component, or null. */
const gz_force *gz_stressed_force_of(const gz_component *component);

/* The stress at every point of the MechanicalObjects. A zeroed one is ready for use. */
typedef struct gz_stress_field {
    GZ_ARRAY(double) sums; /* A vector: in each slot, a weighted sum and its weight. */
    gz_stresses part;
} gz_stress_field;

typedef void gz_stress_visitor(void *context, const gz_force *force, const gz_stresses *found);

/* Force fields on the same points add up. A mapped state without its own has its input's. `visit`
 * may be null, and is shown each force field's own stresses on the way. */
graze_status gz_find_stress_field(const gz_engine *engine, gz_stress_field *field,
                                  gz_stress_visitor *visit, void *context);
/* NaN where there is none. */
double gz_stress_at(const gz_stress_field *field, const gz_state *state, size_t point);
void gz_stress_field_free(gz_stress_field *field);

/* The state's slice of the total force that its solver last found, or null for none. */
const double *gz_last_forces(const gz_engine *engine, const gz_state *state);

/* Makes every later step find the reactions, at the cost of one product with each matrix. */
graze_status gz_record_reactions(gz_engine *engine);
bool gz_records_reactions(const gz_engine *engine);
/* The state's slice of the forces and torques with which constraints held its points in the last
 * step, or null for none. */
const double *gz_reactions_on(const gz_engine *engine, const gz_state *state);
/* For a constraint solver, before the step's motion is finished: adds to the reaction in a slot. */
void gz_add_reaction(gz_engine *engine, uint32_t slot, gz_vec3 force);
