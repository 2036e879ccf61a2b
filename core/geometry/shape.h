/* Solid shapes in their own frame. */
#pragma once

#include "base/pose.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum gz_shape_kind {
    GZ_POINT,
    GZ_LINE,
    GZ_TRIANGLE,
    GZ_SPHERE,    /* size.x is the radius. */
    GZ_BOX,       /* size is the half extents. */
    GZ_CAPSULE,   /* size.x is the radius and size.y the half length, along y. */
    GZ_CYLINDER,  /* Likewise. */
    GZ_ELLIPSOID, /* size is the radii. */
    GZ_HULL,
    GZ_PLANE,     /* Solid where y <= 0. */
    GZ_SUPPORTED, /* A plugin's. Its `hull` is the head of a gz_supported. */
    GZ_SHAPE_KINDS,
} gz_shape_kind;

typedef struct gz_hull gz_hull;

typedef struct gz_shape {
    gz_shape_kind kind;
    gz_vec3 size;
    const gz_hull *hull;
} gz_shape;

typedef struct gz_aabb {
    gz_vec3 min, max;
} gz_aabb;

#define GZ_EMPTY_AABB ((gz_aabb){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})
/* For hulls and fits, whose products of several lengths must stay within a double. */
#define GZ_LARGEST_COORDINATE 1e50

static inline gz_aabb gz_aabb_with(gz_aabb box, gz_vec3 point) {
    return (gz_aabb){gz_min_each(box.min, point), gz_max_each(box.max, point)};
}

static inline gz_aabb gz_aabb_union(gz_aabb a, gz_aabb b) {
    return (gz_aabb){gz_min_each(a.min, b.min), gz_max_each(a.max, b.max)};
}

static inline gz_aabb gz_ball_bounds(gz_vec3 center, double radius) {
    const gz_vec3 half = {radius, radius, radius};
    return (gz_aabb){gz_sub(center, half), gz_add(center, half)};
}

/* `points` has 3 numbers for each of `count`. */
static inline gz_aabb gz_points_bounds(const double *points, size_t count) {
    gz_aabb box = GZ_EMPTY_AABB;
    for (size_t i = 0; i < count; i++) {
        box = gz_aabb_with(box, gz_load3(points + 3 * i));
    }
    return box;
}

/* Of a body of unit density. */
typedef struct gz_moments {
    double volume;
    gz_vec3 center;
    gz_mat3 spread; /* The integral of r r^T, about the centre. */
} gz_moments;

typedef struct gz_convex gz_convex;
typedef struct gz_feature gz_feature;

/* All that the general tests need of a kind of shape; closed forms for some pairs are shortcuts
 * beside it. A plane has only bounds and a radius, and a mesh's element only the first two. */
typedef struct gz_shape_type {
    gz_vec3 (*support)(const gz_convex *shape, gz_vec3 direction); /* See gz_core_support. */
    /* Adds the corners of gz_find_feature to an empty feature, with the shape about `center`. */
    void (*feature)(const gz_convex *shape, gz_vec3 direction, double least_cosine, gz_vec3 center,
                    gz_feature *feature);
    gz_aabb (*bounds)(const gz_shape *shape, gz_pose pose);
    double (*radius)(const gz_shape *shape);
    gz_moments (*moments)(const gz_shape *shape);
    int core_rank; /* Its core is 0: a point, 1: a segment, 2: more, 3: unbounded. */
    bool curved;   /* Its core is no polytope, so a search only approaches a distance. */
    bool touches_at_a_point;
} gz_shape_type;

extern const gz_shape_type *const gz_shape_types[GZ_SHAPE_KINDS];

/* The tightest box round a placed solid. A plane's is infinite. */
static inline gz_aabb gz_shape_bounds(const gz_shape *shape, gz_pose pose) {
    return gz_shape_types[shape->kind]->bounds(shape, pose);
}

/* Of the smallest ball about a solid's own origin that holds it. */
static inline double gz_shape_radius(const gz_shape *shape) {
    return gz_shape_types[shape->kind]->radius(shape);
}
