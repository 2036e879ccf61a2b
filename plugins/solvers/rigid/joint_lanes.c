/* Between the world's bodies and joints, and the lanes of a batch. A lane with no mechanism of its
 * own repeats the first, and is never read. */
#include "joint_lanes.h"

#include "base/elementary.h"
#include "free_motion.h"

/* In steps. A spring in a loop is damped so much that a taut chain does not ring. */
static const double usual_lag = 0.25;

size_t batch_bytes(const mechanism *shape) {
    return sizeof(batch_lanes) + shape->links * sizeof(link_lanes) +
           shape->joints * sizeof(joint_lanes) + shape->rows * sizeof(row_lanes);
}

static inline void set_pose(pose_lanes *to, uint32_t lane, gz_pose pose) {
    set3(&to->position, lane, pose.position);
    set3(&to->rotation.v, lane, gz_v3(pose.rotation.x, pose.rotation.y, pose.rotation.z));
    to->rotation.w[lane] = pose.rotation.w;
}

static inline gz_wrench wrench_of(const spatial *impulse, uint32_t lane, double scale) {
    return (gz_wrench){gz_scale(get3(&impulse->angular, lane), scale),
                       gz_scale(get3(&impulse->linear, lane), scale)};
}

static double decay_less_one(double rate, double h) {
    return rate > 0 ? gz_exp(-rate * h) - 1 : 0;
}

static void load_moving_link(const solver *self, uint32_t body, link_lanes *link, uint32_t lane,
                             double h) {
    const gz_state *state = state_of(self, body);
    const gz_vec3 moments = state->body->moments;
    const solver_body *shown = &self->bodies[body];
    const double *applied = self->world->applied;
    set_pose(&link->pose, lane, gz_body_pose(state));
    set3(&link->velocity.linear, lane, gz_load3(state->v));
    set3(&link->velocity.angular, lane, gz_load3(state->v + 3));
    set3(&link->shown.linear, lane, from_floats(shown->velocity));
    set3(&link->shown.angular, lane, from_floats(shown->spin));
    link->mass[lane] = state->body->mass;
    set3(&link->moments, lane, moments);
    set3(&link->acceleration, lane, acceleration_of(self, state));
    set3(&link->torque, lane, applied ? gz_load3(applied + state->offset + 3) : gz_v3(0, 0, 0));
    link->linear_decay[lane] = decay_less_one(state->body->linear_damping, h);
    link->angular_decay[lane] = decay_less_one(state->body->angular_damping, h);
}

static void load_fixed_link(const solver *self, uint32_t body, link_lanes *link, uint32_t lane) {
    const gz_state *state = body == GROUND ? NULL : state_of(self, body);
    const bool moves = state && self->notes[body].motion == GZ_KINEMATIC;
    set_pose(&link->pose, lane, state ? gz_load_pose(state->x) : GZ_POSE_IDENTITY);
    set3(&link->velocity.linear, lane, moves ? gz_load3(state->v) : gz_v3(0, 0, 0));
    set3(&link->velocity.angular, lane, moves ? gz_load3(state->v + 3) : gz_v3(0, 0, 0));
}

static void load_link(const solver *self, batch *own, uint32_t index) {
    link_lanes *link = &own->links[index];
    const bool moving = index < shape_of(own)->moving;
    for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
        const uint32_t body = bodies_of(self, own->members[lane])[index];
        if (moving) {
            load_moving_link(self, body, link, lane, own->lanes->h[lane]);
        } else {
            load_fixed_link(self, body, link, lane);
        }
    }
    link->coupling = moving ? coupling_of(link->moments) : zero3();
    link->change = link->pushed = link->impulse = (spatial){zero3(), zero3()};
    link->turned = link->arm = link->spun_moments = zero3();
    link->start = link->pose.position;
}

static void load_law(const gz_joint *joint, uint32_t direction, law_lanes *law, uint32_t lane,
                     double h) {
    const bool cone = joint->kind == GZ_BALL_JOINT && direction > 0;
    const bool slack = joint->kind == GZ_DISTANCE_JOINT && joint->low <= 0;
    law->low[lane] = gz_max(cone ? -joint->cone : slack ? -INFINITY : joint->low, -UNBOUNDED);
    law->high[lane] = gz_min(cone ? joint->cone : joint->high, UNBOUNDED);
    law->stiffness[lane] = joint->stiffness;
    law->slope[lane] = joint->damping;
    law->rest[lane] = joint->rest;
    law->friction[lane] = h * joint->friction;
    law->motor[lane] = h * joint->max_force;
    law->goal[lane] = joint->target;
    law->goal_speed[lane] = joint->target_speed;
    /* The speed is the mean over a substep, in which the way to go shrinks. */
    law->gain[lane] =
        joint->motor == GZ_POSITION_MOTOR ? 1 / gz_max(joint->response_time + h / 2, h) : 0;
}

static void load_joint_lane(const solver *self, batch *own, uint32_t index, uint32_t lane) {
    const uint32_t slot = slots_of(self, own->members[lane])[index];
    const gz_joint *joint = gz_joint_at(self->world, slot);
    const gz_joint_history *history = &self->joints->notes.items[slot].progress;
    joint_lanes *to = &own->joints[index];
    const double h = own->lanes->h[lane];
    for (int side = 0; side < 2; side++) {
        set_pose(&to->frames[side], lane, principal_frame(joint, side));
    }
    set3(&to->impulse.angular, lane, gz_scale(history->last.torque, h));
    set3(&to->impulse.linear, lane, gz_scale(history->last.force, h));
    to->harmless[lane] = 1 / (h * self->joints->notes.items[slot].stiffening);
    to->offsets[0][lane] = history->angle;
    FOR_ROWS(own, index, own->layouts[index].laws, row, d) {
        load_law(joint, d, &row->law, lane, h);
        row->law.held[lane] = history->held >> d & 1 ? -1 : 0;
    }
}

