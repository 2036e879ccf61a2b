#include "coupled.h"

#include "block.h"

enum {
    /* An impact, or a load on a light sheet, may take this many. A warm start mostly needs one. */
    SWEEPS_IN_A_PASS = 300,
    SWEEPS_IN_A_STEP = 400,
};

/* The speed by which a row may be out: shares of what gravity adds in a step, and of the fastest
 * approach. What is left is not lost, as the next pass and the next step go on from it. */
static const double share_of_gravity = 1e-3, share_of_approach = 1e-4;
/* A long step on a small object would allow too much, so in a step it is at most this of its size.
 */
static const double share_of_size = 3e-5;

/* What a velocity is multiplied by in a violation. */
static double violation_unit(const coupled_problem *self) {
    return self->set.on_velocities ? 1 : self->set.world->dt;
}

static double *motion_of(const coupled_problem *self, const gz_state *state, uint32_t turning) {
    return self->problem.motion + self->problem.place_of.items[gz_slot(state, 0) + turning];
}

/* A violation holds a body's velocity at the start of the step, so its motion is the change. */
static void load_velocities(coupled_problem *self) {
    const double unit = violation_unit(self);
    for (size_t i = 0; i < self->coupling.bodies.count; i++) {
        const gz_coupled_body *body = &self->coupling.bodies.items[i];
        const gz_state *state = gz_state_at(self->set.world, body->state);
        const gz_vec3 *first = self->first_velocities + 2 * i;
        gz_store3(motion_of(self, state, 0), gz_scale(gz_sub(body->velocity, first[0]), unit));
        gz_store3(motion_of(self, state, 1), gz_scale(gz_sub(body->spin, first[1]), unit));
    }
}

static void store_velocities(coupled_problem *self) {
    const double rate = 1 / violation_unit(self);
    for (size_t i = 0; i < self->coupling.bodies.count; i++) {
        gz_coupled_body *body = &self->coupling.bodies.items[i];
        const gz_state *state = gz_state_at(self->set.world, body->state);
        const gz_vec3 *first = self->first_velocities + 2 * i;
        body->velocity = gz_add_scaled(first[0], gz_load3(motion_of(self, state, 0)), rate);
        body->spin = gz_add_scaled(first[1], gz_load3(motion_of(self, state, 1)), rate);
    }
}

/* The bodies will yield to a force for this long. */
static void set_substep(coupled_problem *self, double h) {
    problem *posed = &self->problem;
    const double factor = h * violation_unit(self);
    if (factor != posed->bodies.factors.compliance) {
        posed->bodies.factors.compliance = factor;
        for (uint32_t i = 0; i < posed->block_count; i++) {
            posed->blocks[i].assembled &= !posed->blocks[i].on_body;
        }
    }
}

/* Goes on along the last direction, and makes the sweep's change part of the next. */
static void extrapolate(coupled_problem *self, double beta, bool restart) {
    problem *posed = &self->problem;
    const double kept = restart ? 0 : 1;
    for (uint32_t i = 0; i < posed->block_count; i++) {
        solver_block *at = &posed->blocks[i];
        at->impulse += self->impulse_steps[i] * beta;
        self->impulse_steps[i] = (at->impulse - self->last_impulses[i]) * kept;
        at->open = at->law != GZ_BILATERAL && is_zero(at->impulse);
    }
    for (uint32_t i = 0; i < posed->motion_count; i++) {
        posed->motion[i] += self->motion_steps[i] * beta;
        self->motion_steps[i] = (posed->motion[i] - self->last_motion[i]) * kept;
    }
}

/* The nonsmooth nonlinear conjugate gradient (Silcowitz-Hansen, Niebe and Erleben 2010), which
 * carries a load through a light object in far fewer sweeps. The motion is linear in the impulses,
 * so it is extrapolated with them. It ends on a sweep, which leaves every law kept. */
