/* The substeps of each level, as passes over its bodies and its colours. */
#include "kernels.h"

#include "base/lanes.h"

enum {
    BLOCK_GRAIN = 16,
    /* Of each pass at ITERATED_LEVEL. After one alone, a blow leaves its points out of balance,
     * and the next substep's warm start repeats it: a bounce that nobody asked for. */
    ITERATIONS = 16,
};

static void for_colours(solver *self, const substep_level *own, range_job *job, substep step) {
    for (uint32_t colour = 0; colour < own->colours; colour++) {
        for_ranges(self, own->first_block[colour], own->first_block[colour + 1],
                   colour < COLOURS ? BLOCK_GRAIN : SIZE_MAX, job, &step);
    }
}

/* Until the substeps begin, `unconstrained` is free to hold a body's velocity. */
static void halt(solver *self, uint32_t index) {
    solver_body *body = &self->bodies[index];
    float *kept = self->drives[index].unconstrained;
    for (int k = 0; k < 3; k++) {
        kept[k] = body->velocity[k];
        kept[3 + k] = body->spin[k];
        body->velocity[k] = body->spin[k] = 0;
    }
}

static void shift_and_resume(solver *self, uint32_t index, float substeps) {
    solver_body *body = &self->bodies[index];
    const float *kept = self->drives[index].unconstrained;
    for (int k = 0; k < 3; k++) {
        body->moved[k] += substeps * body->velocity[k];
        body->turned[k] += substeps * body->spin[k];
        body->velocity[k] = kept[k];
        body->spin[k] = kept[3 + k];
    }
}

static void part_level(solver *self, uint32_t level) {
    const substep_level *own = &self->now->levels[level];
    const uint32_t *members = self->now->members.items;
    const index_list kinematic = self->now->kinematic;
    const float substeps = (float)substeps_of(self, level);
    for (uint32_t i = own->first_member; i < own->member_end; i++) {
        halt(self, members[i]);
    }
    for (size_t i = 0; i < kinematic.count; i++) {
        halt(self, kinematic.items[i]);
    }
    for (uint32_t k = 0; k < ITERATIONS; k++) {
        for_colours(self, own, GZ_KERNEL_FOR(self->engine->runtime.simd, part_blocks),
                    (substep){k, .share = 1 / substeps});
    }
    for (uint32_t i = own->first_member; i < own->member_end; i++) {
        shift_and_resume(self, members[i], substeps);
    }
    for (size_t i = 0; i < kinematic.count; i++) {
        shift_and_resume(self, kinematic.items[i], 0);
    }
}

/* A spring that pushed bodies apart would leave them some of its speed. */
void part_overlaps(solver *self) {
    for (uint32_t level = 0; level < LEVELS; level++) {
        if (self->now->levels[level].jammed) {
            part_level(self, level);
        }
    }
}

static void accelerate_first(solver *self, const void *context, size_t first, size_t end) {
    const uint32_t *members = context;
    for (size_t i = first; i < end; i++) {
        solver_body *body = &self->bodies[members[i]];
        body_drive *drive = &self->drives[members[i]];
        for (int k = 0; k < 3; k++) {
            drive->unconstrained[k] = body->velocity[k] += drive->gain[k];
            drive->unconstrained[3 + k] = body->spin[k] += drive->gain[3 + k];
        }
    }
}

/* Arms and normals stay fixed over an interval, so applying the last substep's impulses again
 * changes a body exactly as they did then. That warm start needs no pass over the contacts. */
static inline void restart(float *restrict velocity, float *restrict unconstrained,
                           const float *restrict gain) {
    for (int k = 0; k < 3; k++) {
        const float by_contacts = velocity[k] - unconstrained[k];
        unconstrained[k] = velocity[k] + gain[k];
        velocity[k] = unconstrained[k] + by_contacts;
    }
}

