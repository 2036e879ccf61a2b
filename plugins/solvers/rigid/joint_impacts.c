/* A bounce on a link moves its whole mechanism. In that instant only rods and locked directions
 * hold: a motor, a spring or friction gives no impulse, and the limits and loops have their say in
 * the substeps that follow. */
#include "body_point.h"
#include "joint_lanes.h"

static uint32_t body_at(const solver *self, body_point at) {
    return (uint32_t)(at.body - self->bodies);
}

static link_lanes *link_at(const solver *self, uint32_t body) {
    return &mechanism_of(self, body)->batch->links[self->joints->places.items[body].link];
}

/* A mechanism that hangs on nothing falls. */
gz_vec3 link_gain(const solver *self, uint32_t body) {
    const bool falls = mechanism_of(self, body)->batch->layouts->kind == FLOATING;
    return gz_scale(*state_of(self, body)->gravity, falls ? self->notes[body].substep : 0);
}

/* Leaves in each link's `change` what the impulse does to its velocity. */
static void answer(const solver *self, body_point at, gz_vec3 impulse) {
    const mechanism *own = mechanism_of(self, body_at(self, at));
    link_lanes *link = link_at(self, body_at(self, at));
    set3(&link->impulse.linear, own->lane, impulse);
    set3(&link->impulse.angular, own->lane, gz_cross(at.arm, impulse));
    GZ_KERNEL_FOR(self->engine->runtime.simd, answer_blow)(own->batch);
}

static double answered_speed(const solver *self, body_point at, gz_vec3 direction) {
    const link_lanes *link = link_at(self, body_at(self, at));
    const uint32_t lane = mechanism_of(self, body_at(self, at))->lane;
    const gz_vec3 rim = gz_cross(get3(&link->change.angular, lane), at.arm);
    return gz_dot(gz_add(get3(&link->change.linear, lane), rim), direction);
}

static double own_compliance(const solver *self, body_point at, gz_vec3 direction) {
    if (!is_in_batch(self, body_at(self, at))) {
        return point_compliance(at, direction);
    }
    answer(self, at, direction);
    return answered_speed(self, at, direction);
}

double jointed_compliance(const solver *self, body_point a, body_point b, gz_vec3 direction) {
    /* Of that of free bodies. Along a locked direction there is none but for rounding. */
    const double least = 1e-6 * (point_compliance(a, direction) + point_compliance(b, direction));
    double sum = own_compliance(self, a, direction);
    if (first_link_of(self, body_at(self, a)) == first_link_of(self, body_at(self, b))) {
        sum -= 2 * answered_speed(self, b, direction);
    }
    return gz_max(sum + own_compliance(self, b, direction), least);
}

static void add_to_floats(float *to, gz_vec3 value, double scale) {
    to_floats(to, gz_add_scaled(from_floats(to), value, scale));
}

/* The contacts see the answer at once. The lanes get the bare impulse, so that their first solve
 * finds what the joints bore. */
void apply_jointed_impulse(const solver *self, body_point at, gz_vec3 impulse, double late) {
    const uint32_t struck = body_at(self, at);
    if (!is_in_batch(self, struck)) {
        apply_impulse(at, impulse, late);
        return;
    }
    const mechanism *own = mechanism_of(self, struck);
    const uint32_t lane = own->lane;
    const double shift = own->joints == own->moving ? -late : 0; /* It would open a loop. */
    answer(self, at, impulse);
    spatial *blows = &link_at(self, struck)->blows;
    set3(&blows->linear, lane, gz_add(get3(&blows->linear, lane), impulse));
    set3(&blows->angular, lane, gz_add(get3(&blows->angular, lane), gz_cross(at.arm, impulse)));
    for (uint32_t i = 0; i < own->moving; i++) {
        link_lanes *link = &own->batch->links[i];
        solver_body *body = &self->bodies[bodies_of(self, own)[i]];
        const gz_vec3 gain = get3(&link->change.linear, lane),
                      spin = get3(&link->change.angular, lane);
        add_to_floats(body->velocity, gain, 1);
        add_to_floats(body->spin, spin, 1);
        add_to_floats(body->moved, gain, shift);
        add_to_floats(body->turned, spin, shift);
        set3(&link->shown.linear, lane, from_floats(body->velocity));
        set3(&link->shown.angular, lane, from_floats(body->spin));
    }
}
