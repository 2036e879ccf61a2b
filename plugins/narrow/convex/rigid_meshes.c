/* From a rigid mesh and its partner to contacts. */
#include "geometry/concave/mesh_contact.h"
#include "method.h"
#include "world/element.h"

static bool is_one_piece(const gz_model *model) {
    return model->flags & GZ_MODEL_PLACED && (model->shapes || model->kind == GZ_TRIANGLE);
}

bool convex_takes_whole(const gz_intersection *base, const gz_model *a, const gz_model *b) {
    (void)base;
    return is_one_piece(a) && is_one_piece(b) && (gz_is_rigid_mesh(a) || gz_is_rigid_mesh(b));
}

bool test_rigid_mesh(const convex_method *self, const gz_model *a, const gz_model *b,
                     gz_contacts *contacts) {
    const gz_pose frame = gz_model_pose(a, 0);
    const gz_mesh_pair pair = {self->models[a->index].rigid, self->models[b->index].rigid,
                               gz_pose_relative(frame, gz_model_pose(b, 0)), b->shapes, self->simd};
    const double reach = gz_reach(&self->base, a, b);
    const double travel = reach - self->base.alarm_distance + self->base.contact_distance;
    gz_mesh_point points[GZ_MOST_MESH_POINTS];
    const uint32_t count = gz_find_mesh_contacts(&pair, travel, reach, points);
    if (!gz_array_reserve(contacts, contacts->count + count)) {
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
