/* Restitution. Bounces are resolved before the substeps, a pair of bodies at a time and each at its
 * own moment, so a result passes down a row of balls and a perfect bounce keeps its energy.
 * Whatever they leave, the substeps stop without a bounce. */
#include "body_point.h"

enum {
    MOST_ROUNDS = 64, /* Inelastic collapse would go on for ever. */
    ITERATIONS = 24,  /* For a face that lands flat. */
};

/* Points that meet within this part of the thinner body's thickness meet together. */
static const double together = 0.005;

typedef struct impact_point {
    uint32_t contact;
    body_point a, b;
    double gap, speed;      /* At the start of the step; the speed is negative while they close. */
    double target, impulse; /* The speed to reach, and the impulse so far, along the normal. */
    gz_vec3 friction;
} impact_point;

typedef struct collision {
    impact_point points[MANIFOLD_POINTS];
    uint32_t count;
    gz_vec3 normal;
    double acceleration, time;
    double coefficient; /* Of friction. */
} collision;

static gz_vec3 relative_velocity(const impact_point *point) {
    return gz_sub(point_velocity(point->b), point_velocity(point->a));
}

static gz_vec3 acceleration_of_body(const solver *self, uint32_t body) {
    return is_dynamic(self, body) ? from_floats(self->drives[body].acceleration) : gz_v3(0, 0, 0);
}

/* Finds when the first point closes fast enough to bounce; false if none does in this step. */
static bool find_collision(const solver *self, manifold_ref which, collision *hit) {
    const touch_link *link = &self->links.items[which.link];
    const double rest_gap = rest_gap_of(self, link), dt = self->world->dt;
    const double substeps = substeps_of(self, which.bucket / BUCKETS_PER_LEVEL);
    const gz_vec3 pull =
        gz_sub(acceleration_of_body(self, link->b), acceleration_of_body(self, link->a));
    uint32_t contacts[MANIFOLD_POINTS];
    hit->count = manifold_contacts(self, which, contacts);
    hit->time = INFINITY;
    for (uint32_t i = 0; i < hit->count; i++) {
        const gz_contact *contact = &contacts_of(self, link)[contacts[i]];
        impact_point *point = &hit->points[i];
        *point = (impact_point){.contact = contacts[i],
                                .a = point_of(self, link->a, contact->on_a),
                                .b = point_of(self, link->b, contact->on_b)};
        hit->normal = contact->normal;
        hit->acceleration = gz_dot(pull, hit->normal);
        point->gap = contact->distance - rest_gap +
                     gz_dot(hit->normal, gz_sub(point_travel(point->b), point_travel(point->a)));
        point->speed = gz_dot(hit->normal, relative_velocity(point));
        const double mean = point->speed + hit->acceleration * dt * (substeps + 1) / (2 * substeps);
        if (point->speed < -self->restitution_threshold && mean < 0 && point->gap + mean * dt < 0) {
            hit->time = gz_min(hit->time, gz_max(point->gap, 0) / -mean);
        }
    }
    return hit->time < INFINITY;
}

static void apply_to_pair(const collision *hit, const impact_point *point, gz_vec3 impulse) {
    apply_impulse(point->a, gz_neg(impulse), hit->time);
    apply_impulse(point->b, impulse, hit->time);
}

static double compliance(const impact_point *point, gz_vec3 direction) {
    return point_compliance(point->a, direction) + point_compliance(point->b, direction);
}

static void solve_normal(const collision *hit, impact_point *point) {
    const double error = point->target - gz_dot(hit->normal, relative_velocity(point));
    const double impulse = gz_max(point->impulse + error / compliance(point, hit->normal), 0);
    apply_to_pair(hit, point, gz_scale(hit->normal, impulse - point->impulse));
    point->impulse = impulse;
}

