/* Conservative advancement (Mirtich) by proofs of separation that allow for their own rounding.
 *
 * The differences between the points of two features fill a flat polygon, whose corners move in
 * straight lines. The features touch when it holds the origin. Any direction along which every
 * corner is ahead proves that it does not, so directions may be found carelessly. */
#include "geometry/mesh/continuous.h"

#include <float.h>

enum {
    MOST_ADVANCES = 96
};

/* Past the end of the motion. */
#define NEVER 2.0
#define ROUND_DOWN (1 - 4 * DBL_EPSILON)
#define ROUND_UP (1 + 4 * DBL_EPSILON)

typedef struct polygon {
    gz_vec3 start[4], end[4];
    int corners;
} polygon;

static double height_at_least(gz_vec3 direction, gz_vec3 corner) {
    const double size = gz_dot(gz_abs_each(direction), gz_abs_each(corner));
    return gz_dot(direction, corner) - (3 * DBL_EPSILON * size + DBL_MIN);
}

/* The origin stays behind the polygon along this direction from `now` until the time returned. */
static double clear_along(const polygon *shape, gz_vec3 direction, double now) {
    double until = NEVER;
    for (int k = 0; k < shape->corners; k++) {
        const double first = height_at_least(direction, shape->start[k]);
        const double last = height_at_least(direction, shape->end[k]);
        if (first > 0 && last > 0) {
            continue;
        }
        const double crossing = first / (first - last);
        if (first > 0 && last <= 0) {
            until = gz_min(until, crossing * ROUND_DOWN);
        } else if (!(last > 0 && now > crossing * ROUND_UP)) {
            return now;
        }
    }
    return until;
}

static double triple(gz_vec3 a, gz_vec3 b, gz_vec3 c) {
    return gz_dot(a, gz_cross(b, c));
}

/* Bounds the terms of a triple product of the first three corners, at any time. */
static double triple_size(const polygon *shape) {
    gz_vec3 most[3];
    for (int k = 0; k < 3; k++) {
        most[k] = gz_max_each(gz_abs_each(shape->start[k]), gz_abs_each(shape->end[k]));
    }
    const gz_vec3 b = most[1], c = most[2];
    return gz_dot(most[0],
                  gz_v3(b.y * c.z + b.z * c.y, b.z * c.x + b.x * c.z, b.x * c.y + b.y * c.x));
}

/* The origin stays out of the polygon's plane until the time returned, however that plane turns.
 * Its height is a cubic, which lies within the hull of its Bernstein coefficients. */
static double clear_of_plane(const polygon *shape, const gz_vec3 at[4], double now) {
    const gz_vec3 *end = shape->end;
    const double heights[4] = {
        triple(at[0], at[1], at[2]),
        (triple(end[0], at[1], at[2]) + triple(at[0], end[1], at[2]) +
         triple(at[0], at[1], end[2])) /
            3,
        (triple(at[0], end[1], end[2]) + triple(end[0], at[1], end[2]) +
         triple(end[0], end[1], at[2])) /
            3,
        triple(end[0], end[1], end[2]),
    };
    const double error = 16 * DBL_EPSILON * triple_size(shape) + DBL_MIN;
    const double side = heights[0] < 0 ? -1 : 1;
    if (!(side * heights[0] > error && error < 1e290)) {
        return now;
    }
    double share = NEVER;
    for (int i = 1; i < 4; i++) {
        const double below = side * heights[i] - error;
        for (int j = 0; j < i && below <= 0; j++) {
            const double above = side * heights[j] - error;
            if (above > 0) {
                share = gz_min(share, (j + (i - j) * above / (above - below)) / 3);
            }
        }
    }
    return share == NEVER ? NEVER : (now + (1 - now) * share) * ROUND_DOWN * ROUND_DOWN;
}

/* Towards the nearest point of a side. Cross products keep it square to the side when very near. */
static gz_vec3 towards_side(gz_vec3 from, gz_vec3 to) {
    const gz_vec3 side = gz_sub(to, from);
    if (gz_dot(from, side) >= 0) {
        return from;
    }
    if (gz_dot(to, side) <= 0) {
        return to;
    }
    return gz_scale(gz_cross(side, gz_cross(from, side)), 1 / gz_length_squared(side));
}

static gz_vec3 towards_outline(const gz_vec3 at[4], int corners) {
    gz_vec3 nearest = towards_side(at[corners - 1], at[0]);
    for (int k = 1; k < corners; k++) {
        const gz_vec3 other = towards_side(at[k - 1], at[k]);
        nearest = gz_length_squared(other) < gz_length_squared(nearest) ? other : nearest;
    }
    return nearest;
}

/* When the origin is very near the outline, the directions square to each side serve better. */
static double clear_of_sides(const polygon *shape, const gz_vec3 at[4], gz_vec3 normal,
                             double now) {
    double until = now;
    for (int k = 0; k < shape->corners; k++) {
        const gz_vec3 side = gz_sub(at[(k + 1) % shape->corners], at[k]);
        until = gz_max(until, clear_along(shape, gz_cross(normal, side), now));
    }
    return until;
}

static double advance(const polygon *shape, double now) {
    gz_vec3 at[4] = {{0}};
    for (int k = 0; k < shape->corners; k++) {
        at[k] = gz_add_scaled(gz_scale(shape->start[k], 1 - now), shape->end[k], now);
    }
    double until = clear_of_plane(shape, at, now);
    if (until <= 1) {
        until = gz_max(until, clear_along(shape, towards_outline(at, shape->corners), now));
    }
    if (until <= 1) {
        const gz_vec3 normal = gz_cross(gz_sub(at[1], at[0]), gz_sub(at[2], at[1]));
        const gz_vec3 ahead = gz_dot(normal, at[0]) < 0 ? gz_neg(normal) : normal;
        until = gz_max(until, clear_along(shape, ahead, now));
        until = gz_max(until, clear_of_sides(shape, at, normal, now));
    }
    return until;
}

static bool first_touch(const polygon *shape, double *time) {
    double now = 0;
    for (int i = 0; i < MOST_ADVANCES; i++) {
        const double until = advance(shape, now);
        if (until > 1) {
            return false;
        }
        if (!(until > now)) {
            break;
        }
        now = until;
    }
    *time = now;
    return true;
}

bool gz_vertex_face_impact(const gz_vec3 start[4], const gz_vec3 end[4], double *time) {
    polygon shape = {.corners = 3};
    for (int k = 0; k < 3; k++) {
        shape.start[k] = gz_sub(start[k + 1], start[0]);
        shape.end[k] = gz_sub(end[k + 1], end[0]);
    }
    return first_touch(&shape, time);
}

bool gz_edge_edge_impact(const gz_vec3 start[4], const gz_vec3 end[4], double *time) {
    static const int around[4][2] = {{0, 2}, {1, 2}, {1, 3}, {0, 3}};
    polygon shape = {.corners = 4};
    for (int k = 0; k < 4; k++) {
        shape.start[k] = gz_sub(start[around[k][1]], start[around[k][0]]);
        shape.end[k] = gz_sub(end[around[k][1]], end[around[k][0]]);
    }
    return first_touch(&shape, time);
}
