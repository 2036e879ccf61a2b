#include "graph/remesh.h"

#include "graph/graph.h"

const gz_remeshed_state *gz_remeshed(const gz_remesh *remesh, const gz_state *state) {
    for (size_t i = 0; i < remesh->states.count; i++) {
        if (remesh->states.items[i].state == state) {
            return &remesh->states.items[i];
        }
    }
    return NULL;
}

const gz_index_map *gz_point_map(const gz_remesh *remesh, const gz_state *state) {
    return gz_remeshed(remesh, state) ? &remesh->points : NULL;
}

const gz_index_map *gz_cell_map(const gz_remesh *remesh, const gz_topology *topology,
                                gz_cell_kind kind) {
    for (size_t i = 0; i < remesh->topologies.count; i++) {
        if (remesh->topologies.items[i].source->product == topology) {
            return &remesh->topologies.items[i].edited.maps[kind];
        }
    }
    return NULL;
}

void gz_expect_remeshes(const gz_component *remesher) {
    remesher->node->graph->has_remesher = true;
}

void gz_warn_in_remesh(const gz_remesh *remesh, const gz_component *component, const char *text) {
    if (gz_is_first_mention(component, text)) {
        *remesh->errors_only = false;
        gz_warn(component, "%s", text);
        *remesh->errors_only = true;
    }
}

void gz_warn_if_renumbered(const gz_remesh *remesh, const gz_component *component,
                           const gz_state *state, graze_indices points, bool or_removed) {
    const gz_index_map *map = gz_point_map(remesh, state);
    for (size_t i = 0; map && i < points.count; i++) {
        const uint32_t old = points.values[i];
        if (map->now[old] != old && (or_removed || map->now[old] != GZ_NONE)) {
            gz_warn_in_remesh(
                remesh, component,
                "it follows its points to their new numbers; SOFA loses track of them");
        }
    }
}

bool gz_has_remesher(const gz_component *any) {
    return any->node->graph->has_remesher;
}

graze_status gz_remesh_nothing(void *self, gz_component *component, gz_engine *engine,
                               const gz_remesh *remesh) {
    (void)self, (void)component, (void)engine, (void)remesh;
    return GRAZE_OK;
}

graze_status gz_build_again(void *self, gz_component *component, gz_engine *engine,
                            const gz_remesh *remesh) {
    (void)remesh;
    return component->builder->build(self, component, engine);
}
