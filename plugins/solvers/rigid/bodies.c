/* Between the world's states and the solver's bodies. */
#include "free_motion.h"

/* A body this slow counts as resting; less for one with a radius under `small_radius`. */
static const double resting_speed = 0.03, small_radius = 0.1;
/* Below this turn in a step, the path of the spin within the step does not matter. */
static const double slight_turn = 0.05;
/* However far it turns, no point moves by more than twice its radius. */
static const double longest_chord = 2;
/* Of a body's thickness: if its spin moves a point by less, its path counts as straight. */
static const double straight_enough = 0.5;

void set_speculative(solver *self, uint32_t body, double distance) {
    const gz_state *state = state_of(self, body);
    const float rounded = self->notes[body].speculative = (float)distance;
    for (uint32_t i = state->body->first_model; i < state->body->model_end; i++) {
        if (self->colliders.items[i].body == body) {
            gz_model_at(self->world, i)->speculative = rounded;
        }
    }
}

static double foreseen_travel(const solver *self, uint32_t body) {
    const gz_world *world = self->world;
    const gz_state *state = state_of(self, body);
    gz_vec3 velocity = gz_load3(state->v);
    double speed_squared = gz_length_squared(velocity);
    if (is_dynamic(self, body)) {
        velocity = gz_add_scaled(velocity, acceleration_of(self, state), world->dt);
        speed_squared = gz_max(speed_squared, gz_length_squared(velocity));
    }
    const double angle = gz_min(gz_length(gz_load3(state->v + 3)) * world->dt, longest_chord);
    return sqrt(speed_squared) * world->dt + angle * self->notes[body].spin_radius;
}

static bool has_velocity(const gz_state *state) {
    return gz_length_squared(gz_load3(state->v)) + gz_length_squared(gz_load3(state->v + 3)) > 0;
}

static bool is_pushed(const gz_world *world, const gz_state *state) {
    bool pushed = false;
    for (size_t i = 0; i < 6 && world->applied; i++) {
        pushed |= world->applied[state->offset + i] != 0;
    }
    return pushed;
}

void predict_path(solver *self, uint32_t body) {
    const double *v = state_of(self, body)->v, dt = self->world->dt;
    body_notes *notes = &self->notes[body];
    const double turning = notes->spin_radius * dt, limit = straight_enough * notes->thickness;
    const bool moves = notes->motion != GZ_STATIC;
    self->travels[body] = moves ? gz_scale(gz_load3(v), dt) : gz_v3(0, 0, 0);
    notes->tumbles =
        moves && !(gz_length_squared(gz_load3(v + 3)) * turning * turning <= limit * limit);
}

static void predict_body(solver *self, uint32_t body, const gz_state *state) {
    body_notes *notes = &self->notes[body];
    const bool awake = !state->asleep, dynamic = is_dynamic(self, body);
    notes->disturbed = awake && (notes->slept || !dynamic || is_pushed(self->world, state));
    notes->slept = !awake || (notes->slept && dynamic);
    notes->steps_asleep = awake ? 0 : notes->steps_asleep + 1;
    double distance = 0;
    if (self->impulses && self->stage.continuous && awake && notes->motion != GZ_STATIC) {
        /* The alarm distance covers a slow body, whose box then need not change. */
        const double covered = self->engine->intersection->alarm_distance / 4;
        distance = gz_max(foreseen_travel(self, body) - covered, 0);
    }
    set_speculative(self, body, distance);
    predict_path(self, body);
}

static void predict_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    bool any_active = false;
    for (uint32_t body = (uint32_t)first; body < end; body++) {
        const gz_state *state = state_of(self, body);
        const body_notes *notes = &self->notes[body];
        if (state->body && (!state->asleep || notes->steps_asleep < DORMANT)) {
            predict_body(self, body, state);
        }
        if (notes->steps_asleep < DORMANT) {
            bool *active = &self->islands[self->islands[body].parent].active;
            if (!__atomic_load_n(active, __ATOMIC_RELAXED)) {
                __atomic_store_n(active, true, __ATOMIC_RELAXED);
            }
            any_active = true;
        }
    }
    if (any_active) {
        atomic_store_explicit(&self->any_active, true, memory_order_relaxed);
    }
}

void predict_bodies(solver *self) {
    self->any_active = false;
    for_ranges(self, GROUND + 1, self->body_count, BODY_GRAIN, predict_range, NULL);
}

static void load_inertia(solver_body *body, gz_vec3 moments, gz_quat axes) {
    const gz_mat3 turn = gz_quat_matrix(axes);
    const gz_vec3 inverse = {1 / moments.x, 1 / moments.y, 1 / moments.z};
    const gz_vec3 x = gz_mul_each(turn.row[0], inverse), y = gz_mul_each(turn.row[1], inverse);
    body->xx = (float)gz_dot(x, turn.row[0]);
    body->xy = (float)gz_dot(x, turn.row[1]);
    body->xz = (float)gz_dot(x, turn.row[2]);
    body->yy = (float)gz_dot(y, turn.row[1]);
    body->yz = (float)gz_dot(y, turn.row[2]);
    body->zz = (float)gz_dot(gz_mul_each(turn.row[2], inverse), turn.row[2]);
}

