/* Finding the element of a mesh that each point belongs to, and its weights there. */
#pragma once

#include "base/status.h"
#include "world/topology.h"

typedef struct embedding {
    const gz_topology *topology;
    const double *vertices;
    uint32_t width;
    uint32_t *parents; /* `width` for each point, zeroed. */
    double *weights;
} embedding;

/* The most corners among the elements that will be used; 0 if there are none. */
uint32_t embedding_width(const embedding *how);
graze_status embed_points(const embedding *how, const double *points, size_t count);
