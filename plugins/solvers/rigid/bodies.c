/* Between the world's states and the solver's bodies. */
#include "free_motion.h"

/* Below this turn in an interval, the path of the spin within it does not matter: in a small
 * island, and in a large one. */
static const double slight_turn = 0.01, slight_turn_in_heap = 0.05;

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

/* A motor may spin a gear up within an interval, which is then far too long: teeth that would
 * pass each other lock. The gear outruns its look-ahead, and the next try knows its spin by that.
 */
static void heed_outrun(const solver *self, uint32_t index, body_outlook *outlook) {
    const body_notes *notes = &self->notes[index];
    const island_pace *pace = pace_of(self, index);
    const bool retried = self->now == &self->whole ? self->attempts > 1 : pace->tries > 0;
    const uint32_t model = state_of(self, index)->body->first_model;
    if (retried && notes->spin_radius > 0 &&
        (notes->compound || !self->colliders.items[model].convex)) {
        const double rim =
            notes->look_ahead / pace->planned - gz_length(from_floats(outlook->velocity));
        outlook->rim = (float)gz_max(outlook->rim, rim);
        outlook->spin = outlook->rim / notes->spin_radius;
    }
}

static void load_body(solver *self, uint32_t index) {
    const gz_state *state = state_of(self, index);
    const body_notes *notes = &self->notes[index];
    const gz_pose pose = gz_body_pose(state);
    const gz_vec3 velocity = gz_load3(state->v), spin = gz_load3(state->v + 3);
    solver_body *body = &self->bodies[index];
    body_outlook *outlook = &self->outlooks[index];
    *body = (solver_body){0};
    *outlook = (body_outlook){.spin = notes->spin_radius > 0 ? (float)gz_length(spin) : 0};
    outlook->rim = outlook->spin * notes->spin_radius;
    to_floats(outlook->velocity, velocity);
    to_floats(body->velocity, velocity);
    to_floats(body->spin, spin);
    for (int k = 0; k < 3; k++) { /* The kernels need zeros to have no sign. */
        body->velocity[k] += 0.0F;
        body->spin[k] += 0.0F;
    }
    self->centers[index] = pose.position;
    if (is_dynamic(self, index)) {
        const gz_vec3 pull = acceleration_of(self, state);
        to_floats(outlook->pull, notes->pressed ? gz_sub(pull, *state->gravity) : pull);
        if (self->world->applied) {
            const double gain = gz_length(applied_turning(self, state)) * self->world->dt;
            outlook->spin += notes->spin_radius > 0 && !notes->pressed ? (float)gain : 0;
            outlook->rim = outlook->spin * notes->spin_radius;
        }
        if (notes->jointed) {
            heed_outrun(self, index, outlook);
        }
        body->dynamic = true;
        body->inverse_mass = notes->inverse_mass;
        load_inertia(body, state->body->moments, pose.rotation);
        self->islands[index].colours = self->islands[index].bounce_round = 0;
    }
}

__attribute__((flatten)) static void load_range(solver *self, const void *context, size_t first,
                                                size_t end) {
    const uint32_t *listed = context;
    for (size_t i = first; i < end; i++) {
        load_body(self, listed[i]);
    }
}

void load_bodies(solver *self) {
    const interval *now = self->now;
    for_ranges(self, 0, now->moving.count, BODY_GRAIN, load_range, now->moving.items);
    for_ranges(self, 0, now->kinematic.count, BODY_GRAIN, load_range, now->kinematic.items);
}

static inline bool tumbles(const solver *self, uint32_t body, double seconds) {
    const gz_state *state = state_of(self, body);
    const gz_vec3 moments = state->body->moments;
    const double slight =
        pace_of(self, body)->bodies <= SMALL_ISLAND ? slight_turn : slight_turn_in_heap;
    return (moments.x != moments.y || moments.y != moments.z) &&
           gz_length_squared(gz_load3(state->v + 3)) * seconds * seconds >= slight * slight;
}

/* A substep adds all its gain and then moves, so a wobble would run half a substep ahead of the
 * body's turn, and its contacts would be pushed for nothing. The substeps start this far behind. */
static gz_vec3 wobble_lag(const solver *self, uint32_t body) {
    return gz_scale(wobble_of(state_of(self, body)), self->notes[body].substep / 2);
}

static void drive_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        const uint32_t body = self->now->members.items[i];
        if (self->notes[body].jointed) { /* The joints add its forces. */
            self->drives[body] = (body_drive){0};
            continue;
        }
        const gz_state *state = state_of(self, body);
        const double substeps = substeps_of(self, self->notes[body].level), share = 1 / substeps;
        const double span = pace_of(self, body)->span;
        free_motion free;
        if (!coast_slowly(self, state, span, &free)) {
            free = move_freely(self, state, span);
            if (is_followed_closely(self, body) && tumbles(self, body, span)) {
                to_floats(self->bodies[body].spin,
                          gz_sub(gz_load3(state->v + 3), wobble_lag(self, body)));
            }
        }
        float *gain = self->drives[body].gain;
        to_floats(gain, gz_scale(gz_sub(free.velocity, gz_load3(state->v)), share));
        to_floats(gain + 3, gz_scale(gz_sub(free.spin, gz_load3(state->v + 3)), share));
    }
}

