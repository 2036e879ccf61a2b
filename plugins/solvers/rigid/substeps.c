/* The substeps of each level, as passes over its bodies and its colours. */
#include "kernels.h"

#include "base/elementary.h"

/* A contact's spring, in cycles to a substep, and its damping against the critical. Much stiffer
 * than this, and tall stacks begin to shake. */
static const double cycles_between_bodies = 0.16, cycles_on_ground = 0.25, damping_ratio = 5;

enum {
    BLOCK_GRAIN = 16
};

static softness soften(double cycles, double h) {
    const double omega = 2 * GZ_PI * cycles / h;
    const double damped = 2 * damping_ratio + h * omega, stiff = h * omega * damped;
    return (softness){(float)(omega / damped), (float)(stiff / (1 + stiff)),
                      (float)(1 / (1 + stiff))};
}

static substep substep_of(const solver *self, uint32_t level) {
    const double h = self->world->dt / substeps_of(self, level);
    return (substep){(float)h, soften(cycles_between_bodies, h), soften(cycles_on_ground, h)};
}

static void for_colours(solver *self, const substep_level *own, range_job *job,
                        const substep *step) {
    for (uint32_t colour = 0; colour < COLOURS; colour++) {
        const uint32_t first = own->first_block[colour], end = own->first_block[colour + 1];
        if (first == end) {
            return; /* A colour is used only if every lower one is. */
        }
        for_ranges(self, first, end, BLOCK_GRAIN, job, step);
    }
    job(self, step, own->first_block[COLOURS], own->first_block[COLOURS + 1]);
}

static void accelerate_first(solver *self, const void *context, size_t first, size_t end) {
    const float h = ((const substep *)context)->h;
    for (size_t i = first; i < end; i++) {
        solver_body *body = &self->bodies[self->members[i]];
        body_drive *drive = &self->drives[self->members[i]];
        for (int k = 0; k < 3; k++) {
            drive->unconstrained[k] = body->velocity[k] += h * drive->acceleration[k];
            drive->unconstrained[3 + k] = body->spin[k] += h * drive->acceleration[3 + k];
        }
    }
}

/* Arms and normals stay fixed over a step, so applying the last substep's impulses again changes a
 * body exactly as they did then. That warm start needs no pass over the contacts. */
static inline void restart(float *restrict velocity, float *restrict unconstrained,
                           const float *restrict acceleration, float h) {
    for (int k = 0; k < 3; k++) {
        const float by_contacts = velocity[k] - unconstrained[k];
        unconstrained[k] = velocity[k] + h * acceleration[k];
        velocity[k] = unconstrained[k] + by_contacts;
    }
}

static void accelerate_again(solver *self, const void *context, size_t first, size_t end) {
    const float h = ((const substep *)context)->h;
    for (size_t i = first; i < end; i++) {
        solver_body *body = &self->bodies[self->members[i]];
        body_drive *drive = &self->drives[self->members[i]];
        restart(body->velocity, drive->unconstrained, drive->acceleration, h);
        restart(body->spin, drive->unconstrained + 3, drive->acceleration + 3, h);
    }
}

static void move_members(solver *self, const void *context, size_t first, size_t end) {
    const float h = ((const substep *)context)->h;
    for (size_t i = first; i < end; i++) {
        solver_body *body = &self->bodies[self->members[i]];
        for (int k = 0; k < 3; k++) {
            body->moved[k] += h * body->velocity[k];
            body->turned[k] += h * body->spin[k];
        }
    }
}

static void place_kinematic(solver *self, float time) {
    for (size_t i = 0; i < self->kinematic_count; i++) {
        solver_body *body = &self->bodies[self->kinematic[i]];
        for (int k = 0; k < 3; k++) {
            body->moved[k] = time * body->velocity[k];
            body->turned[k] = time * body->spin[k];
        }
    }
}

static void run_level(solver *self, uint32_t level) {
    const substep_level *own = &self->levels[level];
    const substep step = substep_of(self, level);
    const graze_simd simd = self->engine->runtime.simd;
    const size_t first = own->first_member, end = own->member_end, grain = 4 * BODY_GRAIN;
    place_kinematic(self, 0);
    for (uint32_t i = 0; i < substeps_of(self, level); i++) {
        for_ranges(self, first, end, grain, i ? accelerate_again : accelerate_first, &step);
        if (i == 0) {
            for_colours(self, own, GZ_KERNEL_FOR(simd, start_blocks), &step);
        }
        for_colours(self, own, GZ_KERNEL_FOR(simd, solve_blocks), &step);
        for_ranges(self, first, end, grain, move_members, &step);
        place_kinematic(self, (float)(i + 1) * step.h);
        for_colours(self, own, GZ_KERNEL_FOR(simd, relax_blocks), &step);
    }
}

void run_substeps(solver *self) {
    for (uint32_t level = 0; level < LEVELS; level++) {
        if (self->levels[level].first_member < self->levels[level].member_end) {
            run_level(self, level);
        }
    }
}
