/* Topologies that change in a run: what asks for a change, and what each component is told of it.
 *
 * One remesh edits a topology, those that are mapped from it, and the states that have its points.
 * Then every component that was built on one of them follows, in its builder's `remesh`. */
#pragma once

#include "graph/engine.h"
#include "world/mesh_edit.h"

/* The product of a component of GZ_ROLE_REMESHER. */
typedef struct gz_remesher gz_remesher;
struct gz_remesher {
    gz_component *topology; /* Set in `prepare`. */
    bool after_step;        /* It is asked when a step has ended, not before it begins. */
    /* It is asked until `due` stays false. The edit's lists may lie in `scratch`. */
    graze_status (*next_edit)(gz_remesher *self, gz_engine *engine, gz_arena *scratch,
                              gz_mesh_edit *edit, bool *due);
};

/* The product of a topological mapping. */
typedef struct gz_topology_map gz_topology_map;
struct gz_topology_map {
    gz_component *input, *output;
    const char *if_both_grow; /* A warning for the output, or null. */
    /* Turns an edit of the input into one of the output. Null if it cannot. */
    graze_status (*pass_on)(const gz_topology_map *self, const gz_mesh_edit *edit,
                            const gz_edited_mesh *edited, gz_arena *scratch, gz_mesh_edit *result);
};

typedef struct gz_remeshed_topology {
    gz_component *source;
    const gz_topology_map *mapping; /* That fills it from an earlier one of the list, or null. */
    gz_mesh_edit edit;
    gz_edited_mesh edited;
} gz_remeshed_topology;

typedef struct gz_remeshed_state {
    gz_state *state;
    const double *old_rest;
    const double *applied; /* The caller's forces, by the new numbers; or null. */
} gz_remeshed_state;

struct gz_remesh {
    GZ_ARRAY(gz_remeshed_topology) topologies;
    GZ_ARRAY(gz_remeshed_state) states;
    gz_index_map points; /* Of each of them. */
    bool *errors_only;   /* While it is set, warnings are held back: the load has given them. */
};

/* Each gives null for one that the remesh leaves alone. */
const gz_remeshed_state *gz_remeshed(const gz_remesh *remesh, const gz_state *state);
const gz_index_map *gz_point_map(const gz_remesh *remesh, const gz_state *state);
const gz_index_map *gz_cell_map(const gz_remesh *remesh, const gz_topology *topology,
                                gz_cell_kind kind);

/* Tells of a difference from SOFA that only a change brings about, once. */
void gz_warn_in_remesh(const gz_remesh *remesh, const gz_component *component, const char *text);
/* Before it renumbers `points`, if SOFA keeps their old numbers. With `or_removed`, that goes wrong
 * for a point that is gone too. */
void gz_warn_if_renumbered(const gz_remesh *remesh, const gz_component *component,
                           const gz_state *state, graze_indices points, bool or_removed);

/* In a remesher's `build`, which comes before the others. */
void gz_expect_remeshes(const gz_component *remesher);
/* If so, a topology without elements is no error: it may get some. */
bool gz_has_remesher(const gz_component *any);
/* The `remesh` of a component that keeps no index and no table from its `build`. */
graze_status gz_remesh_nothing(void *self, gz_component *component, gz_engine *engine,
                               const gz_remesh *remesh);
/* That of one whose `build` makes all of its tables, from attributes that hold no index. */
graze_status gz_build_again(void *self, gz_component *component, gz_engine *engine,
                            const gz_remesh *remesh);
