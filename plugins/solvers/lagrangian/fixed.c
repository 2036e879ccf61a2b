/* Constraints that hold points or frames in place. */
#include "joint.h"

typedef struct fixed {
    joint joint;
    graze_indices indices;
    bool all, at_rest;
    size_t count;
    gz_vec3 *impulses; /* Of the last step, for each slot. */
} fixed;

static uint32_t held_point(const fixed *self, size_t i) {
    return self->all ? (uint32_t)i : self->indices.values[i];
}

static graze_status add(gz_constraint *constraint, gz_constraint_set *set) {
    const fixed *self = (fixed *)constraint;
    const gz_state *state = self->joint.first;
    const uint32_t slots = gz_slots_per_point(state);
    for (size_t i = 0; i < self->count * slots; i++) {
        const uint32_t point = held_point(self, i / slots),
                       slot = gz_slot(state, point) + (uint32_t)(i % slots);
        const gz_vec3 rate = gz_load3(set->free_velocity + 3 * (size_t)slot);
        gz_constraint_block block = {
            .law = GZ_BILATERAL, .rows = 3, .impulse = self->impulses[i], .gain = 1};
        if (i % slots) {
            const gz_quat target =
                self->at_rest ? frame_rotation(state->rest, point) : GZ_QUAT_IDENTITY;
            block.violation = turning_violation(set, frame_rotation(state->x, point), rate, target,
                                                gz_v3(0, 0, 0));
        } else {
            const gz_vec3 target = self->at_rest
                                       ? gz_load3(state->rest + point * gz_position_width(state))
                                       : gz_v3(0, 0, 0);
            block.violation = gz_violation(set, gz_sub(gz_state_point(state, point), target), rate);
        }
        GZ_NEED(gz_constrain_slot(set, state, slot, GZ_MAT3_IDENTITY, 3) &&
                gz_close_block(set, block));
    }
    return GRAZE_OK;
}

static graze_status keep(gz_constraint *constraint, const gz_constraint_block *blocks) {
    fixed *self = (fixed *)constraint;
    for (size_t i = 0; i < self->count * gz_slots_per_point(self->joint.first); i++) {
        self->impulses[i] = blocks[i].impulse;
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    fixed *self = instance;
    self->joint.constraint = (gz_constraint){.add = add, .keep = keep};
    return gz_require_state(component, self->joint.first_link, &self->joint.first);
}

static graze_status build_fixed(void *instance, gz_component *component, gz_engine *engine) {
    ((fixed *)instance)->at_rest = true;
    return build(instance, component, engine);
}

static graze_status build_uniform(void *instance, gz_component *component, gz_engine *engine) {
    ((fixed *)instance)->all = true;
    return build(instance, component, engine);
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    fixed *self = instance;
    const gz_state *state = self->joint.first;
    GZ_TRY(gz_check_points(component, "indices", self->indices, state));
    self->count = self->all ? state->size : self->indices.count;
    GZ_NEED(self->impulses =
                GZ_NEW(&engine->arena, gz_vec3, self->count * gz_slots_per_point(state)));
    return prepare_joint(instance, component, engine);
}

static void archive(void *instance, gz_archive *chunk) {
    fixed *self = instance;
    const size_t slots = self->count * gz_slots_per_point(self->joint.first);
    gz_archive_bytes(chunk, self->impulses, slots * sizeof *self->impulses);
}

#define STATE_ATTRIBUTE                                                                            \
    GRAZE_ATTRIBUTE(joint, first_link, "mstate", GZ_LINK, NULL,                                    \
                    "The state; by default the node's.", .flags = GZ_LINK_TO(GZ_ROLE_STATE))

static const graze_attribute fixed_attributes[] = {
    GRAZE_ATTRIBUTE(fixed, indices, "indices", GRAZE_INDICES, NULL, "The points that it holds."),
    GRAZE_ATTRIBUTE(fixed, all, "fixAll", GRAZE_BOOL, "0", "It holds every point."),
    STATE_ATTRIBUTE,
    CONSTRAINT_ATTRIBUTES,
};

static const graze_attribute uniform_attributes[] = {
    GRAZE_ATTRIBUTE(fixed, at_rest, "constrainToRestPos", GRAZE_BOOL, "0",
                    "It holds the points at their rest positions, and not at the origin."),
    STATE_ATTRIBUTE,
    GZ_INERT("iterative"),
    CONSTRAINT_ATTRIBUTES,
};

GZ_COMPONENT(fixed_constraint, fixed, "FixedLagrangianConstraint", NULL,
             "Holds points or frames, mapped ones too, at their rest positions.", fixed_attributes,
             .role = GZ_ROLE_CONSTRAINT, .build = build_fixed, .prepare = prepare,
             .archive = archive, .archive_version = 1);

GZ_COMPONENT(uniform_constraint, fixed, "UniformLagrangianConstraint", "UniformConstraint",
             "Holds every point of a state at the origin or at rest.", uniform_attributes,
             .role = GZ_ROLE_CONSTRAINT, .build = build_uniform, .prepare = prepare,
             .archive = archive, .archive_version = 1);
