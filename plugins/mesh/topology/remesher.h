/* What the components that change a topology share. */
#pragma once

#include "dynamics/mechanics.h"

typedef struct remesher_base {
    gz_remesher remesher;
    gz_component *source, *link;
    const gz_topology *topology;
    gz_state *state;
    gz_cell_kind kind; /* Of the elements that it removes; GZ_CELL_KINDS for bare points. */
    bool keeps_points;
} remesher_base;

/* The instance of a *SetTopologyModifier. */
typedef struct modifier {
    bool removes_isolated, resizes_state;
} modifier;

/* The `build` and the first part of the `prepare` of an instance that begins with a remesher_base.
 */
graze_status start_remesher(void *instance, gz_component *component, gz_engine *engine);
graze_status find_remeshed_topology(remesher_base *self);

static inline size_t removable_count(const remesher_base *self) {
    return self->kind < GZ_CELL_KINDS ? gz_cell_count(&self->topology->mesh, self->kind)
                                      : self->state->size;
}

static inline gz_mesh_edit removal_of(const remesher_base *self, graze_indices items) {
    return self->kind < GZ_CELL_KINDS
               ? (gz_mesh_edit){self->kind, self->keeps_points, .removed = items}
               : (gz_mesh_edit){.lost_points = items};
}
