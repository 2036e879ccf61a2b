/* The bounds of solid shapes. */
#include "geometry/shape.h"

#include "geometry/convex/hull.h"

/* How far a centred shape extends along a unit vector of its own frame. */
static inline double extent(const gz_shape *shape, gz_vec3 along) {
    const gz_vec3 size = shape->size;
    switch (shape->kind) {
    case GZ_BOX:
        return gz_dot(gz_abs_each(along), size);
    case GZ_CAPSULE:
        return size.x + size.y * fabs(along.y);
    case GZ_CYLINDER:
        return size.x * sqrt(along.x * along.x + along.z * along.z) + size.y * fabs(along.y);
    case GZ_ELLIPSOID:
        return gz_length(gz_mul_each(along, size));
    case GZ_PLANE:
        return INFINITY;
    default:
        return 0;
    }
}

static gz_vec3 hull_extents(const gz_hull *hull, gz_mat3 turn, double sign) {
    double reach[3];
    for (int axis = 0; axis < 3; axis++) {
        const gz_vec3 along = turn.row[axis];
        const uint32_t vertex = gz_hull_support(hull, gz_scale(along, sign));
        reach[axis] = gz_dot(along, hull->vertices[vertex]);
    }
    return gz_load3(reach);
}

gz_aabb gz_shape_bounds(const gz_shape *shape, gz_pose pose) {
    gz_vec3 half = {shape->size.x, shape->size.x, shape->size.x};
    if (shape->kind != GZ_SPHERE) {
        const gz_mat3 turn = gz_quat_matrix(pose.rotation);
        if (shape->kind == GZ_HULL) {
            return (gz_aabb){gz_add(pose.position, hull_extents(shape->hull, turn, -1)),
                             gz_add(pose.position, hull_extents(shape->hull, turn, 1))};
        }
        half = gz_v3(extent(shape, turn.row[0]), extent(shape, turn.row[1]),
                     extent(shape, turn.row[2]));
    }
    return (gz_aabb){gz_sub(pose.position, half), gz_add(pose.position, half)};
}

double gz_shape_radius(const gz_shape *shape) {
    const gz_vec3 size = shape->size;
    switch (shape->kind) {
    case GZ_SPHERE:
        return size.x;
    case GZ_BOX:
        return gz_length(size);
    case GZ_CAPSULE:
        return size.x + size.y;
    case GZ_CYLINDER:
        return sqrt(size.x * size.x + size.y * size.y);
    case GZ_ELLIPSOID:
        return gz_max(size.x, gz_max(size.y, size.z));
    case GZ_HULL:
        return shape->hull->radius;
    case GZ_PLANE:
        return INFINITY;
    default:
        return 0;
    }
}
