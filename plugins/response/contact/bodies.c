/* Penalty contacts on a RigidBody. The rigid solver takes the body's side after the loop has moved
 * the other side, which sees the body as a moving obstacle. Both are implicit. */
#include "manager.h"

#include "dynamics/solver.h"

enum {
    MOST_ITERATIONS = 50 /* In one pass of a substep. */
};

static const double converged = 1e-5; /* The largest change of a force, against the largest. */

static const gz_state *state_of(const gz_world *world, const gz_anchor *anchor) {
    return anchor->state == GZ_NONE ? NULL : gz_state_at(world, anchor->state);
}

static void swap_sides(gz_constraint_row *penalty) {
    const gz_anchor a = penalty->a;
    penalty->a = penalty->b;
    penalty->b = a;
    penalty->normal = gz_neg(penalty->normal);
}

/* The body, on side b, becomes a fixed point where the group's solver will feel it. */
static graze_status push_group(contact_manager *self, gz_constraint_row penalty,
                               const gz_group *group, bool swapped) {
    const gz_world *world = &self->engine->world;
    const gz_state *body = state_of(world, &penalty.b);
    const gz_vec3 point = gz_anchor_position(world, &penalty.b);
    const gz_vec3 arm = gz_sub(point, gz_state_center(body, 0));
    const gz_vec3 velocity = gz_add(gz_load3(body->v), gz_cross(gz_load3(body->v + 3), arm));
    penalty.b = (gz_anchor){GZ_NONE, 1, .weights = {0}};
    penalty.b.local = gz_add_scaled(point, velocity, group->ode_solver->force_lead);
    penalty.group = group->index;
    if (gz_row_gap(world, &penalty) >= 0) {
        /* The contact holds although that point has drawn back. Turned round, it is the same
         * spring, and acts. */
        penalty.normal = gz_neg(penalty.normal);
        penalty.rest = -penalty.rest;
    }
    if (gz_is_dynamic_body(body)) {
        penalty.contact = GZ_NONE; /* Its force is measured on the body. */
    } else if (swapped) {
        swap_sides(&penalty);
    }
    GZ_NEED(gz_array_push(gz_penalties_of(self->engine), penalty));
    return GRAZE_OK;
}

graze_status add_body_penalty(contact_manager *self, gz_constraint_row penalty) {
    gz_world *world = &self->engine->world;
    const gz_state *second = state_of(world, &penalty.b);
    const bool swapped =
        !second || !second->body || gz_is_dynamic_body(state_of(world, &penalty.a));
    if (swapped) {
        swap_sides(&penalty);
    }
    const gz_state *partner = state_of(world, &penalty.a);
    const gz_group *group = partner ? partner->group : NULL;
    const double gap = gz_row_gap(world, &penalty);
    if (group && gap >= 0) {
        return GRAZE_OK; /* The rigid solver would act ahead of contact, with no reaction. */
    }
    if (moves_body(world, &penalty.b)) {
        const body_penalty added = {penalty, gz_anchor_position(world, &penalty.b), -gap,
                                    .swapped = swapped};
        GZ_NEED(gz_couple(&self->coupling, state_of(world, &penalty.b)));
        GZ_NEED(!gz_is_dynamic_body(partner) || gz_couple(&self->coupling, partner));
        GZ_NEED(gz_array_push(&self->body_penalties, added));
    }
    return group ? push_group(self, penalty, group, swapped) : GRAZE_OK;
}

static contact_manager *manager_of(gz_coupling *coupling) {
    return (contact_manager *)((char *)coupling - offsetof(contact_manager, coupling));
}

/* Any side but a dynamic body has been moved already, or keeps its velocity. */
static gz_vec3 side_velocity(const contact_manager *self, const gz_anchor *anchor, gz_vec3 at) {
    const gz_world *world = &self->engine->world;
    const gz_coupled_body *body = gz_coupled(&self->coupling, anchor->state);
    return body ? gz_add(body->velocity, gz_cross(body->spin, gz_sub(at, body->center)))
                : gz_anchor_motion(world, anchor, world->v);
}

