/* Newton's method on the gap between two cores, as a function of the normal. The gap has a crease
 * wherever the normal is square to a straight edge, so the normal is held square to the edges that
 * the simplex lies along, and moves in what freedom is left. */
#include "geometry/convex/closed_form.h"
#include "geometry/convex/difference.h"
#include "geometry/convex/simplex.h"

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
    const gz_vec3 rate = gz_scale(gz_mul_each(radii, across), 1 / sqrt(squared));
    return gz_add_scaled(gz_out_of_axes(shape, rate), turn, -shape->rounding);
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

/* One side of a simplex: its corners that have weight, as points of one core. */
typedef struct side {
    const gz_convex *shape;
    gz_vec3 points[4];
    int count;
} side;

/* Whether the core holds this point, which lies in its supporting plane at `support`. */
static bool holds(const side *self, gz_vec3 support, gz_vec3 point, double tolerance) {
    if (gz_length_squared(gz_sub(point, support)) <= tolerance * tolerance) {
        return true;
    }
    if (self->shape->kind == GZ_HULL) {
        const gz_vec3 *corners = self->points;
        const gz_nearest nearest = gz_nearest_on_triangle(gz_sub(corners[0], point),
                                                          gz_sub(corners[self->count > 1], point),
                                                          gz_sub(corners[self->count - 1], point));
        return gz_length(nearest.point) <= tolerance;
    }
    gz_separation found;
    return self->shape->kind != GZ_ELLIPSOID && gz_core_to_point(self->shape, point, &found) &&
           found.distance <= tolerance;
}

/* Returns the support point along the new normal. */
static gz_support climb(const gz_difference *pair, const creases *held, gz_vec3 *normal) {
    *normal = gz_unit_or(square_to(held, *normal), *normal);
    gz_support support = gz_difference_support(pair, *normal);
    for (int step = 0; step < 6 && held->count < 2; step++) {
        const gz_vec3 turn = newton_step(pair, held, *normal, support.point);
        *normal = gz_unit_or(gz_add(*normal, turn), *normal);
        support = gz_difference_support(pair, *normal);
        if (gz_length_squared(turn) < 1e-12) {
            break;
        }
    }
    return support;
}

typedef struct attempt {
    gz_vec3 normal, on_a;
    double gap;
    bool facing; /* `on_a` has its partner on b. */
} attempt;

static attempt try_creases(const gz_difference *pair, const gz_simplex *simplex) {
    side a = {.shape = pair->a}, b = {.shape = pair->b};
    for (int k = 0; k < simplex->count; k++) {
        a.points[a.count] = simplex->corners[k].on_a;
        b.points[b.count] = simplex->corners[k].on_b;
        a.count = b.count += simplex->weights[k] > 0;
    }
    creases held = {.count = 0};
    const bool a_at_point = hold_edges(&held, a.shape, a.points, a.count);
    const bool b_at_point = hold_edges(&held, b.shape, b.points, b.count);
    attempt made = {.normal = simplex->normal};
    const gz_support support = climb(pair, &held, &made.normal);
    made.gap = -gz_dot(made.normal, support.point);
    const gz_vec3 a_to_b = gz_add_scaled(pair->offset, made.normal, made.gap);
    const double slack = 0.1 * pair->tolerance;
    if (a_at_point) {
        made.on_a = support.on_a;
        made.facing = holds(&b, support.on_b, gz_add(made.on_a, a_to_b), slack);
    }
    if (b_at_point && !made.facing) {
        made.on_a = gz_sub(support.on_b, a_to_b);
        made.facing = holds(&a, support.on_a, made.on_a, slack);
    }
    return made;
}

static void adopt(gz_simplex *simplex, const attempt *made) {
    simplex->normal = made->normal;
    simplex->distance = made->gap;
    simplex->on_a = made->facing ? made->on_a : simplex->on_a;
}

bool gz_sharpen(const gz_difference *pair, double least, gz_simplex *simplex) {
    const attempt made = try_creases(pair, simplex);
    if (!made.facing || !(made.gap >= least)) {
        return false;
    }
    adopt(simplex, &made);
    return true;
}

void gz_conclude_search(const gz_difference *pair, gz_simplex *simplex) {
    gz_locate_on_a(simplex);
    if (pair->curved) {
        const attempt made = try_creases(pair, simplex);
        const gz_vec3 before = gz_difference_support(pair, simplex->normal).point;
        if (made.gap >= -gz_dot(simplex->normal, before) - pair->noise) {
            adopt(simplex, &made);
        }
    }
}
