/* The impulses of a shock: symmetric Gauss-Seidel sweeps with conjugate directions
 * (Silcowitz-Hansen, Niebe and Erleben, "A nonsmooth nonlinear conjugate gradient method for
 * interactive contact force problems", 2010). They take about as many sweeps as the row is long,
 * and plain ones its square. */
#include "shock.h"

/* Of the blow's speed: the errors that may add up along the row. */
static const double tolerance = 1e-3;
/* The part of the approach that impulses may leave, and still be kept. */
static const double most_left = 0.75;

enum {
    LEAST_SWEEPS = 32,
    SWEEPS_PER_DEPTH = 4,
};

static void find_middle(const shock *own, shock_patch *patch) {
    const shock_point *points = own->points.items + patch->first;
    impact_point *middle = &patch->middle;
    *middle = points->at;
    for (uint32_t i = 1; i < patch->count; i++) {
        const double share = 1.0 / (i + 1);
        middle->a.arm = gz_lerp(middle->a.arm, points[i].at.a.arm, share);
        middle->b.arm = gz_lerp(middle->b.arm, points[i].at.b.arm, share);
        middle->target += share * (points[i].at.target - middle->target);
    }
    middle->normal_mass = 1 / compliance(&own->moment, middle, middle->normal);
    patch->a = *middle->a.body;
    patch->b = *middle->b.body;
}

/* All its points at once. One after another they would tilt the bodies, and a straight row would
 * buckle. Returns the error that it found, as a speed. */
static double push_evenly(const shock *own, shock_patch *patch) {
    shock_point *points = own->points.items + patch->first;
    double least = INFINITY;
    for (uint32_t i = 0; i < patch->count; i++) {
        least = gz_min(least, points[i].at.impulse);
    }
    const double spare = patch->middle.impulse = gz_max(least, 0) * patch->count;
    const double change = solve_normal(&own->moment, &patch->middle);
    for (uint32_t i = 0; i < patch->count; i++) {
        points[i].at.impulse += (patch->middle.impulse - spare) / patch->count;
    }
    return change / patch->middle.normal_mass;
}

static double solve_patch(const shock *own, shock_patch *patch, bool backwards) {
    double error = patch->count > 1 ? push_evenly(own, patch) : 0;
    for (uint32_t i = 0; i < patch->count; i++) {
        impact_point *point =
            &own->points.items[patch->first + (backwards ? patch->count - 1 - i : i)].at;
        error = gz_max(error, solve_normal(&own->moment, point) / point->normal_mass);
        if (point->coefficient * point->impulse > 0 || gz_length_squared(point->friction) > 0) {
            error = gz_max(error, solve_friction(&own->moment, point) / point->friction_mass);
        }
    }
    return error;
}

static double sweep(shock *own) {
    for (size_t i = 0; i < own->points.count; i++) {
        own->points.items[i].before = impulse_of(&own->points.items[i].at);
    }
    double error = 0;
    for (size_t i = 0; i < own->patches.count; i++) {
        error = gz_max(error, solve_patch(own, &own->patches.items[i], false));
    }
    for (size_t i = own->patches.count; i--;) {
        error = gz_max(error, solve_patch(own, &own->patches.items[i], true));
    }
    return error;
}

/* Goes on along the last direction, or starts afresh if the sweep has changed more than the last.
 * Takes and returns the square of that change. */
static double extrapolate(shock *own, double last) {
    shock_point *const first = own->points.items, *const end = first + own->points.count;
    double square = 0;
    for (const shock_point *point = first; point < end; point++) {
        square += gz_length_squared(gz_sub(impulse_of(&point->at), point->before)) /
                  point->at.normal_mass;
    }
    const double share = square < last ? square / last : 0;
    for (shock_point *point = first; point < end; point++) {
        impact_point *at = &point->at;
        const gz_vec3 further = gz_scale(point->direction, share);
        const double along = gz_dot(further, at->normal);
        point->direction = gz_add(further, gz_sub(impulse_of(at), point->before));
        apply_to_pair(&own->moment, at, further);
        at->impulse += along;
        at->friction = gz_add(at->friction, gz_add_scaled(further, at->normal, -along));
    }
    return square;
}

static void converge(shock *own) {
    const double allowed = tolerance * own->speed / own->depth;
    double last = 0;
    for (uint32_t left = LEAST_SWEEPS + SWEEPS_PER_DEPTH * own->depth;
         sweep(own) > allowed && --left;) {
        last = extrapolate(own, last);
    }
}

/* Short of convergence the impulses still help, if they take energy and most of the approach. Where
 * a kinematic body crushes the row there is no answer, and they only grow. */
static bool is_sound(const shock *own) {
    double before = 0, after = 0, rubbing = 0;
    for (size_t i = 0; i < own->points.count; i++) {
        const shock_point *point = &own->points.items[i];
        const impact_point *at = &point->at;
        const gz_vec3 velocity = relative_velocity(at);
        before += at->impulse * (at->target - gz_dot(at->normal, point->approach));
        after += at->impulse * (at->target - gz_dot(at->normal, velocity));
        rubbing +=
            gz_dot(at->friction, gz_add_scaled(gz_add(point->approach, velocity), at->surface, 2));
    }
    return fabs(after) < most_left * before && rubbing < before + after;
}

/* What falls on a row goes on pressing on it, by the same paths: that is its warm start. */
graze_status absorb_shock(solver *self, shock *own) {
    for (size_t i = 0; i < own->patches.count; i++) {
        find_middle(own, &own->patches.items[i]);
    }
    converge(own);
    const bool sound = is_sound(own);
    for (size_t i = 0; i < own->patches.count && !sound; i++) {
        const shock_patch *patch = &own->patches.items[i];
        *patch->middle.a.body = patch->a;
        *patch->middle.b.body = patch->b;
    }
    for (size_t i = 0; i < own->points.count && sound; i++) {
        const impact_point *point = &own->points.items[i].at;
        gz_vec3 *force = &self->now->warm_forces.items[point->contact];
        *force = gz_add_scaled(*force, impulse_of(point), own->pull / own->speed);
        GZ_TRY(point->impulse > 0 ? report_impulse(self, point) : GRAZE_OK);
    }
    return GRAZE_OK;
}