static void iterate(coupled_problem *self, int sweeps) {
    problem *posed = &self->problem;
    double last_squared = 0;
    memset(self->impulse_steps, 0, posed->block_count * sizeof(gz_four));
    memset(self->motion_steps, 0, posed->motion_count * sizeof(double));
    for (int done = 1;; done++) {
        save_impulses(posed, self->last_impulses);
        memcpy(self->last_motion, posed->motion, posed->motion_count * sizeof(double));
        const double error = GZ_KERNEL_FOR(posed->engine->runtime.simd, sweep)(posed);
        double squared = 0, acting = 0;
        for (uint32_t i = 0; i < posed->block_count; i++) {
            const solver_block *at = &posed->blocks[i];
            const gz_four change = at->impulse - self->last_impulses[i];
            squared += at->assembled ? four_dot(change, change) * at->delassus[0][0] : 0;
            acting += !at->open;
        }
        if (!(error > self->tolerance * acting) || done == sweeps || posed->status) {
            return;
        }
        const bool restart = done > 1 && !(squared < last_squared);
        extrapolate(self, done > 1 && !restart ? squared / last_squared : 0, restart);
        last_squared = squared;
    }
}

static void push_bodies(problem *posed, solver_block *at) {
    if (!at->on_body || is_zero(at->impulse) || !(at->assembled || assemble_block(posed, at))) {
        return;
    }
    for (uint32_t i = at->first_link; i < at->first_link + at->uncoupled_count; i++) {
        if (posed->terms[posed->link_terms[i]].slot >= posed->deformable_slots) {
            *(gz_four *)(posed->motion + posed->places[i]) +=
                combine(posed->links[i].response, at->impulse[0], at->impulse[1], at->impulse[2]);
        }
    }
}

static void start(gz_coupling *coupling, double time, double h) {
    coupled_problem *self = (coupled_problem *)coupling;
    problem *posed = &self->problem;
    set_substep(self, h);
    load_velocities(self);
    for (uint32_t i = 0; i < posed->block_count; i++) {
        self->settled[i] += time > self->since ? self->pending[i] : (gz_four){0};
        self->settled[i] = time > 0 ? self->settled[i] : (gz_four){0};
        self->pending[i] = (gz_four){0};
        push_bodies(posed, &posed->blocks[i]);
    }
    store_velocities(self);
    self->since = time;
    self->share = h / self->set.world->dt;
    self->started = true;
}

static void solve(gz_coupling *coupling) {
    coupled_problem *self = (coupled_problem *)coupling;
    load_velocities(self);
    iterate(self, SWEEPS_IN_A_PASS);
    store_velocities(self);
}

static void end_substep(gz_coupling *coupling) {
    coupled_problem *self = (coupled_problem *)coupling;
    for (uint32_t i = 0; i < self->problem.block_count; i++) {
        self->pending[i] += self->problem.blocks[i].impulse * self->share;
    }
}

void init_coupled(coupled_problem *self, gz_engine *engine) {
    self->coupling = (gz_coupling){.start = start, .solve = solve, .end_substep = end_substep};
    self->problem.engine = engine;
    self->problem.coupling = &self->coupling;
    self->set.world = &engine->world;
}

graze_status prepare_coupled(coupled_problem *self, bool on_velocities, bool built) {
    gz_engine *engine = self->problem.engine;
    GZ_NEED((self->change = gz_new_vector(engine)) && (self->spare = gz_new_vector(engine)));
    self->set.on_velocities = on_velocities;
    return find_compliances(&self->problem, on_velocities, built);
}

void free_coupled(coupled_problem *self) {
    gz_array_free(&self->set.blocks);
    gz_array_free(&self->set.terms);
    free_problem(&self->problem);
    gz_coupling_free(&self->coupling);
    gz_free(self->memory.memory);
}

graze_status pose_coupled(coupled_problem *self, double regularization) {
    problem *posed = &self->problem;
    const gz_constraint_set *set = &self->set;
    for (size_t i = 0; i < set->terms.count; i++) {
        const uint32_t slot = set->terms.items[i].slot;
        GZ_NEED(slot < posed->deformable_slots ||
                gz_couple(&self->coupling, gz_state_at(set->world, body_in_slot(posed, slot))));
    }
    self->started = self->held = false;
    read_projections(posed, self->spare);
    return pose_problem(posed, &self->set, regularization);
}

