/* What the pressures share: the state that they act on. */
#pragma once

#include "dynamics/force.h"

typedef struct load_base {
    gz_force force;
    gz_component *state, *topology;
    const gz_world *world;
    gz_mesh seen; /* The topology's mesh at the last `derive`. */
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

/* In a remesh, for a load along the normals of the faces `listed` by their old numbers, or of all.
 */
static inline void warn_if_turned(const load_base *self, const gz_remesh *remesh,
                                  const gz_topology *topology, gz_cell_kind kind,
                                  const graze_indices *listed) {
    const gz_index_map *map = gz_cell_map(remesh, topology, kind);
    const size_t width = gz_corner_count(kind);
    const gz_index_map *points = gz_point_map(remesh, self->force.state);
    for (size_t i = 0; map && points && i < (listed ? listed->count : map->old_count); i++) {
        const size_t old = listed ? listed->values[i] : i, now = map->now[old];
        for (size_t k = 0; now != GZ_NONE && k < width; k++) {
            if (topology->mesh.cells[kind].values[now * width + k] !=
                points->now[self->seen.cells[kind].values[old * width + k]]) {
                gz_warn_in_remesh(
                    remesh, self->force.source,
                    "it loads an inner face that this cut bares and turns outwards; in SOFA that still faces inwards");
            }
        }
    }
}

/* Where the force on a point, or on a frame's centre, stands in a vector. */
static inline double *force_on(const gz_state *state, uint32_t point, double *f) {
    return f + 3 * (size_t)gz_slot(state, point);
}
