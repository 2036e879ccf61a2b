/* The pushes of a penalty response: one step of implicit Euler, solved by Gauss-Seidel. */
#include "levers.h"

enum {
    MOST_ITERATIONS = 200
};

static const double converged = 1e-5; /* The largest change of a force, against the largest. */

static uint32_t body_of(const solver *self, const gz_state *state) {
    return state && state->body ? state->index : self->fixed;
}

/* Of a side that the animation loop has moved already. */
static gz_vec3 given_velocity(const gz_state *state, const gz_push *push) {
    const gz_anchor *anchor = &push->other;
    gz_vec3 velocity = {0, 0, 0};
    if (!state || state->body) {
        return velocity;
    }
    if (state->kind == GZ_RIGID3) {
        const double *v = state->v + 6 * anchor->points[0];
        const gz_vec3 arm = gz_sub(push->position, gz_state_point(state, anchor->points[0]));
        return gz_add(gz_load3(v), gz_cross(gz_load3(v + 3), arm));
    }
    for (size_t i = 0; i < anchor->count; i++) {
        if (anchor->weights[i] != 0) {
            velocity = gz_add_scaled(velocity, gz_load3(state->v + 3 * anchor->points[i]),
                                     anchor->weights[i]);
        }
    }
    return velocity;
}

/* Returns the change of its force. */
static double solve_push(solver *self, gz_push *push) {
    const double dt = self->world->dt, k = push->stiffness;
    const gz_state *partner =
        push->other.state == GZ_NONE ? NULL : gz_state_at(self->world, push->other.state);
    const lever own =
        lever_at(self, body_of(self, gz_state_at(self->world, push->body)), push->position);
    const lever other = lever_at(self, body_of(self, partner), push->position);
    const gz_vec3 n = push->normal;
    const gz_vec3 theirs = gz_add(lever_velocity(other), given_velocity(partner, push));
    const double depth = push->depth - dt * gz_dot(n, gz_sub(lever_velocity(own), theirs));
    const double yielding = k * dt * dt * (lever_compliance(own, n) + lever_compliance(other, n));
    const double change = gz_max((k * depth - push->force) / (1 + yielding), -push->force);
    push->force += change;
    lever_strike(own, gz_scale(n, change * dt), 0);
    lever_strike(other, gz_scale(n, -change * dt), 0);
    return fabs(change);
}

static void settle_pushes(solver *self) {
    gz_push *pushes = self->world->pushes.items;
    const size_t count = self->world->pushes.count;
    for (size_t i = 0; i < count; i++) {
        pushes[i].force = 0;
    }
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        double change = 0, largest = 0;
        for (size_t i = 0; i < count; i++) {
            change = gz_max(change, solve_push(self, &pushes[i]));
            largest = gz_max(largest, pushes[i].force);
        }
        if (change <= converged * largest) {
            break;
        }
    }
}

/* Without a response, bodies fly freely. */
static uint32_t enlist_bodies(solver *self) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < self->fixed; i++) {
        const bool enlisted = is_dynamic(self, i) && self->engine->response;
        self->notes[i].tier = enlisted ? 0 : TIERS;
        if (enlisted) {
            self->members[count++] = i;
        }
    }
    return self->tiers[TIERS - 1].member_end = count;
}

void solve_pushes(solver *self) {
    const uint32_t count = enlist_bodies(self);
    const double dt = self->world->dt;
    load_bodies(self);
    for (uint32_t i = 0; i < count; i++) {
        solver_body *body = &self->bodies[self->members[i]];
        const float *acceleration = self->drives[self->members[i]].acceleration;
        narrow(body->velocity, gz_add_scaled(widen(body->velocity), widen(acceleration), dt));
        narrow(body->spin, gz_add_scaled(widen(body->spin), widen(acceleration + 3), dt));
    }
    settle_pushes(self);
    for (uint32_t i = 0; i < count; i++) {
        solver_body *body = &self->bodies[self->members[i]];
        narrow(body->moved, gz_scale(widen(body->velocity), dt));
        narrow(body->turned, gz_scale(widen(body->spin), dt));
    }
}
