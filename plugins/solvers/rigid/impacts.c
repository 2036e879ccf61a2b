/* Restitution. Bounces are resolved before the substeps, a pair of bodies at a time and each at its
 * own moment, so a blow passes down a row of balls and a perfect bounce keeps its energy. Whatever
 * they leave, the substeps stop without a bounce. */
#include "levers.h"

#include <string.h>

enum {
    MOST_ROUNDS = 64,
    ITERATIONS = 24, /* For a face that lands flat. */
};

/* Points that meet within this part of the thinner body's thickness meet together. */
static const double together = 0.005;

typedef struct impact_point {
    uint32_t contact;
    lever a, b;
    double gap, speed; /* At the start of the step; the speed is negative while they close. */
    double target, push;
    gz_vec3 drag;
} impact_point;

typedef struct meeting {
    impact_point points[MANIFOLD_POINTS];
    uint32_t count;
    gz_vec3 normal;
    double acceleration, time, friction;
} meeting;

static gz_vec3 relative_velocity(const impact_point *point) {
    return gz_sub(lever_velocity(point->b), lever_velocity(point->a));
}

static gz_vec3 acceleration_of_body(const solver *self, uint32_t body) {
    return is_dynamic(self, body) ? widen(self->drives[body].acceleration) : gz_v3(0, 0, 0);
}

/* Finds when the first point closes fast enough to bounce; false if none does in this step. */
static bool foresee_meeting(const solver *self, manifold_ref which, meeting *met) {
    const gz_contact_set *found = &self->world->found;
    const touch_link link = self->links.items[which.touch];
    const double rest_gap = rest_gap_of(self, &found->touches.items[which.touch]);
    const double dt = self->world->dt;
    const double substeps = substeps_of(self, which.bucket / BUCKETS_PER_TIER);
    const gz_vec3 pull =
        gz_sub(acceleration_of_body(self, link.b), acceleration_of_body(self, link.a));
    uint32_t contacts[MANIFOLD_POINTS];
    met->count = manifold_contacts(self, which, contacts);
    met->time = INFINITY;
    for (uint32_t i = 0; i < met->count; i++) {
        const gz_contact *contact = &found->contacts.items[contacts[i]];
        impact_point *point = &met->points[i];
        *point = (impact_point){.contact = contacts[i],
                                .a = lever_at(self, link.a, contact->on_a),
                                .b = lever_at(self, link.b, contact->on_b)};
        met->normal = contact->normal;
        met->acceleration = gz_dot(pull, met->normal);
        point->gap = contact->distance - rest_gap +
                     gz_dot(met->normal, gz_sub(lever_travel(point->b), lever_travel(point->a)));
        point->speed = gz_dot(met->normal, relative_velocity(point));
        const double mean = point->speed + met->acceleration * dt * (substeps + 1) / (2 * substeps);
        if (point->speed < -self->restitution_threshold && mean < 0 && point->gap + mean * dt < 0) {
            met->time = gz_min(met->time, gz_max(point->gap, 0) / -mean);
        }
    }
    return met->time < INFINITY;
}

static void strike(const meeting *met, const impact_point *point, gz_vec3 impulse) {
    lever_strike(point->a, gz_neg(impulse), met->time);
    lever_strike(point->b, impulse, met->time);
}

static double compliance(const impact_point *point, gz_vec3 direction) {
    return lever_compliance(point->a, direction) + lever_compliance(point->b, direction);
}

static void solve_push(const meeting *met, impact_point *point) {
    const double error = point->target - gz_dot(met->normal, relative_velocity(point));
    const double push = gz_max(point->push + error / compliance(point, met->normal), 0);
    strike(met, point, gz_scale(met->normal, push - point->push));
    point->push = push;
}

