/* Newton's method on the gap between two cores, as a function of the normal. The gap has a crease
 * wherever the normal is square to a straight edge, so the normal is held square to the edges that
 * the simplex lies along, and moves in what freedom is left. */
#include "geometry/difference.h"

typedef struct creases {
    gz_vec3 edges[2]; /* Unit, and at right angles. */
    int count;
} creases;

static gz_vec3 square_to(const creases *held, gz_vec3 vector) {
    for (int k = 0; k < held->count; k++) {
        vector = gz_add_scaled(vector, held->edges[k], -gz_dot(vector, held->edges[k]));
    }
    return vector;
}

static void hold(creases *held, gz_vec3 edge) {
    const gz_vec3 rest = square_to(held, edge);
    if (held->count < 2 && gz_length_squared(rest) > 1e-12 * gz_length_squared(edge)) {
        held->edges[held->count++] = gz_scale(rest, 1 / gz_length(rest));
    }
}

/* Two support points of a cylinder lie along its side, across its cap, or close on one rim. */
static void hold_cylinder(creases *held, const gz_convex *cylinder, gz_vec3 chord) {
    if (fabs(gz_dot(chord, cylinder->axes[1])) > cylinder->size.y) {
        hold(held, cylinder->axes[1]);
    } else if (gz_length(chord) > 0.2 * cylinder->size.x) {
        hold(held, chord);
    }
}

/* Returns whether the shape touches at one point alone. */
static bool hold_edges(creases *held, const gz_convex *shape, const gz_vec3 *points, int count) {
    creases own = {.count = 0};
    for (int k = 1; k < count && shape->kind != GZ_ELLIPSOID; k++) {
        if (shape->kind == GZ_CYLINDER) {
            hold_cylinder(&own, shape, gz_sub(points[k], points[0]));
        } else {
            hold(&own, gz_sub(points[k], points[0]));
        }
    }
    for (int k = 0; k < own.count; k++) {
        hold(held, own.edges[k]);
    }
    return own.count == 0;
}

/* How the support point along `normal` moves as the normal turns by `turn`. */
static gz_vec3 support_rate(const gz_convex *shape, gz_vec3 normal, gz_vec3 turn) {
    if (shape->kind != GZ_ELLIPSOID && shape->kind != GZ_CYLINDER) {
        return gz_v3(0, 0, 0);
    }
    const gz_vec3 radii =
        shape->kind == GZ_ELLIPSOID ? shape->size : gz_v3(shape->size.x, 0, shape->size.x);
    const gz_vec3 scaled = gz_mul_each(radii, gz_into_axes(shape, normal));
    const gz_vec3 change = gz_mul_each(radii, gz_into_axes(shape, turn));
    const double squared = gz_max(gz_length_squared(scaled), 1e-200);
    const gz_vec3 across = gz_add_scaled(change, scaled, -gz_dot(change, scaled) / squared);
    return gz_out_of_axes(shape, gz_scale(gz_mul_each(radii, across), 1 / sqrt(squared)));
}

static gz_vec3 depth_curvature(const gz_difference *pair, gz_vec3 normal, double depth,
                               gz_vec3 turn) {
    const gz_vec3 rate =
        gz_add(support_rate(pair->a, normal, turn), support_rate(pair->b, normal, turn));
    return gz_add_scaled(rate, turn, -depth);
}

/* Zero where the depth has no minimum to aim at. */
static gz_vec3 newton_step(const gz_difference *pair, const creases *held, gz_vec3 normal,
                           gz_vec3 point) {
    const double depth = gz_dot(normal, point);
    const gz_vec3 u = held->count ? gz_cross(normal, held->edges[0]) : gz_perpendicular(normal);
    const gz_vec3 along_u = depth_curvature(pair, normal, depth, u);
    const double uu = gz_dot(u, along_u), slope_u = gz_dot(u, point);
    if (uu <= pair->noise) {
        return gz_v3(0, 0, 0);
    }
    if (held->count) {
        return gz_scale(u, -slope_u / uu);
    }
    const gz_vec3 v = gz_cross(normal, u);
    const double uv = gz_dot(v, along_u), vv = gz_dot(v, depth_curvature(pair, normal, depth, v));
    const double determinant = uu * vv - uv * uv, slope_v = gz_dot(v, point);
    if (determinant <= pair->noise * (uu + vv)) {
        return gz_v3(0, 0, 0);
    }
    return gz_add_scaled(gz_scale(u, (uv * slope_v - vv * slope_u) / determinant), v,
                         (uv * slope_u - uu * slope_v) / determinant);
}

/* The support point is unique, and does not leap at a small turn of the normal. */
static bool is_steady(const gz_convex *shape, gz_vec3 normal) {
    const gz_vec3 size = shape->size;
    return shape->kind == GZ_ELLIPSOID
               ? gz_min(size.x, gz_min(size.y, size.z)) > 0
               : shape->kind == GZ_CYLINDER && fabs(gz_dot(normal, shape->axes[1])) < 0.9999;
}

gz_vec3 gz_sharpen(const gz_difference *pair, gz_simplex *simplex) {
    gz_vec3 on_a[4], on_b[4];
    int count = 0;
    for (int k = 0; k < simplex->count; k++) {
        on_a[count] = simplex->corners[k].on_a;
        on_b[count] = simplex->corners[k].on_b;
        count += simplex->weights[k] > 0;
    }
    creases held = {.count = 0};
    const bool a_at_point = hold_edges(&held, pair->a, on_a, count);
    const bool b_at_point = hold_edges(&held, pair->b, on_b, count);
    gz_vec3 normal = gz_unit_or(square_to(&held, simplex->normal), simplex->normal);
    gz_support support = gz_difference_support(pair, normal);
    double turned = held.count < 2 ? INFINITY : 0;
    for (int step = 0; step < 8 && turned > 1e-14; step++) {
        const gz_vec3 turn = newton_step(pair, &held, normal, support.point);
        normal = gz_unit_or(gz_add(normal, turn), normal);
        support = gz_difference_support(pair, normal);
        turned = gz_length_squared(turn);
    }

    const gz_vec3 rough = gz_simplex_on_a(simplex);
    const double gap = -gz_dot(normal, support.point);
    const double old_gap =
        -gz_dot(simplex->normal, gz_difference_support(pair, simplex->normal).point);
    if (turned > 1e-14 || !(gap >= old_gap - pair->noise)) {
        return rough;
    }
    simplex->normal = normal;
    simplex->distance = gap;
    gz_vec3 exact = rough;
    if (a_at_point && is_steady(pair->a, normal)) {
        exact = support.on_a;
    } else if (b_at_point && is_steady(pair->b, normal)) {
        exact = gz_add_scaled(gz_sub(support.on_b, pair->offset), normal, -gap);
    }
    /* A point that leaps has left the other shape's face or edge. */
    const double reach = gz_min(gz_convex_radius(pair->a), gz_convex_radius(pair->b));
    return gz_length(gz_sub(exact, rough)) < 5e-3 * reach ? exact : rough;
}
