/* How the elements of a point, line or triangle model join each other. */
#pragma once

#include "geometry/concave/rigid_mesh.h"
#include "geometry/mesh/surface.h"
#include "world/model.h"

/* The parts of an adjacency. Each is worked out when it is first required. */
enum {
    GZ_SURFACE = 1,    /* Of triangles. */
    GZ_OWNERS = 2,     /* Of triangles. */
    GZ_NEIGHBOURS = 4, /* Of points or lines. */
    GZ_FANS = 8,       /* Of points. */
    GZ_WINGS = 16,     /* Of lines. */
};

/* A corner or an edge belongs to the first triangle around it. Edge k starts at corner k. */
enum {
    GZ_OWNS_CORNER = 1,
    GZ_OWNS_EDGE = 8,
};

/* A zeroed one has no parts. */
typedef struct gz_adjacency {
    gz_surface surface;
    const gz_concave_mesh *rigid; /* Null until gz_index_require_rigid. */
    const uint8_t *owned;      /* For each triangle: GZ_OWNS_CORNER << k and GZ_OWNS_EDGE << k. */
    const uint32_t *triangles; /* Those that `fans` and `wings` number. */
    gz_buckets neighbours;     /* Of each vertex: those one edge away. */
    gz_buckets fans;           /* The triangles around each vertex. */
    /* For each line with two triangles, the one that runs along it and the other; else GZ_NONE. */
    const uint32_t *wings;
    unsigned parts;
    gz_arena arena;
} gz_adjacency;

/* Works out those of `parts` that it lacks, for a model that has elements. */
graze_status gz_adjacency_require(gz_adjacency *self, const gz_model *model, unsigned parts);

/* Whether they are one vertex, or an edge joins them. */
static inline bool gz_within_one_edge(const gz_adjacency *self, uint32_t a, uint32_t b) {
    const gz_buckets *around = &self->neighbours;
    bool near = a == b;
    for (uint32_t i = around->first[a]; i < around->first[a + 1]; i++) {
        near |= around->items[i] == b;
    }
    return near;
}
