/* Which mechanisms are nets, how many substeps they need, and their passes in a substep. */
#include "joint_net.h"

#include "free_motion.h"

/* How far a joint may give way, as a part of the length that it spans. */
static const double give = 0.005;
/* A joint is ready for this many times the weight of a row of the net, so that a net at rest keeps
 * one number of substeps, and one that is snatched taut has them already. */
static const double rows_borne = 4;

enum {
    LEAST_LINKS = SMALL_ISLAND + 1,
    BLOCKS_TO_TASK = 64, /* Enough work to be worth another thread. */
};

static bool is_net(const solver *self, const mechanism *own) {
    uint32_t springs = 0;
    bool plain = is_mesh(own) && own->moving >= LEAST_LINKS;
    for (uint32_t i = 0; i < own->joints && plain; i++) {
        const joint_layout *layout = &self->joints->layouts.items[own->first_joint + i];
        const bool distance = layout->kind == GZ_DISTANCE_JOINT;
        springs += distance && is_sprung(gz_joint_at(self->world, slots_of(self, own)[i]));
        plain = distance || layout->kind == FLOATING ||
                (layout->kind == GZ_BALL_JOINT && !layout->laws);
    }
    /* Springs that meet at a link would feel each other's speeds halfway through a pass. */
    return plain && 2 * springs < own->moving;
}

static double stiffening_of(const solver *self, const gz_joint *joint) {
    double ease = 0, length = joint->kind == GZ_DISTANCE_JOINT ? joint->high : 0, least = 0;
    length = isfinite(length) ? length : gz_max(joint->low, fabs(joint->rest));
    for (int side = 0; side < 2; side++) {
        if (is_dynamic(self, body_of(joint->bodies[side]))) {
            const gz_body *body = joint->bodies[side]->body;
            ease += 1 / body->mass;
            length += gz_length(principal_frame(joint, side).position);
            least = gz_max(least, sqrt(body->moments.x / body->mass));
        }
    }
    const bool hard = joint->kind != GZ_DISTANCE_JOINT || isfinite(joint->low);
    return hard ? ease / (give * gz_max(length, least)) : 0;
}

/* The bodies' colours are free between steps. */
void plan_net(solver *self, mechanism *own) {
    own->is_net = is_net(self, own);
    for (uint32_t i = 0; own->is_net && i < own->links; i++) {
        self->islands[bodies_of(self, own)[i]].colours = 0;
    }
    for (uint32_t i = 0; own->is_net && i < own->joints; i++) {
        const uint32_t slot = slots_of(self, own)[i];
        if (slot != GZ_NONE) {
            joint_notes *notes = &self->joints->notes.items[slot];
            notes->colour = (uint8_t)take_colour(self, notes->bodies[0], notes->bodies[1]);
            notes->stiffening = stiffening_of(self, gz_joint_at(self->world, slot));
        }
    }
}

double net_need_squared(const solver *self, const mechanism *own) {
    double weight = 0, most = 0, sum = 0;
    for (uint32_t i = 0; i < own->moving; i++) {
        const gz_state *state = state_of(self, bodies_of(self, own)[i]);
        weight += state->body->mass * gz_length(acceleration_of(self, state));
    }
    for (uint32_t i = 0; i < own->joints; i++) {
        const uint32_t slot = slots_of(self, own)[i];
        if (slot != GZ_NONE) {
            const joint_notes *notes = &self->joints->notes.items[slot];
            most = gz_max(most, gz_length(notes->progress.peak) * notes->stiffening);
            sum += notes->stiffening;
        }
    }
    return gz_max(most, rows_borne * weight / sqrt(own->moving) * sum / own->joints);
}

/* The contacts take what a velocity has gained over `unconstrained` for their own warm start. So
 * that is held as a difference while the joints act. */
static void open_links(solver *self, const void *unused, size_t first, size_t end) {
    (void)unused;
    for (const link_block *own = batches_of(self)->nets.links + first; first < end;
         first++, own++) {
        for (uint32_t lane = 0; lane < own->count; lane++) {
            solver_body *body = &self->bodies[own->bodies[lane]];
            float *restrict unconstrained = self->drives[own->bodies[lane]].unconstrained;
            const float *restrict wobble = self->joints->turns.items[own->bodies[lane]].wobble;
            for (int k = 0; k < 3; k++) {
                unconstrained[k] -= body->velocity[k];
                unconstrained[3 + k] -= body->spin[k];
                body->spin[k] += wobble[k];
            }
        }
    }
}

static void close_links(solver *self, const void *unused, size_t first, size_t end) {
    (void)unused;
    for (const link_block *own = batches_of(self)->nets.links + first; first < end;
         first++, own++) {
        for (uint32_t lane = 0; lane < own->count; lane++) {
            const solver_body *body = &self->bodies[own->bodies[lane]];
            float *restrict unconstrained = self->drives[own->bodies[lane]].unconstrained;
            for (int k = 0; k < 3; k++) {
                unconstrained[k] += body->velocity[k];
                unconstrained[3 + k] += body->spin[k];
            }
        }
    }
}

/* Of the bodies that the nets hang on. */
static void turn_supports(solver *self, uint32_t level, uint32_t taken) {
    const net_set *set = &batches_of(self)->nets;
    for (uint32_t i = set->first_net[level]; i < set->first_net[level + 1]; i++) {
        const mechanism *own = set->nets.items[i];
        const uint32_t *bodies = bodies_of(self, own);
        const double time = (double)taken * self->notes[*bodies].substep;
        for (uint32_t k = own->moving; k < own->links; k++) {
            const gz_quat q =
                gz_quat_unit(turn_by(gz_scale(from_floats(self->bodies[bodies[k]].spin), time)));
            self->joints->turns.items[bodies[k]] =
                (link_turn){.turn = {(float)q.x, (float)q.y, (float)q.z, (float)q.w}};
        }
    }
}

static void for_links(solver *self, uint32_t level, range_job *job) {
    const net_set *set = &batches_of(self)->nets;
    for_ranges(self, set->first_links[level], set->first_links[level + 1], 2 * BLOCKS_TO_TASK, job,
               NULL);
}

static void for_joints(solver *self, uint32_t level, range_job *job, uint32_t taken) {
    const net_set *set = &batches_of(self)->nets;
    turn_supports(self, level, taken);
    for (uint32_t i = set->first_colour[level]; i < set->first_colour[level + 1]; i++) {
        for_ranges(self, i ? set->colour_ends.items[i - 1] : 0, set->colour_ends.items[i],
                   BLOCKS_TO_TASK, job, &taken);
    }
}

void step_nets(solver *self, uint32_t level, uint32_t substep, joint_stage stage) {
    const graze_simd simd = self->engine->runtime.simd;
    if (stage <= NEXT_SUBSTEP) {
        for_links(self, level, open_links);
        for_joints(self, level, GZ_KERNEL_FOR(simd, solve_net), substep);
        for_links(self, level, close_links);
    } else if (stage == SOLVE_AND_MOVE) {
        for_links(self, level, GZ_KERNEL_FOR(simd, turn_net_links));
    } else if (stage == RELAX_AND_END && substep + 1 == substeps_of(self, level)) {
        for_joints(self, level, GZ_KERNEL_FOR(simd, measure_net), substep + 1);
    }
}
