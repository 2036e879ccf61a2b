/* Spheres round points. */
#include "geometry/fit/fit.h"

#include <float.h>

/* The points on the surface of a ball that decide it. */
typedef struct basis {
    gz_vec3 points[4];
    int count;
    gz_ball ball;
} basis;

static gz_vec3 farthest(const double *points, size_t count, gz_vec3 from) {
    gz_vec3 best = gz_load3(points);
    double most = 0;
    for (size_t i = 0; i < count; i++) {
        const gz_vec3 point = gz_load3(points + 3 * i);
        const double squared = gz_length_squared(gz_sub(point, from));
        if (squared > most) {
            most = squared;
            best = point;
        }
    }
    return best;
}

/* The radius is rounded up, so that its square is not below any squared distance. */
static gz_ball ball_about(const double *points, size_t count, gz_vec3 center) {
    const double radius = gz_length(gz_sub(farthest(points, count, center), center));
    return (gz_ball){center, radius * (1 + 2 * DBL_EPSILON)};
}

gz_ball gz_fit_centroid_sphere(const double *points, size_t count) {
    const gz_vec3 first = gz_load3(points);
    gz_vec3 sum = {0, 0, 0};
    for (size_t i = 1; i < count; i++) {
        sum = gz_add(sum, gz_sub(gz_load3(points + 3 * i), first));
    }
    return ball_about(points, count, gz_add_scaled(first, sum, 1 / (double)count));
}

/* The centre of the smallest sphere through two to four points. */
static gz_vec3 circumcenter(const gz_vec3 *points, int count) {
    const gz_vec3 u = gz_sub(points[1], points[0]);
    if (count == 2) {
        return gz_add_scaled(points[0], u, 0.5);
    }
    const gz_vec3 v = gz_sub(points[2], points[0]);
    const gz_vec3 w =
        count == 4 ? gz_sub(points[3], points[0]) : gz_unit_or(gz_cross(u, v), gz_v3(0, 0, 0));
    const gz_vec3 squares = {gz_dot(u, u), gz_dot(v, v), count == 4 ? gz_dot(w, w) : 0};
    const gz_mat3 inverse = gz_mat3_inverse((gz_mat3){{u, v, w}});
    return gz_add_scaled(points[0], gz_mat3_apply(inverse, squares), 0.5);
}

/* The smallest ball round a basis and a point outside it, which must be on its surface. */
static basis take_in(const basis *old, gz_vec3 outside) {
    basis best = {.ball.radius = INFINITY};
    for (int chosen = 1; chosen < 1 << old->count && chosen < 15; chosen++) {
        basis next = {{outside}, 1, {{0, 0, 0}, 0}};
        for (int k = 0; k < old->count; k++) {
            if (chosen >> k & 1) {
                next.points[next.count++] = old->points[k];
            }
        }
        const gz_vec3 center = circumcenter(next.points, next.count);
        const double to_old = ball_about(&old->points[0].x, (size_t)old->count, center).radius;
        next.ball = (gz_ball){center, gz_max(to_old, gz_length(gz_sub(outside, center)))};
        if (next.ball.radius < best.ball.radius) {
            best = next;
        }
    }
    return best;
}

/* Pivots on the farthest point (Gärtner, Fast and robust smallest enclosing balls, 1999). */
gz_ball gz_fit_smallest_sphere(const double *points, size_t count) {
    basis now = {{gz_load3(points)}, 1, {gz_load3(points), 0}};
    gz_ball best = {now.ball.center, INFINITY};
    for (int pivot = 0; pivot < 256 && now.count > 0; pivot++) {
        const gz_vec3 outside = farthest(points, count, now.ball.center);
        const gz_ball whole = ball_about(&outside.x, 1, now.ball.center);
        best = whole.radius < best.radius ? whole : best;
        if (whole.radius <= now.ball.radius * (1 + 1e-13)) {
            break;
        }
        now = take_in(&now, outside);
    }
    return best;
}