static double side_compliance(const gz_coupled_body *body, const body_penalty *penalty) {
    if (!body) {
        return 0;
    }
    const gz_vec3 lever = gz_cross(gz_sub(penalty->position, body->center), penalty->row.normal);
    return body->inverse_mass + gz_dot(lever, gz_mat3_apply(body->inverse_inertia, lever));
}

static void push_side(gz_coupled_body *body, gz_vec3 at, gz_vec3 impulse) {
    if (body) {
        const gz_vec3 turn = gz_cross(gz_sub(at, body->center), impulse);
        body->velocity = gz_add_scaled(body->velocity, impulse, body->inverse_mass);
        body->spin = gz_add(body->spin, gz_mat3_apply(body->inverse_inertia, turn));
    }
}

static void apply_force(contact_manager *self, const body_penalty *penalty, double force) {
    const gz_vec3 impulse = gz_scale(penalty->row.normal, force * self->substep);
    push_side(gz_coupled(&self->coupling, penalty->row.a.state), penalty->position,
              gz_neg(impulse));
    push_side(gz_coupled(&self->coupling, penalty->row.b.state), penalty->position, impulse);
}

/* The force is that of the depth which this substep's velocity would leave at the end of the step,
 * so its mean is that of implicit Euler. Returns its change. */
static double solve_penalty(contact_manager *self, body_penalty *penalty) {
    const gz_constraint_row *row = &penalty->row;
    const double dt = self->engine->world.dt, k = row->stiffness;
    const gz_vec3 parting = gz_sub(side_velocity(self, &row->b, penalty->position),
                                   side_velocity(self, &row->a, penalty->position));
    const double depth = penalty->depth - dt * gz_dot(row->normal, parting);
    const double compliance = side_compliance(gz_coupled(&self->coupling, row->a.state), penalty) +
                              side_compliance(gz_coupled(&self->coupling, row->b.state), penalty);
    const double change = gz_max(
        (k * depth - penalty->force) / (1 + k * dt * self->substep * compliance), -penalty->force);
    penalty->force += change;
    apply_force(self, penalty, change);
    return fabs(change);
}

static void start(gz_coupling *coupling, double time, double h) {
    contact_manager *self = manager_of(coupling);
    self->substep = h;
    for (size_t i = 0; i < self->body_penalties.count; i++) {
        body_penalty *penalty = &self->body_penalties.items[i];
        const double accepted = time > self->since ? penalty->pending : 0;
        penalty->settled = time > 0 ? penalty->settled + accepted : 0;
        penalty->pending = 0;
        apply_force(self, penalty, penalty->force);
    }
    self->since = time;
}

static void solve(gz_coupling *coupling) {
    contact_manager *self = manager_of(coupling);
    for (int iteration = 0; iteration < MOST_ITERATIONS; iteration++) {
        double change = 0, largest = 0;
        for (size_t i = 0; i < self->body_penalties.count; i++) {
            change = gz_max(change, solve_penalty(self, &self->body_penalties.items[i]));
            largest = gz_max(largest, self->body_penalties.items[i].force);
        }
        if (change <= converged * largest) {
            break;
        }
    }
}

static void end_substep(gz_coupling *coupling) {
    contact_manager *self = manager_of(coupling);
    for (size_t i = 0; i < self->body_penalties.count; i++) {
        body_penalty *penalty = &self->body_penalties.items[i];
        penalty->pending += penalty->force * self->substep / self->engine->world.dt;
    }
}

gz_coupling penalty_coupling(void) {
    return (gz_coupling){start, solve, end_substep, .restless = true};
}

void measure_body_penalties(const contact_manager *self) {
    for (size_t i = 0; i < self->body_penalties.count; i++) {
        const body_penalty *penalty = &self->body_penalties.items[i];
        const double size = penalty->settled + penalty->pending;
        if (penalty->row.contact != GZ_NONE) {
            gz_vec3 *force = &self->engine->world.found.forces.items[penalty->row.contact];
            *force = gz_add_scaled(*force, penalty->row.normal, penalty->swapped ? -size : size);
        }
    }
}
