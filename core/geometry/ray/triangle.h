/* A ray against triangles, with no gap at an edge or a corner that they share (Woop, Benthin and
 * Wald, Watertight ray/triangle intersection, 2013). */
#pragma once

#include "base/lanes.h"
#include "geometry/ray/ray.h"

/* The frame in which a ray is the z axis. */
typedef struct gz_shear {
    double from[3], x, y, z;
    uint32_t axes[3];
} gz_shear;

static inline gz_shear gz_shear_of(gz_ray ray) {
    const double from[3] = {ray.from.x, ray.from.y, ray.from.z};
    const double along[3] = {ray.along.x, ray.along.y, ray.along.z};
    const gz_vec3 size = gz_abs_each(ray.along);
    const uint32_t third = size.z > gz_max(size.x, size.y);
    const uint32_t z = 2 * third + (!third & (size.y > size.x)), x = (z + 1) % 3, y = (z + 2) % 3;
    const double inverse = 1 / along[z];
    return (gz_shear){
        {from[x], from[y], from[z]}, along[x] * inverse, along[y] * inverse, inverse, {x, y, z}};
}

/* A vertex's x and y there. It lands on the same point for every triangle that has it. */
GZ_INLINE gz_two gz_sheared(const gz_shear *shear, const double *vertex) {
    const double z = vertex[shear->axes[2]] - shear->from[2];
    return (gz_two){vertex[shear->axes[0]], vertex[shear->axes[1]]} -
           (gz_two){shear->from[0], shear->from[1]} - (gz_two){shear->x, shear->y} * z;
}

/* Twice the signed area between the z axis and the edge that faces each corner. Rounding can make
 * one zero, but cannot change its sign. */
GZ_INLINE gz_vec3 gz_edge_areas(const gz_shear *shear, const double *const corners[3]) {
    const gz_two a = gz_sheared(shear, corners[0]), b = gz_sheared(shear, corners[1]),
                 c = gz_sheared(shear, corners[2]);
    return gz_v3(c[0] * b[1] - c[1] * b[0], a[0] * c[1] - a[1] * c[0], b[0] * a[1] - b[1] * a[0]);
}

GZ_INLINE bool gz_surrounds_axis(gz_vec3 areas) {
    return (gz_min(areas.x, gz_min(areas.y, areas.z)) >= 0) ^
           (gz_max(areas.x, gz_max(areas.y, areas.z)) <= 0);
}

typedef struct gz_piercing {
    double fraction; /* Of any sign. */
    int winding;     /* 1 or -1, by the side that the ray meets; 0 on an edge or a corner. */
} gz_piercing;

/* Whether the ray's whole line passes through the triangle, from either side. */
GZ_INLINE bool gz_pierce(const gz_shear *shear, const double *const corners[3],
                         gz_piercing *piercing) {
    const gz_vec3 areas = gz_edge_areas(shear, corners), sizes = gz_abs_each(areas);
    if (!gz_surrounds_axis(areas)) {
        return false;
    }
    const bool on_edge = gz_min(sizes.x, gz_min(sizes.y, sizes.z)) == 0;
    /* Seen edge on, a triangle can have zeros though the ray passes beside it. */
    for (int axis = 0; on_edge && axis < 2; axis++) {
        int sides = 0;
        for (int k = 0; k < 3; k++) {
            const double at = gz_sheared(shear, corners[k])[axis];
            sides += (at > 0) - (at < 0);
        }
        if (sides == 3 || sides == -3) {
            return false;
        }
    }
    const uint32_t z = shear->axes[2];
    const double from = shear->from[2], sum = areas.x + areas.y + areas.z;
    const gz_vec3 depths = {corners[0][z] - from, corners[1][z] - from, corners[2][z] - from};
    *piercing = (gz_piercing){gz_dot(areas, depths) / sum * shear->z + 0.0,
                              on_edge ? 0 : (sum > 0) - (sum < 0)};
    return true;
}
