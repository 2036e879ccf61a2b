/* The vertices of a model's elements. */
#pragma once

#include "world/model.h"

static inline bool is_mesh(const gz_model *model) {
    return model->kind <= GZ_TRIANGLE;
}

static inline uint32_t corners_per_element(const gz_model *mesh) {
    return (uint32_t)(mesh->kind - GZ_POINT) + 1;
}

static inline uint32_t vertex_of(const gz_model *mesh, uint32_t element, uint32_t corner) {
    return mesh->kind == GZ_POINT
               ? element
               : mesh->mesh->corners[(size_t)element * corners_per_element(mesh) + corner];
}

/* Of a mesh; for solids, their number. */
static inline uint32_t vertex_count(const gz_model *model) {
    return is_mesh(model) && model->kind != GZ_POINT ? model->mesh->vertex_count
                                                     : model->element_count;
}

/* Rounds to single precision, and tells whether that changed `rounded`. */
static inline bool round_point(float *rounded, gz_vec3 point) {
    const float x = (float)point.x, y = (float)point.y, z = (float)point.z;
    const bool changed = (rounded[0] != x) | (rounded[1] != y) | (rounded[2] != z);
    rounded[0] = x;
    rounded[1] = y;
    rounded[2] = z;
    return changed;
}
