/* From a rigid mesh and its partner to contacts. */
#include "method.h"
#include "world/element.h"

static bool is_one_piece(const gz_model *model) {
    return model->flags & GZ_MODEL_PLACED && (model->shapes || model->kind == GZ_TRIANGLE);
}

bool convex_takes_whole(const gz_intersection *base, const gz_model *a, const gz_model *b) {
    (void)base;
    return is_one_piece(a) && is_one_piece(b) && (gz_is_rigid_mesh(a) || gz_is_rigid_mesh(b));
}

graze_status renew_searches(convex_method *self, const gz_index *index, uint32_t slot) {
    const bool needed = self->searches.count || self->models[slot].rigid;
    while (needed && self->searches.count < index->slots.count) {
        GZ_NEED(gz_array_push(&self->searches, (model_searches){.edition = ++self->editions}));
    }
    if (needed) {
        forget_searches(&self->searches.items[slot]);
        self->searches.items[slot].edition = ++self->editions;
    }
    return GRAZE_OK;
}

/* Returns how many, or GZ_NONE if memory runs out. Only a solver, which looks ahead, is given
 * points from a snapped pose. */
static uint32_t find_points(const convex_method *self, const gz_model *a, const gz_model *b,
                            const gz_mesh_pair *pair, gz_mesh_point *points) {
    const double reach = gz_reach(&self->base, a, b);
    const double beyond = self->base.alarm_distance - self->base.contact_distance;
    const double travel = gz_resting_gap(&self->base, a, b) + a->speculative + b->speculative;
    if (!(a->speculative + b->speculative > 0 && gz_can_snap(pair))) {
        return gz_find_mesh_contacts(pair, travel, reach, points);
    }
    const gz_mesh_scale scale = gz_scale_of_pair(pair);
    model_searches *keeper = &self->searches.items[(scale.guest_is_smaller ? b : a)->index];
    const search_key key = {self->searches.items[(scale.guest_is_smaller ? a : b)->index].edition,
                            gz_snap_search(pair, scale, travel, beyond)};
    uint32_t count = recall_search(keeper, &key, points);
    if (count == GZ_NONE) {
        gz_mesh_pair snapped = *pair;
        snapped.pose = key.search.pose;
        count = gz_find_mesh_contacts(&snapped, key.search.travel, key.search.reach, points);
        if (!keep_search(keeper, &key, points, count)) {
            return GZ_NONE;
        }
    }
    return gz_carry_points(pair, key.search.pose, reach, points, count);
}

bool test_rigid_mesh(const convex_method *self, const gz_model *a, const gz_model *b,
                     gz_contacts *contacts) {
    const gz_pose frame = gz_model_pose(a, 0);
    const gz_mesh_pair pair = {self->models[a->index].rigid, self->models[b->index].rigid,
                               gz_pose_relative(frame, gz_model_pose(b, 0)), b->shapes, self->simd};
    gz_mesh_point points[GZ_MOST_MESH_POINTS];
    const uint32_t count = find_points(self, a, b, &pair, points);
    if (count == GZ_NONE || !gz_array_reserve(contacts, contacts->count + count)) {
        return false;
    }
    const gz_mat3 turn = gz_quat_matrix(frame.rotation);
    for (const gz_mesh_point *point = points; point < points + count; point++) {
        const gz_vec3 on_a = gz_add(frame.position, gz_mat3_apply(turn, point->at));
        const gz_vec3 normal = gz_mat3_apply(turn, point->normal);
        contacts->items[contacts->count++] =
            (gz_contact){.on_a = on_a,
                         .on_b = gz_add_scaled(on_a, normal, point->distance),
                         .normal = normal,
                         .distance = point->distance,
                         .element_a = point->triangles[0],
                         .element_b = point->triangles[1],
                         .id = point->id};
    }
    return true;
}
