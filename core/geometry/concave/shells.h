/* What a rigid triangle mesh bounds, however its file has it: vertices are welded, windings are
 * made to agree, and each triangle is found to be part of a solid or of a sheet. */
#pragma once

#include "base/buckets.h"
#include "geometry/shape.h"

typedef struct gz_triangles {
    const double *vertices;  /* 3 numbers to each. */
    const uint32_t *corners; /* 3 to a triangle. */
    uint32_t vertex_count, count;
} gz_triangles;

typedef enum gz_face_role {
    GZ_FACE_OF_SHEET,
    GZ_FACE_OF_SOLID, /* Wound anticlockwise from outside. */
    GZ_FACE_LEFT_OUT, /* It repeats another, or two of its corners are one. */
} gz_face_role;

/* Side 3t + k of a mesh runs from corner k of triangle t to the next. */
typedef struct gz_shells {
    const double *vertices;
    uint32_t *corners; /* Welded, and wound anew. */
    uint32_t *mates;   /* For each side, that of the triangle across it; GZ_NONE at a rim. */
    uint8_t *roles;    /* A gz_face_role for each triangle. */
    uint32_t vertex_count, count;
    uint32_t rewound; /* Triangles that the file has the other way round. */
    gz_aabb box;
} gz_shells;

/* For one triangle or more. The arrays are put in `arena`. */
graze_status gz_find_shells(gz_arena *arena, const gz_triangles *mesh, gz_shells *shells);

/* Its two steps. The first gives each side that shares its edge with exactly one other its mate,
 * and lists in `crowded`, edge by edge, the sides that share theirs with more. */
typedef struct gz_sides {
    uint32_t *items;
    size_t count;
} gz_sides;
graze_status gz_join_triangles(gz_arena *scratch, const gz_triangles *mesh, gz_shells *shells,
                               gz_sides *crowded);
void gz_mate_crowded_sides(gz_shells *shells, gz_sides crowded);

static inline uint32_t gz_next_side(uint32_t side) {
    return side % 3 == 2 ? side - 2 : side + 1;
}

static inline gz_vec3 gz_side_start(const gz_shells *shells, uint32_t side) {
    return gz_load3(shells->vertices + 3 * (size_t)shells->corners[side]);
}

/* Along its normal, and as long as twice its area. */
static inline gz_vec3 gz_face_cross(const gz_shells *shells, uint32_t triangle) {
    const gz_vec3 first = gz_side_start(shells, 3 * triangle);
    return gz_cross(gz_sub(gz_side_start(shells, 3 * triangle + 1), first),
                    gz_sub(gz_side_start(shells, 3 * triangle + 2), first));
}

/* The share of `ray` after which it meets the plane of a triangle, within the triangle; else NaN.
 * The corners are from the ray's start. */
static inline double gz_ray_to_triangle(gz_vec3 ray, gz_vec3 a, gz_vec3 b, gz_vec3 c) {
    const gz_vec3 bc = gz_cross(b, c);
    const double u = gz_dot(ray, bc), v = gz_dot(ray, gz_cross(c, a));
    const double w = gz_dot(ray, gz_cross(a, b));
    const bool within = (u >= 0 && v >= 0 && w >= 0) || (u <= 0 && v <= 0 && w <= 0);
    return within && u + v + w != 0 ? gz_dot(a, bc) / (u + v + w) : NAN;
}

/* A unit vector that no modelled edge or face is likely to lie along. */
#define GZ_ASKEW ((gz_vec3){0.4472135954999579, 0.7281730104373381, 0.5193881658938951})
