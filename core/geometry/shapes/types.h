/* The descriptors of the bundled shapes, and what their functions have in common. */
#pragma once

#include "geometry/convex/feature.h"
#include "geometry/shapes/moments.h"

extern const gz_shape_type gz_point_type, gz_line_type, gz_triangle_type, gz_sphere_type,
    gz_box_type, gz_capsule_type, gz_cylinder_type, gz_ellipsoid_type, gz_hull_type, gz_plane_type;

static inline void gz_add_corner(gz_feature *feature, gz_vec3 at, uint32_t id) {
    feature->corners[feature->count++] = (gz_corner){at, id};
}

/* Takes a feature from the solid's own frame to the world's axes, about `center`. */
static inline void gz_place_feature(const gz_convex *solid, gz_vec3 center, gz_feature *feature) {
    feature->normal = gz_out_of_axes(solid, feature->normal);
    for (int k = 0; k < feature->count; k++) {
        feature->corners[k].at = gz_add(gz_out_of_axes(solid, feature->corners[k].at), center);
    }
}

/* `extent` tells how far a centred shape extends along a unit vector of its own frame. */
static inline gz_aabb gz_symmetric_bounds(const gz_shape *shape, gz_pose pose,
                                          double (*extent)(gz_vec3 size, gz_vec3 along)) {
    const gz_mat3 turn = gz_quat_matrix(pose.rotation);
    const gz_vec3 half = {extent(shape->size, turn.row[0]), extent(shape->size, turn.row[1]),
                          extent(shape->size, turn.row[2])};
    return (gz_aabb){gz_sub(pose.position, half), gz_add(pose.position, half)};
}

static inline gz_moments gz_symmetric_moments(double volume, gz_vec3 mean_squares) {
    return (gz_moments){volume, .spread = gz_mat3_diagonal(gz_scale(mean_squares, volume))};
}
