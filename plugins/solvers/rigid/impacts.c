/* Restitution. Bounces are resolved before the substeps, a pair of bodies at a time and each at its
 * own moment, so a result passes down a row of balls and a perfect bounce keeps its energy.
 * Whatever they leave, the substeps stop without a bounce. */
#include "body_point.h"

enum {
    MOST_ROUNDS = 64, /* Inelastic collapse would go on for ever. */
    MOST_POINTS = 32, /* That meet at one moment. */
    MOST_ITERATIONS = 64,
};

/* Parts of the thinner body's thickness. Points that meet within the first meet together. One that
 * ends the interval within the second bounces now, as the substeps might stop it. */
static const double together = 0.005, nearly = 1e-3;
/* The largest change of an impulse, against their sum. */
static const double converged = 1e-5;
/* The body and the gravity for which the default threshold is as it stands. */
static const double usual_radius = 1, usual_gravity = 9.81;

typedef struct impact_point {
    uint32_t link, contact;
    body_point a, b;
    gz_vec3 normal;
    double gap, speed, acceleration; /* At the interval's start; negative while they close. */
    double target, impulse;          /* The speed to reach, and the impulse so far. */
    double restitution, coefficient; /* The latter of friction. */
    double normal_mass, friction_mass;
    gz_vec3 friction;
} impact_point;

/* The manifolds between two bodies, and then their points that meet first. */
typedef struct collision {
    const solver *jointed; /* Null unless either is a link. */
    const gz_keyed *manifolds;
    size_t manifold_count;
    double substep, span, time;
    impact_point points[MOST_POINTS];
    uint32_t count;
} collision;

static gz_vec3 relative_velocity(const impact_point *point) {
    return gz_sub(point_velocity(point->b), point_velocity(point->a));
}

static inline gz_vec3 gain_of(const solver *self, uint32_t body) {
    if (is_in_batch(self, body)) {
        return link_gain(self, body);
    }
    return is_dynamic(self, body) ? from_floats(self->drives[body].gain) : gz_v3(0, 0, 0);
}

/* By default, a bounce is worth making if it rises by about a hundredth of the body's radius. */
static double threshold_of(const solver *self, const touch_link *link) {
    if (self->threshold_given) {
        return self->restitution_threshold;
    }
    const double size = radius_of(self, link) / usual_radius;
    const double gravity = gz_length(self->world->gravity) / usual_gravity;
    return self->restitution_threshold * (gravity > 0 ? sqrt(size * gravity) : size);
}

static impact_point point_at(const solver *self, const collision *hit, uint32_t index,
                             uint32_t contact) {
    const touch_link *link = &self->now->links.items[index];
    const gz_contact *own = &self->now->contacts[contact];
    impact_point point = {index, contact, point_of(self, link->a, own->on_a),
                          point_of(self, link->b, own->on_b), .normal = own->normal};
    const gz_vec3 moved = gz_sub(point_travel(point.b), point_travel(point.a));
    point.gap = own->distance - rest_gap_of(self, link) + gz_dot(own->normal, moved) * hit->substep;
    point.speed = gz_dot(own->normal, relative_velocity(&point));
    point.acceleration =
        gz_dot(gz_sub(gain_of(self, link->b), gain_of(self, link->a)), own->normal) / hit->substep;
    return point;
}

/* When the point closes, if it does so in this interval and fast enough to bounce. A substep
 * takes a body to go at its last speed throughout, and would stop one that closes the gap so. */
static double bounce_time(const solver *self, const collision *hit, const impact_point *point) {
    const touch_link *link = &self->now->links.items[point->link];
    const double speed = point->speed;
    const double way = -(speed + point->acceleration * hit->span / 2) * hit->span -
                       gz_min(point->acceleration, 0) * hit->substep * hit->substep / 2;
    if (!(way > 0 && point->gap < way + nearly * gz_min(way, thickness_of(self, link)))) {
        return INFINITY;
    }
    const double gap = gz_max(point->gap, 0);
    const double sum = sqrt(gz_max(speed * speed - 2 * point->acceleration * gap, 0)) - speed;
    const double time = sum > 0 ? gz_min(2 * gap / sum, hit->span) : 0;
    return point->speed + point->acceleration * time < -threshold_of(self, link) ? time : INFINITY;
}

