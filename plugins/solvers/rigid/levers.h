/* One point of one solver body, for the stages that work on a contact at a time. */
#pragma once

#include "solver.h"

typedef struct lever {
    solver_body *body;
    gz_vec3 arm;
} lever;

static inline lever lever_at(const solver *self, uint32_t body, gz_vec3 point) {
    return (lever){&self->bodies[body], gz_sub(point, self->centers[body])};
}

static inline gz_vec3 lever_velocity(lever at) {
    return gz_add(widen(at.body->velocity), gz_cross(widen(at.body->spin), at.arm));
}

static inline gz_vec3 lever_travel(lever at) {
    return gz_add(widen(at.body->moved), gz_cross(widen(at.body->turned), at.arm));
}

static inline gz_vec3 lever_spin(lever at, gz_vec3 impulse) {
    const solver_body *b = at.body;
    const gz_mat3 inverse = {{{b->xx, b->xy, b->xz}, {b->xy, b->yy, b->yz}, {b->xz, b->yz, b->zz}}};
    return gz_mat3_apply(inverse, gz_cross(at.arm, impulse));
}

/* The speed that the point gains along a unit direction, from a unit impulse along it. */
static inline double lever_compliance(lever at, gz_vec3 direction) {
    return at.body->inverse_mass + gz_dot(gz_cross(at.arm, direction), lever_spin(at, direction));
}

/* An impulse that comes `late` into the step: the body's path is shifted back by what the new
 * velocity would cover until then. */
static inline void lever_strike(lever at, gz_vec3 impulse, double late) {
    solver_body *body = at.body;
    if (body->dynamic) {
        const gz_vec3 gain = gz_scale(impulse, body->inverse_mass), spin = lever_spin(at, impulse);
        narrow(body->velocity, gz_add(widen(body->velocity), gain));
        narrow(body->spin, gz_add(widen(body->spin), spin));
        narrow(body->moved, gz_add_scaled(widen(body->moved), gain, -late));
        narrow(body->turned, gz_add_scaled(widen(body->turned), spin, -late));
    }
}
