/* How masses, forces, mappings and solvers meet: the calls of the core and of animation loops.
 *
 * Components describe themselves while building (force.h, mass.h, mapping.h, projection.h and
 * solver.h), and compiling turns that into flat arrays. A "vector" is always laid out like the
 * world's `v`: the unmapped states of each solver group in turn, then the other unmapped states,
 * then the mapped ones. */
#pragma once

#include "graph/engine.h"

/* Before any build: sets the engine's `mechanics`. */
graze_status gz_mechanics_create(gz_engine *engine);
/* After every build: forms the solver groups, moves every state (a RigidBody's too) into the
 * world's arrays, and applies the projections and mappings. */
graze_status gz_mechanics_compile(gz_engine *engine);
/* Brings mapped states up to date, after a caller or a checkpoint has changed the others. */
void gz_mechanics_update_mapped(gz_engine *engine);
void gz_mechanics_free(gz_engine *engine);

/* While building: the MechanicalObject `linked`, or else the nearest at or above the asker. */
graze_status gz_require_state(const gz_component *asker, gz_component *linked, gz_state **state);
/* The same, and an error unless it is of this kind. */
graze_status gz_require_state_of(const gz_component *asker, gz_component *linked,
                                 gz_state_kind kind, gz_state **state);
/* An error, naming `attribute`, unless every index is a point of the state. */
graze_status gz_check_points(const gz_component *asker, const char *attribute,
                             graze_indices indices, const gz_state *state);

/* From `prepare` on: a zeroed vector in the engine's arena, or null. */
double *gz_new_vector(gz_engine *engine);

/* Runs every group's ODE solver for one step, and leaves the result for its unmapped states in `x`
 * and `v`. These are the world's arrays, or for a free motion others laid out like them. Forces
 * and penalties that stand under no solver act only if `with_outside_forces`. */
graze_status gz_solve_groups(gz_engine *engine, double *x, double *v, bool with_outside_forces);
/* Applies the projective constraints to velocities, or to positions. */
void gz_project_velocities(gz_engine *engine, double *v);
void gz_project_positions(gz_engine *engine, double *x);
/* Fills in the mapped states' part of a vector of velocities or displacements, through each J. */
void gz_push_to_mapped(gz_engine *engine, double *vector);
/* Ends a step: projects the world's velocities and positions, and updates the mapped states. */
void gz_finish_motion(gz_engine *engine);
