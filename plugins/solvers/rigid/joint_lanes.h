/* A batch of mechanisms, one to a lane, and the stages that the joint kernels share. */
#pragma once

#define GZ_LANES 4
#include "base/cpu.h"
#include "joints.h"
#include "quat_lanes.h"

_Static_assert(GZ_LANES == BATCH_LANES, "one mechanism to a lane");

/* In place of a bound that there is not. Differences and small multiples of it stay finite. */
#define UNBOUNDED 1e100

typedef struct pose_lanes {
    gz_lanes3 position;
    quat_lanes rotation;
} pose_lanes;

/* A velocity or an impulse, at some point. */
typedef struct spatial {
    gz_lanes3 angular, linear;
} spatial;

/* The rows of a symmetric 6 x 6 matrix [turning, mixed; mixed transposed, sliding]. */
typedef struct spatial_inertia {
    gz_lanes3 turning[3], mixed[3], sliding[3];
} spatial_inertia;

typedef struct batch_lanes {
    gz_lanes h, rate; /* The substep, and its inverse. */
    gz_lanes time;    /* Since the step began. */
    gz_lanes size;
    gz_mask jolted;        /* In this substep, a load has outgrown the inertia of its links. */
    gz_lanes work, effort; /* As of a pace. */
    gz_lanes lag;          /* Of the springs in a loop: their damping over their stiffness. */
    gz_lanes closing_rate; /* The inverse of the step. */
} batch_lanes;

typedef struct link_lanes {
    /* For the tree: all at the anchor of the joint to its parent. */
    spatial bias;     /* The impulse on its subtree. */
    spatial change;   /* Of its velocity. */
    gz_lanes3 offset; /* From its parent's such point. */
    gz_lanes3 arm;    /* To its centre. */
    spatial_inertia articulated;

    /* At its centre of mass. */
    spatial impulse; /* That the next solve is to apply. */
    spatial velocity;
    pose_lanes pose; /* With its principal axes. */
    gz_lanes3 axes[3];
    pose_lanes foreseen;     /* After this substep, */
    gz_lanes3 foreseen_spin; /* with this spin in its own axes, */
    gz_lanes3 aimed_spin;    /* if it starts with this. */

    gz_lanes mass, added_mass, moved_mass; /* The last is like `spun_moments`. */
    gz_lanes3 moments, added_moments, coupling;
    gz_lanes3 spun_moments; /* Of the added ones: those that had its spin after the last solve. */
    gz_lanes3 acceleration, torque;
    gz_lanes linear_decay, angular_decay; /* In a substep, less one. */

    spatial shown;  /* The velocity that the contacts were given. */
    spatial pushed; /* What they add to it in a substep. */
    gz_lanes3 start, turned;
    spatial blows; /* If its batch is struck: the impulses of the bounces. */
} link_lanes;

typedef struct joint_lanes {
    gz_lanes3 axes[DIRECTIONS];
    gz_lanes3 levers[2];          /* In a loop: to `point`, from where the tree has each end. */
    gz_lanes3 point;              /* Body2's anchor, where it acts on both. */
    gz_lanes offsets[DIRECTIONS]; /* The error of a locked direction; the coordinate of a law. */
    gz_lanes curving[DIRECTIONS]; /* What the coming substep adds to its mean speed. */
    gz_lanes speeds[DIRECTIONS];  /* Before a solve. */
    gz_lanes targets[DIRECTIONS]; /* Of a locked direction; else 0. */
    spatial lag;                  /* Of the child's velocity, from those. */
    gz_lanes twist_scale;         /* From the speed of a ball's twist to the spin about its axis. */
    spatial impulse, total;       /* On body2: in this substep, and in those before. */
    spatial steady;               /* In a loop: the impulse, smoothed over `lag`. */
    gz_lanes effort;
    /* Sizes of the linear impulse: what its links were stiffened for, and what needs none. */
    gz_lanes borne, harmless;
    pose_lanes frames[2];
    gz_lanes3 leverage[2]; /* How far each anchor is from its link's principal axes. */
} joint_lanes;

