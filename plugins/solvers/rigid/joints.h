/* The joint solver. A mechanism is a set of dynamic bodies that joints connect. A spanning tree of
 * its joints is solved exactly, and the joints that close loops are iterated around that.
 *
 * Jointed bodies are stepped here, in double precision and with fresh Jacobians in each substep.
 * The contacts see them as any other, through `bodies`, and are solved between two solves of the
 * joints. */
#pragma once

#include "solver.h"

#include "base/sort.h"

enum {
    /* A joint has six directions: three of turning, then three of sliding, each along x, y and z of
     * its axes. One is locked, or free, or follows a law: limits, spring, friction and motor. */
    DIRECTIONS = 6,
    TURNING = 0x07,
    SLIDING = 0x38,
    FLOATING = GZ_FIXED_JOINT + 1, /* The kind of joint that ties a free root to the world. */
    MOST_EXACT_LOOPS = 64,
    BATCH_LANES = 4, /* Mechanisms to a batch, at every SIMD level. */
};

/* In m/s or rad/s, with which a joint closes after its bodies were set apart. In a mechanism that
 * is larger than 1 m, as one in millimetres seems, this and the like are in its sizes a second. */
static const double fastest_closing = 5;

/* A joint's place in its mechanism. Those of one shape are equal, byte for byte. */
typedef struct joint_layout {
    uint32_t ends[2]; /* The links of body1 and body2. */
    uint32_t first_row;
    uint8_t kind;
    uint8_t child; /* In the tree, the end that is further from the root. */
    /* Masks of directions. A joint of the tree has a row for each that is not locked, and one in a
     * loop for each that is not free. */
    uint8_t rows, laws;
} joint_layout;

/* Its links are its dynamic bodies, each after its parent, and then the others that it is tied to.
 * Joint i ties link i to its parent; the joints after those close loops. */
typedef struct mechanism {
    uint32_t first_link, first_joint;
    uint32_t moving, links, joints, rows; /* Counts. The first is of the dynamic links. */
    uint32_t shape;                       /* The first mechanism with the same layout. */
    double size; /* The farthest that a link's centre is from its joints. */
    bool is_net; /* It is solved as joint_net.h says, and is in no batch. */

    bool awake;         /* In this step. */
    double start, span; /* Of its interval, within the step. */
    struct batch *batch;
    uint32_t lane;
} mechanism;

typedef struct link_place {
    uint32_t mechanism, link;
} link_place;

/* Up to BATCH_LANES mechanisms of one shape, which take the same substeps. */
typedef struct batch {
    const mechanism *members[BATCH_LANES];
    uint32_t count, substeps;
    size_t offset; /* Of its lanes. */
    bool touched;  /* It has contacts, so it steps with them. */
    bool watched;  /* One of its islands is, for impulses that overshoot. */
    bool struck;   /* It is factored for a bounce, before its first substep. */
    bool relaxing; /* The links have moved in this substep. */
    bool factored; /* For the present pose and the rows that are now held. */
    const joint_layout *layouts;
    struct batch_lanes *lanes;
    struct link_lanes *links;
    struct joint_lanes *joints;
    struct row_lanes *rows;
} batch;

/* What a net's joints read of a body, beside its solver_body, in groups of four floats. */
typedef struct link_turn {
    _Alignas(16) float turn[4]; /* A quaternion, in world axes: since the interval began. */
    float xx, yy, zz, xy;       /* Its inverse inertia, as it is now turned. */
    float xz, yz, unused[2];
    float wobble[4]; /* What that turn did to its spin, which the next substep adds. */
} link_turn;

/* The blocks of an interval's nets, by level. */
typedef struct net_set {
    GZ_ARRAY(const mechanism *) nets;
    GZ_ARRAY(uint32_t) colour_ends; /* Among the blocks of joints. */
    uint32_t first_net[LEVELS + 1], first_links[LEVELS + 1], first_colour[LEVELS + 1];
    struct link_block *links;
    struct joint_block *joints;
} net_set;

/* The batches and nets of an interval. */
typedef struct batch_set {
    GZ_ARRAY(batch) batches; /* Those without contacts first, then the others by level. */
    uint32_t first_batch[LEVELS + 1];
    size_t grain;
    net_set nets;
    void *lanes;
    size_t lane_bytes;
} batch_set;

