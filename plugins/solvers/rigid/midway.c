/* A contact that holds travels over both surfaces. Taken where the interval begins, its force lags
 * behind the motion, as in explicit Euler, and whatever rocks or rides gains energy. Taken in the
 * middle, the step is the leapfrog's. How it travels follows from the two curvatures (Montana, "The
 * kinematics of contact and grasp", 1988). */
#include "lanes.h"
#include "sizes.h"

#include "world/element.h"

/* A normal is a face's if its cosine with that is above this, and square to an axis below this. */
static const double on_face = 1 - 1e-6, square = 1e-3;
/* The cosine with its axis below which a normal is nearer to a cylinder's side than to its cap. */
static const double on_side = 0.7;
/* Of the smaller radius: a contact is moved no further over the larger body. */
static const double farthest = 0.25;
/* A turn in radians, or a slide over the radius, below which nothing is worth moving. */
static const double slight = 1e-5;

/* Of a substep: a round contact is taken this much later, so that what error is left takes energy.
 */
static const double lead = 0.02;

typedef struct side {
    const collider *own;
    const gz_model *model;
    uint32_t element;
    gz_vec3 outwards;
    gz_vec3 spin, velocity; /* The latter of its first point. */
    double radius;
    bool round;      /* Where it touches. */
    gz_convex shape; /* Only if it is round, and no sphere. */
} side;

static void find_side(const solver *self, const filled_lane *lane, bool is_b, side *found) {
    const gz_contact *contact = &self->now->contacts[lane->contacts[0]];
    const uint32_t slot = is_b ? lane->link->touch.b : lane->link->touch.a;
    const point_rows *point = lane->at.data->points;
    found->own = &self->colliders.items[slot];
    const solver_body *body = &self->bodies[found->own->body];
    found->model = gz_model_at(self->world, slot);
    found->element = is_b ? contact->element_b : contact->element_a;
    found->outwards = is_b ? gz_neg(contact->normal) : contact->normal;
    found->spin = from_floats(body->spin);
    found->velocity =
        gz_add(from_floats(body->velocity),
               gz_cross(found->spin, lane_of(is_b ? point->arm_b : point->arm_a, lane->at.lane)));
    found->radius = found->own->kind == GZ_PLANE ? INFINITY : self->notes[found->own->body].radius;
    found->round = found->own->curvature > 0;
}

/* More than two points on a cylinder are its cap's, or in a line along its side. */
static void place_if_round(side *own, uint32_t points) {
    if (own->round && own->own->kind != GZ_SPHERE) {
        own->shape = gz_model_element(own->model, 0);
        own->round =
            own->own->kind != GZ_CYLINDER ||
            fabs(gz_dot(own->shape.axes[1], own->outwards)) < (points > 2 ? on_side : on_face);
        own->round &= own->own->kind != GZ_SUPPORTED ||
                      !lies_flat(&own->shape, own->outwards, points > 2 ? on_side : on_face);
    }
}

static bool is_rod(const side *own) {
    return own->own->kind == GZ_CAPSULE || own->own->kind == GZ_CYLINDER;
}

static bool touches_with_a_face(const side *own) {
    const gz_convex shape = gz_model_element(own->model, own->element);
    if (gz_is_element(&shape)) {
        return fabs(gz_dot(gz_triangle_normal(&shape), own->outwards)) > on_face;
    }
    const gz_vec3 normal = gz_into_axes(&shape, own->outwards), sizes = gz_abs_each(normal);
    bool face = !shape.hull && gz_max(sizes.x, gz_max(sizes.y, sizes.z)) > on_face;
    for (uint32_t i = 0; shape.hull && i < shape.hull->face_count; i++) {
        face |= gz_dot(shape.hull->faces[i].normal, normal) > on_face;
    }
    return face;
}

/* How fast the normal of two round shapes turns. Along a rod's side it turns with the rod. */
static gz_vec3 round_normal_rate(const side *a, const side *b) {
    const gz_vec3 n = a->outwards, slip = gz_sub(b->velocity, a->velocity);
    const gz_vec3 spins =
        gz_add_scaled(gz_scale(a->spin, a->own->curvature), b->spin, b->own->curvature);
    gz_vec3 rate = gz_scale(gz_add(gz_add_scaled(slip, n, -gz_dot(slip, n)), gz_cross(spins, n)),
                            1.0 / (a->own->curvature + b->own->curvature));
    for (const side *own = a; own; own = own == a ? b : NULL) {
        if (is_rod(own) &&
            (own->own->kind == GZ_CYLINDER || fabs(gz_dot(own->shape.axes[1], n)) < square)) {
            const gz_vec3 axis = own->shape.axes[1];
            rate = gz_add_scaled(rate, axis, gz_dot(gz_sub(gz_cross(own->spin, n), rate), axis));
        }
    }
    return rate;
}

