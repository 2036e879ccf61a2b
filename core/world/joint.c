#include "base/elementary.h"
#include "world/world.h"

typedef struct joint_end {
    gz_pose frame;
    gz_vec3 center, velocity, spin;
} joint_end;

static joint_end end_of(const gz_joint *joint, int side) {
    const gz_state *body = joint->bodies[side];
    if (!body) {
        return (joint_end){.frame = joint->frames[side]};
    }
    return (joint_end){gz_pose_mul(gz_load_pose(body->x), joint->frames[side]),
                       gz_body_pose(body).position, gz_load3(body->v), gz_load3(body->v + 3)};
}

static gz_vec3 velocity_at(const joint_end *end, gz_vec3 point) {
    return gz_add(end->velocity, gz_cross(end->spin, gz_sub(point, end->center)));
}

static void measure(const gz_joint *joint, gz_joint_reading *reading) {
    const joint_end one = end_of(joint, 0), two = end_of(joint, 1);
    const gz_vec3 point = two.frame.position, apart = gz_sub(point, one.frame.position);
    const gz_vec3 velocity = gz_sub(velocity_at(&two, point), velocity_at(&one, point));
    const gz_vec3 spin = gz_sub(two.spin, one.spin);
    const gz_vec3 axis = reading->axis = gz_rotate(one.frame.rotation, gz_v3(1, 0, 0));
    const gz_quat q = gz_quat_mul(gz_quat_inverse(one.frame.rotation), two.frame.rotation);
    const double twist = 2 * gz_atan2(q.x, q.w), turn = 2 * GZ_PI;
    reading->anchors[0] = one.frame.position;
    reading->anchors[1] = point;
    reading->twist = twist + turn * floor((joint->history.angle - twist) / turn + 0.5);
    if (joint->kind == GZ_HINGE_JOINT) {
        reading->position = reading->twist;
        reading->speed = gz_dot(spin, axis);
    } else if (joint->kind == GZ_SLIDER_JOINT) {
        reading->position = gz_dot(apart, axis);
        reading->speed = gz_dot(velocity, axis);
    } else if (joint->kind == GZ_BALL_JOINT) {
        const gz_vec3 across = gz_cross(axis, gz_rotate(two.frame.rotation, gz_v3(1, 0, 0)));
        reading->position = 2 * gz_atan2(sqrt(q.y * q.y + q.z * q.z), sqrt(q.x * q.x + q.w * q.w));
        reading->speed = gz_dot(spin, gz_unit_or(across, gz_v3(0, 0, 0)));
    } else if (joint->kind == GZ_DISTANCE_JOINT) {
        reading->position = gz_length(apart);
        reading->speed = gz_dot(velocity, gz_unit_or(apart, axis));
    }
}

gz_joint_reading gz_read_joint(const gz_joint *joint, uint64_t steps) {
    const gz_joint_history *history = &joint->history;
    const bool gone = history->broke && history->broke < steps;
    gz_joint_reading reading = {.position = NAN, .speed = NAN};
    measure(joint, &reading);
    if (gone) {
        reading.position = reading.speed = NAN;
    } else {
        reading.wrench = history->mean;
        reading.effort = history->effort;
    }
    reading.effort = joint->motor == GZ_NO_MOTOR ? NAN : reading.effort;
    return reading;
}

bool gz_list_joints(gz_world *world, bool added) {
    if (added && !gz_array_resize(&world->first_joints, world->states.count)) {
        return false;
    }
    uint32_t *first = world->first_joints.items;
    for (size_t i = 0; i < world->first_joints.count; i++) {
        first[i] = GZ_NONE;
    }
    for (uint32_t i = 0; i < world->joints.count; i++) {
        gz_joint *joint = gz_joint_at(world, i);
        for (int side = 0; side < 2 && joint->bodies[0] && joint->bodies[1]; side++) {
            joint->next[side] = first[joint->bodies[side]->index];
            first[joint->bodies[side]->index] = i;
        }
    }
    return true;
}

/* Such a joint is in both bodies' lists, so the search ends with the shorter. */
const gz_joint *gz_joint_parting(const gz_world *world, const gz_state *a, const gz_state *b) {
    const size_t count = world->first_joints.count;
    if (!a || !b || a->index >= count || b->index >= count) {
        return NULL;
    }
    const gz_state *const ends[2] = {a, b};
    uint32_t at[2] = {world->first_joints.items[a->index], world->first_joints.items[b->index]};
    for (int own = 0; at[0] != GZ_NONE && at[1] != GZ_NONE; own = !own) {
        const gz_joint *joint = gz_joint_at(world, at[own]);
        const int side = joint->bodies[1] == ends[own];
        if (joint->bodies[!side] == ends[!own] && !joint->collide && !joint->history.broke) {
            return joint;
        }
        at[own] = joint->next[side];
    }
    return NULL;
}
