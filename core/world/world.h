/* The compiled scene: flat arrays, and no behaviour. */
#pragma once

#include "world/body.h"
#include "world/contact.h"
#include "world/joint.h"
#include "world/model.h"
#include "world/row.h"
#include "world/table.h"

#include <graze/broad_phase.h>

enum {
    GZ_MOST_LAYERS = 32
};

typedef GZ_ARRAY(uint32_t) gz_slots;

/* The slots that one epoch touched. It adds or removes, but a remesh does both to each model
 * that it changes. Any other removed object is zeroed
 * already. After a failed addition its slot may be one that no stage has seen, or past the end. */
typedef struct gz_slot_changes {
    gz_slots removed, added;
    gz_slots changed; /* The same object, with another value of an attribute. */
} gz_slot_changes;

typedef struct gz_changes {
    gz_slot_changes states, models, joints;
    bool
        mechanics; /* A MechanicalObject, or a component that acts on one, came, went or changed. */
    bool settings; /* Gravity, dt or an attribute of a stage changed. */
    bool attributes_only; /* Nothing came or went, so the states stay where they lie. */
    bool undo; /* It takes back the epoch before, which failed. No `prepare` may fail now. */
} gz_changes;

struct gz_world {
    /* An edit takes a run of slots in document order, before any build: a component's is its
     * `ordinal`. A vacant one holds a zeroed object, whose `source` is null. */
    gz_table states, models, joints;
    GZ_ARRAY(uint32_t) first_joints; /* By state: of those that tie it to another, or GZ_NONE. */
    uint64_t epoch;                  /* Edits committed. The first is the load. */
    gz_changes changes;              /* Of this epoch, while each `prepare` runs. */

    double *x, *v; /* Of every state: the MechanicalObjects, then a RigidBody for each slot. */
    size_t position_count, velocity_count;
    size_t deformable_positions, deformable_velocities; /* The MechanicalObjects' share. */
    double *applied; /* Like `v`: forces from the caller, for the next step. Null until used. */

    gz_vec3 gravity;
    double dt, time;
    uint64_t step;     /* Steps completed. */
    uint64_t restores; /* Checkpoints restored in place. */

    /* The last collision pass. */
    graze_box *boxes; /* By model, as given to the broad phase; min > max if it has none. */
    GZ_ARRAY(graze_pair) pairs; /* After the filters: lower model first, sorted. */
    gz_contact_set found;
    bool unchanged; /* Nothing had moved, so the pass left all this as it was, forces included. */

    const char *layer_names[GZ_MOST_LAYERS]; /* By bit; null if unused. */
};

static inline gz_state *gz_state_at(const gz_world *world, size_t index) {
    return gz_table_at(&world->states, index, sizeof(gz_state));
}

static inline gz_joint *gz_joint_at(const gz_world *world, size_t index) {
    return gz_table_at(&world->joints, index, sizeof(gz_joint));
}

static inline gz_model *gz_model_at(const gz_world *world, size_t index) {
    return gz_table_at(&world->models, index, sizeof(gz_model));
}
