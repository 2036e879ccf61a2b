/* A contact across a gap stops a body at its plane, which has no end, and so would also stop one
 * that passes by. A small island takes intervals so brief that this cannot matter. In a larger one,
 * such a contact is checked by a sweep. */
#include "solver.h"

#include "collision/index.h"
#include "geometry/convex/impact.h"
#include "world/element.h"

/* Of the thinner body's thickness: the shapes touch within this gap. */
static const double touching = 0.005;

/* A solid, or the box round a mesh. */
static gz_convex outline_of(const solver *self, uint32_t slot) {
    const gz_model *model = gz_model_at(self->world, slot);
    if (self->colliders.items[slot].convex) {
        return gz_model_element(model, 0);
    }
    const gz_aabb box = gz_index_mesh(self->engine->index, slot)->box;
    gz_pose pose = gz_model_pose(model, 0);
    pose.position = gz_to_world(pose, gz_lerp(box.min, box.max, 0.5));
    const gz_shape shape = {.kind = GZ_BOX, .size = gz_scale(gz_sub(box.max, box.min), 0.5)};
    return gz_place_shape(&shape, pose);
}

/* How far a model reaches along a unit direction; or any height above `enough`. */
static double reach_along(const solver *self, uint32_t slot, gz_vec3 direction, double enough) {
    const gz_model *model = gz_model_at(self->world, slot);
    if (self->colliders.items[slot].convex) {
        const gz_convex solid = gz_model_element(model, 0);
        return gz_dot(gz_add(solid.center, gz_core_support(&solid, direction)), direction) +
               solid.rounding;
    }
    const gz_pose pose = gz_model_pose(model, 0);
    const gz_vec3 own = gz_unrotate(pose.rotation, direction);
    const double base = gz_dot(pose.position, direction);
    double most = -INFINITY;
    for (size_t i = 0; i < model->mesh->vertex_count && most <= enough; i++) {
        most = gz_max(most, base + gz_dot(gz_load3(model->mesh->vertices + 3 * i), own));
    }
    return most;
}

/* A round mesh may pass where its box cannot: if a plane along the way parts the two. */
static bool stays_aside(const solver *self, const touch_link *link, const gz_contact *nearest,
                        gz_vec3 way, double gap) {
    const gz_vec3 across =
        gz_unit_or(gz_cross(way, gz_cross(nearest->normal, way)), gz_v3(0, 0, 0));
    const double top = gz_dot(nearest->on_b, across) - gap;
    if (!(gz_dot(nearest->on_a, across) < top)) {
        return false;
    }
    const double a = reach_along(self, link->touch.a, across, top);
    return a < top && reach_along(self, link->touch.b, gz_neg(across), -a - gap) < -a - gap;
}

static bool can_be_swept(const solver *self, uint32_t slot) {
    const collider *own = &self->colliders.items[slot];
    return own->convex ? own->kind != GZ_PLANE : gz_is_rigid_mesh(gz_model_at(self->world, slot));
}

bool passes_by(const solver *self, const touch_link *link, const gz_contact *nearest, gz_vec3 way,
               double leeway) {
    if (!can_be_swept(self, link->touch.a) || !can_be_swept(self, link->touch.b)) {
        return false;
    }
    const double tolerance = touching * thickness_of(self, link);
    const double gap = gz_max(rest_gap_of(self, link), 0) + leeway;
    const bool convex =
        self->colliders.items[link->touch.a].convex && self->colliders.items[link->touch.b].convex;
    if (!convex && stays_aside(self, link, nearest, way, gap + tolerance)) {
        return true;
    }
    const gz_sweep a = {.start = outline_of(self, link->touch.a)};
    const gz_sweep b = {outline_of(self, link->touch.b), .move = way};
    gz_impact impact;
    return !gz_time_of_impact(&a, &b, gap, tolerance, &impact);
}
