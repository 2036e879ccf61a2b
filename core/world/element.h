/* A model's element as a convex shape in the world. */
#pragma once

#include "geometry/convex/convex.h"
#include "world/model.h"

/* Any element; gz_model_element is quicker for the common ones. */
gz_convex gz_model_any_element(const gz_model *model, uint32_t element);

static inline gz_convex gz_model_element(const gz_model *model, uint32_t element) {
    if (!(model->flags & GZ_MODEL_PLACED) || !model->shapes || (model->state && model->local)) {
        return gz_model_any_element(model, element);
    }
    const gz_pose pose = model->state   ? gz_load_pose(model->state->x)
                         : model->local ? *model->local
                                        : GZ_POSE_IDENTITY;
    return gz_place_shape(model->shapes, pose);
}
