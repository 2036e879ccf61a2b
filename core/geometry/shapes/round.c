/* The round shapes: spheres, capsules, cylinders and ellipsoids. */
#include "base/elementary.h"
#include "geometry/shapes/types.h"

/* A shorter length would underflow when squared. */
#define SHORTEST 1e-150

/* For a shape with no flat part. */
static void point_feature(const gz_convex *shape, gz_vec3 direction, double least_cosine,
                          gz_vec3 center, gz_feature *feature) {
    (void)least_cosine;
    const gz_vec3 out = gz_scale(direction, shape->rounding);
    gz_add_corner(feature, gz_add(gz_add(out, gz_core_support(shape, direction)), center), 0);
}

static gz_vec3 ellipsoid_support(const gz_convex *solid, gz_vec3 direction) {
    const gz_vec3 d = gz_into_axes(solid, direction);
    const gz_vec3 on_ball = gz_unit_or(gz_mul_each(solid->size, d), gz_v3(0, 0, 0));
    return gz_out_of_axes(solid,
                          gz_add_scaled(gz_mul_each(solid->size, on_ball), d, -solid->rounding));
}

static double ellipsoid_extent(gz_vec3 size, gz_vec3 along) {
    return gz_length(gz_mul_each(along, size));
}

static gz_aabb ellipsoid_bounds(const gz_shape *shape, gz_pose pose) {
    return gz_symmetric_bounds(shape, pose, ellipsoid_extent);
}

static double ellipsoid_radius(const gz_shape *shape) {
    return gz_max(shape->size.x, gz_max(shape->size.y, shape->size.z));
}

static gz_moments ellipsoid_moments(const gz_shape *shape) {
    const gz_vec3 size = shape->size;
    return gz_symmetric_moments(4 * GZ_PI / 3 * size.x * size.y * size.z,
                                gz_scale(gz_mul_each(size, size), 1.0 / 5));
}

const gz_shape_type gz_ellipsoid_type = {
    ellipsoid_support, point_feature,  ellipsoid_bounds, ellipsoid_radius,
    ellipsoid_moments, .core_rank = 2, .curved = true,   .touches_at_a_point = true};

static gz_vec3 sphere_support(const gz_convex *sphere, gz_vec3 direction) {
    (void)sphere, (void)direction;
    return gz_v3(0, 0, 0);
}

static gz_aabb sphere_bounds(const gz_shape *sphere, gz_pose pose) {
    return gz_ball_bounds(pose.position, sphere->size.x);
}

static double sphere_radius(const gz_shape *sphere) {
    return sphere->size.x;
}

const gz_shape_type gz_sphere_type = {sphere_support,    point_feature,
                                      sphere_bounds,     sphere_radius,
                                      ellipsoid_moments, .touches_at_a_point = true};

static gz_vec3 capsule_support(const gz_convex *capsule, gz_vec3 direction) {
    const gz_vec3 axis = capsule->axes[1];
    return gz_scale(axis, copysign(capsule->size.y, gz_dot(axis, direction)));
}

/* Corner 0 is on the lower end, and 1 on the upper. */
static void capsule_feature(const gz_convex *capsule, gz_vec3 direction, double least_cosine,
                            gz_vec3 center, gz_feature *feature) {
    const gz_vec3 out = gz_scale(direction, capsule->rounding), axis = capsule->axes[1];
    const double lean = gz_dot(axis, direction), half = capsule->size.y;
    if (fabs(lean) < least_cosine && half > 0) {
        gz_add_corner(feature, gz_add(gz_add_scaled(out, axis, -half), center), 0);
        gz_add_corner(feature, gz_add(gz_add_scaled(out, axis, half), center), 1);
    } else {
        gz_add_corner(feature, gz_add(gz_add(out, capsule_support(capsule, direction)), center),
                      lean >= 0);
    }
}

static double capsule_extent(gz_vec3 size, gz_vec3 along) {
    return size.x + size.y * fabs(along.y);
}

