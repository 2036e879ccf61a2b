/* Rotations as unit quaternions, and rigid placements. */
#pragma once

#include "base/vec3.h"

typedef struct gz_quat {
    double x, y, z, w;
} gz_quat;

/* Seven doubles, as a frame stands in a state. */
typedef struct gz_pose {
    gz_vec3 position;
    gz_quat rotation;
} gz_pose;

#define GZ_QUAT_IDENTITY ((gz_quat){0, 0, 0, 1})
#define GZ_POSE_IDENTITY ((gz_pose){{0, 0, 0}, {0, 0, 0, 1}})

static inline gz_quat gz_quat_inverse(gz_quat q) {
    return (gz_quat){-q.x, -q.y, -q.z, q.w};
}

/* Turns by b, then by a. */
static inline gz_quat gz_quat_mul(gz_quat a, gz_quat b) {
    return (gz_quat){a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
                     a.w * b.y + a.y * b.w + a.z * b.x - a.x * b.z,
                     a.w * b.z + a.z * b.w + a.x * b.y - a.y * b.x,
                     a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline gz_quat gz_quat_unit(gz_quat q) {
    const double s = 1 / sqrt(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w);
    return (gz_quat){q.x * s, q.y * s, q.z * s, q.w * s};
}

static inline gz_vec3 gz_rotate(gz_quat q, gz_vec3 a) {
    const gz_vec3 axis = {q.x, q.y, q.z}, twice = gz_scale(gz_cross(axis, a), 2);
    return gz_add(gz_add_scaled(a, twice, q.w), gz_cross(axis, twice));
}

static inline gz_vec3 gz_unrotate(gz_quat q, gz_vec3 a) {
    return gz_rotate(gz_quat_inverse(q), a);
}

static inline gz_mat3 gz_quat_matrix(gz_quat q) {
    const double xx = q.x * q.x, yy = q.y * q.y, zz = q.z * q.z;
    const double xy = q.x * q.y, xz = q.x * q.z, yz = q.y * q.z;
    const double wx = q.w * q.x, wy = q.w * q.y, wz = q.w * q.z;
    return (gz_mat3){{{1 - 2 * (yy + zz), 2 * (xy - wz), 2 * (xz + wy)},
                      {2 * (xy + wz), 1 - 2 * (xx + zz), 2 * (yz - wx)},
                      {2 * (xz - wy), 2 * (yz + wx), 1 - 2 * (xx + yy)}}};
}

gz_quat gz_quat_from_matrix(gz_mat3 m);
/* A rotation vector is the axis times the angle in radians. */
gz_quat gz_quat_from_rotation_vector(gz_vec3 vector);
gz_vec3 gz_quat_rotation_vector(gz_quat q);
/* About x, then y, then z, as scenes give a `rotation`. */
gz_quat gz_quat_from_degrees(gz_vec3 degrees);

static inline gz_pose gz_load_pose(const double *p) {
    return (gz_pose){gz_load3(p), {p[3], p[4], p[5], p[6]}};
}
static inline void gz_store_pose(double *p, gz_pose pose) {
    gz_store3(p, pose.position);
    p[3] = pose.rotation.x;
    p[4] = pose.rotation.y;
    p[5] = pose.rotation.z;
    p[6] = pose.rotation.w;
}
static inline gz_vec3 gz_to_world(gz_pose pose, gz_vec3 local) {
    return gz_add(pose.position, gz_rotate(pose.rotation, local));
}
static inline gz_vec3 gz_to_local(gz_pose pose, gz_vec3 world) {
    return gz_unrotate(pose.rotation, gz_sub(world, pose.position));
}
/* `inner`, given in `outer`, placed in the world. */
static inline gz_pose gz_pose_mul(gz_pose outer, gz_pose inner) {
    return (gz_pose){gz_to_world(outer, inner.position),
                     gz_quat_mul(outer.rotation, inner.rotation)};
}
/* `other` as seen from `frame`. */
static inline gz_pose gz_pose_relative(gz_pose frame, gz_pose other) {
    return (gz_pose){gz_to_local(frame, other.position),
                     gz_quat_mul(gz_quat_inverse(frame.rotation), other.rotation)};
}
