/* Which correction moves which slots, and the motion that the solved impulses give them. */
#pragma once

#include "problem.h"

graze_status start_domains(problem *self, gz_engine *engine);
graze_status add_domain(problem *self, const gz_component *source, const gz_correction *correction,
                        gz_yield yield);
/* After the free motion: readies the inverses. */
graze_status prepare_domains(problem *self);
/* Finds what the projective constraints leave of each slot's motion. `probe` is a vector. */
void read_projections(problem *self, double *probe);
/* Fills the vector `change` with C Jt impulse in the domains that it marks as `pushed`, and sets
 * each block's `to_newtons`. `spare` is a vector. */
void spread_impulses(problem *self, gz_constraint_set *set, double *change, double *spare);
