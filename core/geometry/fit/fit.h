/* Volumes fitted round points. Each takes 3 finite numbers for each of `count` points, at least
 * one, and holds them all. */
#pragma once

#include "base/status.h"
#include "geometry/shape.h"

typedef struct gz_ball {
    gz_vec3 center;
    double radius;
} gz_ball;

/* A box or an ellipsoid. Flat points give a size of zero, or nearly. */
typedef struct gz_oriented_fit {
    gz_pose pose;
    gz_vec3 size; /* Half extents or radii. */
} gz_oriented_fit;

gz_aabb gz_fit_aabb(const double *points, size_t count);
/* About the points' centre of mass, out to the farthest. */
gz_ball gz_fit_centroid_sphere(const double *points, size_t count);
gz_ball gz_fit_smallest_sphere(const double *points, size_t count);
/* These two fail as gz_hull_build does. */
graze_status gz_fit_obb(const double *points, size_t count, gz_oriented_fit *box);
graze_status gz_fit_ellipsoid(const double *points, size_t count, gz_oriented_fit *ellipsoid);

/* The box with this rotation. */
gz_oriented_fit gz_fit_turned_box(const double *points, size_t count, gz_quat rotation);
