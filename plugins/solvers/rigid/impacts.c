/* Restitution. Bounces are resolved before the substeps, a pair of bodies at a time and each at its
 * own moment, so a result passes down a row of balls and a perfect bounce keeps its energy.
 * Whatever they leave, the substeps stop without a bounce. */
#include "impact_point.h"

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

/* The manifolds between two bodies, and then their points that meet first. */
typedef struct collision {
    impact_moment moment;
    const gz_keyed *manifolds;
    size_t manifold_count;
    double span;
    impact_point points[MOST_POINTS];
    uint32_t count;
} collision;

/* By default, a bounce is worth making if it rises by about a hundredth of the body's radius. */
static double threshold_of(const solver *self, const touch_link *link) {
    if (self->threshold_given) {
        return self->restitution_threshold;
    }
    const double size = radius_of(self, link) / usual_radius;
    const double gravity = gz_length(self->world->gravity) / usual_gravity;
    return self->restitution_threshold * (gravity > 0 ? sqrt(size * gravity) : size);
}

/* When the point closes, if it does so in this interval and fast enough to bounce. A substep
 * takes a body to go at its last speed throughout, and would stop one that closes the gap so. */
static double bounce_time(const solver *self, const collision *hit, const impact_point *point) {
    const touch_link *link = &self->now->links.items[point->link];
    const double speed = point->speed;
    const double way =
        -(speed + point->acceleration * hit->span / 2) * hit->span -
        gz_min(point->acceleration, 0) * hit->moment.substep * hit->moment.substep / 2;
    if (!(way > 0 && point->gap < way + nearly * gz_min(way, thickness_of(self, link)))) {
        return INFINITY;
    }
    const double gap = gz_max(point->gap, 0);
    const double sum = sqrt(gz_max(speed * speed - 2 * point->acceleration * gap, 0)) - speed;
    const double time = sum > 0 ? gz_min(2 * gap / sum, hit->span) : 0;
    return point->speed + point->acceleration * time < -threshold_of(self, link) ? time : INFINITY;
}

/* The velocities in hand are those of the interval's start. */
static void take_if_met(const solver *self, collision *hit, impact_point point) {
    const touch_link *link = &self->now->links.items[point.link];
    point.target = -point.acceleration * hit->moment.time;
    const double gap = point.gap + (point.speed + gz_min(-point.target, 0)) * hit->moment.time;
    if (gap <= together * thickness_of(self, link) && hit->count < MOST_POINTS) {
        weigh_point(self, &hit->moment, &point);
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
            const impact_point point = point_at(self, &hit->moment, which.link, contacts[i]);
            if (taking) {
                take_if_met(self, hit, point);
            } else {
                hit->moment.time = gz_min(hit->moment.time, bounce_time(self, hit, &point));
            }
        }
    }
}

static void iterate(collision *hit, bool normals) {
    for (int k = 0; k < MOST_ITERATIONS; k++) {
        double change = 0, sum = 0;
        for (uint32_t i = 0; i < hit->count && normals; i++) {
            change = gz_max(change, solve_normal(&hit->moment, &hit->points[i]));
        }
        for (uint32_t i = 0; i < hit->count; i++) {
            impact_point *point = &hit->points[i];
            change =
                gz_max(change, point->coefficient > 0 ? solve_friction(&hit->moment, point) : 0);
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
        apply_to_pair(&hit->moment, point,
                      gz_scale(point->normal, point->restitution * point->impulse));
        point->impulse *= 1 + point->restitution;
    }
    iterate(hit, false);
    for (const impact_point *point = hit->points; point < hit->points + hit->count; point++) {
        GZ_TRY(report_impulse(self, point));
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
    hit.moment.jointed = self->notes[link->a].jointed || self->notes[link->b].jointed ? self : NULL;
    hit.manifolds = manifolds;
    hit.manifold_count = count;
    hit.moment.substep = self->notes[body].substep;
    hit.span = pace_of(self, body)->span;
    hit.moment.time = INFINITY;
    hit.count = 0;
    visit_points(self, &hit, false);
    if (hit.moment.time == INFINITY) {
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
