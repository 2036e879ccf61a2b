/* Vectors and 3x3 matrices of doubles. */
#pragma once

#include <math.h>

typedef struct gz_vec3 {
    double x, y, z;
} gz_vec3;

typedef struct gz_mat3 {
    gz_vec3 row[3];
} gz_mat3;

#define GZ_MAT3_IDENTITY ((gz_mat3){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}})

/* One instruction each, where fmin and fmax are calls. */
static inline double gz_min(double a, double b) {
    return a < b ? a : b;
}
static inline double gz_max(double a, double b) {
    return a > b ? a : b;
}
static inline double gz_clamp(double x, double low, double high) {
    return gz_min(gz_max(x, low), high);
}

static inline gz_vec3 gz_v3(double x, double y, double z) {
    return (gz_vec3){x, y, z};
}
static inline gz_vec3 gz_load3(const double *p) {
    return gz_v3(p[0], p[1], p[2]);
}
static inline void gz_store3(double *p, gz_vec3 a) {
    p[0] = a.x;
    p[1] = a.y;
    p[2] = a.z;
}
static inline double gz_axis(gz_vec3 a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}
static inline gz_vec3 gz_add(gz_vec3 a, gz_vec3 b) {
    return gz_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}
static inline void gz_accumulate3(double *p, gz_vec3 a) {
    gz_store3(p, gz_add(gz_load3(p), a));
}
static inline gz_vec3 gz_sub(gz_vec3 a, gz_vec3 b) {
    return gz_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}
static inline gz_vec3 gz_neg(gz_vec3 a) {
    return gz_v3(-a.x, -a.y, -a.z);
}
static inline gz_vec3 gz_scale(gz_vec3 a, double s) {
    return gz_v3(a.x * s, a.y * s, a.z * s);
}
/* a + b * s */
static inline gz_vec3 gz_add_scaled(gz_vec3 a, gz_vec3 b, double s) {
    return gz_add(a, gz_scale(b, s));
}
static inline gz_vec3 gz_lerp(gz_vec3 a, gz_vec3 b, double t) {
    return gz_add_scaled(a, gz_sub(b, a), t);
}
static inline gz_vec3 gz_mul_each(gz_vec3 a, gz_vec3 b) {
    return gz_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}
static inline gz_vec3 gz_min_each(gz_vec3 a, gz_vec3 b) {
    return gz_v3(gz_min(a.x, b.x), gz_min(a.y, b.y), gz_min(a.z, b.z));
}
static inline gz_vec3 gz_max_each(gz_vec3 a, gz_vec3 b) {
    return gz_v3(gz_max(a.x, b.x), gz_max(a.y, b.y), gz_max(a.z, b.z));
}
static inline gz_vec3 gz_abs_each(gz_vec3 a) {
    return gz_v3(fabs(a.x), fabs(a.y), fabs(a.z));
}
static inline double gz_dot(gz_vec3 a, gz_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
static inline gz_vec3 gz_cross(gz_vec3 a, gz_vec3 b) {
    return gz_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
static inline double gz_length_squared(gz_vec3 a) {
    return gz_dot(a, a);
}
static inline double gz_length(gz_vec3 a) {
    return sqrt(gz_dot(a, a));
}

static inline gz_vec3 gz_unit_or(gz_vec3 a, gz_vec3 fallback) {
    const double length = gz_length(a);
    return length > 1e-150 ? gz_scale(a, 1 / length) : fallback;
}

/* Some unit vector at right angles to `a`. */
static inline gz_vec3 gz_perpendicular(gz_vec3 a) {
    return gz_unit_or(fabs(a.x) > fabs(a.z) ? gz_v3(-a.y, a.x, 0) : gz_v3(0, -a.z, a.y),
                      gz_v3(1, 0, 0));
}

static inline gz_vec3 gz_mat3_apply(gz_mat3 m, gz_vec3 a) {
    return gz_v3(gz_dot(m.row[0], a), gz_dot(m.row[1], a), gz_dot(m.row[2], a));
}
static inline gz_vec3 gz_mat3_apply_transposed(gz_mat3 m, gz_vec3 a) {
    return gz_add_scaled(gz_add_scaled(gz_scale(m.row[0], a.x), m.row[1], a.y), m.row[2], a.z);
}
static inline gz_vec3 gz_mat3_column(gz_mat3 m, int axis) {
    return gz_v3(gz_axis(m.row[0], axis), gz_axis(m.row[1], axis), gz_axis(m.row[2], axis));
}
static inline gz_mat3 gz_mat3_transpose(gz_mat3 m) {
    return (gz_mat3){{gz_mat3_column(m, 0), gz_mat3_column(m, 1), gz_mat3_column(m, 2)}};
}
static inline gz_mat3 gz_mat3_mul(gz_mat3 a, gz_mat3 b) {
    return (gz_mat3){{gz_mat3_apply_transposed(b, a.row[0]), gz_mat3_apply_transposed(b, a.row[1]),
                      gz_mat3_apply_transposed(b, a.row[2])}};
}
static inline gz_mat3 gz_mat3_add(gz_mat3 a, gz_mat3 b) {
    return (gz_mat3){
        {gz_add(a.row[0], b.row[0]), gz_add(a.row[1], b.row[1]), gz_add(a.row[2], b.row[2])}};
}
static inline gz_mat3 gz_mat3_scale(gz_mat3 m, double s) {
    return (gz_mat3){{gz_scale(m.row[0], s), gz_scale(m.row[1], s), gz_scale(m.row[2], s)}};
}
static inline gz_mat3 gz_mat3_diagonal(gz_vec3 d) {
    return (gz_mat3){{{d.x, 0, 0}, {0, d.y, 0}, {0, 0, d.z}}};
}
static inline gz_mat3 gz_outer(gz_vec3 a, gz_vec3 b) {
    return (gz_mat3){{gz_scale(b, a.x), gz_scale(b, a.y), gz_scale(b, a.z)}};
}
/* The matrix that takes b to a x b. */
static inline gz_mat3 gz_cross_matrix(gz_vec3 a) {
    return (gz_mat3){{{0, -a.z, a.y}, {a.z, 0, -a.x}, {-a.y, a.x, 0}}};
}
static inline double gz_mat3_determinant(gz_mat3 m) {
    return gz_dot(m.row[0], gz_cross(m.row[1], m.row[2]));
}

/* Zero for a singular matrix. */
static inline gz_mat3 gz_mat3_inverse(gz_mat3 m) {
    const gz_mat3 cofactors = {
        {gz_cross(m.row[1], m.row[2]), gz_cross(m.row[2], m.row[0]), gz_cross(m.row[0], m.row[1])}};
    const double determinant = gz_dot(m.row[0], cofactors.row[0]);
    return gz_mat3_scale(gz_mat3_transpose(cofactors), determinant != 0 ? 1 / determinant : 0);
}
