/* Placing elements of every kind. */
#include "world/element.h"

gz_convex gz_model_any_element(const gz_model *model, uint32_t element) {
    if (model->shapes) {
        const gz_shape shape = gz_model_shape(model, element);
        return gz_place_shape(&shape, gz_model_pose(model, element));
    }
    const size_t count = 1 + (size_t)(model->kind - GZ_POINT);
    gz_vec3 corners[3] = {{0, 0, 0}};
    for (size_t i = 0; i < count; i++) {
        corners[i] =
            gz_model_vertex(model, count > 1 ? model->mesh->corners[count * element + i] : element);
    }
    return gz_place_corners(corners, (int)count);
}
