/* How the elements of a point, line or triangle model join each other. */
#pragma once

#include "base/buckets.h"
#include "collision/stages.h"

/* A corner or an edge belongs to the first triangle around it. Edge k starts at corner k. */
enum {
    OWNS_CORNER = 1,
    OWNS_EDGE = 8,
};

/* Each part is filled only for the models and methods that use it. */
typedef struct surface {
    const uint8_t *owned; /* For each triangle: OWNS_CORNER << k and OWNS_EDGE << k. */
    const uint32_t *triangles;
    gz_buckets neighbours;       /* Of each vertex: those one edge away. */
    gz_buckets triangles_around; /* Of each vertex. */
    /* For each line with two triangles, the one that runs along it and the other; else GZ_NONE. */
    const uint32_t *wings;
    bool has_cones;    /* A point model with a line model at or above its node. */
    bool beside_faces; /* A point model whose node has lines or triangles that self-collide. */
} surface;

typedef struct surface_list {
    const gz_world *world;
    const surface **of_model; /* Null in a scene of solids alone. */
} surface_list;

graze_status survey_surfaces(surface_list *list, gz_engine *engine, bool ownership, bool cones);

static inline const surface *surface_of(const surface_list *list, const gz_model *mesh) {
    return list->of_model[mesh->index];
}

/* Whether they are one vertex, or an edge joins them. */
static inline bool within_one_edge(const surface *self, uint32_t a, uint32_t b) {
    const gz_buckets *around = &self->neighbours;
    bool near = a == b;
    for (uint32_t i = around->first[a]; i < around->first[a + 1]; i++) {
        near |= around->items[i] == b;
    }
    return near;
}
