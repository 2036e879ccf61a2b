/* Between the nets of an interval and their blocks.
 *
 * A joint's strain is the part of its gap that carries its load. Its history keeps that over the
 * square of the substep. So the load does not jump when the substep changes or the caller moves a
 * link: the rest of the gap is slack, which closes gently. */
#include "joint_net.h"

#include "base/elementary.h"
#include "free_motion.h"
#include "lanes.h"

/* Slack closes over this many steps. To close it while a blow lasts would throw the load back with
 * more energy than it brought. What is over so many times a joint's give closes in fewer. */
static const double closing_steps = 32, wide_slack = 8, steps_if_wide = 2;
/* In place of its last force, a joint keeps a peak that fades by this share in a step. A net that
 * took more and fewer substeps in time with its own bobbing would never stop. */
static const double fading = 0.03;
/* Against the mass that it moves, a spring that is stiffer in a substep is a rod all the same. */
static const double stiffest = 1e6;

/* A joint's key. Springs come last, so the speeds that they damp are those that the others left. */
enum {
    DISTANCE_BIT = 1,
    COLOUR_SHIFT = 1,
    COLOUR_MASK = 2 * COLOURS - 1,
    SPRUNG_SHIFT = 8,
    LEVEL_SHIFT = 9
};

static uint32_t level_of(const solver *self, const mechanism *own) {
    return self->notes[*bodies_of(self, own)].level;
}

/* Fills `keys` with the slots of the joints, in the order of their blocks. */
static void sort_joints(solver *self, const net_set *set) {
    joint_solver *joints = self->joints;
    size_t count = 0;
    for (size_t i = 0; i < set->nets.count; i++) {
        const mechanism *own = set->nets.items[i];
        for (uint32_t k = 0; k < own->joints; k++) {
            const uint32_t slot = slots_of(self, own)[k];
            if (slot != GZ_NONE) {
                const gz_joint *joint = gz_joint_at(self->world, slot);
                joints->keys.items[count++] =
                    (gz_keyed){level_of(self, own) << LEVEL_SHIFT |
                                   (uint32_t)is_sprung(joint) << SPRUNG_SHIFT |
                                   (uint32_t)joints->notes.items[slot].colour << COLOUR_SHIFT |
                                   (joint->kind == GZ_DISTANCE_JOINT ? DISTANCE_BIT : 0),
                               slot};
            }
        }
    }
    gz_sort_by_key(joints->keys.items, joints->keys.items + count, count);
    joints->keys.count = count;
}

/* A joint that fits no colour has one to itself. */
static bool starts_colour(const gz_keyed *keys, size_t i) {
    return !i || keys[i].key >> COLOUR_SHIFT != keys[i - 1].key >> COLOUR_SHIFT ||
           (keys[i].key >> COLOUR_SHIFT & COLOUR_MASK) == COLOURS;
}

static uint32_t lane_after(const gz_keyed *keys, size_t i, uint32_t lane) {
    return starts_colour(keys, i) || keys[i].key != keys[i - 1].key ? 0 : (lane + 1) % LANES;
}

static void count_above(uint32_t first[LEVELS + 1], uint32_t level, uint32_t count) {
    while (level++ < LEVELS) {
        first[level] += count;
    }
}

graze_status lay_out_nets(solver *self, size_t *bytes) {
    net_set *set = &batches_of(self)->nets;
    if (!set->nets.count) {
        return GRAZE_OK;
    }
    GZ_NEED(gz_array_resize(&self->joints->turns, self->body_count));
    set->colour_ends.count = 0;
    for (uint32_t level = 0; level <= LEVELS; level++) {
        set->first_net[level] = set->first_links[level] = set->first_colour[level] = 0;
    }
    for (size_t i = 0; i < set->nets.count; i++) {
        const mechanism *own = set->nets.items[i];
        count_above(set->first_net, level_of(self, own), 1);
        count_above(set->first_links, level_of(self, own), (own->moving + LANES - 1) / LANES);
    }
    sort_joints(self, set);
    const gz_keyed *keys = self->joints->keys.items;
    uint32_t blocks = 0;
    for (uint32_t i = 0, lane = 0; i < self->joints->keys.count; i++) {
        if (starts_colour(keys, i)) {
            GZ_NEED(gz_array_push(&set->colour_ends, blocks));
            count_above(set->first_colour, (uint32_t)keys[i].key >> LEVEL_SHIFT, 1);
        }
        lane = lane_after(keys, i, lane);
        blocks += lane == 0;
        set->colour_ends.items[set->colour_ends.count - 1] = blocks;
    }
    *bytes += set->first_links[LEVELS] * sizeof(link_block) + blocks * sizeof(joint_block);
    return GRAZE_OK;
}

