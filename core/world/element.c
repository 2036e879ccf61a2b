#include "world/element.h"

bool gz_share_a_vertex(const gz_model *a, uint32_t element_a, const gz_model *b,
                       uint32_t element_b) {
    bool shared = false;
    for (uint32_t i = 0; i < gz_corners_per_element(a); i++) {
        for (uint32_t k = 0; k < gz_corners_per_element(b); k++) {
            shared |= gz_element_vertex(a, element_a, i) == gz_element_vertex(b, element_b, k);
        }
    }
    return shared;
}

uint32_t gz_element_corners(const gz_model *mesh, uint32_t element, gz_vec3 corners[3]) {
    const uint32_t count = gz_corners_per_element(mesh);
    for (uint32_t k = 0; k < count; k++) {
        corners[k] = gz_model_vertex(mesh, gz_element_vertex(mesh, element, k));
    }
    return count;
}

gz_convex gz_model_any_element(const gz_model *model, uint32_t element) {
    if (model->shapes) {
        const gz_shape shape = gz_model_shape(model, element);
        return gz_place_shape(&shape, gz_model_pose(model, element));
    }
    gz_vec3 corners[3];
    return gz_place_corners(corners, (int)gz_element_corners(model, element, corners));
}
