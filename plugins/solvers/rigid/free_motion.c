/* Euler's equations are stepped by the implicit midpoint rule, with the Cayley map for the turn,
 * which keeps both energy and angular momentum (Simo and Wong, 1991). */
#include "free_motion.h"

#include "base/elementary.h"

static const double largest_angle = 0.2; /* Of one midpoint step. */
/* A squared residual, against the squared spin, whose own square is lost in rounding. */
static const double converged = 1e-8;
/* Below this turn, an explicit step of the wobble errs by less than a float's last digits. */
static const double slow_turn = 2e-3;

enum {
    MOST_SPIN_STEPS = 256, /* Eight revolutions in a step. */
    NEWTON_STEPS = 3
};

/* Solves m = start + c (my mz, mz mx, mx my), which is Euler's equations over half a step. */
static gz_vec3 midpoint_spin(gz_vec3 start, gz_vec3 c) {
    gz_vec3 m = start;
    for (int i = 0; i < NEWTON_STEPS; i++) {
        const gz_vec3 products = {m.y * m.z, m.z * m.x, m.x * m.y};
        const gz_vec3 residual = gz_sub(gz_add(start, gz_mul_each(c, products)), m);
        if (gz_length_squared(residual) <= converged * gz_length_squared(m)) {
            return gz_add(m, residual);
        }
        const gz_mat3 slope = {{{1, -c.x * m.z, -c.x * m.y},
                                {-c.y * m.z, 1, -c.y * m.x},
                                {-c.z * m.y, -c.z * m.x, 1}}};
        m = gz_add(m, gz_mat3_apply(gz_mat3_inverse(slope), residual));
    }
    return m;
}

/* In the body's principal axes. Returns the turn, and updates the spin. */
static gz_quat tumble(gz_vec3 moments, gz_vec3 *spin, double dt) {
    const gz_vec3 differences = {moments.y - moments.z, moments.z - moments.x,
                                 moments.x - moments.y};
    const gz_vec3 coupling = divide_each(differences, moments);
    const double speed = gz_length(*spin), wanted = speed * dt / largest_angle;
    if (!(wanted < MOST_SPIN_STEPS)) {
        return turn_by(gz_scale(*spin, dt)); /* Too fast to follow: the wobble is left out. */
    }
    const int steps = (int)wanted + 1;
    /* The Cayley map turns too little, by the cube of the angle; a longer step makes up for it. */
    const double h = dt / steps, half = h / 2 * (1 + h * h * speed * speed / 12);
    gz_quat turn = GZ_QUAT_IDENTITY;
    for (int i = 0; i < steps; i++) {
        const gz_vec3 angle = gz_scale(midpoint_spin(*spin, gz_scale(coupling, half)), half);
        const gz_quat part = gz_quat_unit((gz_quat){angle.x, angle.y, angle.z, 1});
        *spin = divide_each(gz_unrotate(part, gz_mul_each(moments, *spin)), moments);
        turn = gz_quat_mul(turn, part);
    }
    return turn;
}

gz_vec3 acceleration_of(const solver *self, const gz_state *state) {
    const gz_world *world = self->world;
    return world->applied ? gz_add_scaled(*state->gravity, gz_load3(world->applied + state->offset),
                                          1 / state->body->mass)
                          : *state->gravity;
}

gz_vec3 applied_turning(const solver *self, const gz_state *state) {
    const gz_quat axes = gz_body_pose(state).rotation;
    const gz_vec3 torque = gz_unrotate(axes, gz_load3(self->world->applied + state->offset + 3));
    return gz_rotate(axes, divide_each(torque, state->body->moments));
}

gz_vec3 wobble_of(const gz_state *state) {
    const gz_vec3 moments = state->body->moments;
    const gz_quat axes = gz_body_pose(state).rotation;
    const gz_vec3 own = gz_unrotate(axes, gz_load3(state->v + 3));
    return gz_rotate(axes, divide_each(gz_cross(gz_mul_each(moments, own), own), moments));
}

static double decay(double rate, double dt) {
    return rate > 0 ? gz_exp(-rate * dt) : 1;
}

bool coast_slowly(const solver *self, const gz_state *state, double dt, free_motion *end) {
    const gz_body *body = state->body;
    const gz_vec3 moments = body->moments, spin = gz_load3(state->v + 3);
    const bool wobbles = moments.x != moments.y || moments.y != moments.z;
    if (is_pushed(self->world, state) || body->linear_damping > 0 || body->angular_damping > 0 ||
        (wobbles && !(gz_length_squared(spin) * dt * dt < slow_turn * slow_turn))) {
        return false;
    }
    end->velocity = gz_add_scaled(gz_load3(state->v), *state->gravity, dt);
    end->spin = spin;
    if (wobbles) {
        end->spin = gz_add_scaled(spin, wobble_of(state), dt);
    }
    return true;
}

free_motion move_freely(const solver *self, const gz_state *state, double dt) {
    const gz_body *body = state->body;
    const gz_vec3 moments = body->moments, spin = gz_load3(state->v + 3);
    free_motion end = {
        .velocity = gz_add_scaled(gz_scale(gz_load3(state->v), decay(body->linear_damping, dt)),
                                  acceleration_of(self, state), dt),
        .spin = gz_scale(spin, decay(body->angular_damping, dt)),
    };
    if (self->world->applied) {
        end.spin = gz_add_scaled(end.spin, applied_turning(self, state), dt);
    }
    const gz_vec3 mean = gz_lerp(spin, end.spin, 0.5);
    if (moments.x == moments.y && moments.y == moments.z) {
        end.turn = turn_by(gz_scale(mean, dt));
        return end;
    }
    /* Half of the change from torque and damping comes before the tumble, and half after. */
    const gz_quat axes = gz_body_pose(state).rotation;
    gz_vec3 own = gz_unrotate(axes, mean);
    const gz_quat after = gz_quat_mul(axes, tumble(moments, &own, dt));
    end.turn = gz_quat_mul(after, gz_quat_inverse(axes));
    end.spin = gz_add(gz_rotate(gz_quat_unit(after), own), gz_sub(end.spin, mean));
    return end;
}