static void load_body(solver *self, uint32_t index) {
    const gz_state *state = state_of(self, index);
    const gz_pose pose = gz_body_pose(state);
    const gz_vec3 velocity = gz_load3(state->v), spin = gz_load3(state->v + 3);
    solver_body *body = &self->bodies[index];
    *body = (solver_body){0};
    to_floats(body->velocity, velocity);
    to_floats(body->spin, spin);
    self->centers[index] = pose.position;
    if (is_dynamic(self, index)) {
        const free_motion end = move_freely(self, state, pose.rotation);
        const double rate = 1 / self->world->dt;
        to_floats(self->drives[index].acceleration, gz_scale(gz_sub(end.velocity, velocity), rate));
        to_floats(self->drives[index].acceleration + 3, gz_scale(gz_sub(end.spin, spin), rate));
        body->dynamic = true;
        body->inverse_mass = 1 / self->notes[index].mass;
        load_inertia(body, state->body->moments, pose.rotation);
    }
}

static void load_range(solver *self, const void *context, size_t first, size_t end) {
    const uint32_t *listed = context;
    for (size_t i = first; i < end; i++) {
        load_body(self, listed[i]);
    }
}

void load_bodies(solver *self) {
    for_ranges(self, 0, self->member_count, BODY_GRAIN, load_range, self->members);
    for_ranges(self, 0, self->kinematic_count, BODY_GRAIN, load_range, self->kinematic);
}

/* Moves the centre of mass, and turns the body about it. */
static void displace(const gz_state *state, gz_vec3 moved, gz_quat turn) {
    gz_pose frame = gz_load_pose(state->x);
    const gz_quat before = frame.rotation;
    frame.rotation = gz_quat_unit(gz_quat_mul(turn, before));
    if (state->body->principal) {
        const gz_vec3 center = state->body->principal->position;
        moved = gz_add(moved, gz_sub(gz_rotate(before, center), gz_rotate(frame.rotation, center)));
    }
    frame.position = gz_add(frame.position, moved);
    gz_store_pose(state->x, frame);
}

static void store_free(const solver *self, const gz_state *state) {
    const free_motion end = move_freely(self, state, gz_body_pose(state).rotation);
    const gz_vec3 mean = gz_lerp(gz_load3(state->v), end.velocity, 0.5);
    displace(state, gz_scale(mean, self->world->dt), end.turn);
    gz_store3(state->v, end.velocity);
    gz_store3(state->v + 3, end.spin);
}

/* The substeps sum the spin as if it kept its axis. For a fast tumble, that sum gives only what
 * the contacts changed, and the free turn gives the rest. */
static gz_quat solved_turn(const solver *self, uint32_t index) {
    const gz_state *state = state_of(self, index);
    const gz_vec3 spin = gz_load3(state->v + 3), turned = from_floats(self->bodies[index].turned);
    const gz_vec3 moments = state->body->moments;
    const double dt = self->world->dt;
    if ((moments.x == moments.y && moments.y == moments.z) ||
        gz_length_squared(spin) * dt * dt < slight_turn * slight_turn) {
        return turn_by(turned);
    }
    const free_motion end = move_freely(self, state, gz_body_pose(state).rotation);
    const double substeps = substeps_of(self, self->notes[index].level);
    const gz_vec3 summed = gz_scale(gz_lerp(spin, end.spin, (substeps + 1) / (2 * substeps)), dt);
    return gz_quat_mul(turn_by(gz_sub(turned, summed)), end.turn);
}

static void store_solved(const solver *self, uint32_t index) {
    const gz_state *state = state_of(self, index);
    const solver_body *body = &self->bodies[index];
    displace(state, from_floats(body->moved), solved_turn(self, index));
    gz_store3(state->v, from_floats(body->velocity));
    gz_store3(state->v + 3, from_floats(body->spin));
}

/* A body that no contact holds rests only at zero speed: a slow drift must go on. */
static bool is_resting(const body_notes *notes, const gz_state *state) {
    const double speed =
        gz_length(gz_load3(state->v)) + gz_length(gz_load3(state->v + 3)) * notes->radius;
    return notes->pressed ? speed < resting_speed * gz_min(notes->radius / small_radius, 1)
                          : !has_velocity(state);
}

static void store_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    const double dt = self->world->dt;
    for (size_t i = first; i < end; i++) {
        const uint32_t body = self->active[i];
        gz_state *state = state_of(self, body);
        body_notes *notes = &self->notes[body];
        self->islands[body].active = false;
        if (!state->body || state->asleep) {
            continue;
        }
        if (notes->motion == GZ_DYNAMIC) {
            if (notes->solved) {
                store_solved(self, body);
            } else {
                store_free(self, state);
            }
            notes->rest_time = is_resting(notes, state) ? notes->rest_time + (float)dt : 0;
        } else if (notes->motion == GZ_KINEMATIC && has_velocity(state)) {
            displace(state, gz_scale(gz_load3(state->v), dt),
                     turn_by(gz_scale(gz_load3(state->v + 3), dt)));
        } else {
            state->asleep = true;
        }
    }
}

void store_bodies(solver *self) {
    for_ranges(self, 0, self->active_count, BODY_GRAIN, store_range, NULL);
}