static void accelerate_again(solver *self, const void *context, size_t first, size_t end) {
    const uint32_t *members = context;
    for (size_t i = first; i < end; i++) {
        solver_body *body = &self->bodies[members[i]];
        body_drive *drive = &self->drives[members[i]];
        restart(body->velocity, drive->unconstrained, drive->gain);
        restart(body->spin, drive->unconstrained + 3, drive->gain + 3);
    }
}

/* A body that nothing has pushed in this substep keeps to its parabola. By Euler's rule it would
 * lose energy whenever it is near something, and a small one is so for much of each bounce. */
static void move_members(solver *self, const void *context, size_t first, size_t end) {
    const bool jointed = self->joints;
    const uint32_t *members = context;
    for (size_t i = first; i < end; i++) {
        solver_body *body = &self->bodies[members[i]];
        const body_drive *drive = &self->drives[members[i]];
        const float *free = drive->unconstrained;
        /* What a net's joints did is within `free`. */
        const float share = jointed && self->notes[members[i]].jointed ? 0 : 0.5F;
        const float lag =
            share * (float)((body->velocity[0] == free[0]) & (body->velocity[1] == free[1]) &
                            (body->velocity[2] == free[2]));
        GZ_UNROLLED for (int k = 0; k < 3; k++) {
            body->moved[k] += body->velocity[k] - lag * drive->gain[k];
            body->turned[k] += body->spin[k];
        }
    }
}

static void place_kinematic(solver *self, float substeps) {
    for (size_t i = 0; i < self->now->kinematic.count; i++) {
        solver_body *body = &self->bodies[self->now->kinematic.items[i]];
        for (int k = 0; k < 3; k++) {
            body->moved[k] = substeps * body->velocity[k];
            body->turned[k] = substeps * body->spin[k];
        }
    }
}

static void run_level(solver *self, uint32_t level) {
    const substep_level *own = &self->now->levels[level];
    const uint32_t *members = self->now->members.items;
    const graze_simd simd = self->engine->runtime.simd;
    const size_t first = own->first_member, end = own->member_end, grain = 4 * BODY_GRAIN;
    const int iterations = level == ITERATED_LEVEL ? ITERATIONS : 1;
    const bool coupled = is_coupled_level(self, level);
    const bool may_be_brief =
        level == ITERATED_LEVEL || self->now == &self->part || self->any_watched;
    const uint32_t count = substeps_of(self, level), sampled = !may_be_brief ? count
                                                               : count > 2   ? count - 3
                                                                             : 0;
    place_kinematic(self, 0);
    for (uint32_t i = 0; i < substeps_of(self, level); i++) {
        for_ranges(self, first, end, grain, i ? accelerate_again : accelerate_first, members);
        if (i == 0) {
            for_colours(self, own, GZ_KERNEL_FOR(simd, start_blocks), (substep){0});
            if (coupled) {
                start_couplings(self, level);
            }
        }
        step_joints(self, level, i, i ? NEXT_SUBSTEP : FIRST_SUBSTEP);
        for (int k = 1; k <= iterations; k++) {
            if (coupled) {
                solve_couplings(self, false);
            }
            for_colours(self, own, GZ_KERNEL_FOR(simd, solve_blocks),
                        (substep){i, .iterated = iterations > 1});
            step_joints(self, level, i, k < iterations ? SOLVE_JOINTS : SOLVE_AND_MOVE);
        }
        for_ranges(self, first, end, grain, move_members, members);
        place_kinematic(self, (float)(i + 1));
        for (int k = 1; k <= iterations; k++) {
            if (coupled) {
                solve_couplings(self, k == iterations);
            }
            for_colours(self, own, GZ_KERNEL_FOR(simd, relax_blocks),
                        (substep){i, .settled = k == iterations, .sampled = i == sampled});
            step_joints(self, level, i, k < iterations ? RELAX_JOINTS : RELAX_AND_END);
        }
        if (!coupled) {
            trim_overshoot(self, level);
        }
    }
}

void run_substeps(solver *self) {
    for (uint32_t level = 0; level < LEVELS; level++) {
        if (self->now->levels[level].first_member < self->now->levels[level].member_end) {
            run_level(self, level);
        }
    }
}
