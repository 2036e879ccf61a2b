/* Sweeps pass a blow on slowly, from a heavy body through light ones or across a large island. The
 * warm start then goes on pushing after the body has stopped, and throws it back like a spring.
 * Exact impulses do no positive work. So where an island's do, they are all scaled back to where
 * they leave it the least kinetic energy: an exact line search, along the slowest mode. */
#include "body_point.h"
#include "lanes.h"

/* Of the impulses: a smaller excess is not worth a pass. */
static const double least_excess = 1e-3;
/* Only speed parts the overlaps of a jointed island. It may have enough to in this many steps,
 * as if they were deeper by this part of the thickness: so the stir of one at rest is left alone.
 */
static const double parting_steps = 8, least_overlap = 0.01;

graze_status list_watched(solver *self) {
    const interval *now = self->now;
    self->watched_bodies.count = self->watched_manifolds.count = 0;
    for (size_t i = 0; i < now->members.count && self->any_watched; i++) {
        const uint32_t body = now->members.items[i];
        GZ_NEED(!pace_of(self, body)->watched || gz_array_push(&self->watched_bodies, body));
    }
    for (uint32_t i = 0; i < now->manifolds.count && self->watched_bodies.count; i++) {
        const touch_link *link = &now->links.items[now->manifolds.items[i].link];
        GZ_NEED(!pace_of(self, dynamic_end(self, link))->watched ||
                gz_array_push(&self->watched_manifolds, i));
    }
    return GRAZE_OK;
}

static void add_work(solver *self, uint32_t index) {
    const solver_body *body = &self->bodies[index];
    const float *unconstrained = self->drives[index].unconstrained;
    const gz_vec3 velocity = from_floats(body->velocity), spin = from_floats(body->spin);
    const gz_vec3 pushed = gz_sub(velocity, from_floats(unconstrained));
    const gz_vec3 turned = gz_sub(spin, from_floats(unconstrained + 3));
    const gz_mat3 ease = {{{body->xx, body->xy, body->xz},
                           {body->xy, body->yy, body->yz},
                           {body->xz, body->yz, body->zz}}};
    const gz_vec3 impulse = gz_scale(pushed, self->notes[index].mass);
    const gz_vec3 moment = gz_mat3_apply(gz_mat3_inverse(ease), turned);
    island_pace *pace = pace_of(self, index);
    pace->work += gz_dot(impulse, velocity) + gz_dot(moment, spin);
    pace->effort += gz_dot(impulse, pushed) + gz_dot(moment, turned);
}

static void allow_parting(solver *self, manifold_ref which, uint32_t level) {
    const touch_link *link = &self->now->links.items[which.link];
    const uint32_t body = dynamic_end(self, link);
    const body_notes *notes = &self->notes[body];
    if (notes->level != level || !pace_of(self, body)->jointed) {
        return;
    }
    const lane_place at = place_of(self, which);
    for (point_rows *point = at.data->points; point < at.data->points + at.points; point++) {
        const double overlap = gz_max(-point->gap.lane[at.lane] * notes->substep, 0) +
                               least_overlap * thickness_of(self, link);
        pace_of(self, body)->work -=
            point->impulse.lane[at.lane] * overlap / (parting_steps * self->world->dt);
    }
}

float excess_of(const solver *self, uint32_t body) {
    const island_pace *pace = pace_of(self, body);
    return pace->work > least_excess * pace->effort ? (float)gz_min(pace->work / pace->effort, 1)
                                                    : 0;
}

static void trim_body(solver *self, uint32_t index, float excess) {
    solver_body *body = &self->bodies[index];
    const float *unconstrained = self->drives[index].unconstrained;
    for (int k = 0; k < 3; k++) {
        body->velocity[k] -= excess * (body->velocity[k] - unconstrained[k]);
        body->spin[k] -= excess * (body->spin[k] - unconstrained[3 + k]);
    }
}

static void trim_lane(lane_place at, float excess) {
    for (point_rows *point = at.data->points; point < at.data->points + at.points; point++) {
        float *impulse = &point->impulse.lane[at.lane];
        for (int k = 0; k < 3; k++) {
            float *friction = &point->friction[k].lane[at.lane];
            point->total[k].lane[at.lane] -=
                excess * (*friction + *impulse * at.data->normal[k].lane[at.lane]);
            *friction *= 1 - excess;
        }
        *impulse *= 1 - excess;
    }
    for (int k = 0; k < 3 && at.extra; k++) {
        at.extra->torque[k].lane[at.lane] *= 1 - excess;
    }
}

/* The watched bodies rise by level, as the members do. */
static size_t first_from(const solver *self, uint32_t level) {
    size_t low = 0;
    for (size_t high = self->watched_bodies.count; low < high;) {
        const size_t middle = (low + high) / 2;
        const bool below = self->notes[self->watched_bodies.items[middle]].level < level;
        low = below ? middle + 1 : low;
        high = below ? high : middle;
    }
    return low;
}

static index_list watched_at(const solver *self, uint32_t level) {
    const size_t first = first_from(self, level), count = first_from(self, level + 1) - first;
    return (index_list){count ? self->watched_bodies.items + first : NULL, count, count};
}

void trim_overshoot(solver *self, uint32_t level) {
    if (!self->watched_bodies.count) {
        return;
    }
    const index_list bodies = watched_at(self, level);
    for (size_t i = 0; i < bodies.count; i++) {
        island_pace *pace = pace_of(self, bodies.items[i]);
        pace->work = pace->effort = 0;
    }
    for (size_t i = 0; i < bodies.count; i++) {
        if (!is_in_batch(self, bodies.items[i])) {
            add_work(self, bodies.items[i]);
        }
    }
    add_joint_work(self, level);
    for (size_t i = 0; self->joints && i < self->watched_manifolds.count; i++) {
        allow_parting(self, self->now->manifolds.items[self->watched_manifolds.items[i]], level);
    }
    bool any = false;
    for (size_t i = 0; i < bodies.count; i++) {
        const float excess = excess_of(self, bodies.items[i]);
        if (excess > 0 && !is_in_batch(self, bodies.items[i])) {
            trim_body(self, bodies.items[i], excess);
        }
        any |= excess > 0;
    }
    for (size_t i = 0; i < self->watched_manifolds.count && any; i++) {
        const manifold_ref which = self->now->manifolds.items[self->watched_manifolds.items[i]];
        if (which.bucket / BUCKETS_PER_LEVEL != level) {
            continue;
        }
        const float excess =
            excess_of(self, dynamic_end(self, &self->now->links.items[which.link]));
        if (excess > 0) {
            trim_lane(place_of(self, which), excess);
        }
    }
    step_joints(self, level, 0, TRIM_AND_END);
}