static void solve_drag(const meeting *met, impact_point *point) {
    const gz_vec3 n = met->normal, velocity = relative_velocity(point), u = gz_perpendicular(n);
    const gz_vec3 slip = gz_add_scaled(velocity, n, -gz_dot(velocity, n));
    const double yielding = gz_max(compliance(point, u), compliance(point, gz_cross(n, u)));
    gz_vec3 drag = gz_add_scaled(point->drag, slip, -1 / yielding);
    const double size = gz_length(drag), limit = met->friction * point->push;
    drag = size > limit ? gz_scale(drag, limit / size) : drag;
    strike(met, point, gz_sub(drag, point->drag));
    point->drag = drag;
}

/* Poisson's law, which unlike Newton's adds no energy under friction: the points are stopped, and
 * then get the impulse that did it again, times the restitution. */
static void resolve(meeting *met, double restitution) {
    const int iterations = met->count > 1 ? ITERATIONS : met->friction > 0 ? ITERATIONS / 4 : 1;
    for (int k = 0; k < iterations; k++) {
        for (uint32_t i = 0; i < met->count; i++) {
            solve_push(met, &met->points[i]);
        }
        for (uint32_t i = 0; i < met->count && met->friction > 0; i++) {
            solve_drag(met, &met->points[i]);
        }
    }
    for (uint32_t i = 0; i < met->count; i++) {
        impact_point *point = &met->points[i];
        strike(met, point, gz_scale(met->normal, restitution * point->push));
        point->push *= 1 + restitution;
    }
    for (int k = 0; k < iterations && met->friction > 0; k++) {
        for (uint32_t i = 0; i < met->count; i++) {
            solve_drag(met, &met->points[i]);
        }
    }
}

static graze_status collide(solver *self, manifold_ref which, meeting *met) {
    const gz_touch *touch = &self->world->found.touches.items[which.touch];
    const surface *a = &self->surfaces[touch->a], *b = &self->surfaces[touch->b];
    const double near = together * thickness_of(self, self->links.items[which.touch]);
    uint32_t count = 0;
    for (uint32_t i = 0; i < met->count; i++) {
        impact_point point = met->points[i];
        /* The velocities in hand are those of the step's start. */
        point.target = -met->acceleration * met->time;
        if (point.gap + (point.speed + gz_min(-point.target, 0)) * met->time <= near) {
            met->points[count++] = point;
        }
    }
    met->count = count;
    met->friction = a->friction_root * b->friction_root;
    resolve(met, gz_max(a->restitution, b->restitution));
    for (uint32_t i = 0; i < count; i++) {
        impact blow = {.contact = met->points[i].contact};
        narrow(blow.impulse, gz_add_scaled(met->points[i].drag, met->normal, met->points[i].push));
        GZ_NEED(gz_array_push(&self->impacts, blow));
    }
    return GRAZE_OK;
}

/* `struck` holds the round in which each body last bounced; only those are looked at again. */
static graze_status run_round(solver *self, uint64_t round, uint64_t *struck) {
    const size_t count = self->manifolds.count;
    for (size_t i = 0; i < count; i++) {
        const manifold_ref which = self->manifolds.items[round % 2 ? i : count - 1 - i];
        const touch_link link = self->links.items[which.touch];
        meeting met;
        if ((link.flags & LINK_BOUNCY) &&
            (struck[link.a] + 1 >= round || struck[link.b] + 1 >= round) &&
            foresee_meeting(self, which, &met)) {
            GZ_TRY(collide(self, which, &met));
            struck[link.a] = is_dynamic(self, link.a) ? round : 0;
            struck[link.b] = is_dynamic(self, link.b) ? round : 0;
        }
    }
    return GRAZE_OK;
}

graze_status bounce(solver *self) {
    self->impacts.count = 0;
    if (!self->any_bounce) {
        return GRAZE_OK;
    }
    memset(self->taken, 0, (self->fixed + 1) * sizeof *self->taken);
    size_t before = SIZE_MAX;
    for (uint64_t round = 1; round <= MOST_ROUNDS && before != self->impacts.count; round++) {
        before = self->impacts.count;
        GZ_TRY(run_round(self, round, self->taken));
    }
    return GRAZE_OK;
}
