/* How masses, forces, mappings and solvers meet: the calls of the core and of animation loops.
 *
 * Components register their parts while building (force.h, mass.h, mapping.h, projection.h and
 * solver.h), and an update derives flat arrays from them. A "vector" is always laid out like the
 * MechanicalObjects' share of the world's `v`: the unmapped states of each solver group in turn,
 * then the other unmapped states, then the mapped ones. */
#pragma once

#include "graph/remesh.h"
#include "world/topology.h"

/* Before any build: sets the engine's `mechanics`. */
graze_status gz_mechanics_create(gz_engine *engine);
/* Whether its coming, going or changing sets `changes.mechanics`, for which it is prepared again.
 * Such a `prepare` frees nothing, as a revert puts the whole instance back. */
bool gz_is_mechanics(const gz_component *component);
/* In every epoch, between the builds and the prepares: gives each added RigidBody its slices. With
 * `changes.mechanics` it derives groups, layout, masses and patterns again, without the parts whose
 * component is removed. Any state's `x` and `v` may move, unless bodies were only removed. */
graze_status gz_mechanics_update(gz_engine *engine);
/* One of these ends every epoch, before any component is freed. The first frees the old tables; the
 * second puts them back in force, and forgets the epoch's builds. */
void gz_mechanics_commit(gz_engine *engine);
void gz_mechanics_revert(gz_engine *engine);
/* Saves these bytes for gz_mechanics_revert to put back. */
graze_status gz_remember(gz_engine *engine, void *memory, size_t size);
/* Brings mapped states up to date, after a caller or a checkpoint has changed the others. */
void gz_mechanics_update_mapped(gz_engine *engine);
void gz_mechanics_free(gz_engine *engine);

/* While building: the MechanicalObject `linked`, or else the nearest at or above the asker. */
graze_status gz_require_state(const gz_component *asker, gz_component *linked, gz_state **state);
/* The same, and an error unless it is of this kind. */
graze_status gz_require_state_of(const gz_component *asker, gz_component *linked,
                                 gz_state_kind kind, gz_state **state);
/* While building: the topology `linked`, or else the nearest at or above the asker. An error if it
 * has more points than `state`, which may be null. */
graze_status gz_require_topology(const gz_component *asker, gz_component *linked,
                                 const gz_state *state, const gz_topology **topology);
/* The attributes that give those links. */
#define GZ_STATE_LINK(instance, field)                                                             \
    GRAZE_ATTRIBUTE(instance, field, "mstate", GZ_LINK, NULL, "Without it: the nearest state.",    \
                    .flags = GZ_LINK_TO(GZ_ROLE_STATE))
#define GZ_TOPOLOGY_LINK(instance, field)                                                          \
    GRAZE_ATTRIBUTE(instance, field, "topology", GZ_LINK, NULL,                                    \
                    "Without it: the nearest topology.", .flags = GZ_LINK_TO(GZ_ROLE_TOPOLOGY))
/* Spreads velocities or forces, given on the state's own axes, over all those of its kind. */
graze_status gz_widen_motions(const gz_component *asker, const char *attribute,
                              const gz_state *state, gz_arena *arena, graze_reals *list);
/* An error, naming `attribute`, unless every index is a point of the state. */
graze_status gz_check_points(const gz_component *asker, const char *attribute,
                             graze_indices indices, const gz_state *state);

/* From `prepare` on: memory that lasts until the next epoch with `changes.mechanics` has ended. */
gz_arena *gz_derived_arena(gz_engine *engine);
/* A zeroed vector in that memory, long enough for positions too; or null. */
double *gz_new_vector(gz_engine *engine);
/* The world's `applied`, made on first use. Null if memory runs out. */
double *gz_applied_forces(gz_engine *engine);

/* Runs every group's ODE solver for one step, and leaves the result for its unmapped states in `x`
 * and `v`. These are the world's arrays, or for a free motion others laid out like them. Forces
 * and penalties that stand under no solver act only if `with_outside_forces`. */
graze_status gz_solve_groups(gz_engine *engine, double *x, double *v, bool with_outside_forces);
/* Fills in the mapped states' part of a vector of velocities or displacements, through each J. */
void gz_push_to_mapped(gz_engine *engine, double *vector);
/* Ends a step: projects the world's velocities and positions, and updates the mapped states. */
void gz_finish_motion(gz_engine *engine);
