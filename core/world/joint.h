/* A joint between two rigid bodies, or between one and the world. */
#pragma once

#include "world/body.h"

typedef struct gz_world gz_world;

typedef enum gz_joint_kind {
    GZ_HINGE_JOINT,
    GZ_SLIDER_JOINT,
    GZ_BALL_JOINT,
    GZ_DISTANCE_JOINT,
    GZ_FIXED_JOINT,
} gz_joint_kind;

typedef enum gz_motor {
    GZ_NO_MOTOR,
    GZ_SPEED_MOTOR,
    GZ_POSITION_MOTOR,
} gz_motor;

/* A force and a torque on body2, in world axes, about its anchor. */
typedef struct gz_wrench {
    gz_vec3 torque, force;
} gz_wrench;

/* What a joint carries from step to step. It has no padding, as checkpoints hold its bytes. */
typedef struct gz_joint_history {
    gz_wrench mean; /* Over the last step that it was awake in. */
    double effort;  /* The motor's part of that. */
    union {
        gz_wrench last; /* In the last substep, for a warm start. */
        struct {
            gz_vec3 strain, peak; /* Of a net's joint, instead. */
        };
    };
    double angle;   /* Of a hinge, or a ball's twist, with its whole turns. */
    uint64_t held;  /* A bit for each freedom that a limit, the motor or friction held. */
    uint64_t broke; /* The step that broke it, or 0. */
} gz_joint_history;

typedef struct gz_joint {
    gz_component *source; /* Null in a vacant slot. */
    const char *path;     /* Its node's, and its name. */
    gz_state *bodies[2];  /* Null for the world. */
    gz_pose frames[2];    /* In each body's frame: its anchor, and its axis as x. */
    gz_joint_kind kind;
    bool collide;

    /* A bound that is not given is infinite. A ball's limits are on its twist. */
    double low, high, cone;
    double stiffness, damping, rest, friction;
    double break_force, break_torque;
    gz_motor motor;
    /* The target position when the step starts, and the speed that is asked for, or with which that
     * position moves. */
    double target, target_speed;
    double max_force, response_time;

    gz_joint_history history;
    uint32_t next[2]; /* The next joint of each body, or GZ_NONE. */
} gz_joint;

/* NaN stands for a value with no meaning. */
typedef struct gz_joint_reading {
    gz_vec3 anchors[2], axis; /* In the world. The axis is body1's. */
    double position, speed, effort;
    double twist; /* Of a ball. */
    gz_wrench wrench;
} gz_joint_reading;

/* Its coordinate as the bodies now stand, and its load in the last of so many `steps`. */
gz_joint_reading gz_read_joint(const gz_joint *joint, uint64_t steps);

/* Lists the joints of each body again. It can fail only if some were `added`. */
bool gz_list_joints(gz_world *world, bool added);
/* The joint that keeps the shapes of these two from meeting, or null. Either may be null. */
const gz_joint *gz_joint_parting(const gz_world *world, const gz_state *a, const gz_state *b);
