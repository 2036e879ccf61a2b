/* Conservative advancement (Mirtich, Impulse-based dynamic simulation of rigid body systems, 1996):
 * each step lasts as long as the gap along the present normal could not close. */
#include "geometry/convex/impact.h"

enum {
    MOST_STEPS = 1024
};

gz_convex gz_sweep_at(const gz_sweep *sweep, double time) {
    gz_convex shape = sweep->start;
    shape.center = gz_add_scaled(shape.center, sweep->move, time);
    if (time != 0 && gz_length_squared(sweep->turn) > 0) {
        const gz_quat turned = gz_quat_from_rotation_vector(gz_scale(sweep->turn, time));
        for (int k = 0; k < 3; k++) {
            shape.axes[k] = gz_rotate(turned, shape.axes[k]);
        }
    }
    return shape;
}

/* How fast turning can move the shape's surface along `normal`, at any time of the sweep. */
static double turning_speed(const gz_sweep *sweep, const gz_sweep *other, gz_vec3 normal) {
    const gz_convex *shape = &sweep->start;
    if (shape->kind != GZ_PLANE) {
        const double lever = gz_convex_radius(shape) - shape->rounding;
        return gz_length(gz_cross(sweep->turn, normal)) * lever;
    }
    /* A plane turns the normal itself, and so the other's motion along it. */
    const double radius = gz_convex_radius(&other->start);
    const double lever = gz_length(gz_sub(other->start.center, shape->center)) + radius +
                         2 * gz_length(gz_sub(other->move, sweep->move)) +
                         radius * gz_length(other->turn);
    return gz_length(sweep->turn) * lever;
}

bool gz_time_of_impact(const gz_sweep *a, const gz_sweep *b, double gap, double tolerance,
                       gz_impact *impact) {
    const bool bounded = a->start.kind != GZ_PLANE && b->start.kind != GZ_PLANE;
    impact->time = 0;
    for (int step = 0;; step++) {
        const gz_convex now_a = gz_sweep_at(a, impact->time), now_b = gz_sweep_at(b, impact->time);
        impact->nearest = gz_distance(&now_a, &now_b);
        const gz_vec3 normal = impact->nearest.normal;
        /* A search may overstate the distance a little; the gap along its normal cannot. */
        const double room =
            (bounded ? gz_gap_along(&now_a, &now_b, normal) : impact->nearest.distance) - gap;
        if (!(room > tolerance) || step == MOST_STEPS) {
            return true;
        }
        const double closing = gz_dot(gz_sub(a->move, b->move), normal) +
                               turning_speed(a, b, normal) + turning_speed(b, a, normal);
        if (closing * (1 - impact->time) < room - 0.5 * tolerance) {
            return false;
        }
        impact->time = gz_min(impact->time + (room - 0.5 * tolerance) / closing, 1);
    }
}