void load_drives(solver *self) {
    for_ranges(self, 0, self->now->members.count, BODY_GRAIN, drive_range, NULL);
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

static void move_free(const solver *self, const gz_state *state, double seconds) {
    const free_motion end = move_freely(self, state, seconds);
    displace(state, gz_scale(gz_lerp(gz_load3(state->v), end.velocity, 0.5), seconds), end.turn);
    gz_store3(state->v, end.velocity);
    gz_store3(state->v + 3, end.spin);
}

static double twice_spin_energy(gz_vec3 moments, gz_quat axes, gz_vec3 spin) {
    const gz_vec3 own = gz_unrotate(axes, spin);
    return gz_dot(own, gz_mul_each(moments, own));
}

static gz_vec3 momentum_of(gz_vec3 moments, gz_quat axes, gz_vec3 spin) {
    return gz_rotate(axes, gz_mul_each(moments, gz_unrotate(axes, spin)));
}

/* The substeps kept the inertia of the interval's start, and the free motion knew nothing of how
 * the contacts turn the body. So the spin is taken from the angular momentum, which both got right.
 */
static gz_vec3 spin_by_momentum(const gz_state *state, const free_motion *free, gz_quat turn,
                                gz_vec3 spin) {
    const gz_vec3 moments = state->body->moments;
    const gz_quat axes = gz_body_pose(state).rotation;
    const gz_quat free_axes = gz_quat_unit(gz_quat_mul(free->turn, axes));
    const gz_quat after = gz_quat_unit(gz_quat_mul(turn, axes));
    const gz_vec3 own =
        gz_unrotate(after, gz_add(momentum_of(moments, free_axes, free->spin),
                                  momentum_of(moments, axes, gz_sub(spin, free->spin))));
    return gz_rotate(after, divide_each(own, moments));
}

/* A blow or a shift that turns a gyroscope changes its energy by far more than the work that the
 * substeps did. This is the part of the spin `found` that their own `spin` pays for. */
static double share_paid(const gz_state *state, const free_motion *free, gz_quat turn, gz_vec3 spin,
                         gz_vec3 found) {
    const gz_vec3 moments = state->body->moments;
    const gz_quat axes = gz_body_pose(state).rotation;
    const gz_vec3 impulse = gz_mul_each(moments, gz_unrotate(axes, gz_sub(spin, free->spin)));
    const double due =
        twice_spin_energy(moments, gz_quat_unit(gz_quat_mul(free->turn, axes)), free->spin) +
        gz_dot(impulse, gz_unrotate(axes, gz_add(gz_load3(state->v + 3), spin)));
    const double had = twice_spin_energy(moments, gz_quat_unit(gz_quat_mul(turn, axes)), found);
    return had > due && due > 0 ? sqrt(due / had) : 1;
}

/* The substeps sum the spin as if it kept its axis. For a fast tumble, that sum gives only what
 * the contacts changed, and the free turn gives the rest. */
static void move_solved(const solver *self, uint32_t index, double seconds) {
    const gz_state *state = state_of(self, index);
    const solver_body *solved = &self->bodies[index];
    const double substeps = substeps_of(self, self->notes[index].level);
    const gz_vec3 turned = gz_scale(from_floats(solved->turned), seconds / substeps);
    gz_vec3 spin = from_floats(solved->spin);
    gz_quat turn;
    if (tumbles(self, index, seconds)) {
        const island_pace *pace = pace_of(self, index);
        const bool closely = is_followed_closely(self, index);
        const gz_vec3 lag = closely ? wobble_lag(self, index) : gz_v3(0, 0, 0);
        const free_motion end = move_freely(self, state, seconds);
        const gz_vec3 mean =
            gz_sub(gz_lerp(gz_load3(state->v + 3), end.spin, (substeps + 1) / (2 * substeps)), lag);
        turn = gz_quat_mul(turn_by(gz_add_scaled(turned, mean, -seconds)), end.turn);
        spin = gz_add(spin, lag);
        if (closely) {
            const gz_vec3 found = spin_by_momentum(state, &end, turn, spin);
            const bool sudden = pace->struck || pace->jammed;
            spin = gz_scale(found, sudden ? share_paid(state, &end, turn, spin, found) : 1);
        }
    } else {
        turn = turn_by(turned);
    }
    displace(state, gz_scale(from_floats(solved->moved), seconds / substeps), turn);
    gz_store3(state->v, from_floats(solved->velocity));
    gz_store3(state->v + 3, spin);
}

void move_body(const solver *self, uint32_t body, double seconds) {
    const gz_state *state = state_of(self, body);
    if (!is_dynamic(self, body)) {
        displace(state, gz_scale(gz_load3(state->v), seconds),
                 turn_by(gz_scale(gz_load3(state->v + 3), seconds)));
    } else if (self->notes[body].jointed) {
        move_link(self, body);
    } else if (self->notes[body].solved) {
        move_solved(self, body, seconds);
    } else {
        move_free(self, state, seconds);
    }
}

static void store_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        const uint32_t body = self->active[i];
        gz_state *state = state_of(self, body);
        const body_notes *notes = &self->notes[body];
        self->islands[body].active = false;
        if (!state->body || state->asleep || notes->divided) {
            continue;
        }
        if (notes->motion == GZ_DYNAMIC) {
            const gz_pose before = gz_load_pose(state->x);
            move_body(self, body, self->world->dt);
            track_rest(self, body, before);
        } else if (notes->motion == GZ_KINEMATIC && has_velocity(state)) {
            move_body(self, body, self->world->dt);
        } else {
            state->asleep = true;
        }
    }
}

void store_bodies(solver *self) {
    for_ranges(self, 0, self->active_count, BODY_GRAIN, store_range, NULL);
}
