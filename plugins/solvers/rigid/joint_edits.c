/* The joints between steps: their edits, what keeps them awake, and their reports. */
#include "joints.h"

/* In rad, or in sizes of its mechanism: a motor that is nearer has reached its target position. */
static const double arrived = 1e-5;

graze_status note_joint_edits(solver *self, int counted) {
    const gz_changes *changes = &self->world->changes;
    if (!self->joints && !changes->joints.added.count) {
        return GRAZE_OK;
    }
    GZ_NEED(self->joints || (self->joints = gz_alloc(1, sizeof *self->joints)));
    joint_solver *joints = self->joints;
    for (size_t i = 0; i < changes->joints.added.count; i++) {
        while (joints->notes.count <= changes->joints.added.items[i]) {
            GZ_NEED(gz_array_push(&joints->notes, (joint_notes){0}));
        }
        joints->notes.items[changes->joints.added.items[i]].changes = 1;
    }
    for (size_t i = 0; i < changes->joints.changed.count; i++) {
        joints->notes.items[changes->joints.changed.items[i]].changes += counted;
    }
    for (size_t i = 0; i < changes->joints.removed.count; i++) {
        if (changes->joints.removed.items[i] < joints->notes.count) {
            joint_notes *notes = &joints->notes.items[changes->joints.removed.items[i]];
            notes->removed = notes->known;
            notes->changes = 0;
        }
    }
    joints->edited |= changes->joints.added.count + changes->joints.changed.count +
                          changes->joints.removed.count >
                      0;
    /* A body that comes or goes with no joint is in no mechanism. */
    joints->outdated |= joints->edited || changes->states.changed.count || changes->settings;
    return GRAZE_OK;
}

static void wake_ends(solver *self, const joint_notes *notes) {
    for (int side = 0; side < 2; side++) {
        if (notes->bodies[side] < self->body_count) {
            wake(self, notes->bodies[side]);
        }
    }
}

void finish_joint_edits(solver *self) {
    joint_solver *joints = self->joints;
    for (uint32_t slot = 0; joints && joints->edited && slot < joints->notes.count; slot++) {
        joint_notes *notes = &joints->notes.items[slot];
        const gz_joint *joint =
            gz_table_holds(&self->world->joints, slot) ? gz_joint_at(self->world, slot) : NULL;
        if (notes->removed) {
            wake_ends(self, notes);
        }
        notes->known = joint;
        notes->bodies[0] = joint ? body_of(joint->bodies[0]) : GROUND;
        notes->bodies[1] = joint ? body_of(joint->bodies[1]) : GROUND;
        if (notes->changes) {
            wake_ends(self, notes);
        }
        notes->removed = false;
        notes->changes = 0;
    }
    if (joints) {
        joints->edited = false;
    }
}

static void free_batches(batch_set *set) {
    gz_array_free(&set->batches);
    gz_array_free(&set->nets.nets);
    gz_array_free(&set->nets.colour_ends);
    gz_free(set->lanes);
}

void free_joints(solver *self) {
    joint_solver *joints = self->joints;
    if (joints) {
        gz_array_free(&joints->notes);
        gz_array_free(&joints->mechanisms);
        gz_array_free(&joints->places);
        gz_array_free(&joints->links);
        gz_array_free(&joints->slots);
        gz_array_free(&joints->layouts);
        gz_array_free(&joints->scratch);
        gz_array_free(&joints->keys);
        gz_array_free(&joints->turns);
        free_batches(&joints->whole);
        free_batches(&joints->part);
        gz_free(joints);
    }
}

static bool is_short_of_target(const gz_joint *joint, double size) {
    if (joint->max_force == 0 || joint->target_speed != 0 || joint->motor != GZ_POSITION_MOTOR) {
        return joint->max_force > 0 && joint->target_speed != 0;
    }
    const double position =
        joint->kind == GZ_HINGE_JOINT ? joint->history.angle : gz_read_joint(joint, 0).position;
    return fabs(joint->target - position) > arrived * (joint->kind == GZ_HINGE_JOINT ? 1 : size);
}

/* A body that it hangs on is awake if it moves, or if the caller has just moved it. */
static bool is_driven_now(const solver *self, const mechanism *own) {
    bool driven = false;
    for (uint32_t i = own->moving; i < own->links && !driven; i++) {
        const uint32_t body = bodies_of(self, own)[i];
        driven = body != GROUND && !state_of(self, body)->asleep;
    }
    for (uint32_t i = 0; i < own->joints && !driven; i++) {
        const uint32_t slot = slots_of(self, own)[i];
        driven = slot != GZ_NONE && is_short_of_target(gz_joint_at(self->world, slot), own->size);
    }
    return driven;
}

graze_status rouse_joints(solver *self) {
    if (!self->joints) {
        return GRAZE_OK;
    }
    GZ_TRY(plan_joints(self));
    for (size_t i = 0; i < self->joints->mechanisms.count; i++) {
        mechanism *own = &self->joints->mechanisms.items[i];
        own->awake = false;
        if (self->sleep && is_driven_now(self, own)) {
            wake(self, *bodies_of(self, own));
        }
    }
    return GRAZE_OK;
}

static void report_joint(solver *self, uint32_t slot) {
    gz_joint *joint = gz_joint_at(self->world, slot);
    const joint_notes *notes = &self->joints->notes.items[slot];
    const gz_wrench mean = notes->progress.mean;
    joint->history = notes->progress;
    if (gz_length_squared(mean.force) > joint->break_force * joint->break_force ||
        gz_length_squared(mean.torque) > joint->break_torque * joint->break_torque) {
        joint->history.broke = self->world->step + 1;
        self->joints->outdated = true;
        wake_ends(self, notes);
    }
}

void report_joints(solver *self) {
    for (size_t i = 0; self->joints && i < self->joints->mechanisms.count; i++) {
        const mechanism *own = &self->joints->mechanisms.items[i];
        for (uint32_t k = 0; own->awake && k < own->joints; k++) {
            if (slots_of(self, own)[k] != GZ_NONE) {
                report_joint(self, slots_of(self, own)[k]);
            }
        }
    }
}
