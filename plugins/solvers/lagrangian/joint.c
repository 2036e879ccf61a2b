/* The states and frames of the constraints that a scene writes. */
#include "joint.h"

graze_status link_joint(joint *self, gz_component *component) {
    component->product = &self->constraint;
    GZ_TRY(gz_require_state(component, self->first_link, &self->first));
    return gz_require_state_of(component, self->second_link, self->first->kind, &self->second);
}

graze_status keep_impulses(gz_constraint *constraint, const gz_constraint_block *blocks) {
    joint *self = (joint *)constraint;
    for (size_t i = 0; i < self->impulse_count; i++) {
        self->impulses[i] = blocks[i].impulse;
    }
    return GRAZE_OK;
}

void archive_impulses(void *instance, gz_archive *chunk) {
    joint *self = instance;
    gz_archive_bytes(chunk, self->impulses, self->impulse_count * sizeof *self->impulses);
}

static gz_quat turned(gz_quat rotation, gz_vec3 spin, double time) {
    return gz_quat_mul(gz_quat_from_rotation_vector(gz_scale(spin, time)), rotation);
}

gz_vec3 turning_violation(const gz_constraint_set *set, gz_quat rotation, gz_vec3 spin,
                          gz_quat target, gz_vec3 target_spin) {
    const double dt = set->world->dt;
    gz_quat apart = gz_quat_unit(
        gz_quat_mul(turned(rotation, spin, dt), gz_quat_inverse(turned(target, target_spin, dt))));
    if (apart.w < 0) {
        apart = (gz_quat){-apart.x, -apart.y, -apart.z, -apart.w};
    }
    return gz_scale(gz_quat_rotation_vector(apart), set->on_velocities ? 1 / dt : 1);
}

static const graze_attribute unilateral_attributes[] = {JOINT_ATTRIBUTES, CONSTRAINT_ATTRIBUTES};

GZ_COMPONENT(unilateral_constraint, joint, "UnilateralLagrangianConstraint",
             "UnilateralInteractionConstraint AugmentedLagrangianConstraint",
             "Holds no contacts when a scene writes it, as in SOFA: a response makes those.",
             unilateral_attributes, .role = GZ_ROLE_CONSTRAINT, .flags = GZ_BUILD_ONLY);
