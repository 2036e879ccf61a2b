/* Models and states as cells over vertices, for the player and the VTK series. */
#pragma once

#include "graph/engine.h"

/* Points, edges, triangles or volumes over some vertices. */
typedef struct gz_cells {
    const uint32_t *corners; /* Null for points, which are the first `count` vertices. */
    size_t count;
    uint32_t width; /* Corners to a cell. */
} gz_cells;

typedef struct gz_cell_mesh {
    const double *vertices; /* 3 numbers each. */
    size_t vertex_count;
    gz_cells cells;
} gz_cell_mesh;

static inline bool gz_is_mesh_model(const gz_model *model) {
    return model->kind <= GZ_TRIANGLE;
}

/* Its vertices are its state's points. */
static inline bool gz_is_deforming(const gz_model *model) {
    return gz_is_mesh_model(model) && !(model->flags & GZ_MODEL_PLACED);
}

/* How many poses a model that does not deform has. */
static inline uint32_t gz_piece_count(const gz_model *model) {
    return gz_is_mesh_model(model) ? 1 : model->element_count;
}

static inline gz_cells gz_cells_of(graze_indices list, uint32_t width) {
    return (gz_cells){list.values, list.count / width, width};
}

static inline gz_cells gz_edges_or_points(const gz_state *state, gz_mesh mesh) {
    return mesh.edges.count ? gz_cells_of(mesh.edges, 2) : (gz_cells){NULL, state->size, 1};
}

gz_cells gz_model_cells(const gz_model *model);
/* The mesh in the state's own node, if it has one that fits it; else an empty one. */
gz_mesh gz_state_mesh(const gz_state *state);

/* Holds the triangles of one solid at a time. A zeroed one is ready. */
typedef struct gz_tessellator {
    GZ_ARRAY(gz_vec3) vertices;
    GZ_ARRAY(uint32_t) corners;
} gz_tessellator;

/* One piece of a model that does not deform, in its own frame, until the next call. Round shapes
 * get `sides` sides, a multiple of 4, and a plane is cut to a square of half size `half_size`. */
graze_status gz_piece_mesh(gz_tessellator *tessellator, const gz_model *model, uint32_t piece,
                           uint32_t sides, double half_size, gz_cell_mesh *surface);
void gz_tessellator_free(gz_tessellator *tessellator);
