/* Which mechanisms an interval works on, how many substeps each takes, and their batches. */
#include "joint_lanes.h"

/* In a substep, in radians: the turn of a link, and the phase of the shortest wave that a joint's
 * tension carries. In a heap, where all pay for one, only the turn counts, and it may be wider. */
static const double usual_turn = 0.15, usual_phase = 0.7, turn_in_heap = 1;
/* One substep may serve a mechanism that is held, and so it turns less in each. */
static const double held_turn = 0.04;

enum {
    MOST_LONE_DOUBLINGS = 6,
    MOST_NET_DOUBLINGS = 24, /* So only maxSubsteps bounds them. */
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

static uint32_t doublings_for(double need, double substep, uint32_t most) {
    uint32_t doublings = 0;
    for (double excess = need * substep * substep; excess > 1 && doublings < most; excess /= 4) {
        doublings++;
    }
    return doublings;
}

static uint32_t least_firmness(const solver *self, const mechanism *own, const island_pace *pace) {
    const double substep = self->world->dt / self->substeps;
    if (own->is_net) {
        const double need = gz_max(net_need_squared(self, own),
                                   spin_squared(self, own) / (usual_turn * usual_turn));
        return doublings_for(need, substep, MOST_NET_DOUBLINGS);
    }
    const double need = pace->bodies > LINK_SHARE * own->moving
                            ? spin_squared(self, own) / (turn_in_heap * turn_in_heap)
                            : need_squared(self, own);
    return doublings_for(need, substep, self->adapts ? FINEST_LEVEL : 0);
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
            const uint32_t least = least_firmness(self, own, pace);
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
    const bool held = is_held(self, own);
    const uint32_t least = held ? 1 : (uint32_t)self->substeps;
    const double need =
        held ? spin_squared(self, own) / (held_turn * held_turn) : need_squared(self, own);
    return least << doublings_for(need, own->span / least, self->adapts ? MOST_LONE_DOUBLINGS : 0);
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
    const bool touched = own->is_net || is_touched(self, own);
    const uint64_t substeps = touched ? substeps_of(self, notes->level) : lone_substeps(self, own);
    *key = (uint64_t)(touched ? 1 + notes->level : 0) << 56 | substeps << 32 | own->shape;
    return true;
}

static void load_range(solver *self, const void *context, size_t first, size_t end) {
    (void)context;
    for (size_t i = first; i < end; i++) {
        load_batch(self, &batches_of(self)->batches.items[i]);
    }
}

static graze_status reserve_lanes(batch_set *set, size_t bytes) {
    if (bytes > set->lane_bytes) {
        gz_free(set->lanes);
        set->lane_bytes = 0;
        GZ_NEED(set->lanes = gz_alloc_aligned(bytes + bytes / 2, 1));
        set->lane_bytes = bytes + bytes / 2;
        memset(set->lanes, 0, set->lane_bytes);
    }
    return GRAZE_OK;
}

graze_status batch_joints(solver *self) {
    joint_solver *joints = self->joints;
    if (!joints) {
        return GRAZE_OK;
    }
    visit_coupled(self, colour_coupled);
    batch_set *set = batches_of(self);
    gz_keyed *keys = joints->keys.items;
    size_t count = 0, bytes = 0, links = 1;
    for (uint32_t i = 0; i < joints->mechanisms.count; i++) {
        keys[count].index = i;
        count += schedule(self, &joints->mechanisms.items[i], &keys[count].key);
    }
    gz_sort_by_key(keys, keys + count, count);
    memset(set->first_batch, 0, sizeof set->first_batch);
    GZ_NEED(gz_array_reserve(&set->batches, count));
    set->batches.count = 0;
    set->nets.nets.count = 0;
    batch *last = NULL;
    for (size_t i = 0; i < count; i++) {
        mechanism *own = &joints->mechanisms.items[keys[i].index];
        const uint32_t group = (uint32_t)(keys[i].key >> 56);
        if (own->is_net) {
            GZ_NEED(gz_array_push(&set->nets.nets, own));
            continue;
        }
        if (!last || last->count == BATCH_LANES || keys[i].key != keys[i - 1].key) {
            last = &set->batches.items[set->batches.count++];
            *last = (batch){{own, own, own, own},
                            .substeps = (uint32_t)(keys[i].key >> 32) & 0xffffff,
                            .offset = bytes,
                            .touched = group,
                            .layouts = joints->layouts.items + own->first_joint};
            bytes += batch_bytes(own);
            links += own->moving;
            for (uint32_t level = group; level <= LEVELS; level++) {
                set->first_batch[level]++;
            }
        }
        own->batch = last;
        own->lane = last->count;
        last->watched |= group && !is_coupled_level(self, group - 1) &&
                         pace_of(self, *bodies_of(self, own))->watched;
        last->members[last->count++] = own;
    }
    set->grain = 1 + LINKS_TO_TASK * set->batches.count / links;
    const size_t first_net_byte = bytes = (bytes + sizeof(lane_row) - 1) & -sizeof(lane_row);
    GZ_TRY(lay_out_nets(self, &bytes));
    GZ_TRY(reserve_lanes(set, bytes));
    if (set->nets.nets.count) {
        load_nets(self, (char *)set->lanes + first_net_byte);
    }
    for_ranges(self, set->first_batch[0], set->batches.count, set->grain, load_range, NULL);
    return GRAZE_OK;
}

void step_joints(solver *self, uint32_t level, uint32_t substep, joint_stage stage) {
    const batch_set *set = self->joints ? batches_of(self) : NULL;
    if (set && set->nets.nets.count) {
        step_nets(self, level, substep, stage);
    }
    if (set && set->first_batch[level] < set->first_batch[level + 1]) {
        for_ranges(self, set->first_batch[level], set->first_batch[level + 1], set->grain,
                   GZ_KERNEL_FOR(self->engine->runtime.simd, step_batches), &stage);
    }
}

uint32_t batched_root_of(const solver *self, uint32_t link) {
    const mechanism *own = mechanism_of(self, link);
    return own->is_net ? GROUND : *bodies_of(self, own);
}

void add_joint_work(solver *self, uint32_t level) {
    const batch_set *set = self->joints ? batches_of(self) : NULL;
    for (uint32_t i = set ? set->first_batch[level] : 0; set && i < set->first_batch[level + 1];
         i++) {
        const batch *own = &set->batches.items[i];
        for (uint32_t lane = 0; own->watched && lane < own->count; lane++) {
            island_pace *pace = pace_of(self, *bodies_of(self, own->members[lane]));
            pace->work += own->lanes->work[lane];
            pace->effort += own->lanes->effort[lane];
        }
    }
}

void run_lone_joints(solver *self) {
    if (self->joints) {
        for_ranges(self, 0, batches_of(self)->first_batch[0], batches_of(self)->grain,
                   GZ_KERNEL_FOR(self->engine->runtime.simd, run_batches), NULL);
    }
}
