/* Joints that start where they may not be, or ask for what they cannot do. */
#include "cli/inspect/inspect.h"

/* Of a coordinate, and in metres or radians: a length that is set to its limit passes it by so
 * much. */
static const double rounding = 1e-6;

static bool is_outside(const gz_joint *joint, double value) {
    const double margin = rounding * (1 + fabs(value));
    return value < joint->low - margin || value > joint->high + margin;
}

void gz_check_joints(const gz_world *world) {
    for (uint32_t i = 0; i < world->joints.count; i++) {
        const gz_joint *joint = gz_joint_at(world, i);
        if (!joint->source) {
            continue;
        }
        const gz_joint_reading reading = gz_read_joint(joint, 0);
        const double start = joint->kind == GZ_BALL_JOINT ? reading.twist : reading.position;
        if (is_outside(joint, start)) {
            gz_warn(
                joint->source,
                "it starts at %.6g, outside its limits of %g to %g" GZ_HINT
                "it will be pushed inside them; an angle or a travel counts from where the bodies start",
                fabs(start) < rounding ? 0 : start, joint->low, joint->high);
        }
        if (joint->motor == GZ_POSITION_MOTOR && is_outside(joint, joint->target)) {
            gz_warn(joint->source,
                    "its \"targetPosition\" of %g is outside its limits of %g to %g" GZ_HINT
                    "the motor will press on the limit, and never sleep",
                    joint->target, joint->low, joint->high);
        }
    }
}
