/* A model's element as a convex shape in the world. */
#pragma once

#include "geometry/convex.h"
#include "world/model.h"

static inline gz_convex placed_element(const gz_model *model, uint32_t element) {
    if (model->shapes) {
        const gz_shape shape = gz_model_shape(model, element);
        return gz_place_shape(&shape, gz_model_pose(model, element));
    }
    const uint32_t count = 1 + (uint32_t)(model->kind - GZ_POINT);
    gz_vec3 corners[3] = {{0, 0, 0}};
    for (uint32_t i = 0; i < count; i++) {
        corners[i] =
            gz_model_vertex(model, count > 1 ? model->mesh->corners[count * element + i] : element);
    }
    return gz_place_corners(corners, (int)count);
}
