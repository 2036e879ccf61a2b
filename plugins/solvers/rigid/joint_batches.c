/* Which mechanisms an interval works on, how many substeps each takes, and their batches. */
#include "joint_lanes.h"

/* In a substep, in radians: the turn of a link, and the phase of the shortest wave that a joint's
 * tension carries. In a heap, where all pay for one, only the turn counts, and it may be wider. */
static const double usual_turn = 0.15, usual_phase = 0.7, turn_in_heap = 1;
/* One substep may serve a mechanism that is held, and so it turns less in each. */
static const double held_turn = 0.04;

enum {
    MOST_LONE_DOUBLINGS = 6,
    LINK_SHARE =
        4, /* An island with over this many bodies to each link of a mechanism is a heap. */
    LINKS_TO_TASK = 48, /* In each lane: enough work to be worth another thread. */
};

static bool is_active(const solver *self, const mechanism *own) {
    return self->islands[*bodies_of(self, own)].active;
}

graze_status visit_ties(solver *self, tie_visitor *tie, void *context) {
    for (size_t i = 0; self->joints && i < self->joints->mechanisms.count; i++) {
        const mechanism *own = &self->joints->mechanisms.items[i];
        const uint32_t *bodies = bodies_of(self, own);
        for (uint32_t k = 0; k < own->links && is_active(self, own); k++) {
            GZ_TRY(tie(self, *bodies, bodies[k], context));
        }
    }
    return GRAZE_OK;
}

/* In 1/s^2. */
static double spin_squared(const solver *self, const mechanism *own) {
    double most = 0;
    for (uint32_t i = 0; i < own->links; i++) {
        const uint32_t body = bodies_of(self, own)[i];
        most = gz_max(
            most, body == GROUND ? 0 : gz_length_squared(gz_load3(state_of(self, body)->v + 3)));
    }
    return most;
}

/* The square of the substeps that it needs in a second. A link is pulled from two sides. */
static double need_squared(const solver *self, const mechanism *own) {
    double most = 0;
    for (uint32_t i = 0; i < own->joints; i++) {
        const uint32_t slot = slots_of(self, own)[i];
        if (slot != GZ_NONE) {
            const joint_notes *notes = &self->joints->notes.items[slot];
            most = gz_max(most, gz_length_squared(notes->progress.last.force) * notes->stiffening *
                                    notes->stiffening);
        }
    }
    return gz_max(2 * sqrt(most) / (usual_phase * usual_phase),
                  spin_squared(self, own) / (usual_turn * usual_turn));
}

static uint32_t doublings_for(const solver *self, double need, double substep, uint32_t most) {
    uint32_t doublings = 0;
    for (double excess = need * substep * substep; self->adapts && excess > 1 && doublings < most;
         excess /= 4) {
        doublings++;
    }
    return doublings;
}

void begin_joints(solver *self) {
    for (size_t i = 0; self->joints && i < self->joints->mechanisms.count; i++) {
        mechanism *own = &self->joints->mechanisms.items[i];
        const uint32_t root = *bodies_of(self, own);
        own->awake = is_active(self, own) && self->notes[root].solved;
        for (uint32_t k = 0; own->awake && k < own->joints; k++) {
            const uint32_t slot = slots_of(self, own)[k];
            if (slot != GZ_NONE) {
                gz_joint_history *progress = &self->joints->notes.items[slot].progress;
                *progress = gz_joint_at(self->world, slot)->history;
                progress->mean = (gz_wrench){0};
                progress->effort = 0;
            }
        }
        if (own->awake) {
            island_pace *pace = pace_of(self, root);
            pace->jointed = true;
            pace->links += own->moving - 1;
            const double need = pace->bodies > LINK_SHARE * own->moving || is_mesh(own)
                                    ? spin_squared(self, own) / (turn_in_heap * turn_in_heap)
                                    : need_squared(self, own);
            const uint32_t least =
                doublings_for(self, need, self->world->dt / self->substeps, FINEST_LEVEL);
            pace->least_firmness =
                least > pace->least_firmness ? (uint8_t)least : pace->least_firmness;
        }
    }
}

/* As if it had a contact. */
static void colour_coupled(solver *self, uint32_t body, double load, bool restless) {
    (void)load;
    (void)restless;
    self->islands[body].colours |= 1;
}

static bool is_touched(const solver *self, const mechanism *own) {
    bool touched = false;
    for (uint32_t i = 0; i < own->moving && !touched; i++) {
        touched = self->islands[bodies_of(self, own)[i]].colours;
    }
    return touched;
}

