/* The pushes of a penalty response: one step of implicit Euler, solved by Gauss-Seidel. */
#include "body_point.h"

enum {
    MOST_ITERATIONS = 200
};

static const double converged = 1e-5; /* The largest change of a force, against the largest. */

static body_point side_of(const solver *self, const gz_state *state, gz_vec3 position) {
    return point_of(self, body_of(state && state->body ? state : NULL), position);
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
    const body_point own = side_of(self, gz_state_at(self->world, push->body), push->position);
    const body_point other = side_of(self, partner, push->position);
    const gz_vec3 n = push->normal;
    const gz_vec3 theirs = gz_add(point_velocity(other), given_velocity(partner, push));
    const double depth = push->depth - dt * gz_dot(n, gz_sub(point_velocity(own), theirs));
    const double stiffening = k * dt * dt * (point_compliance(own, n) + point_compliance(other, n));
    const double change = gz_max((k * depth - push->force) / (1 + stiffening), -push->force);
    push->force += change;
    apply_impulse(own, gz_scale(n, change * dt), 0);
    apply_impulse(other, gz_scale(n, -change * dt), 0);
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
static graze_status list_members(solver *self) {
    interval *now = self->now;
    now->moving.count = now->members.count = 0;
    for (uint32_t i = 0; i < self->active_count; i++) {
        const uint32_t body = self->active[i];
        self->notes[body].solved = is_dynamic(self, body) && self->engine->response;
        if (is_dynamic(self, body)) {
            state_of(self, body)->asleep = false; /* An edit may have made it dynamic. */
        }
        GZ_NEED(!self->notes[body].solved ||
                (gz_array_push(&now->moving, body) && gz_array_push(&now->members, body)));
    }
    return GRAZE_OK;
}

graze_status solve_pushes(solver *self) {
    const index_list *members = &self->now->members;
    GZ_TRY(list_members(self));
    load_bodies(self);
    load_drives(self);
    for (size_t i = 0; i < members->count; i++) {
        solver_body *body = &self->bodies[members->items[i]];
        const float *gain = self->drives[members->items[i]].gain;
        to_floats(body->velocity, gz_add(from_floats(body->velocity), from_floats(gain)));
        to_floats(body->spin, gz_add(from_floats(body->spin), from_floats(gain + 3)));
    }
    settle_pushes(self);
    for (size_t i = 0; i < members->count; i++) {
        solver_body *body = &self->bodies[members->items[i]];
        memcpy(body->moved, body->velocity, sizeof body->moved);
        memcpy(body->turned, body->spin, sizeof body->turned);
    }
    return GRAZE_OK;
}
