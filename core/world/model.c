/* Where the elements of a collision model stand. */
#include "world/model.h"

static gz_vec3 edge_end(const gz_model *model, uint32_t edge, uint32_t end) {
    return gz_state_point(model->state, model->mesh->corners[2 * edge + end]);
}

static bool lies_on_edges(const gz_model *model) {
    return model->kind == GZ_CAPSULE && model->mesh;
}

gz_quat gz_turn_y_to(gz_vec3 direction) {
    const gz_vec3 to = gz_unit_or(direction, gz_v3(0, 1, 0));
    const double sideways = to.x * to.x + to.z * to.z;
    /* 1 + y, without the cancellation near y = -1. */
    const double w = to.y >= 0 ? 1 + to.y : sideways / (1 - to.y);
    if (to.y < 0 && sideways < 1e-200) {
        return (gz_quat){1, 0, 0, 0};
    }
    return gz_quat_unit((gz_quat){to.z, 0, -to.x, w});
}

gz_pose gz_model_pose(const gz_model *model, uint32_t element) {
    const gz_state *state = model->state;
    if (!state) {
        return model->local ? *model->local : GZ_POSE_IDENTITY;
    }
    if (state->kind == GZ_RIGID3) {
        const size_t frame = model->flags & GZ_MODEL_PLACED ? 0 : element;
        gz_pose pose = gz_load_pose(state->x + 7 * frame);
        if (!state->body) {
            pose.rotation = gz_quat_unit(pose.rotation);
        }
        return model->local ? gz_pose_mul(pose, *model->local) : pose;
    }
    if (lies_on_edges(model)) {
        const gz_vec3 from = edge_end(model, element, 0), to = edge_end(model, element, 1);
        return (gz_pose){gz_lerp(from, to, 0.5), gz_turn_y_to(gz_sub(to, from))};
    }
    return (gz_pose){gz_state_point(state, element), GZ_QUAT_IDENTITY};
}

gz_shape gz_model_shape(const gz_model *model, uint32_t element) {
    if (!lies_on_edges(model)) {
        return model->shapes[element];
    }
    const double radius = model->shapes[element].size.x;
    const double length =
        gz_length(gz_sub(edge_end(model, element, 1), edge_end(model, element, 0)));
    return (gz_shape){GZ_CAPSULE, {radius, length / 2, radius}, NULL};
}