/* The impulse along a direction, as a function of its speed. It is a falling staircase, with a step
 * at zero for friction and at the target for the motor, and a wall at each limit; and a slope for
 * the spring. The speed is either held at a step, or free between two. */
typedef struct law_lanes {
    gz_mask held;
    gz_lanes from, to; /* Equal if it is held. */
    gz_lanes stair;    /* The impulse between them. */
    gz_lanes slowest, fastest, target;
    gz_lanes friction, motor; /* The most that they give in a substep. */
    gz_lanes spring, slope;   /* The spring gives spring - slope * speed. */

    gz_lanes low, high, stiffness, rest;
    gz_lanes goal, goal_speed, gain;
} law_lanes;

typedef struct row_lanes {
    union {
        struct {            /* In the tree. */
            spatial column; /* Of the articulated inertia. */
            gz_lanes mass, yield, free_speed, bias;
        };
        struct {               /* In a loop. */
            gz_lanes mobility; /* If its two bodies were free. */
            gz_lanes warm;     /* Its part of the joint's steady impulse. */
            gz_lanes softness; /* The speed that it yields to a unit of impulse beyond that. */
            gz_lanes compliance, weight, residual, search, product;
        };
    };
    gz_lanes speed, impulse; /* The solution; the impulse is that of the whole substep. */
    gz_lanes applied;        /* The part of it that the velocities have. */
    law_lanes law;
} row_lanes;

/* Runs over the rows of a joint, with `d` as each one's direction. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are parts of a declaration. */
#define FOR_ROWS(own, index, mask, row, d)                                                         \
    for (uint32_t left = (own)->layouts[index].rows, d, at = (own)->layouts[index].first_row;      \
         left && (d = (uint32_t)__builtin_ctz(left), true); left &= left - 1, at++)                \
        for (row_lanes *row = (own)->rows + at, *past = row + ((mask) >> d & 1); row < past; row++)
/* NOLINTEND(bugprone-macro-parentheses) */

enum {
    ALL_ROWS = TURNING | SLIDING
};

static inline const mechanism *shape_of(const batch *own) {
    return own->members[0];
}

static inline void set3(gz_lanes3 *to, uint32_t lane, gz_vec3 value) {
    to->x[lane] = value.x;
    to->y[lane] = value.y;
    to->z[lane] = value.z;
}

static inline gz_vec3 get3(const gz_lanes3 *from, uint32_t lane) {
    return gz_v3(from->x[lane], from->y[lane], from->z[lane]);
}

GZ_INLINE gz_mask all_if(bool holds) {
    return gz_splat(holds) > 0;
}

GZ_INLINE spatial add_spatial(spatial a, spatial b) {
    return (spatial){gz_add3(a.angular, b.angular), gz_add3(a.linear, b.linear)};
}

GZ_INLINE spatial scale_spatial(spatial a, gz_lanes s) {
    return (spatial){gz_scale3(a.angular, s), gz_scale3(a.linear, s)};
}

GZ_INLINE gz_lanes dot_spatial(const spatial *a, const spatial *b) {
    return gz_dot3(a->angular, b->angular) + gz_dot3(a->linear, b->linear);
}

/* The same motion, at a point this far away. */
GZ_INLINE spatial motion_at(spatial motion, gz_lanes3 offset) {
    return (spatial){motion.angular, gz_add3(motion.linear, gz_cross3(motion.angular, offset))};
}

/* An impulse that acts this far away. */
GZ_INLINE spatial impulse_from(spatial impulse, gz_lanes3 offset) {
    return (spatial){gz_add3(impulse.angular, gz_cross3(offset, impulse.linear)), impulse.linear};
}

GZ_INLINE gz_lanes along(const joint_lanes *joint, uint32_t direction, const spatial *value) {
    return gz_dot3(joint->axes[direction], direction < 3 ? value->angular : value->linear);
}

GZ_INLINE void add_along(const joint_lanes *joint, uint32_t direction, gz_lanes amount,
                         spatial *sum) {
    if (direction < 3) {
        sum->angular = add_scaled3(sum->angular, joint->axes[direction], amount);
    } else {
        sum->linear = add_scaled3(sum->linear, joint->axes[direction], amount);
    }
}