static gz_vec3 decay_of(const double *velocity, double rate, double span) {
    return gz_scale(gz_load3(velocity), rate > 0 ? gz_exp(-rate * span) - 1 : 0);
}

/* Its wobble is left to the substeps. */
static void load_drive(solver *self, uint32_t body) {
    const gz_state *state = state_of(self, body);
    const double span = pace_of(self, body)->span, share = self->notes[body].substep / span;
    const gz_vec3 turning = self->world->applied ? applied_turning(self, state) : gz_v3(0, 0, 0);
    const gz_vec3 linear = gz_add_scaled(decay_of(state->v, state->body->linear_damping, span),
                                         acceleration_of(self, state), span);
    const gz_vec3 angular =
        gz_add_scaled(decay_of(state->v + 3, state->body->angular_damping, span), turning, span);
    to_floats(self->drives[body].gain, gz_scale(linear, share));
    to_floats(self->drives[body].gain + 3, gz_scale(angular, share));
}

static void load_link(solver *self, link_block *own, uint32_t lane) {
    const uint32_t body = own->bodies[lane];
    const gz_state *state = state_of(self, body);
    const solver_body *solved = &self->bodies[body];
    const gz_quat axes = gz_body_pose(state).rotation;
    const gz_vec3 m = state->body->moments;
    set_lane(own->start, lane, gz_v3(axes.x, axes.y, axes.z));
    own->start[3].lane[lane] = (float)axes.w;
    set_lane(own->inverse_moments, lane, gz_v3(1 / m.x, 1 / m.y, 1 / m.z));
    set_lane(own->coupling, lane, gz_v3((m.y - m.z) / m.x, (m.z - m.x) / m.y, (m.x - m.y) / m.z));
    own->substep.lane[lane] = self->notes[body].substep;
    self->joints->turns.items[body] = (link_turn){
        {0, 0, 0, 1}, solved->xx, solved->yy, solved->zz, solved->xy, solved->xz, .yz = solved->yz};
    load_drive(self, body);
}

static void load_links(solver *self, const void *unused, size_t first, size_t end) {
    (void)unused;
    for (link_block *own = batches_of(self)->nets.links + first; first < end; first++, own++) {
        for (uint32_t lane = 0; lane < LANES; lane++) {
            load_link(self, own, lane);
        }
    }
}

static uint32_t link_of(const solver *self, const joint_notes *notes) {
    return notes->bodies[!is_dynamic(self, notes->bodies[0])];
}

static double ease_of(const solver *self, const joint_notes *notes) {
    return self->notes[notes->bodies[0]].inverse_mass + self->notes[notes->bodies[1]].inverse_mass;
}

static double closing_rate(const solver *self, const joint_notes *notes, double slack) {
    const double size = mechanism_of(self, link_of(self, notes))->size;
    const double narrow = wide_slack * ease_of(self, notes) / notes->stiffening;
    const double wide_share = slack > narrow ? 1 - narrow / slack : 0;
    return gz_min((1 / closing_steps + wide_share / steps_if_wide) / self->world->dt,
                  fastest_closing * gz_max(size, 1) / slack);
}

static void load_spring(const solver *self, const joint_notes *notes, const gz_joint *joint,
                        joint_block *own, uint32_t lane) {
    const double h = own->substep.lane[lane], slope = h * (joint->damping + h * joint->stiffness);
    const double scale = 1 / gz_max(slope * ease_of(self, notes) / stiffest, 1);
    own->low.lane[lane] = joint->low > 0 ? (float)joint->low : -INFINITY;
    own->high.lane[lane] = (float)joint->high;
    own->rest.lane[lane] = (float)joint->rest;
    own->spring.lane[lane] = (float)(scale * h * joint->stiffness);
    own->slope.lane[lane] = (float)(scale * slope);
}

static void load_joint(const solver *self, joint_block *own, uint32_t lane) {
    const joint_notes *notes = &self->joints->notes.items[own->slots[lane]];
    const gz_joint *joint = gz_joint_at(self->world, own->slots[lane]);
    const island_pace *pace = pace_of(self, link_of(self, notes));
    const double h = self->notes[link_of(self, notes)].substep;
    const double square = (double)pace->nominal * pace->nominal;
    gz_vec3 anchors[2];
    for (int side = 0; side < 2; side++) {
        const gz_pose pose =
            joint->bodies[side] ? gz_body_pose(joint->bodies[side]) : GZ_POSE_IDENTITY;
        const gz_vec3 arm = gz_rotate(pose.rotation, principal_frame(joint, side).position);
        anchors[side] = gz_add(pose.position, arm);
        own->bodies[side][lane] = notes->bodies[side];
        set_lane(own->arms[side], lane, arm);
    }
    gz_vec3 gap = gz_sub(anchors[1], anchors[0]);
    set_lane(own->apart, lane, gap);
    own->substep.lane[lane] = (float)h;
    own->push_rate.lane[lane] = (float)gz_min(h / square, 1 / h);
    if (own->distance) {
        load_spring(self, notes, joint, own, lane);
        gap = gz_v3(gz_length(gap) - gz_clamp(gz_length(gap), joint->low, joint->high), 0, 0);
    }
    const bool loose = own->distance && gap.x == 0;
    const gz_vec3 slack = gz_add_scaled(gap, notes->progress.strain, loose ? 0 : -square);
    set_lane(own->slack, lane, slack);
    set_lane(own->closing, lane, gz_scale(slack, h * closing_rate(self, notes, gz_length(slack))));
    set_lane(own->total, lane, gz_v3(0, 0, 0));
}