static void solve_friction(const collision *hit, impact_point *point) {
    const gz_vec3 n = hit->normal, velocity = relative_velocity(point), u = gz_perpendicular(n);
    const gz_vec3 slip = gz_add_scaled(velocity, n, -gz_dot(velocity, n));
    const double most_compliance = gz_max(compliance(point, u), compliance(point, gz_cross(n, u)));
    gz_vec3 friction = gz_add_scaled(point->friction, slip, -1 / most_compliance);
    const double size = gz_length(friction), limit = hit->coefficient * point->impulse;
    friction = size > limit ? gz_scale(friction, limit / size) : friction;
    apply_to_pair(hit, point, gz_sub(friction, point->friction));
    point->friction = friction;
}

/* Poisson's law, which unlike Newton's adds no energy under friction (Wang and Mason, 1992): the
 * points are stopped, and then get the impulse that did it again, times the restitution. */
static void resolve(collision *hit, double restitution) {
    const int iterations = hit->count > 1 ? ITERATIONS : hit->coefficient > 0 ? ITERATIONS / 4 : 1;
    for (int k = 0; k < iterations; k++) {
        for (uint32_t i = 0; i < hit->count; i++) {
            solve_normal(hit, &hit->points[i]);
        }
        for (uint32_t i = 0; i < hit->count && hit->coefficient > 0; i++) {
            solve_friction(hit, &hit->points[i]);
        }
    }
    for (uint32_t i = 0; i < hit->count; i++) {
        impact_point *point = &hit->points[i];
        apply_to_pair(hit, point, gz_scale(hit->normal, restitution * point->impulse));
        point->impulse *= 1 + restitution;
    }
    for (int k = 0; k < iterations && hit->coefficient > 0; k++) {
        for (uint32_t i = 0; i < hit->count; i++) {
            solve_friction(hit, &hit->points[i]);
        }
    }
}

static graze_status collide(solver *self, manifold_ref which, collision *hit) {
    const touch_link *link = &self->links.items[which.link];
    const collider *a = &self->colliders.items[link->touch.a];
    const collider *b = &self->colliders.items[link->touch.b];
    const double near = together * thickness_of(self, link);
    uint32_t count = 0;
    for (uint32_t i = 0; i < hit->count; i++) {
        impact_point point = hit->points[i];
        /* The velocities in hand are those of the step's start. */
        point.target = -hit->acceleration * hit->time;
        if (point.gap + (point.speed + gz_min(-point.target, 0)) * hit->time <= near) {
            hit->points[count++] = point;
        }
    }
    hit->count = count;
    hit->coefficient = a->friction_root * b->friction_root;
    resolve(hit, gz_max(a->restitution, b->restitution));
    for (uint32_t i = 0; i < count; i++) {
        bounce_impulse result = {.contact = hit->points[i].contact};
        to_floats(result.impulse,
                  gz_add_scaled(hit->points[i].friction, hit->normal, hit->points[i].impulse));
        GZ_NEED(gz_array_push(&self->impacts, result));
    }
    return GRAZE_OK;
}

/* Only the bodies that bounced in this round or the last are looked at again. */
static graze_status run_round(solver *self, uint8_t round) {
    const size_t count = self->manifolds.count;
    for (size_t i = 0; i < count; i++) {
        const manifold_ref which = self->manifolds.items[round % 2 ? i : count - 1 - i];
        const touch_link *link = &self->links.items[which.link];
        island_node *a = &self->islands[link->a], *b = &self->islands[link->b];
        collision hit;
        if ((link->flags & LINK_BOUNCY) &&
            (a->bounce_round + 1 >= round || b->bounce_round + 1 >= round) &&
            find_collision(self, which, &hit)) {
            GZ_TRY(collide(self, which, &hit));
            a->bounce_round = is_dynamic(self, link->a) ? round : 0;
            b->bounce_round = is_dynamic(self, link->b) ? round : 0;
        }
    }
    return GRAZE_OK;
}

graze_status bounce(solver *self) {
    self->impacts.count = 0;
    for (uint8_t round = 1; round <= MOST_ROUNDS && self->any_bounce; round++) {
        const size_t before = self->impacts.count;
        GZ_TRY(run_round(self, round));
        if (self->impacts.count == before) {
            break;
        }
    }
    return GRAZE_OK;
}