/* The angular impulse that changes the spin of a link with these moments so. */
GZ_INLINE gz_lanes3 momentum_of(const link_lanes *link, gz_lanes3 moments, gz_lanes3 spin) {
    return combine3(link->axes, mul3(moments, gz_apply3(link->axes, spin)));
}

GZ_INLINE spatial impulse_for(const link_lanes *link, spatial change) {
    return (spatial){momentum_of(link, link->moments, change.angular),
                     gz_scale3(change.linear, link->mass)};
}

/* The most speed with which a gap closes. A wide one takes about a step: near a straight line, the
 * speed to close it in a substep would fling the links, and not be taken back. */
GZ_INLINE gz_lanes closing_limit(const batch *own, uint32_t direction, gz_lanes gap,
                                 double fastest) {
    const double narrow = 3e-3; /* In radians or sizes. */
    const gz_lanes size = direction < 3 ? gz_splat(1) : own->lanes->size;
    return gz_lanes_min((gz_lanes_abs(gap) + narrow * size) * own->lanes->closing_rate,
                        fastest * gz_lanes_max(size, gz_splat(1)));
}

/* How far a row of a loop has given way to its load, against the direction of that. */
GZ_INLINE gz_lanes strain_of(const batch *own, const row_lanes *row) {
    return row->softness * row->warm * own->lanes->lag;
}

/* A range_job over batches, whose context is a joint_stage. */
GZ_DECLARE_KERNEL(void, step_batches, (solver * self, const void *stage, size_t first, size_t end));
/* From the links' `impulse`, which it clears, to their `change` at their centres. */
GZ_DECLARE_KERNEL(void, answer_blow, (batch * own));
/* All the substeps of batches that have no contacts. */
GZ_DECLARE_KERNEL(void, run_batches, (solver * self, const void *unused, size_t first, size_t end));

#ifdef GRAZE_SIMD_LEVEL
/* joint_substep.simd.c, in order. The first is a part of the second. */
void GZ_KERNEL(place_first)(batch *own);
void GZ_KERNEL(start_interval)(batch *own);
void GZ_KERNEL(start_substep)(batch *own, bool struck);
/* With the links' `impulse`. */
void GZ_KERNEL(solve_again)(batch *own);
void GZ_KERNEL(move_batch)(batch *own);
void GZ_KERNEL(relax_batch)(batch *own);
void GZ_KERNEL(end_substep)(batch *own);

/* joint_motion.simd.c: all that follows from the links' poses; */
void GZ_KERNEL(place_links)(batch *own);
/* the inertia that the joints' present impulses add to them; */
void GZ_KERNEL(stiffen_links)(batch *own);
/* where their velocities take them in a substep; and what that does to each joint. */
void GZ_KERNEL(foresee_links)(batch *own);
void GZ_KERNEL(aim_joints)(batch *own);
void GZ_KERNEL(move_links)(batch *own);
/* The speed that a unit impulse along a direction gives it, if its two links were free. */
gz_lanes GZ_KERNEL(mobility_of)(const batch *own, uint32_t index, uint32_t direction);

/* joint_laws.simd.c: lays out each law for a solve, and guesses where it ends. */
void GZ_KERNEL(set_laws)(batch *own);
/* Moves on each law that the solution breaks. False if there is none. */
bool GZ_KERNEL(revise_laws)(batch *own, int round);
void GZ_KERNEL(add_efforts)(batch *own);

/* joint_tree.simd.c */
void GZ_KERNEL(factor_tree)(batch *own);
/* From each link's `bias` to its `change`: with the joints' targets and laws, or as if all were 0.
 */
void GZ_KERNEL(solve_tree)(batch *own);
void GZ_KERNEL(respond_tree)(batch *own);
/* After solve_tree: adds the solution to the velocities and to the joints' impulses. */
void GZ_KERNEL(apply_tree)(batch *own);

/* joint_loops.simd.c: at the start of a substep. */
void GZ_KERNEL(start_loops)(batch *own);
/* Solves the whole mechanism, with the laws as they stand. */
void GZ_KERNEL(solve_loops)(batch *own);
void GZ_KERNEL(apply_loops)(batch *own);
void GZ_KERNEL(end_loops)(batch *own);
#endif
