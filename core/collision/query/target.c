#include "collision/query/target.h"

gz_convex gz_target_element(const gz_target *target, uint32_t element) {
    const gz_model *model = target->model;
    if (!target->mesh) {
        return target->placed;
    }
    if (!target->mesh->shared) {
        return gz_model_any_element(model, element);
    }
    gz_vec3 corners[3];
    const uint32_t count = gz_corners_per_element(model);
    for (uint32_t k = 0; k < count; k++) {
        const double *own = gz_own_vertex(model, gz_element_vertex(model, element, k));
        corners[k] = gz_out_of_frame(target, gz_load3(own));
    }
    return gz_place_corners(corners, (int)count);
}

static gz_aabb centred_box(double x, double y, double z) {
    return (gz_aabb){{-x, -y, -z}, {x, y, z}};
}

gz_aabb gz_own_box(const gz_target *target) {
    const gz_convex *solid = &target->placed;
    if (target->mesh) {
        return gz_tree_bounds(&target->mesh->tree);
    }
    const gz_vec3 size = solid->size;
    switch (solid->kind) {
    case GZ_SPHERE:
        return centred_box(0, 0, 0);
    case GZ_BOX:
        return centred_box(size.x, size.y, size.z);
    case GZ_CAPSULE:
        return centred_box(0, size.y, 0);
    case GZ_CYLINDER:
        return centred_box(size.x, size.y, size.x);
    case GZ_ELLIPSOID:
        return centred_box(size.x - solid->rounding, size.y - solid->rounding,
                           size.z - solid->rounding);
    default:
        break;
    }
    double low[3], high[3];
    for (int k = 0; k < 3; k++) {
        low[k] = gz_dot(solid->axes[k], gz_core_support(solid, gz_neg(solid->axes[k])));
        high[k] = gz_dot(solid->axes[k], gz_core_support(solid, solid->axes[k]));
    }
    return (gz_aabb){gz_load3(low), gz_load3(high)};
}

gz_aabb gz_turned_box(const gz_target *target, gz_aabb own, const gz_target *frame) {
    const gz_vec3 center = gz_out_of_frame(target, gz_lerp(own.min, own.max, 0.5));
    const gz_vec3 own_half = gz_scale(gz_sub(own.max, own.min), 0.5);
    gz_vec3 half = gz_scale(gz_v3(1, 1, 1), gz_target_rounding(target));
    _Pragma("GCC unroll 3") for (int k = 0; k < 3; k++) {
        const gz_vec3 axis = target->placed.axes[k];
        half = gz_add_scaled(half, gz_abs_each(frame ? gz_into_axes(&frame->placed, axis) : axis),
                             gz_axis(own_half, k));
    }
    const gz_vec3 middle = frame ? gz_into_frame(frame, center) : center;
    return (gz_aabb){gz_sub(middle, half), gz_add(middle, half)};
}

static bool is_within_any(const gz_node *node, gz_node_list tops) {
    for (size_t i = 0; i < tops.count; i++) {
        if (gz_node_within(node, tops.nodes[i])) {
            return true;
        }
    }
    return false;
}

bool gz_passes_filter(const gz_question *question, const gz_model *model) {
    const gz_node *node = model->source->node;
    return model->layers & question->layers && !is_within_any(node, question->ignored) &&
           (!question->only.count || is_within_any(node, question->only));
}

const gz_target *gz_next_target(const gz_query_index *self, gz_target_cursor *cursor) {
    for (;;) {
        const gz_component *next = cursor->component ? cursor->component->next : NULL;
        while (!next) {
            cursor->node = cursor->node ? gz_next_node(cursor->node, cursor->top) : cursor->top;
            if (!cursor->node) {
                return NULL;
            }
            next = cursor->node->components;
        }
        cursor->component = next;
        if (next->builder && next->builder->role == GZ_ROLE_MODEL &&
            self->places.items[next->ordinal] != GZ_NONE) {
            return &self->targets.items[self->places.items[next->ordinal]];
        }
    }
}