/* How far the contact moves over a round surface when its normal there changes by `tilt`. */
static gz_vec3 way_over(const side *own, gz_vec3 tilt, gz_vec3 point) {
    if (own->own->kind == GZ_SUPPORTED) {
        return way_over_supported(&own->shape, own->outwards, tilt, point);
    }
    if (own->own->kind == GZ_SPHERE) {
        return gz_scale(tilt, own->own->curvature);
    }
    gz_vec3 way = gz_scale(tilt, own->shape.rounding);
    if (own->own->kind != GZ_CAPSULE) {
        const gz_vec3 tilted = tilted_by(own->outwards, tilt);
        way = gz_add(way, gz_sub(gz_core_support(&own->shape, tilted),
                                 gz_core_support(&own->shape, own->outwards)));
    }
    if (own->own->kind == GZ_CYLINDER) {
        way = gz_add_scaled(way, own->shape.axes[1], -gz_dot(way, own->shape.axes[1]));
    }
    return gz_add_scaled(way, own->outwards, -gz_dot(way, own->outwards));
}

typedef struct travel {
    bool with_b; /* The points stay with that body, but for `over`. */
    double time;
    gz_vec3 turn;                  /* The change of the normal. */
    gz_vec3 over[MANIFOLD_POINTS]; /* The way over that body's surface, for each point. */
} travel;

/* With extra rows, the lane also learns how the relative velocity at each point changes. Without,
 * that change comes at once when the interval begins, as a small blow, which takes energy. */
static void move_points(const solver *self, const filled_lane *lane, const travel *way) {
    const lane_place at = lane->at;
    const solver_body *a = &self->bodies[lane->link->a], *b = &self->bodies[lane->link->b];
    const gz_vec3 spin_a = from_floats(a->spin), spin_b = from_floats(b->spin);
    const gz_vec3 apart = gz_sub(from_floats(b->velocity), from_floats(a->velocity));
    const gz_vec3 n = lane_of(at.data->normal, at.lane);
    const double moment = way->time / self->notes[dynamic_end(self, lane->link)].substep;
    set_lane(at.data->normal, at.lane, gz_unit_or(gz_add(n, way->turn), n));
    for (uint32_t i = 0; i < lane->count; i++) {
        point_rows *point = &at.data->points[i];
        const gz_vec3 arm_a = lane_of(point->arm_a, at.lane),
                      arm_b = lane_of(point->arm_b, at.lane);
        const gz_vec3 rim_a = gz_cross(spin_a, arm_a), rim_b = gz_cross(spin_b, arm_b);
        const gz_vec3 own = gz_add_scaled(way->over[i], way->with_b ? rim_b : rim_a, way->time);
        const gz_vec3 on_a = gz_add_scaled(own, apart, way->with_b ? way->time : 0);
        const gz_vec3 on_b = gz_add_scaled(own, apart, way->with_b ? 0 : -way->time);
        set_lane(point->arm_a, at.lane, gz_add(arm_a, on_a));
        set_lane(point->arm_b, at.lane, gz_add(arm_b, on_b));
        if (at.extra) {
            const double by_normal = gz_dot(way->turn, gz_add(apart, gz_sub(rim_b, rim_a)));
            const gz_vec3 change =
                gz_add_scaled(gz_sub(gz_cross(spin_b, on_b), gz_cross(spin_a, on_a)), n, by_normal);
            set_lane(at.extra->points[i].change, at.lane, gz_scale(change, 1 / moment));
            at.extra->moment.lane[at.lane] = (float)moment;
        }
    }
}

/* The points stay with the round shape, or else the smaller; the normal turns with the other. */
void move_midway(const solver *self, const filled_lane *lane) {
    const touch_link *link = lane->link;
    const solver_body *body_a = &self->bodies[link->a], *body_b = &self->bodies[link->b];
    const uint32_t body = dynamic_end(self, link);
    const double radius = radius_of(self, link);
    double time = pace_of(self, body)->span / 2;
    const gz_vec3 apart = gz_sub(from_floats(body_b->velocity), from_floats(body_a->velocity));
    const double stir = gz_length_squared(from_floats(body_a->spin)) +
                        gz_length_squared(from_floats(body_b->spin)) +
                        gz_length_squared(apart) / (radius * radius);
    if (!(stir * time * time > slight * slight)) {
        return;
    }
    side a, b; /* Not zeroed, as most need no shape. */
    find_side(self, lane, false, &a);
    find_side(self, lane, true, &b);
    place_if_round(&a, lane->count);
    place_if_round(&b, lane->count);
    const bool on_b = a.round == b.round ? b.radius <= a.radius : b.round;
    const side *holder = on_b ? &b : &a, *other = on_b ? &a : &b;
    if (holder->round && !other->round && other->radius < holder->radius &&
        !touches_with_a_face(other)) {
        return;
    }
    /* Each substep's force acts at its start, so their mean is half of one before the middle. */
    time -= holder->round ? self->notes[body].substep * (0.5 - lead) : 0;
    const gz_vec3 n = a.outwards;
    const gz_vec3 turn =
        gz_scale(other->round ? round_normal_rate(&a, &b) : gz_cross(other->spin, n), time);
    travel way = {on_b, time, .turn = turn};
    gz_vec3 *over = way.over;
    for (uint32_t i = 0; holder->round && i < lane->count; i++) {
        const gz_vec3 tilt = gz_add_scaled(turn, gz_cross(holder->spin, n), -time);
        over[i] = way_over(holder, on_b ? gz_neg(tilt) : tilt,
                           self->now->contacts[lane->contacts[i]].on_a);
        if (other->radius < holder->radius) {
            over[i] = gz_scale(over[i], gz_min(farthest * radius / gz_length(over[i]), 1));
        }
    }
    move_points(self, lane, &way);
}
