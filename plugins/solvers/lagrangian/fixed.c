/* Constraints that hold points or frames in place. */
#include "joint.h"

#include "dynamics/results.h"

enum {
    LISTED_POINTS,
    EVERY_POINT
};

typedef struct fixed {
    joint joint;
    graze_indices indices;
    bool all, at_rest;
    gz_engine *engine;
} fixed;

static uint32_t point_of(const fixed *self, size_t block) {
    const size_t nth = block / gz_slots_per_point(self->joint.first);
    return self->all ? (uint32_t)nth : self->indices.values[nth];
}

static uint32_t slot_of(const fixed *self, size_t block) {
    const gz_state *state = self->joint.first;
    return gz_slot(state, point_of(self, block)) + (uint32_t)(block % gz_slots_per_point(state));
}

static graze_status add(gz_constraint *constraint, gz_constraint_set *set) {
    const fixed *self = (fixed *)constraint;
    const gz_state *state = self->joint.first;
    const uint32_t slots = gz_slots_per_point(state);
    for (size_t i = 0; i < self->joint.impulse_count; i++) {
        const uint32_t point = point_of(self, i), slot = slot_of(self, i);
        const gz_vec3 rate = gz_load3(set->free_velocity + 3 * (size_t)slot);
        gz_constraint_block block = {
            .law = GZ_BILATERAL, .rows = 3, .impulse = self->joint.impulses[i], .gain = 1};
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
    const fixed *self = (fixed *)constraint;
    for (size_t i = 0; constraint->held_state && i < self->joint.impulse_count; i++) {
        gz_add_reaction(self->engine, slot_of(self, i),
                        gz_scale(blocks[i].impulse, blocks[i].to_newtons));
    }
    return keep_impulses(constraint, blocks);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    fixed *self = component->product = instance;
    self->joint.constraint = (gz_constraint){.add = add, .keep = keep};
    self->engine = engine;
    self->at_rest |= component->builder->variant == LISTED_POINTS;
    self->all |= component->builder->variant == EVERY_POINT;
    return gz_require_state(component, self->joint.first_link, &self->joint.first);
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    fixed *self = instance;
    joint *held = &self->joint;
    GZ_TRY(gz_check_points(component, "indices", self->indices, held->first));
    held->constraint.held_state = held->first->mapped ? NULL : held->first;
    held->constraint.held = self->all ? NULL : &self->indices;
    if (!held->impulses) {
        const size_t points = self->all ? held->first->size : self->indices.count;
        held->impulse_count = points * gz_slots_per_point(held->first);
        GZ_NEED(held->impulses = GZ_NEW(&engine->arena, gz_vec3, held->impulse_count));
    }
    if (component->builder->variant == LISTED_POINTS) {
        held->sofa_has_rows = held->impulse_count > 0;
        warn_if_sofa_lets_go(held, component, engine->world.dt);
    }
    return gz_require_constraint_loop(engine, component);
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    fixed *self = instance;
    joint *held = &self->joint;
    const gz_index_map *points = gz_point_map(remesh, held->first);
    const size_t slots = gz_slots_per_point(held->first);
    gz_index_map places;
    gz_warn_if_renumbered(remesh, component, held->first, self->indices, true);
    GZ_TRY(gz_remap_list(&engine->arena, points, false, &self->indices, &places));
    GZ_NEED(held->impulses =
                gz_remap_array(&engine->arena, self->all ? points : &places, held->impulses,
                               held->impulse_count / slots, slots * sizeof(gz_vec3)));
    held->impulse_count = slots * (self->all ? held->first->size : places.count);
    return GRAZE_OK;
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
             .role = GZ_ROLE_CONSTRAINT, .build = build, .variant = LISTED_POINTS,
             .prepare = prepare, .remesh = remesh, .archive = archive_impulses,
             .archive_version = 1);

GZ_COMPONENT(uniform_constraint, fixed, "UniformLagrangianConstraint", "UniformConstraint",
             "Holds every point of a state at the origin or at rest.", uniform_attributes,
             .role = GZ_ROLE_CONSTRAINT, .build = build, .variant = EVERY_POINT, .prepare = prepare,
             .remesh = remesh, .archive = archive_impulses, .archive_version = 1);
