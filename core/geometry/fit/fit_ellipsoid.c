/* The ellipsoid of least volume round points, by Khachiyan's method with away steps (Todd and
 * Yildirim, On Khachiyan's algorithm for the computation of minimum-volume enclosing ellipsoids,
 * 2007). It works on the hull's vertices, in the frame of their box scaled to a cube. */
#include "base/eigen.h"
#include "geometry/convex/hull.h"
#include "geometry/fit/fit.h"

#include <float.h>

static const double tolerance = 1e-7, most_work = 2e7; /* The latter in visits to a point. */

typedef struct design {
    gz_vec3 *points;
    double *weights;
    size_t count;
    gz_vec3 flat; /* 1 for an axis along which the points have no extent, else 0. */
    gz_vec3 mean;
    gz_mat3 covariance;
} design;

static void measure(design *self) {
    self->mean = gz_v3(0, 0, 0);
    gz_mat3 moments = gz_mat3_diagonal(self->mean);
    for (size_t i = 0; i < self->count; i++) {
        if (self->weights[i] > 0) {
            const gz_vec3 weighted = gz_scale(self->points[i], self->weights[i]);
            self->mean = gz_add(self->mean, weighted);
            moments = gz_mat3_add(moments, gz_outer(weighted, self->points[i]));
        }
    }
    self->covariance = gz_mat3_add(moments, gz_outer(self->mean, gz_neg(self->mean)));
}

/* Moves weight to the point farthest out, or from the one farthest in. False when none is left. */
static bool improve(design *self) {
    const double dimension = 3 - self->flat.x - self->flat.y - self->flat.z;
    const gz_mat3 metric =
        gz_mat3_inverse(gz_mat3_add(self->covariance, gz_mat3_diagonal(self->flat)));
    size_t outer = 0, inner = 0;
    double most = -INFINITY, least = INFINITY;
    for (size_t i = 0; i < self->count; i++) {
        const gz_vec3 offset = gz_sub(self->points[i], self->mean);
        const double squared = gz_dot(offset, gz_mat3_apply(metric, offset));
        if (squared > most) {
            most = squared;
            outer = i;
        }
        if (squared < least && self->weights[i] > 0) {
            least = squared;
            inner = i;
        }
    }
    if (most <= dimension * (1 + tolerance)) {
        return false;
    }
    const bool away = dimension - least > most - dimension;
    const size_t chosen = away ? inner : outer;
    const double squared = away ? gz_max(least, 1e-300) : most;
    const double emptying = -self->weights[chosen] / (1 - self->weights[chosen]);
    const double step = gz_max((squared - dimension) / ((dimension + 1) * squared), emptying);
    for (size_t i = 0; i < self->count; i++) {
        self->weights[i] *= 1 - step;
    }
    self->weights[chosen] = step == emptying ? 0 : self->weights[chosen] + step;
    measure(self);
    return true;
}

/* Starts from the extreme vertices in 26 directions: most others would only have to be emptied. */
static void weigh_extremes(design *self) {
    for (int code = 0; code < 27; code++) {
        const int x = code % 3, y = code / 3 % 3, z = code / 9;
        const gz_vec3 direction = {x - 1.01, y - 1.003, z - 1.007};
        size_t best = 0;
        for (size_t i = 1; i < self->count; i++) {
            best = gz_dot(direction, gz_sub(self->points[i], self->points[best])) > 0 ? i : best;
        }
        self->weights[best] += 1.0 / 27;
    }
    measure(self);
}

/* Scales the radii until the farthest point is on the surface. */
static void enclose(const double *points, size_t count, gz_oriented_fit *fit) {
    const double rounding = DBL_EPSILON * gz_length(fit->size) + DBL_MIN;
    const gz_vec3 extents = gz_fit_turned_box(points, count, fit->pose.rotation).size;
    /* Where the points are flat, their rounding errors should cost the other radii nothing. */
    double radii[3], most = 0;
    for (int k = 0; k < 3; k++) {
        const double radius = gz_axis(fit->size, k), extent = gz_axis(extents, k);
        radii[k] = gz_max(radius < 0.1 * extent ? 1e3 * extent : radius, rounding);
    }
    for (size_t i = 0; i < count; i++) {
        const gz_vec3 local = gz_to_local(fit->pose, gz_load3(points + 3 * i));
        const gz_vec3 scaled = {local.x / radii[0], local.y / radii[1], local.z / radii[2]};
        most = gz_max(most, gz_length(scaled));
    }
    const double thinnest = gz_min(radii[0], gz_min(radii[1], radii[2]));
    const double slack = gz_min(32 * rounding / thinnest, 1e-3);
    fit->size = gz_scale(gz_load3(radii), most * (1 + slack));
}

static graze_status fit(gz_arena *arena, const double *points, size_t count,
                        gz_oriented_fit *ellipsoid) {
    const gz_hull *hull = NULL;
    gz_oriented_fit box;
    GZ_TRY(gz_hull_build(arena, points, count, &hull));
    GZ_TRY(gz_fit_obb(&hull->vertices[0].x, hull->vertex_count, &box));
    design self = {.points = GZ_NEW(arena, gz_vec3, hull->vertex_count),
                   .weights = GZ_NEW(arena, double, hull->vertex_count),
                   .count = hull->vertex_count};
    GZ_NEED(self.points && self.weights);
    const double thin = 1e-10 * gz_length(box.size) + 16 * DBL_EPSILON * hull->radius;
    self.flat = gz_v3(box.size.x <= thin, box.size.y <= thin, box.size.z <= thin);
    const gz_vec3 shrink = {self.flat.x != 0 ? 0 : 1 / box.size.x,
                            self.flat.y != 0 ? 0 : 1 / box.size.y,
                            self.flat.z != 0 ? 0 : 1 / box.size.z};
    for (size_t i = 0; i < self.count; i++) {
        self.points[i] = gz_mul_each(gz_to_local(box.pose, hull->vertices[i]), shrink);
    }
    weigh_extremes(&self);
    size_t rounds = (size_t)gz_clamp(most_work / (double)self.count, 500, 20000);
    while (rounds > 0 && improve(&self)) {
        rounds--;
    }

    const gz_mat3 grow = gz_mat3_diagonal(box.size);
    const gz_eigen axes = gz_symmetric_eigen(gz_mat3_mul(grow, gz_mat3_mul(self.covariance, grow)));
    const gz_vec3 squares = gz_scale(gz_abs_each(axes.values), 3 - gz_length_squared(self.flat));
    const gz_pose in_box = {gz_mul_each(self.mean, box.size), gz_quat_from_matrix(axes.vectors)};
    *ellipsoid = (gz_oriented_fit){gz_pose_mul(box.pose, in_box),
                                   {sqrt(squares.x), sqrt(squares.y), sqrt(squares.z)}};
    ellipsoid->pose.rotation = gz_quat_unit(ellipsoid->pose.rotation);
    enclose(points, count, ellipsoid);
    return GRAZE_OK;
}

graze_status gz_fit_ellipsoid(const double *points, size_t count, gz_oriented_fit *ellipsoid) {
    gz_arena arena = {0};
    const graze_status status = fit(&arena, points, count, ellipsoid);
    gz_arena_free(&arena);
    return status;
}
