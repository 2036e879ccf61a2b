/* What the constraints that a scene writes have in common. */
#pragma once

#include "graph/remesh.h"
#include "solver.h"

/* The first member of each such component. */
typedef struct joint {
    gz_constraint constraint;
    gz_component *first_link, *second_link;
    gz_state *first, *second;
    gz_vec3 *impulses; /* Of its first blocks in the last step, as the next guess. */
    size_t impulse_count;
    /* Whether it acts in SOFA, and whether it can hold on velocities there. */
    bool sofa_has_rows, sofa_has_velocities;
} joint;

/* Finds both states, which must be of one kind. */
graze_status link_joint(joint *self, gz_component *component);
/* For `impulses`: as the constraint's `keep`, and as the component's `archive`. */
graze_status keep_impulses(gz_constraint *constraint, const gz_constraint_block *blocks);
void archive_impulses(void *instance, gz_archive *chunk);

/* The violation of a frame's `rotation` that should be `target`, after the free turning of each. */
gz_vec3 turning_violation(const gz_constraint_set *set, gz_quat rotation, gz_vec3 spin,
                          gz_quat target, gz_vec3 target_spin);

static inline gz_quat frame_rotation(const double *frames, uint32_t index) {
    return gz_load_pose(frames + 7 * (size_t)index).rotation;
}

static inline gz_vec3 free_spin(const gz_constraint_set *set, const gz_state *state,
                                uint32_t index) {
    return gz_load3(set->free_velocity + 3 * ((size_t)gz_slot(state, index) + 1));
}

#define JOINT_ATTRIBUTES                                                                           \
    GRAZE_ATTRIBUTE(joint, first_link, "object1", GZ_LINK, NULL,                                   \
                    "The first state; by default the node's.",                                     \
                    .flags = GZ_LINK_TO(GZ_ROLE_STATE)),                                           \
        GRAZE_ATTRIBUTE(joint, second_link, "object2", GZ_LINK, NULL,                              \
                        "The second state; by default the node's.",                                \
                        .flags = GZ_LINK_TO(GZ_ROLE_STATE))

#define CONSTRAINT_ATTRIBUTES                                                                      \
    GZ_LACKING("group", "0"), GZ_LACKING("endTime", "-1"), GZ_INERT("constraintIndex")

/* Warns once if its points have so small a compliance that SOFA would not hold them. */
void warn_if_sofa_lets_go(const joint *held, const gz_component *component, double dt);
