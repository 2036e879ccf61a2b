/* A ray against triangles, with no gap at an edge or a corner that they share (Woop, Benthin and
 * Wald, Watertight ray/triangle intersection, 2013). */
#pragma once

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

/* A vertex lands on the same point for every triangle that has it. Its z is not yet scaled. */
static inline gz_vec3 gz_sheared(const gz_shear *shear, const double *vertex) {
    const double z = vertex[shear->axes[2]] - shear->from[2];
    return gz_v3(vertex[shear->axes[0]] - shear->from[0] - shear->x * z,
                 vertex[shear->axes[1]] - shear->from[1] - shear->y * z, z);
}

typedef struct gz_piercing {
    double fraction; /* Of any sign. */
    int winding;     /* 1 or -1, by the side that the ray meets; 0 on an edge or a corner. */
} gz_piercing;

/* Whether the ray's whole line passes through the triangle, from either side. */
static inline bool gz_pierce(const gz_shear *shear, const double *const corners[3],
                             gz_piercing *piercing) {
    const gz_vec3 a = gz_sheared(shear, corners[0]), b = gz_sheared(shear, corners[1]),
                  c = gz_sheared(shear, corners[2]);
    /* Rounding can make one of these zero, but cannot change its sign. */
    const double u = c.x * b.y - c.y * b.x, v = a.x * c.y - a.y * c.x, w = b.x * a.y - b.y * a.x;
    const double least = gz_min(u, gz_min(v, w)), most = gz_max(u, gz_max(v, w)), sum = u + v + w;
    if (!((least >= 0) ^ (most <= 0))) {
        return false;
    }
    const bool on_edge = (least == 0) | (most == 0);
    if (on_edge) {
        /* Seen edge on, a triangle can have zeros though the ray passes beside it. */
        const gz_vec3 low = gz_min_each(a, gz_min_each(b, c));
        const gz_vec3 high = gz_max_each(a, gz_max_each(b, c));
        if (low.x > 0 || low.y > 0 || high.x < 0 || high.y < 0) {
            return false;
        }
    }
    *piercing = (gz_piercing){(u * a.z + v * b.z + w * c.z) / sum * shear->z + 0.0,
                              on_edge ? 0 : (sum > 0) - (sum < 0)};
    return true;
}