/* Whether motors, limits or friction hold every freedom, so that it moves just as it is told. */
static bool is_held(const solver *self, const mechanism *own) {
    bool held = self->adapts && own->joints == own->moving;
    for (uint32_t i = 0; i < own->moving && held; i++) {
        const uint32_t slot = slots_of(self, own)[i];
        held = slot != GZ_NONE && self->joints->layouts.items[own->first_joint + i].rows ==
                                      self->joints->notes.items[slot].progress.held;
    }
    return held;
}

static uint32_t lone_substeps(const solver *self, const mechanism *own) {
    if (is_mesh(own)) {
        return substeps_of(self, self->notes[*bodies_of(self, own)].level);
    }
    const bool held = is_held(self, own);
    const uint32_t least = held ? 1 : (uint32_t)self->substeps;
    const double need =
        held ? spin_squared(self, own) / (held_turn * held_turn) : need_squared(self, own);
    return least << doublings_for(self, need, own->span / least, MOST_LONE_DOUBLINGS);
}

/* False if this interval leaves it alone. Else the key sorts it: lone ones first, then by level. */
static bool schedule(const solver *self, mechanism *own, uint64_t *key) {
    const uint32_t root = *bodies_of(self, own);
    const body_notes *notes = &self->notes[root];
    if (!own->awake || !notes->solved) {
        return false;
    }
    const island_pace *pace = pace_of(self, root);
    if (self->now == &self->part && (!notes->divided || pace->left == 0)) {
        return false;
    }
    own->start = self->world->dt - pace->left;
    own->span = pace->span;
    const bool touched = is_touched(self, own);
    const uint64_t substeps = touched ? substeps_of(self, notes->level) : lone_substeps(self, own);
    *key = (uint64_t)(touched ? 1 + notes->level : 0) << 56 | substeps << 32 | own->shape;
    return true;
}

static void load_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        load_batch(self, &self->joints->batches.items[i]);
    }
}

static graze_status reserve_lanes(joint_solver *joints, size_t bytes) {
    if (bytes > joints->lane_bytes) {
        gz_free(joints->lanes);
        joints->lane_bytes = 0;
        GZ_NEED(joints->lanes = gz_alloc_aligned(bytes + bytes / 2, 1));
        joints->lane_bytes = bytes + bytes / 2;
        memset(joints->lanes, 0, joints->lane_bytes);
    }
    return GRAZE_OK;
}

graze_status batch_joints(solver *self) {
    joint_solver *joints = self->joints;
    if (!joints) {
        return GRAZE_OK;
    }
    visit_coupled(self, colour_coupled);
    gz_keyed *keys = joints->keys.items;
    size_t count = 0, bytes = 0, links = 1;
    for (uint32_t i = 0; i < joints->mechanisms.count; i++) {
        keys[count].index = i;
        count += schedule(self, &joints->mechanisms.items[i], &keys[count].key);
    }
    gz_sort_by_key(keys, keys + count, count);
    memset(joints->first_batch, 0, sizeof joints->first_batch);
    joints->batches.count = 0;
    batch *last = NULL;
    for (size_t i = 0; i < count; i++) {
        mechanism *own = &joints->mechanisms.items[keys[i].index];
        const uint32_t group = (uint32_t)(keys[i].key >> 56);
        if (!last || last->count == BATCH_LANES || keys[i].key != keys[i - 1].key) {
            last = &joints->batches.items[joints->batches.count++];
            *last = (batch){{own, own, own, own},
                            .substeps = (uint32_t)(keys[i].key >> 32) & 0xffffff,
                            .offset = bytes,
                            .touched = group,
                            .layouts = joints->layouts.items + own->first_joint};
            bytes += batch_bytes(own);
            links += own->moving;
            for (uint32_t level = group; level <= LEVELS; level++) {
                joints->first_batch[level]++;
            }
        }
        own->batch = (uint32_t)joints->batches.count - 1;
        own->lane = last->count;
        last->members[last->count++] = own;
    }
    joints->grain = 1 + LINKS_TO_TASK * joints->batches.count / links;
    GZ_TRY(reserve_lanes(joints, bytes));
    for_ranges(self, joints->first_batch[0], joints->batches.count, joints->grain, load_range,
               NULL);
    return GRAZE_OK;
}

void step_joints(solver *self, uint32_t level, joint_stage stage) {
    const joint_solver *joints = self->joints;
    if (joints && joints->first_batch[level] < joints->first_batch[level + 1]) {
        for_ranges(self, joints->first_batch[level], joints->first_batch[level + 1], joints->grain,
                   GZ_KERNEL_FOR(self->engine->runtime.simd, step_batches), &stage);
    }
}

void run_lone_joints(solver *self) {
    if (self->joints) {
        for_ranges(self, 0, self->joints->first_batch[0], self->joints->grain,
                   GZ_KERNEL_FOR(self->engine->runtime.simd, run_batches), NULL);
    }
}
