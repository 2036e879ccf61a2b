/* The substeps of each tier: its contacts go into lanes, are solved, and give up their forces. */
#include "kernels.h"

#include "base/elementary.h"

#include <string.h>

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

static inline void set_lane(lane_row rows[3], uint32_t lane, gz_vec3 value) {
    rows[0].lane[lane] = (float)value.x;
    rows[1].lane[lane] = (float)value.y;
    rows[2].lane[lane] = (float)value.z;
}

static inline gz_vec3 lane_of(const lane_row rows[3], uint32_t lane) {
    return gz_v3(rows[0].lane[lane], rows[1].lane[lane], rows[2].lane[lane]);
}

/* The kernel turns `drag`, here the whole impulse of the last substep, into its two parts. */
static void fill_lane(const solver *self, manifold_ref which, block_data *data, uint32_t lane,
                      double h) {
    const gz_contact_set *found = &self->world->found;
    const gz_touch *touch = &found->touches.items[which.touch];
    const surface *a = &self->surfaces[touch->a], *b = &self->surfaces[touch->b];
    data->a[lane] = a->body;
    data->b[lane] = b->body;
    data->friction.lane[lane] = a->friction_root * b->friction_root;
    const double rest_gap = rest_gap_of(self, touch);
    const bool a_turns = self->notes[a->body].motion != GZ_STATIC;
    const bool b_turns = self->notes[b->body].motion != GZ_STATIC;
    uint32_t contacts[MANIFOLD_POINTS];
    const uint32_t count = manifold_contacts(self, which, contacts);
    for (uint32_t i = 0; i < count; i++) {
        const gz_contact *contact = &found->contacts.items[contacts[i]];
        point_rows *point = &data->points[i];
        if (i == 0) {
            set_lane(data->normal, lane, contact->normal);
        }
        if (a_turns) {
            set_lane(point->arm_a, lane, gz_sub(contact->on_a, self->centers[a->body]));
        }
        if (b_turns) {
            set_lane(point->arm_b, lane, gz_sub(contact->on_b, self->centers[b->body]));
        }
        set_lane(point->drag, lane, gz_scale(found->forces.items[contacts[i]], h));
        point->gap.lane[lane] = (float)(contact->distance - rest_gap);
        point->normal_mass.lane[lane] = 1;
    }
}

static void fill_blocks(solver *self, const void *context, size_t first, size_t end) {
    const substep *step = context;
    for (size_t i = first; i < end; i++) {
        const block *next = &self->blocks.items[i];
        block_data *data = data_of(self, next);
        memset(data, 0, block_rows(next->points) * sizeof(lane_row));
        for (uint32_t lane = 0; lane < next->count; lane++) {
            fill_lane(self, self->ordered.items[next->first + lane], data, lane, step->h);
        }
        for (uint32_t lane = next->count; lane < LANES; lane++) {
            data->a[lane] = data->b[lane] = self->fixed;
        }
        GZ_KERNEL_FOR(self->engine->runtime.simd, start_blocks)(self, step, i, i + 1);
    }
}

static void for_colours(solver *self, const tier *own, range_job *job, const substep *step) {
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
    for (size_t i = 0; i < self->kinematic.count; i++) {
        solver_body *body = &self->bodies[self->kinematic.items[i]];
        for (int k = 0; k < 3; k++) {
            body->moved[k] = time * body->velocity[k];
            body->turned[k] = time * body->spin[k];
        }
    }
}

static void run_tier(solver *self, uint32_t level) {
    const tier *own = &self->tiers[level];
    const substep step = substep_of(self, level);
    const graze_simd simd = self->engine->runtime.simd;
    const size_t first = own->first_member, end = own->member_end, grain = 4 * BODY_GRAIN;
    place_kinematic(self, 0);
    for (uint32_t i = 0; i < substeps_of(self, level); i++) {
        for_ranges(self, first, end, grain, i ? accelerate_again : accelerate_first, &step);
        if (i == 0) {
            for_colours(self, own, fill_blocks, &step);
        }
        for_colours(self, own, GZ_KERNEL_FOR(simd, push_blocks), &step);
        for_ranges(self, first, end, grain, move_members, &step);
        place_kinematic(self, (float)(i + 1) * step.h);
        for_colours(self, own, GZ_KERNEL_FOR(simd, relax_blocks), &step);
    }
}

void run_substeps(solver *self) {
    for (uint32_t level = 0; level < TIERS; level++) {
        if (self->tiers[level].first_member < self->tiers[level].member_end) {
            run_tier(self, level);
        }
    }
}

static void empty_lane(solver *self, manifold_ref which, const block_data *data, uint32_t lane,
                       double substep_rate) {
    const gz_vec3 normal = lane_of(data->normal, lane);
    const double rate = 1 / self->world->dt;
    uint32_t contacts[MANIFOLD_POINTS];
    const uint32_t count = manifold_contacts(self, which, contacts);
    for (uint32_t i = 0; i < count; i++) {
        const point_rows *point = &data->points[i];
        const gz_vec3 last =
            gz_add_scaled(lane_of(point->drag, lane), normal, point->push.lane[lane]);
        narrow(self->old_contacts.items[contacts[i]].force, gz_scale(last, substep_rate));
        self->world->found.forces.items[contacts[i]] = gz_scale(lane_of(point->total, lane), rate);
    }
}

static void empty_blocks(solver *self, const void *context, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        const block *next = &self->blocks.items[i];
        for (uint32_t lane = 0; lane < next->count; lane++) {
            empty_lane(self, self->ordered.items[next->first + lane], data_of(self, next), lane,
                       *(const double *)context);
        }
    }
}

void store_forces(solver *self) {
    for (uint32_t level = 0; level < TIERS; level++) {
        const uint32_t *first_block = self->tiers[level].first_block;
        const double rate = substeps_of(self, level) / self->world->dt;
        for_ranges(self, first_block[0], first_block[COLOURS + 1], BLOCK_GRAIN, empty_blocks,
                   &rate);
    }
    for (size_t i = 0; i < self->impacts.count; i++) {
        const impact *blow = &self->impacts.items[i];
        gz_vec3 *force = &self->world->found.forces.items[blow->contact];
        *force = gz_add_scaled(*force, widen(blow->impulse), 1 / self->world->dt);
    }
}
