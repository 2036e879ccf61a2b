/* The support function of each convex shape. */
#include "geometry/convex/convex.h"

static gz_vec3 farthest_corner(const gz_convex *shape, gz_vec3 direction) {
    const double second = gz_dot(shape->corners[1], direction);
    const double third = gz_dot(shape->corners[2], direction);
    const double first = gz_dot(shape->corners[0], direction);
    return shape->corners[third > gz_max(first, second) ? 2 : second > first];
}

static gz_vec3 local_support(const gz_convex *solid, gz_vec3 d) {
    const gz_vec3 size = solid->size;
    switch (solid->kind) {
    case GZ_BOX:
        return gz_v3(copysign(size.x, d.x), copysign(size.y, d.y), copysign(size.z, d.z));
    case GZ_CYLINDER: {
        const double across = sqrt(d.x * d.x + d.z * d.z);
        const double scale = across > 1e-150 ? size.x / across : 0;
        return gz_v3(d.x * scale, copysign(size.y, d.y), d.z * scale);
    }
    case GZ_ELLIPSOID:
        return gz_add_scaled(gz_mul_each(size, gz_unit_or(gz_mul_each(size, d), gz_v3(0, 0, 0))), d,
                             -solid->rounding);
    default:
        return solid->hull->vertices[gz_hull_support(solid->hull, d)];
    }
}

gz_vec3 gz_core_support(const gz_convex *shape, gz_vec3 direction) {
    if (gz_is_element(shape)) {
        return farthest_corner(shape, direction);
    }
    if (shape->kind == GZ_SPHERE) {
        return gz_v3(0, 0, 0);
    }
    if (shape->kind == GZ_CAPSULE) {
        return gz_scale(shape->axes[1], copysign(shape->size.y, gz_dot(shape->axes[1], direction)));
    }
    return gz_out_of_axes(shape, local_support(shape, gz_into_axes(shape, direction)));
}

double gz_convex_radius(const gz_convex *shape) {
    if (gz_is_element(shape)) {
        return sqrt(
            gz_max(gz_length_squared(shape->corners[1]), gz_length_squared(shape->corners[2])));
    }
    return gz_shape_radius(&(gz_shape){shape->kind, shape->size, shape->hull});
}

double gz_gap_along(const gz_convex *a, const gz_convex *b, gz_vec3 normal) {
    const gz_vec3 between = gz_sub(gz_core_support(b, gz_neg(normal)), gz_core_support(a, normal));
    return gz_dot(normal, gz_add(gz_sub(b->center, a->center), between)) - gz_rounding(a) -
           gz_rounding(b);
}
