/* The public fits and overlap tests. */
#include <graze/geometry.h>

#include "base/cpu.h"
#include "geometry/convex/closed_form.h"
#include "geometry/fit/fit.h"

#include <float.h>

static bool are_usable(const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(numbers[i]) <= GZ_LARGEST_COORDINATE)) {
            return false;
        }
    }
    return true;
}

static graze_status check(const double *points, size_t count, const void *volume) {
    const bool sound = points && volume && count > 0 && count <= SIZE_MAX / sizeof(gz_vec3);
    return sound && are_usable(points, 3 * count) ? GRAZE_OK : GRAZE_BAD_INPUT;
}

static gz_pose pose_of(const double center[3], const double q[4]) {
    return (gz_pose){gz_load3(center), gz_quat_unit((gz_quat){q[0], q[1], q[2], q[3]})};
}

static graze_status fit_sphere(gz_ball (*fit)(const double *, size_t), const double *points,
                               size_t count, graze_sphere *sphere) {
    GZ_TRY(check(points, count, sphere));
    const uint64_t mode = gz_enter_float_mode();
    const gz_ball ball = fit(points, count);
    gz_restore_float_mode(mode);
    gz_store3(sphere->center, ball.center);
    sphere->radius = ball.radius;
    return GRAZE_OK;
}

graze_status graze_fit_centroid_sphere(const double *points, size_t count, graze_sphere *sphere) {
    return fit_sphere(gz_fit_centroid_sphere, points, count, sphere);
}

graze_status graze_fit_smallest_sphere(const double *points, size_t count, graze_sphere *sphere) {
    return fit_sphere(gz_fit_smallest_sphere, points, count, sphere);
}

/* Widened by the rounding of a rotation, so that it holds the points however a caller turns them.
 */
static graze_aabb placed_box(gz_aabb turned, gz_vec3 position) {
    const gz_vec3 farthest = gz_max_each(gz_abs_each(turned.min), gz_abs_each(turned.max));
    const gz_vec3 slack = gz_scale(gz_v3(1, 1, 1), 16 * DBL_EPSILON * gz_length(farthest));
    graze_aabb box;
    gz_store3(box.min, gz_add(position, gz_sub(turned.min, slack)));
    gz_store3(box.max, gz_add(position, gz_add(turned.max, slack)));
    return box;
}

graze_status graze_fit_aabb(const double *points, size_t count, const double *pose,
                            graze_aabb *box) {
    GZ_TRY(check(points, count, box));
    if (!pose) {
        const gz_aabb fitted = gz_fit_aabb(points, count);
        gz_store3(box->min, fitted.min);
        gz_store3(box->max, fitted.max);
        return GRAZE_OK;
    }
    if (!are_usable(pose, 7) || gz_length(gz_load3(pose + 3)) + fabs(pose[6]) < 1e-100) {
        return GRAZE_BAD_INPUT;
    }
    const gz_mat3 turn = gz_quat_matrix(pose_of(pose, pose + 3).rotation);
    gz_aabb turned = GZ_EMPTY_AABB;
    for (size_t i = 0; i < count; i++) {
        turned = gz_aabb_with(turned, gz_mat3_apply(turn, gz_load3(points + 3 * i)));
    }
    *box = placed_box(turned, gz_load3(pose));
    return GRAZE_OK;
}

graze_aabb graze_refit_aabb(const graze_aabb *box, const double pose[7]) {
    if (!box || !pose) {
        return box ? *box : (graze_aabb){0};
    }
    const gz_vec3 min = gz_load3(box->min), max = gz_load3(box->max);
    const gz_shape shape = {GZ_BOX, gz_scale(gz_sub(max, min), 0.5), NULL};
    const gz_quat rotation = pose_of(pose, pose + 3).rotation;
    const gz_pose turned = {gz_rotate(rotation, gz_lerp(min, max, 0.5)), rotation};
    return placed_box(gz_shape_bounds(&shape, turned), gz_load3(pose));
}