static graze_status reserve_memory(coupled_problem *self) {
    const size_t blocks = self->problem.block_count, motion = self->problem.motion_count;
    const size_t bodies = self->coupling.bodies.count;
    self->settled =
        reserve_scratch(&self->memory, 4 * blocks * sizeof(gz_four) + 2 * motion * sizeof(double) +
                                           2 * bodies * sizeof(gz_vec3));
    GZ_NEED(self->settled);
    memset(self->settled, 0, 2 * blocks * sizeof(gz_four));
    self->pending = self->settled + blocks;
    self->last_impulses = self->pending + blocks;
    self->impulse_steps = self->last_impulses + blocks;
    self->last_motion = (double *)(self->impulse_steps + blocks);
    self->motion_steps = self->last_motion + motion;
    self->first_velocities = (gz_vec3 *)(self->motion_steps + motion);
    for (size_t i = 0; i < bodies; i++) {
        const double *v = gz_state_at(self->set.world, self->coupling.bodies.items[i].state)->v;
        self->first_velocities[2 * i] = gz_load3(v);
        self->first_velocities[2 * i + 1] = gz_load3(v + 3);
    }
    return GRAZE_OK;
}

/* While the bodies do not yield, a block's normal step is the mass behind it. */
static void add_load(coupled_problem *self, const solver_block *at) {
    const problem *posed = &self->problem;
    const double mass =
        at->normal_step * at->source->to_newtons * self->set.world->dt * violation_unit(self);
    for (uint32_t i = at->first_link; i < at->first_link + at->uncoupled_count; i++) {
        const uint32_t slot = posed->terms[posed->link_terms[i]].slot;
        if (slot >= posed->deformable_slots && (slot - posed->deformable_slots) % 2 == 0) {
            gz_coupled(&self->coupling, body_in_slot(posed, slot))->load += mass;
        }
    }
}

graze_status guess_coupled(coupled_problem *self, double size) {
    problem *posed = &self->problem;
    const gz_world *world = self->set.world;
    GZ_TRY(reserve_memory(self));
    posed->bodies.factors.compliance = posed->least_compliance = 0;
    posed->measure = BY_BLOCKS;
    double approach = 0;
    for (solver_block *at = posed->blocks; at < posed->blocks + posed->block_count; at++) {
        const gz_four guess = to_four(at->source->impulse);
        approach = gz_max(approach, -at->free[0]);
        if (at->on_body) {
            at->source->to_newtons = newtons_per_impulse(posed, at->source);
        }
        if ((!is_zero(guess) || at->free[0] < 0) && assemble_block(posed, at)) {
            set_impulse(posed, at, guess);
            at->open &= is_zero(guess);
            add_load(self, at);
        }
    }
    const double speed = gz_min(share_of_gravity * gz_length(world->gravity) * world->dt,
                                share_of_size * size / world->dt);
    self->tolerance = share_of_approach * approach + speed * violation_unit(self);
    return posed->status;
}

void solve_with_bodies_held(coupled_problem *self) {
    for (size_t i = 0; i < self->coupling.bodies.count; i++) {
        gz_coupled_body *body = &self->coupling.bodies.items[i];
        body->velocity = body->spin = gz_v3(0, 0, 0);
    }
    set_substep(self, 0);
    load_velocities(self);
    iterate(self, SWEEPS_IN_A_STEP);
    for (uint32_t i = 0; i < self->problem.block_count; i++) {
        self->problem.blocks[i].source->impulse = to_vec3(self->problem.blocks[i].impulse);
    }
    self->held = true;
}

graze_status conclude_coupled(coupled_problem *self) {
    if (!self->started && !self->held) {
        solve_with_bodies_held(self);
    }
    for (uint32_t i = 0; self->started && i < self->problem.block_count; i++) {
        self->problem.blocks[i].source->impulse = to_vec3(self->settled[i] + self->pending[i]);
    }
    return self->problem.status;
}
