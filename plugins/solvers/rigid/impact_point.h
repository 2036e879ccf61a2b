/* A contact at the moment of a blow, which is resolved before the substeps. */
#pragma once

#include "body_point.h"

typedef struct impact_moment {
    const solver *jointed; /* Null unless a link takes part. */
    double substep, time;  /* The latter from the interval's start. */
} impact_moment;

typedef struct impact_point {
    uint32_t link, contact;
    body_point a, b;
    gz_vec3 normal;
    double gap, speed, acceleration; /* At the interval's start; negative while they close. */
    double target, impulse;          /* The speed to reach, and the impulse so far. */
    double restitution, coefficient; /* The latter of friction. */
    double normal_mass, friction_mass;
    gz_vec3 friction;
    gz_vec3 surface; /* The velocity of b's surface, less that of a's. */
} impact_point;

static inline gz_vec3 relative_velocity(const impact_point *point) {
    return gz_sub(point_velocity(point->b), point_velocity(point->a));
}

static inline gz_vec3 impulse_of(const impact_point *point) {
    return gz_add_scaled(point->friction, point->normal, point->impulse);
}

static inline gz_vec3 gain_of(const solver *self, uint32_t body) {
    if (is_in_batch(self, body)) {
        return link_gain(self, body);
    }
    return is_dynamic(self, body) ? from_floats(self->drives[body].gain) : gz_v3(0, 0, 0);
}

static inline impact_point point_at(const solver *self, const impact_moment *when, uint32_t index,
                                    uint32_t contact) {
    const touch_link *link = &self->now->links.items[index];
    const gz_contact *own = &self->now->contacts[contact];
    impact_point point = {index, contact, point_of(self, link->a, own->on_a),
                          point_of(self, link->b, own->on_b), .normal = own->normal};
    const gz_vec3 moved = gz_sub(point_travel(point.b), point_travel(point.a));
    point.gap =
        own->distance - rest_gap_of(self, link) + gz_dot(own->normal, moved) * when->substep;
    point.speed = gz_dot(own->normal, relative_velocity(&point));
    point.acceleration =
        gz_dot(gz_sub(gain_of(self, link->b), gain_of(self, link->a)), own->normal) / when->substep;
    return point;
}

static inline double compliance(const impact_moment *when, const impact_point *point,
                                gz_vec3 direction) {
    if (when->jointed) {
        return jointed_compliance(when->jointed, point->a, point->b, direction);
    }
    return point_compliance(point->a, direction) + point_compliance(point->b, direction);
}

/* Fills in what a point needs only if it is to be solved. */
static inline void weigh_point(const solver *self, const impact_moment *when, impact_point *point) {
    const touch_link *link = &self->now->links.items[point->link];
    const collider *a = &self->colliders.items[link->touch.a];
    const collider *b = &self->colliders.items[link->touch.b];
    const gz_vec3 u = gz_perpendicular(point->normal);
    if (when->jointed && first_link_of(self, link->a) == first_link_of(self, link->b)) {
        /* Across the gap, friction would be a couple on the mechanism as a whole. */
        point->b = point_of(self, link->b, self->now->contacts[point->contact].on_a);
    }
    if (link->flags & LINK_DRIVEN) {
        point->surface = surface_velocity(self, link);
    }
    point->restitution = gz_max(a->restitution, b->restitution);
    point->coefficient = a->friction_root * b->friction_root;
    point->normal_mass = 1 / compliance(when, point, point->normal);
    point->friction_mass =
        1 / gz_max(compliance(when, point, u), compliance(when, point, gz_cross(point->normal, u)));
}

static inline void apply_to_pair(const impact_moment *when, const impact_point *point,
                                 gz_vec3 impulse) {
    const double late = when->time / when->substep;
    if (!when->jointed) {
        apply_impulse(point->a, gz_neg(impulse), late);
        apply_impulse(point->b, impulse, late);
    } else if (gz_length_squared(impulse) > 0) {
        apply_jointed_impulse(when->jointed, point->a, gz_neg(impulse), late);
        apply_jointed_impulse(when->jointed, point->b, impulse, late);
    }
}

/* These two return the size of the change. */
static inline double solve_normal(const impact_moment *when, impact_point *point) {
    const double error = point->target - gz_dot(point->normal, relative_velocity(point));
    const double change = gz_max(error * point->normal_mass, -point->impulse);
    apply_to_pair(when, point, gz_scale(point->normal, change));
    point->impulse += change;
    return fabs(change);
}

static inline double solve_friction(const impact_moment *when, impact_point *point) {
    const gz_vec3 n = point->normal, velocity = gz_add(relative_velocity(point), point->surface);
    const gz_vec3 slip = gz_add_scaled(velocity, n, -gz_dot(velocity, n));
    gz_vec3 friction = gz_add_scaled(point->friction, slip, -point->friction_mass);
    const double size = gz_length(friction), limit = point->coefficient * point->impulse;
    friction = size > limit ? gz_scale(friction, limit / size) : friction;
    const gz_vec3 change = gz_sub(friction, point->friction);
    apply_to_pair(when, point, change);
    point->friction = friction;
    return gz_length(change);
}

static inline graze_status report_impulse(solver *self, const impact_point *point) {
    bounce_impulse result = {.link = point->link, .contact = point->contact};
    to_floats(result.impulse, impulse_of(point));
    GZ_NEED(gz_array_push(&self->now->impacts, result));
    return GRAZE_OK;
}