static inline double compliance(const collision *hit, const impact_point *point,
                                gz_vec3 direction) {
    if (hit->jointed) {
        return jointed_compliance(hit->jointed, point->a, point->b, direction);
    }
    return point_compliance(point->a, direction) + point_compliance(point->b, direction);
}

/* The velocities in hand are those of the interval's start. */
static void take_if_met(const solver *self, collision *hit, impact_point point) {
    const touch_link *link = &self->now->links.items[point.link];
    point.target = -point.acceleration * hit->time;
    const double gap = point.gap + (point.speed + gz_min(-point.target, 0)) * hit->time;
    if (gap <= together * thickness_of(self, link) && hit->count < MOST_POINTS) {
        const collider *a = &self->colliders.items[link->touch.a];
        const collider *b = &self->colliders.items[link->touch.b];
        const gz_vec3 u = gz_perpendicular(point.normal);
        if (hit->jointed && first_link_of(self, link->a) == first_link_of(self, link->b)) {
            /* Across the gap, friction would be a couple on the mechanism as a whole. */
            point.b = point_of(self, link->b, self->now->contacts[point.contact].on_a);
        }
        point.restitution = gz_max(a->restitution, b->restitution);
        point.coefficient = a->friction_root * b->friction_root;
        point.normal_mass = 1 / compliance(hit, &point, point.normal);
        point.friction_mass = 1 / gz_max(compliance(hit, &point, u),
                                         compliance(hit, &point, gz_cross(point.normal, u)));
        hit->points[hit->count++] = point;
    }
}

/* First for the time of the first bounce, and then for the points that meet at that time. */
static void visit_points(const solver *self, collision *hit, bool taking) {
    for (size_t m = 0; m < hit->manifold_count; m++) {
        const manifold_ref which = self->now->manifolds.items[hit->manifolds[m].index];
        uint32_t contacts[MANIFOLD_POINTS];
        const uint32_t count = manifold_contacts(self, which, contacts);
        for (uint32_t i = 0; i < count; i++) {
            const impact_point point = point_at(self, hit, which.link, contacts[i]);
            if (taking) {
                take_if_met(self, hit, point);
            } else {
                hit->time = gz_min(hit->time, bounce_time(self, hit, &point));
            }
        }
    }
}

static inline void apply_to_pair(const collision *hit, const impact_point *point, gz_vec3 impulse) {
    const double late = hit->time / hit->substep;
    if (!hit->jointed) {
        apply_impulse(point->a, gz_neg(impulse), late);
        apply_impulse(point->b, impulse, late);
    } else if (gz_length_squared(impulse) > 0) {
        apply_jointed_impulse(hit->jointed, point->a, gz_neg(impulse), late);
        apply_jointed_impulse(hit->jointed, point->b, impulse, late);
    }
}

/* These two return the size of the change. */
static double solve_normal(const collision *hit, impact_point *point) {
    const double error = point->target - gz_dot(point->normal, relative_velocity(point));
    const double change = gz_max(error * point->normal_mass, -point->impulse);
    apply_to_pair(hit, point, gz_scale(point->normal, change));
    point->impulse += change;
    return fabs(change);
}

static double solve_friction(const collision *hit, impact_point *point) {
    const gz_vec3 n = point->normal, velocity = relative_velocity(point);
    const gz_vec3 slip = gz_add_scaled(velocity, n, -gz_dot(velocity, n));
    gz_vec3 friction = gz_add_scaled(point->friction, slip, -point->friction_mass);
    const double size = gz_length(friction), limit = point->coefficient * point->impulse;
    friction = size > limit ? gz_scale(friction, limit / size) : friction;
    const gz_vec3 change = gz_sub(friction, point->friction);
    apply_to_pair(hit, point, change);
    point->friction = friction;
    return gz_length(change);
}

static void iterate(collision *hit, bool normals) {
    for (int k = 0; k < MOST_ITERATIONS; k++) {
        double change = 0, sum = 0;
        for (uint32_t i = 0; i < hit->count && normals; i++) {
            change = gz_max(change, solve_normal(hit, &hit->points[i]));
        }
        for (uint32_t i = 0; i < hit->count; i++) {
            impact_point *point = &hit->points[i];
            change = gz_max(change, point->coefficient > 0 ? solve_friction(hit, point) : 0);
            sum += point->impulse;
        }
        if (!(change > converged * sum)) {
            break;
        }
    }
}

