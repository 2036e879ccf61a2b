/* Turns in SIMD lanes, of floats or of doubles. */
#pragma once

#include "base/lanes.h"

enum {
    MIDPOINT_ITERATIONS = 3
};

typedef struct quat_lanes {
    gz_lanes3 v;
    gz_lanes w;
} quat_lanes;

GZ_INLINE gz_lanes3 zero3(void) {
    return (gz_lanes3){gz_splat(0), gz_splat(0), gz_splat(0)};
}

GZ_INLINE gz_lanes3 mul3(gz_lanes3 a, gz_lanes3 b) {
    return (gz_lanes3){a.x * b.x, a.y * b.y, a.z * b.z};
}

GZ_INLINE gz_lanes3 add_scaled3(gz_lanes3 a, gz_lanes3 b, gz_lanes s) {
    return gz_add3(a, gz_scale3(b, s));
}

/* The columns, each times a part of `a`. */
GZ_INLINE gz_lanes3 combine3(const gz_lanes3 columns[3], gz_lanes3 a) {
    return add_scaled3(add_scaled3(gz_scale3(columns[0], a.x), columns[1], a.y), columns[2], a.z);
}

GZ_INLINE gz_lanes clamp_lanes(gz_lanes x, gz_lanes low, gz_lanes high) {
    return gz_lanes_min(gz_lanes_max(x, low), high);
}

GZ_INLINE quat_lanes quat_mul(quat_lanes a, quat_lanes b) {
    return (quat_lanes){gz_add3(add_scaled3(gz_scale3(b.v, a.w), a.v, b.w), gz_cross3(a.v, b.v)),
                        a.w * b.w - gz_dot3(a.v, b.v)};
}

GZ_INLINE quat_lanes quat_inverse(quat_lanes q) {
    return (quat_lanes){q.v, -q.w}; /* The same turn as its conjugate. */
}

GZ_INLINE gz_lanes3 rotate(quat_lanes q, gz_lanes3 a) {
    const gz_lanes3 half = gz_cross3(q.v, a), twice = gz_add3(half, half);
    return gz_add3(add_scaled3(a, twice, q.w), gz_cross3(q.v, twice));
}

GZ_INLINE gz_lanes3 x_axis_of(quat_lanes q) {
    const gz_lanes3 v = q.v;
    return (gz_lanes3){1 - 2 * (v.y * v.y + v.z * v.z), 2 * (v.x * v.y + q.w * v.z),
                       2 * (v.x * v.z - q.w * v.y)};
}

GZ_INLINE void find_axes(quat_lanes q, gz_lanes3 axes[3]) {
    const gz_lanes3 v = q.v;
    axes[0] = x_axis_of(q);
    axes[1] = (gz_lanes3){2 * (v.x * v.y - q.w * v.z), 1 - 2 * (v.x * v.x + v.z * v.z),
                          2 * (v.y * v.z + q.w * v.x)};
    axes[2] = (gz_lanes3){2 * (v.x * v.z + q.w * v.y), 2 * (v.y * v.z - q.w * v.x),
                          1 - 2 * (v.x * v.x + v.y * v.y)};
}

GZ_INLINE quat_lanes quat_unit(quat_lanes q) {
    const gz_lanes scale = 1 / gz_lanes_sqrt(gz_dot3(q.v, q.v) + q.w * q.w);
    return (quat_lanes){gz_scale3(q.v, scale), q.w * scale};
}

/* Of Euler's equations, from the principal moments. */
GZ_INLINE gz_lanes3 coupling_of(gz_lanes3 m) {
    return (gz_lanes3){(m.y - m.z) / m.x, (m.z - m.x) / m.y, (m.x - m.y) / m.z};
}

/* Euler's equations by the implicit midpoint rule, with the Cayley map for the turn, as in
 * free_motion.c. The iteration converges only for a modest turn, so a wilder wobble is slowed.
 * The spin and the turn are in the body's own axes, and the turn is not normalised. */
GZ_INLINE quat_lanes free_turn(gz_lanes3 *spin, gz_lanes3 coupling, gz_lanes h) {
    const gz_lanes3 start = *spin;
    const gz_lanes square = h * h * gz_dot3(start, start);
    const gz_lanes half =
        h * ((gz_lane)0.5 + square * ((gz_lane)(1.0 / 24) + square * (gz_lane)(1.0 / 240)));
    const gz_lanes wobble = half * half * gz_dot3(start, start) * gz_dot3(coupling, coupling);
    const gz_lanes3 c = gz_scale3(coupling, half / gz_lanes_max(4 * wobble, gz_splat(1)));
    gz_lanes3 m = start;
    GZ_UNROLLED
    for (int i = 0; i < MIDPOINT_ITERATIONS; i++) {
        m = gz_add3(start, mul3(c, (gz_lanes3){m.y * m.z, m.z * m.x, m.x * m.y}));
    }
    *spin = gz_sub3(gz_add3(m, m), start);
    return (quat_lanes){gz_scale3(m, half), gz_splat(1)};
}