static gz_aabb capsule_bounds(const gz_shape *capsule, gz_pose pose) {
    return gz_symmetric_bounds(capsule, pose, capsule_extent);
}

static double capsule_radius(const gz_shape *capsule) {
    return capsule->size.x + capsule->size.y;
}

/* A cylinder, and for a capsule the two half balls on its ends. */
static gz_moments rod_moments(const gz_shape *rod) {
    const double radius = rod->size.x, half = rod->size.y;
    const double rr = radius * radius, barrel = 2 * GZ_PI * rr * half;
    const double caps = rod->kind == GZ_CAPSULE ? 4 * GZ_PI / 3 * rr * radius : 0;
    const double across = barrel * rr / 4 + caps * rr / 5;
    const double along =
        barrel * half * half / 3 + caps * (half * half + 0.75 * half * radius + rr / 5);
    return (gz_moments){barrel + caps, .spread = gz_mat3_diagonal(gz_v3(across, along, across))};
}

const gz_shape_type gz_capsule_type = {capsule_support, capsule_feature, capsule_bounds,
                                       capsule_radius,  rod_moments,     .core_rank = 1};

static gz_vec3 cylinder_support(const gz_convex *solid, gz_vec3 direction) {
    const gz_vec3 d = gz_into_axes(solid, direction);
    const double across = sqrt(d.x * d.x + d.z * d.z);
    const double scale = across > SHORTEST ? solid->size.x / across : 0;
    return gz_out_of_axes(solid, gz_v3(d.x * scale, copysign(solid->size.y, d.y), d.z * scale));
}

/* A cap is a polygon fixed in the cylinder, so that its corners keep their ids. */
static void cylinder_local_feature(gz_vec3 size, gz_vec3 d, double least_cosine,
                                   gz_feature *feature) {
    enum {
        SIDES = 16
    };
    static const double cosines[SIDES / 2] = {
        1, 0.92387953251128674,  0.70710678118654752,  0.38268343236508977,
        0, -0.38268343236508977, -0.70710678118654752, -0.92387953251128674};
    if (fabs(d.y) < least_cosine) {
        const gz_vec3 side = gz_scale(gz_unit_or(gz_v3(d.x, 0, d.z), gz_v3(1, 0, 0)), size.x);
        gz_add_corner(feature, gz_v3(side.x, -size.y, side.z), 2 * SIDES);
        gz_add_corner(feature, gz_v3(side.x, size.y, side.z), 2 * SIDES + 1);
        return;
    }
    const double up = copysign(1, d.y);
    feature->normal = gz_v3(0, up, 0);
    for (uint32_t k = 0; k < SIDES; k++) {
        const uint32_t later = (k + SIDES / 4) % SIDES;
        const double x = k < SIDES / 2 ? cosines[k] : -cosines[k - SIDES / 2];
        const double z = later < SIDES / 2 ? cosines[later] : -cosines[later - SIDES / 2];
        gz_add_corner(feature, gz_v3(x * size.x, up * size.y, up * z * size.x),
                      up > 0 ? k : SIDES + k);
    }
}

static void cylinder_feature(const gz_convex *solid, gz_vec3 direction, double least_cosine,
                             gz_vec3 center, gz_feature *feature) {
    cylinder_local_feature(solid->size, gz_into_axes(solid, direction), least_cosine, feature);
    gz_place_feature(solid, center, feature);
}

static double cylinder_extent(gz_vec3 size, gz_vec3 along) {
    return size.x * sqrt(along.x * along.x + along.z * along.z) + size.y * fabs(along.y);
}

static gz_aabb cylinder_bounds(const gz_shape *cylinder, gz_pose pose) {
    return gz_symmetric_bounds(cylinder, pose, cylinder_extent);
}

static double cylinder_radius(const gz_shape *cylinder) {
    return sqrt(cylinder->size.x * cylinder->size.x + cylinder->size.y * cylinder->size.y);
}

const gz_shape_type gz_cylinder_type = {cylinder_support, cylinder_feature, cylinder_bounds,
                                        cylinder_radius,  rod_moments,      .core_rank = 2,
                                        .curved = true};