/* Poisson's law, which unlike Newton's adds no energy under friction (Wang and Mason, 1992): the
 * points are stopped, and then get the impulse that did it again, times the restitution. */
static graze_status resolve(solver *self, collision *hit) {
    iterate(hit, true);
    for (uint32_t i = 0; i < hit->count; i++) {
        impact_point *point = &hit->points[i];
        apply_to_pair(hit, point, gz_scale(point->normal, point->restitution * point->impulse));
        point->impulse *= 1 + point->restitution;
    }
    iterate(hit, false);
    for (const impact_point *point = hit->points; point < hit->points + hit->count; point++) {
        bounce_impulse result = {.link = point->link, .contact = point->contact};
        to_floats(result.impulse, gz_add_scaled(point->friction, point->normal, point->impulse));
        GZ_NEED(gz_array_push(&self->now->impacts, result));
    }
    return GRAZE_OK;
}

/* Only the bodies that bounced in this round or the last are looked at again. */
static graze_status try_pair(solver *self, const gz_keyed *manifolds, size_t count, uint8_t round) {
    const touch_link *link =
        &self->now->links.items[self->now->manifolds.items[manifolds->index].link];
    island_node *a = &self->islands[first_link_of(self, link->a)],
                *b = &self->islands[first_link_of(self, link->b)];
    if (a->bounce_round + 1 < round && b->bounce_round + 1 < round) {
        return GRAZE_OK;
    }
    const uint32_t body = dynamic_end(self, link);
    collision hit; /* Not zeroed: its points are many. */
    hit.jointed = self->notes[link->a].jointed || self->notes[link->b].jointed ? self : NULL;
    hit.manifolds = manifolds;
    hit.manifold_count = count;
    hit.substep = self->notes[body].substep;
    hit.span = pace_of(self, body)->span;
    hit.time = INFINITY;
    hit.count = 0;
    visit_points(self, &hit, false);
    if (hit.time == INFINITY) {
        return GRAZE_OK;
    }
    visit_points(self, &hit, true);
    a->bounce_round = is_dynamic(self, link->a) ? round : 0;
    b->bounce_round = is_dynamic(self, link->b) ? round : 0;
    return resolve(self, &hit);
}

/* Every other round goes backwards, so that a blow passes down a row in either direction. */
static graze_status run_round(solver *self, uint8_t round) {
    const gz_keyed *all = self->bouncy.items;
    const size_t count = self->bouncy.count;
    for (size_t done = 0, run; done < count; done += run) {
        const size_t at = round % 2 ? done : count - 1 - done;
        for (run = 1;
             done + run < count && all[round % 2 ? at + run : at - run].key == all[at].key;) {
            run++;
        }
        GZ_TRY(try_pair(self, round % 2 ? all + at : all + at + 1 - run, run, round));
    }
    return GRAZE_OK;
}

/* A table lands on all its legs at once. All that is not dynamic counts as one body, as
 * does a mechanism. */
static graze_status list_bouncy(solver *self) {
    const interval *now = self->now;
    GZ_NEED(gz_array_reserve(&self->bouncy, 2 * now->manifolds.count));
    size_t count = 0;
    for (uint32_t i = 0; i < now->manifolds.count; i++) {
        const touch_link *link = &now->links.items[now->manifolds.items[i].link];
        if (link->flags & LINK_BOUNCY) {
            const gz_touch bodies = {
                .a = is_dynamic(self, link->a) ? first_link_of(self, link->a) : GROUND,
                .b = is_dynamic(self, link->b) ? first_link_of(self, link->b) : GROUND};
            self->bouncy.items[count++] = (gz_keyed){gz_touch_key(bodies), i};
        }
    }
    self->bouncy.count = count;
    gz_sort_by_key(self->bouncy.items, self->bouncy.items + count, count);
    return GRAZE_OK;
}

graze_status bounce(solver *self) {
    self->now->impacts.count = 0;
    GZ_TRY(self->any_bounce ? list_bouncy(self) : GRAZE_OK);
    for (uint8_t round = 1; round <= MOST_ROUNDS && self->any_bounce; round++) {
        const size_t before = self->now->impacts.count;
        GZ_TRY(run_round(self, round));
        if (self->now->impacts.count == before) {
            break;
        }
    }
    return GRAZE_OK;
}
