/* The values that plugins and the host exchange, with a little arithmetic. They never grow.
 *
 * Build with -ffp-contract=off: a fused multiply-add makes results depend on the processor. */
#ifndef GRAZE_VECTOR_H
#define GRAZE_VECTOR_H

#include <math.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graze_vec3 {
    double x, y, z;
} graze_vec3;

typedef struct graze_mat3 {
    graze_vec3 row[3];
} graze_mat3;

/* A place, and a turn as the unit quaternion x y z w. */
typedef struct graze_pose {
    graze_vec3 position;
    double rotation[4];
} graze_pose;

static inline graze_vec3 graze_v3(double x, double y, double z) {
    const graze_vec3 made = {x, y, z};
    return made;
}
static inline graze_vec3 graze_load3(const double *p) {
    return graze_v3(p[0], p[1], p[2]);
}
/* Adds `a` to three numbers. */
static inline void graze_accumulate3(double *p, graze_vec3 a) {
    p[0] += a.x;
    p[1] += a.y;
    p[2] += a.z;
}
static inline graze_vec3 graze_plus(graze_vec3 a, graze_vec3 b) {
    return graze_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline graze_vec3 graze_minus(graze_vec3 a, graze_vec3 b) {
    return graze_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline graze_vec3 graze_scale(graze_vec3 a, double s) {
    return graze_v3(a.x * s, a.y * s, a.z * s);
}
/* a + b * s */
static inline graze_vec3 graze_plus_scaled(graze_vec3 a, graze_vec3 b, double s) {
    return graze_plus(a, graze_scale(b, s));
}
static inline double graze_dot(graze_vec3 a, graze_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline graze_vec3 graze_cross(graze_vec3 a, graze_vec3 b) {
    return graze_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double graze_length(graze_vec3 a) {
    return sqrt(graze_dot(a, a));
}
/* `fallback` if `a` is too short to have a direction. */
static inline graze_vec3 graze_unit_or(graze_vec3 a, graze_vec3 fallback) {
    const double length = graze_length(a);
    return length > 1e-150 ? graze_scale(a, 1 / length) : fallback;
}
static inline graze_vec3 graze_rotate(const double rotation[4], graze_vec3 a) {
    const graze_vec3 axis = graze_load3(rotation), twice = graze_scale(graze_cross(axis, a), 2);
    return graze_plus(graze_plus_scaled(a, twice, rotation[3]), graze_cross(axis, twice));
}
static inline graze_vec3 graze_unrotate(const double rotation[4], graze_vec3 a) {
    const double inverse[4] = {-rotation[0], -rotation[1], -rotation[2], rotation[3]};
    return graze_rotate(inverse, a);
}

static inline graze_mat3 graze_diagonal(graze_vec3 d) {
    const graze_mat3 made = {{{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}};
    return made;
}
/* a times b transposed */
static inline graze_mat3 graze_outer(graze_vec3 a, graze_vec3 b) {
    const graze_mat3 made = {{graze_scale(b, a.x), graze_scale(b, a.y), graze_scale(b, a.z)}};
    return made;
}
static inline graze_mat3 graze_mat3_plus(graze_mat3 a, graze_mat3 b) {
    const graze_mat3 made = {{graze_plus(a.row[0], b.row[0]), graze_plus(a.row[1], b.row[1]),
                              graze_plus(a.row[2], b.row[2])}};
    return made;
}
static inline graze_mat3 graze_mat3_scale(graze_mat3 a, double s) {
    const graze_mat3 made = {
        {graze_scale(a.row[0], s), graze_scale(a.row[1], s), graze_scale(a.row[2], s)}};
    return made;
}

#ifdef __cplusplus
}
#endif
#endif
