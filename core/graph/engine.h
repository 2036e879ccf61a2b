/* A loaded scene: the world, and the stages that step it. */
#pragma once

#include "base/name_map.h"
#include "graph/component.h"
#include "world/world.h"

typedef struct gz_cloth_solver gz_cloth_solver;
typedef struct gz_events gz_events;
typedef struct gz_index gz_index;
typedef struct gz_intersection gz_intersection;
typedef struct gz_loop gz_loop;
typedef struct gz_mechanics gz_mechanics;
typedef struct gz_narrow_phase gz_narrow_phase;
typedef struct gz_response gz_response;
typedef struct gz_rigid_solver gz_rigid_solver;

typedef enum gz_phase {
    GZ_PHASE_BOUNDS,
    GZ_PHASE_BROAD,
    GZ_PHASE_NARROW,
    GZ_PHASE_RESPONSE,
    GZ_PHASE_SOLVE, /* Whatever of a step the others leave. */
    GZ_PHASES,
} gz_phase;

struct gz_engine {
    gz_runtime runtime;
    gz_arena arena; /* Of the edit whose component is being built or prepared; else of the load. */
    gz_node *root;
    gz_world world;
    gz_mechanics *mechanics;
    gz_index *index; /* Up to date once an epoch is committed, so not in a `prepare`. */

    /* Set after every `build` and before any `prepare`; null where the scene has none. Without a
     * pipeline there are no collision stages. */
    gz_loop *loop;
    gz_rigid_solver *rigid_solver;
    gz_cloth_solver *cloth_solver;
    gz_component *pipeline, *broad_phase;
    gz_narrow_phase *narrow_phase;
    gz_intersection *intersection;
    gz_response *response;

    GZ_ARRAY(gz_component *) controllers; /* In the order in which they were added. */
    gz_events *events;                    /* Null unless they are recorded. */

    double seconds[GZ_PHASES];
};