static void load_joints(solver *self, const void *unused, size_t first, size_t end) {
    (void)unused;
    for (joint_block *own = batches_of(self)->nets.joints + first; first < end; first++, own++) {
        for (uint32_t lane = 0; lane < LANES; lane++) {
            own->slots[lane] = own->slots[lane < own->count ? lane : own->count - 1];
            load_joint(self, own, lane);
        }
    }
}

void load_nets(solver *self, void *lanes) {
    net_set *set = &batches_of(self)->nets;
    link_block *links = set->links = lanes;
    for (size_t i = 0; i < set->nets.count; i++) {
        const mechanism *own = set->nets.items[i];
        for (uint32_t first = 0; first < own->moving; first += LANES, links++) {
            links->count = own->moving - first < LANES ? own->moving - first : LANES;
            for (uint32_t lane = 0; lane < LANES; lane++) {
                links->bodies[lane] =
                    bodies_of(self, own)[first + (lane < links->count ? lane : links->count - 1)];
            }
        }
    }
    set->joints = (joint_block *)links;
    const gz_keyed *keys = self->joints->keys.items;
    uint32_t blocks = 0;
    for (uint32_t i = 0, lane = 0; i < self->joints->keys.count; i++) {
        lane = lane_after(keys, i, lane);
        blocks += lane == 0;
        joint_block *own = &set->joints[blocks - 1];
        own->slots[lane] = keys[i].index;
        own->count = lane + 1;
        own->distance = keys[i].key & DISTANCE_BIT;
        self->joints->notes.items[keys[i].index].block = own;
        self->joints->notes.items[keys[i].index].lane = (uint8_t)lane;
    }
    for_ranges(self, 0, set->first_links[LEVELS], BODY_GRAIN / LANES, load_links, NULL);
    for_ranges(self, 0, blocks, LINK_GRAIN / LANES, load_joints, NULL);
}

static void keep_joint(const solver *self, uint32_t slot) {
    if (slot == GZ_NONE) {
        return;
    }
    joint_notes *notes = &self->joints->notes.items[slot];
    const joint_block *own = notes->block;
    const island_pace *pace = pace_of(self, link_of(self, notes));
    const double nominal = pace->nominal;
    gz_joint_history *history = &notes->progress;
    history->mean.force =
        gz_add_scaled(history->mean.force, lane_of(own->total, notes->lane), 1 / self->world->dt);
    const gz_vec3 force = gz_scale(lane_of(own->total, notes->lane), 1 / pace->span);
    const gz_vec3 peak = gz_scale(history->peak, 1 - fading * pace->span / self->world->dt);
    history->strain = gz_scale(lane_of(own->strain, notes->lane), 1 / (nominal * nominal));
    history->peak = gz_length_squared(force) > gz_length_squared(peak) ? force : peak;
    history->held = 0;
}

gz_pose keep_net_link(const solver *self, const mechanism *own, uint32_t index) {
    const uint32_t body = bodies_of(self, own)[index];
    const gz_state *state = state_of(self, body);
    const solver_body *solved = &self->bodies[body];
    const link_turn *link = &self->joints->turns.items[body];
    const gz_pose start = gz_body_pose(state);
    const gz_quat turn = {link->turn[0], link->turn[1], link->turn[2], link->turn[3]};
    gz_store3(state->v, from_floats(solved->velocity));
    gz_store3(state->v + 3, gz_add(from_floats(solved->spin), from_floats(link->wobble)));
    keep_joint(self, slots_of(self, own)[index]);
    for (uint32_t i = own->moving; index == 0 && i < own->joints; i++) {
        keep_joint(self, slots_of(self, own)[i]);
    }
    return (gz_pose){
        gz_add_scaled(start.position, from_floats(solved->moved), self->notes[body].substep),
        gz_quat_unit(gz_quat_mul(turn, start.rotation))};
}