/* What the solver keeps of a slot of the world's joints. */
typedef struct joint_notes {
    uint32_t bodies[2];
    bool known;           /* It was there before the last step or checkpoint. */
    bool removed;         /* Since then. */
    int32_t changes;      /* As of a body. */
    double stiffening;    /* The square of the frequency that a unit of force asks for. */
    uint8_t colour, lane; /* In a net. */
    const struct joint_block *block;
    gz_joint_history progress; /* Within this step, whose means are still being summed. */
} joint_notes;

struct joint_solver {
    GZ_ARRAY(joint_notes) notes;
    bool edited, outdated; /* What is left to finish_joint_edits, and to plan_joints. */
    uint64_t restores;

    GZ_ARRAY(mechanism) mechanisms;
    GZ_ARRAY(link_place) places; /* By body, if it is jointed. */
    GZ_ARRAY(uint32_t) links;    /* Their bodies. */
    GZ_ARRAY(uint32_t) slots;    /* Their joints; GZ_NONE for a FLOATING one. */
    GZ_ARRAY(joint_layout) layouts;
    GZ_ARRAY(uint32_t) scratch;
    GZ_ARRAY(gz_keyed) keys;
    GZ_ARRAY(link_turn) turns; /* By body, if there is a net. */

    /* The whole step's results wait in their lanes while other islands take their intervals. */
    batch_set whole, part;
};

static inline batch_set *batches_of(const solver *self) {
    return self->now == &self->whole ? &self->joints->whole : &self->joints->part;
}

/* joint_plan.c: finds the mechanisms again, if joints or bodies have changed. */
graze_status plan_joints(solver *self);

/* joint_lanes.c: between the bodies and joints, and the lanes of a batch. */
size_t batch_bytes(const mechanism *shape);
void load_batch(solver *self, batch *own);
/* How far the links of a batch without contacts have moved and turned, into `bodies`. */
void show_paths(solver *self, const batch *own);

/* joint_net.c: decides whether a mechanism is a net, and if so colours its joints. */
void plan_net(solver *self, mechanism *own);
/* The square of the substeps that it needs in a second. */
double net_need_squared(const solver *self, const mechanism *own);
/* Lays out the interval's `nets` in blocks, and adds their size to `bytes`; then fills them. */
graze_status lay_out_nets(solver *self, size_t *bytes);
void load_nets(solver *self, void *lanes);
void step_nets(solver *self, uint32_t level, uint32_t substep, joint_stage stage);
/* Stores a link's velocity and the loads of its joints. Returns where its principal axes are. */
gz_pose keep_net_link(const solver *self, const mechanism *own, uint32_t index);

static inline uint32_t unlocked_directions(uint32_t kind) {
    static const uint8_t masks[] = {
        [GZ_HINGE_JOINT] = 0x01,   [GZ_SLIDER_JOINT] = 0x08,
        [GZ_BALL_JOINT] = TURNING, [GZ_DISTANCE_JOINT] = TURNING | SLIDING,
        [GZ_FIXED_JOINT] = 0,      [FLOATING] = TURNING | SLIDING};
    return masks[kind];
}

/* It has so many loops, as a net has, that they are only iterated roughly. */
static inline bool is_mesh(const mechanism *own) {
    return own->joints - own->moving > MOST_EXACT_LOOPS;
}

static inline bool is_sprung(const gz_joint *joint) {
    return joint->stiffness > 0 || joint->damping > 0;
}

static inline const uint32_t *bodies_of(const solver *self, const mechanism *own) {
    return self->joints->links.items + own->first_link;
}

static inline const mechanism *mechanism_of(const solver *self, uint32_t body) {
    return &self->joints->mechanisms.items[self->joints->places.items[body].mechanism];
}

static inline const uint32_t *slots_of(const solver *self, const mechanism *own) {
    return self->joints->slots.items + own->first_joint;
}

/* From a body's centre of mass to its anchor, and the joint's frame, in its principal axes. */
static inline gz_pose principal_frame(const gz_joint *joint, int side) {
    const gz_pose *principal = joint->bodies[side] ? joint->bodies[side]->body->principal : NULL;
    return principal ? gz_pose_relative(*principal, joint->frames[side]) : joint->frames[side];
}
