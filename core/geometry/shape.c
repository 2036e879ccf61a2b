#include "geometry/shapes/supported.h"
#include "geometry/shapes/types.h"

const gz_shape_type *const gz_shape_types[GZ_SHAPE_KINDS] = {[GZ_POINT] = &gz_point_type,
                                                             [GZ_LINE] = &gz_line_type,
                                                             [GZ_TRIANGLE] = &gz_triangle_type,
                                                             [GZ_SPHERE] = &gz_sphere_type,
                                                             [GZ_BOX] = &gz_box_type,
                                                             [GZ_CAPSULE] = &gz_capsule_type,
                                                             [GZ_CYLINDER] = &gz_cylinder_type,
                                                             [GZ_ELLIPSOID] = &gz_ellipsoid_type,
                                                             [GZ_HULL] = &gz_hull_type,
                                                             [GZ_PLANE] = &gz_plane_type,
                                                             [GZ_SUPPORTED] = &gz_supported_type};

double gz_convex_radius(const gz_convex *shape) {
    if (gz_is_element(shape)) {
        return sqrt(
            gz_max(gz_length_squared(shape->corners[1]), gz_length_squared(shape->corners[2])));
    }
    return gz_shape_radius(&(gz_shape){shape->kind, shape->size, shape->hull});
}

double gz_gap_along(const gz_convex *a, const gz_convex *b, gz_vec3 normal) {
    const gz_vec3 between = gz_sub(gz_core_support(b, gz_neg(normal)), gz_core_support(a, normal));
    return gz_dot(normal, gz_add(gz_sub(b->center, a->center), between)) - a->rounding -
           b->rounding;
}
