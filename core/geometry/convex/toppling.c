#include "geometry/convex/toppling.h"

enum {
    MIDDLE_ID = GZ_NEAREST_ID - 2
};

static gz_vec3 middle_of(const gz_convex *shape) {
    return shape->kind == GZ_HULL
               ? gz_add(shape->center, gz_out_of_axes(shape, shape->hull->middle))
               : shape->center;
}

static double reach_along(const gz_convex *shape, gz_vec3 direction) {
    const gz_vec3 foremost = gz_add(shape->center, gz_core_support(shape, direction));
    return gz_dot(gz_sub(foremost, middle_of(shape)), direction) + shape->rounding;
}

static double inner_radius(const gz_convex *shape) {
    if (shape->kind != GZ_HULL) {
        return gz_min(
            reach_along(shape, shape->axes[0]),
            gz_min(reach_along(shape, shape->axes[1]), reach_along(shape, shape->axes[2])));
    }
    double least = shape->hull->face_count ? INFINITY : 0;
    for (uint32_t i = 0; i < shape->hull->face_count; i++) {
        const gz_hull_face *face = &shape->hull->faces[i];
        least = gz_min(least, face->offset - gz_dot(face->normal, shape->hull->middle));
    }
    return least;
}

bool gz_hold_middle(const gz_convex *a, const gz_convex *b, double reach, gz_manifold *manifold) {
    if (gz_is_element(a) || gz_is_element(b)) {
        return false;
    }
    const bool a_is_small = gz_convex_radius(a) < gz_convex_radius(b);
    const gz_convex *small = a_is_small ? a : b, *large = a_is_small ? b : a;
    const gz_vec3 up = a_is_small ? gz_neg(manifold->normal) : manifold->normal;
    /* Even lying flat, a shape that is less deep has its middle well on this side of the other's.
     */
    const double radius = inner_radius(small), depth = gz_depth_of(manifold);
    if (depth <= (radius + reach_along(large, up)) / 2) {
        return false;
    }
    const gz_convex ball = gz_place_shape(&(gz_shape){GZ_SPHERE, {radius, 0, 0}, NULL},
                                          (gz_pose){middle_of(small), GZ_POSE_IDENTITY.rotation});
    gz_separation nearest;
    if (!gz_distance_within(a_is_small ? &ball : a, a_is_small ? b : &ball, reach, &nearest) ||
        gz_dot(nearest.normal, manifold->normal) < 1 - 1e-6 ||
        nearest.distance < radius / 100 - depth) {
        return false;
    }
    manifold->count = 1;
    manifold->points[0] = (gz_manifold_point){nearest.on_a, nearest.distance, MIDDLE_ID};
    return true;
}
