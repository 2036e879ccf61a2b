/* One point of one solver body, for the stages that work on a contact at a time. */
#pragma once

#include "solver.h"

typedef struct body_point {
    solver_body *body;
    gz_vec3 arm;
} body_point;

static inline body_point point_of(const solver *self, uint32_t body, gz_vec3 point) {
    return (body_point){&self->bodies[body], gz_sub(point, self->centers[body])};
}

static inline gz_vec3 point_velocity(body_point at) {
    return gz_add(from_floats(at.body->velocity), gz_cross(from_floats(at.body->spin), at.arm));
}

static inline gz_vec3 point_travel(body_point at) {
    return gz_add(from_floats(at.body->moved), gz_cross(from_floats(at.body->turned), at.arm));
}

static inline gz_vec3 point_spin(body_point at, gz_vec3 impulse) {
    const solver_body *b = at.body;
    const gz_mat3 inverse = {{{b->xx, b->xy, b->xz}, {b->xy, b->yy, b->yz}, {b->xz, b->yz, b->zz}}};
    return gz_mat3_apply(inverse, gz_cross(at.arm, impulse));
}

/* The speed that the point gains along a unit direction, from a unit impulse along it. */
static inline double point_compliance(body_point at, gz_vec3 direction) {
    return at.body->inverse_mass + gz_dot(gz_cross(at.arm, direction), point_spin(at, direction));
}

/* An impulse that comes `late` substeps in: the body's path is shifted back by what the new
 * velocity would cover until then. */
static inline void apply_impulse(body_point at, gz_vec3 impulse, double late) {
    solver_body *body = at.body;
    if (body->dynamic) {
        const gz_vec3 gain = gz_scale(impulse, body->inverse_mass), spin = point_spin(at, impulse);
        to_floats(body->velocity, gz_add(from_floats(body->velocity), gain));
        to_floats(body->spin, gz_add(from_floats(body->spin), spin));
        to_floats(body->moved, gz_add_scaled(from_floats(body->moved), gain, -late));
        to_floats(body->turned, gz_add_scaled(from_floats(body->turned), spin, -late));
    }
}

/* Whether it is a link whose tree answers its contacts. */
static inline bool is_in_batch(const solver *self, uint32_t body) {
    return self->joints && self->notes[body].jointed && batched_root_of(self, body) != GROUND;
}

/* The body that stands for its mechanism in a bounce; itself if it is in none. */
static inline uint32_t first_link_of(const solver *self, uint32_t body) {
    return is_in_batch(self, body) ? batched_root_of(self, body) : body;
}

/* joint_impacts.c: the same two where either body may be a link; the former of b against a. */
double jointed_compliance(const solver *self, body_point a, body_point b, gz_vec3 direction);
void apply_jointed_impulse(const solver *self, body_point at, gz_vec3 impulse, double late);
/* A guess at the velocity that a link gains in a substep. */
gz_vec3 link_gain(const solver *self, uint32_t body);