static graze_status fit_oriented(graze_status (*fit)(const double *, size_t, gz_oriented_fit *),
                                 const double *points, size_t count, double center[3],
                                 double orientation[4], double size[3]) {
    gz_oriented_fit fitted;
    const uint64_t mode = gz_enter_float_mode();
    const graze_status status = fit(points, count, &fitted);
    gz_restore_float_mode(mode);
    GZ_TRY(status);
    const gz_quat q = fitted.pose.rotation;
    gz_store3(center, fitted.pose.position);
    gz_store3(orientation, gz_v3(q.x, q.y, q.z));
    orientation[3] = q.w;
    gz_store3(size, fitted.size);
    return GRAZE_OK;
}

graze_status graze_fit_obb(const double *points, size_t count, graze_obb *box) {
    GZ_TRY(check(points, count, box));
    return fit_oriented(gz_fit_obb, points, count, box->center, box->orientation, box->extents);
}

graze_status graze_fit_ellipsoid(const double *points, size_t count, graze_ellipsoid *ellipsoid) {
    GZ_TRY(check(points, count, ellipsoid));
    return fit_oriented(gz_fit_ellipsoid, points, count, ellipsoid->center, ellipsoid->orientation,
                        ellipsoid->radii);
}

bool graze_spheres_overlap(const graze_sphere *a, const graze_sphere *b) {
    if (!a || !b) {
        return false;
    }
    const double reach = a->radius + b->radius;
    const double squared = gz_length_squared(gz_sub(gz_load3(a->center), gz_load3(b->center)));
    return squared <= reach * reach * (1 + 4 * DBL_EPSILON);
}

bool graze_aabbs_overlap(const graze_aabb *a, const graze_aabb *b) {
    if (!a || !b) {
        return false;
    }
    bool overlap = true;
    for (int k = 0; k < 3; k++) {
        overlap = overlap && a->min[k] <= b->max[k] && b->min[k] <= a->max[k];
    }
    return overlap;
}

static gz_convex placed(gz_shape_kind kind, const double center[3], const double orientation[4],
                        const double size[3]) {
    return gz_place_shape(&(gz_shape){kind, gz_load3(size), NULL}, pose_of(center, orientation));
}

bool graze_obbs_overlap(const graze_obb *a, const graze_obb *b) {
    if (!a || !b) {
        return false;
    }
    const gz_convex first = placed(GZ_BOX, a->center, a->orientation, a->extents);
    const gz_convex second = placed(GZ_BOX, b->center, b->orientation, b->extents);
    return gz_boxes_overlap(&first, &second);
}

static gz_vec3 unit_axis(const graze_obb2 *box) {
    return gz_unit_or(gz_v3(box->axis[0], box->axis[1], 0), gz_v3(1, 0, 0));
}

/* Whether one of a's two axes parts the rectangles. */
static bool parted_by_sides(const graze_obb2 *a, const graze_obb2 *b) {
    const gz_vec3 u = unit_axis(a), v = unit_axis(b);
    const gz_vec3 between = {b->center[0] - a->center[0], b->center[1] - a->center[1], 0};
    const double cosine = fabs(gz_dot(u, v)), sine = fabs(gz_cross(u, v).z);
    const double *own = a->extents, *other = b->extents;
    const double slack = 8 * DBL_EPSILON * (own[0] + own[1] + other[0] + other[1]);
    return fabs(gz_dot(u, between)) > own[0] + cosine * other[0] + sine * other[1] + slack ||
           fabs(gz_cross(u, between).z) > own[1] + sine * other[0] + cosine * other[1] + slack;
}

bool graze_obb2s_overlap(const graze_obb2 *a, const graze_obb2 *b) {
    if (!a || !b) {
        return false;
    }
    return !parted_by_sides(a, b) && !parted_by_sides(b, a);
}

bool graze_ellipsoids_overlap(const graze_ellipsoid *a, const graze_ellipsoid *b) {
    if (!a || !b) {
        return false;
    }
    const gz_convex first = placed(GZ_ELLIPSOID, a->center, a->orientation, a->radii);
    const gz_convex second = placed(GZ_ELLIPSOID, b->center, b->orientation, b->radii);
    const double slack = 16 * DBL_EPSILON * (gz_convex_radius(&first) + gz_convex_radius(&second));
    gz_separation nearest;
    return gz_distance_within(&first, &second, slack, &nearest);
}