static void load_joint(const solver *self, batch *own, uint32_t index) {
    joint_lanes *joint = &own->joints[index];
    joint->impulse = joint->total = (spatial){zero3(), zero3()};
    joint->effort = gz_splat(0);
    joint->harmless = gz_splat(UNBOUNDED);
    for (int d = 0; d < DIRECTIONS; d++) {
        joint->offsets[d] = joint->curving[d] = joint->targets[d] = gz_splat(0);
    }
    for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
        if (own->layouts[index].kind == FLOATING) {
            set_pose(&joint->frames[0], lane, GZ_POSE_IDENTITY);
            set_pose(&joint->frames[1], lane, GZ_POSE_IDENTITY);
        } else {
            load_joint_lane(self, own, index, lane);
        }
    }
    if (index >= shape_of(own)->moving) {
        joint->steady = joint->impulse;
    }
}

void load_batch(solver *self, batch *own) {
    const mechanism *shape = shape_of(own);
    own->lanes = (batch_lanes *)((char *)batches_of(self)->lanes + own->offset);
    own->links = (link_lanes *)(own->lanes + 1);
    own->joints = (joint_lanes *)(own->links + shape->links);
    own->rows = (row_lanes *)(own->joints + shape->joints);
    for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
        const mechanism *member = own->members[lane];
        own->lanes->h[lane] = member->span / own->substeps;
        own->lanes->time[lane] = member->start;
        own->lanes->size[lane] = member->size;
    }
    own->lanes->rate = 1 / own->lanes->h;
    own->lanes->lag = gz_lanes_max(own->lanes->h, gz_splat(usual_lag * self->world->dt));
    own->lanes->closing_rate = gz_splat(1 / self->world->dt);
    for (uint32_t i = 0; i < shape->links; i++) {
        load_link(self, own, i);
    }
    for (uint32_t i = 0; i < shape->joints; i++) {
        load_joint(self, own, i);
    }
}

void show_paths(solver *self, const batch *own) {
    for (uint32_t lane = 0; lane < own->count; lane++) {
        const uint32_t *bodies = bodies_of(self, own->members[lane]);
        const double rate =
            substeps_of(self, self->notes[*bodies].level) / own->members[lane]->span;
        for (uint32_t i = 0; i < shape_of(own)->moving; i++) {
            const link_lanes *link = &own->links[i];
            const gz_vec3 moved =
                gz_sub(get3(&link->pose.position, lane), get3(&link->start, lane));
            to_floats(self->bodies[bodies[i]].moved, gz_scale(moved, rate));
            to_floats(self->bodies[bodies[i]].turned, gz_scale(get3(&link->turned, lane), rate));
        }
    }
}

static void keep_joint(const solver *self, const batch *own, uint32_t index, uint32_t lane) {
    const uint32_t slot = slots_of(self, own->members[lane])[index];
    if (slot == GZ_NONE) {
        return;
    }
    const joint_lanes *joint = &own->joints[index];
    gz_joint_history *history = &self->joints->notes.items[slot].progress;
    const gz_wrench mean = wrench_of(&joint->total, lane, 1 / self->world->dt);
    history->mean = (gz_wrench){gz_add(history->mean.torque, mean.torque),
                                gz_add(history->mean.force, mean.force)};
    history->effort += joint->effort[lane] / self->world->dt;
    history->last = wrench_of(index < shape_of(own)->moving ? &joint->impulse : &joint->steady,
                              lane, own->lanes->rate[lane]);
    history->angle = joint->offsets[0][lane];
    history->held = 0;
    FOR_ROWS(own, index, own->layouts[index].laws, row, d) {
        history->held |= row->law.held[lane] ? 1U << d : 0;
    }
}

/* Returns where its principal axes now are. */
static gz_pose keep_link(const solver *self, const mechanism *whole, uint32_t index) {
    const batch *own = whole->batch;
    const link_lanes *link = &own->links[index];
    const uint32_t lane = whole->lane;
    const gz_state *state = state_of(self, bodies_of(self, whole)[index]);
    const gz_vec3 turn = get3(&link->pose.rotation.v, lane);
    gz_store3(state->v, get3(&link->velocity.linear, lane));
    gz_store3(state->v + 3, get3(&link->velocity.angular, lane));
    keep_joint(self, own, index, lane);
    for (uint32_t i = whole->moving; index == 0 && i < whole->joints; i++) {
        keep_joint(self, own, i, lane);
    }
    return (gz_pose){get3(&link->pose.position, lane),
                     {turn.x, turn.y, turn.z, link->pose.rotation.w[lane]}};
}

/* Each link keeps the joint to its parent, and the first those of the loops. */
void move_link(const solver *self, uint32_t body) {
    const mechanism *whole = mechanism_of(self, body);
    const gz_state *state = state_of(self, body);
    gz_pose frame = (whole->is_net ? keep_net_link
                                   : keep_link)(self, whole, self->joints->places.items[body].link);
    if (state->body->principal) {
        frame.rotation =
            gz_quat_mul(frame.rotation, gz_quat_inverse(state->body->principal->rotation));
        frame.position =
            gz_sub(frame.position, gz_rotate(frame.rotation, state->body->principal->position));
    }
    gz_store_pose(state->x, frame);
}
