/* What the pressures share: the state that they act on. */
#pragma once

#include "dynamics/force.h"

typedef struct load_base {
    gz_force force;
    gz_component *state, *topology;
    const gz_world *world;
} load_base;

/* The instance begins with a load_base named `base`. */
#define LOAD_ATTRIBUTES(instance)                                                                  \
    GZ_FORCE_ATTRIBUTES(instance, base.force), GZ_STATE_LINK(instance, base.state)

/* Finds the state and adds the force, whose stencil is each point alone until it is changed. */
static inline graze_status start_load(load_base *self, gz_component *component, gz_engine *engine,
                                      void (*add_force)(gz_force *, double *)) {
    gz_force *force = &self->force;
    self->world = &engine->world;
    force->source = component;
    force->add_force = add_force;
    GZ_TRY(gz_require_state(component, self->state, &force->state));
    force->stencil = (gz_stencil){.count = force->state->size, .width = 1};
    return gz_add_force(engine, force);
}

static inline graze_status check_elements(const load_base *self, const gz_mesh *mesh,
                                          gz_cell_kind kind, graze_indices elements) {
    for (size_t i = 0; i < elements.count; i++) {
        if (elements.values[i] >= gz_cell_count(mesh, kind)) {
            return gz_refuse(self->force.source, "it lists element %u, but the topology has %zu %s",
                             elements.values[i], gz_cell_count(mesh, kind), gz_cells_name(kind));
        }
    }
    return GRAZE_OK;
}

/* Where the force on a point, or on a frame's centre, stands in a vector. */
static inline double *force_on(const gz_state *state, uint32_t point, double *f) {
    return f + 3 * (size_t)gz_slot(state, point);
}
