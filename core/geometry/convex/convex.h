/* A convex shape placed in the world, in the form that the exact tests take. */
#pragma once

#include "geometry/convex/hull.h"

struct gz_convex {
    gz_shape_kind kind;
    const gz_hull *hull;
    gz_vec3 size;
    /* A shape is its core grown by this radius: a sphere's core is a point, a capsule's a segment.
     * Cores mostly stay apart when shapes overlap, and then the depth needs no search inside. */
    double rounding;
    gz_vec3 center;
    union {
        gz_vec3 axes[3];    /* Of a solid: its own, in the world. */
        gz_vec3 corners[3]; /* Of a point, line or triangle, from `center`. The last repeats. */
    };
};

/* An ellipsoid's is just under its least radius of curvature, so its core is convex. */
static inline double gz_shape_rounding(const gz_shape *shape) {
    const gz_vec3 size = shape->size;
    if (shape->kind != GZ_ELLIPSOID) {
        return shape->kind == GZ_SPHERE || shape->kind == GZ_CAPSULE ? size.x : 0;
    }
    const double least = gz_min(size.x, gz_min(size.y, size.z));
    return least > 0 ? 0.9999 * least * least / gz_max(size.x, gz_max(size.y, size.z)) : 0;
}

static inline gz_convex gz_place_shape(const gz_shape *shape, gz_pose pose) {
    const gz_mat3 axes = shape->kind == GZ_SPHERE ? GZ_MAT3_IDENTITY
                                                  : gz_quat_matrix(gz_quat_inverse(pose.rotation));
    return (gz_convex){shape->kind,   shape->hull,
                       shape->size,   gz_shape_rounding(shape),
                       pose.position, {.axes = {axes.row[0], axes.row[1], axes.row[2]}}};
}

/* A point, line or triangle, from its 1, 2 or 3 corners in the world. */
static inline gz_convex gz_place_corners(const gz_vec3 *corners, int count) {
    gz_convex placed = {.kind = (gz_shape_kind)(GZ_POINT + count - 1), .center = corners[0]};
    placed.corners[1] = gz_sub(corners[count > 1], corners[0]);
    placed.corners[2] = gz_sub(corners[count - 1], corners[0]);
    return placed;
}

static inline bool gz_is_element(const gz_convex *shape) {
    return shape->kind <= GZ_TRIANGLE;
}

/* A vector of the world in a solid's own axes, and back. */
static inline gz_vec3 gz_into_axes(const gz_convex *solid, gz_vec3 vector) {
    return gz_v3(gz_dot(solid->axes[0], vector), gz_dot(solid->axes[1], vector),
                 gz_dot(solid->axes[2], vector));
}
static inline gz_vec3 gz_out_of_axes(const gz_convex *solid, gz_vec3 local) {
    return gz_add_scaled(gz_add_scaled(gz_scale(solid->axes[0], local.x), solid->axes[1], local.y),
                         solid->axes[2], local.z);
}

/* A point of the core that is farthest along the unit `direction`, from `center`. Not for a plane.
 */
static inline gz_vec3 gz_core_support(const gz_convex *shape, gz_vec3 direction) {
    return gz_shape_types[shape->kind]->support(shape, direction);
}

/* Of the smallest ball about `center` that holds the shape. */
double gz_convex_radius(const gz_convex *shape);
/* The gap between two bounded shapes along a unit vector. Its largest value is their distance. */
double gz_gap_along(const gz_convex *a, const gz_convex *b, gz_vec3 normal);

/* Of a point, line or triangle: unit, or zero if it has no area that rounding leaves sure. */
static inline gz_vec3 gz_triangle_normal(const gz_convex *element) {
    const gz_vec3 normal = gz_cross(element->corners[1], element->corners[2]);
    const double longest =
        gz_max(gz_length_squared(element->corners[1]), gz_length_squared(element->corners[2]));
    const double length = gz_length(normal);
    return gz_scale(normal, length > 1e-11 * longest ? 1 / length : 0);
}
