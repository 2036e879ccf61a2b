/* What the rigid solver keeps of each body, model, touch and island. */
#pragma once

#include "step/stages.h"

enum {
    GROUND = 0,
    LANES = 16, /* Manifolds to a block, at every SIMD level. */
    MANIFOLD_POINTS = 4,
    UNUSED = UINT8_MAX, /* In place of a contact's manifold. */
    COLOURS = 64,       /* The bits of a word. */
    /* Each level up to this has twice the substeps of the one before. */
    FINEST_LEVEL = 4,
    /* For a small island that is struck: the substeps of level 0, each solved to convergence. */
    ITERATED_LEVEL,
    LEVELS,
    BUCKETS_PER_COLOUR = 2 * MANIFOLD_POINTS, /* With extra rows, and without. */
    BUCKETS_PER_LEVEL = (COLOURS + 1) * BUCKETS_PER_COLOUR,
    DORMANT = 2, /* From this many steps asleep, the pipeline keeps a body's contacts. */
    /* In an island of more bodies, friction takes far more energy than a step's errors give. */
    SMALL_ISLAND = 32,
    HOLD = 64, /* Steps: longer than the slowest bobbing of a stack on its springs. */
};

/* What the solver knows of a state between steps. */
typedef struct body_notes {
    float mass, inverse_mass; /* The latter is 0 unless it is dynamic. */
    float radius;             /* From its centre to its farthest point; infinite if it is static. */
    float spin_radius;        /* The same, but 0 for a ball, whose spin moves no surface. */
    float thickness;          /* Half its thinnest shape. */
    float look_ahead;         /* Its contacts are sought for a move of this length. */
    float rest_time;          /* How long it has been nearly still. */
    int32_t changes;          /* Of its attributes, since the last step, that were not undone. */
    uint8_t motion;           /* A gz_motion. Any state but a RigidBody is static here. */
    bool slept; /* The solver put it to sleep, so a cleared `asleep` is the caller's doing. */
    uint8_t steps_asleep; /* Up to DORMANT. */
    bool edited;          /* Since the last step: its mass and sizes must be taken again. */
    bool jointed;         /* It is dynamic, and a link of a mechanism. */
    bool compound;        /* It has several shapes. */
    uint16_t held;        /* As of its island, in the last step. */

    /* For one step, or one interval. */
    bool disturbed; /* It wakes what it touches. */
    bool pressed;   /* A contact of it bore a force in the last. */
    bool solved;    /* It is awake and constrained. */
    bool slow;      /* Whatever it meets that is slow too, the step is short enough for them. */
    bool divided;   /* It moves in several intervals. */
    uint8_t level;  /* Of its substeps, if it is solved. */
    uint32_t pace;  /* Its island's, among `paces`. */
    float substep;  /* In seconds. */
} body_notes;

/* How far a body that is nearly still has come in this half of the time to sleep. */
typedef struct body_drift {
    float moved[3], turned[3];
    float path;   /* The sum of its steps, whatever their directions. */
    float before; /* The whole of it in the last half. */
} body_drift;

/* What the solver knows of a model. */
typedef struct collider {
    uint32_t body;
    float friction_root, restitution, rest_gap;
    uint32_t ground_link; /* In seams.c, its first link with the ground; else GZ_NONE. */
    float curvature;      /* The largest radius of its curved parts; 0 if it has none. */
    float rocking;        /* The lever of its weight, for each radian that it tilts on them. */
    int32_t changes;      /* As of a body. */
    uint8_t kind;         /* A gz_shape_kind. */
    bool sensor;          /* Its contacts are not this solver's, or take no response. */
    bool convex;          /* One solid. */
    bool traction;        /* It has rolling or spinning friction, or a moving surface. */
    bool removed;         /* Since the last step. The slot may be in use again. */
} collider;

/* Five groups of four floats, as the kernels load them. The inverse inertia is in world axes.
 * The kernels count time in substeps, so that islands with different ones can share a block:
 * `moved` and `turned` are sums of velocities, and the body's `substep` makes them a way. */
typedef struct solver_body {
    _Alignas(16) float velocity[3];
    float inverse_mass;
    float spin[3], xx;
    float moved[3], yy; /* Since the interval began. */
    float turned[3], zz;
    float xy, xz, yz;
    uint32_t dynamic;
} solver_body;

/* Velocity, then spin. */
typedef struct body_drive {
    float gain[6];          /* In a substep, from all but contacts. */
    float unconstrained[6]; /* In this substep, before its contacts acted. */
} body_drive;

/* What bounds a body's motion in the coming interval. */
typedef struct body_outlook {
    float velocity[3], spin; /* The latter's size; 0 for a ball. */
    float pull[3];           /* Its acceleration, less its weight if something bears that. */
    float rim;               /* The speed that its spin gives its surface, at most. */
} body_outlook;

enum {
    LINK_PRESSED = 1,
    LINK_A_ON_TOP = 2,
    LINK_B_ON_TOP = 4,
    LINK_NEAR = 8, /* Its bodies can close the gap, so it joins their islands. */
    LINK_BOUNCY = 16,
    LINK_DRIVEN = 32,  /* By a moving surface. */
    LINK_EXTRA = 64,   /* Its manifolds need the extra rows of a block. */
    LINK_MIDWAY = 128, /* Its contacts are taken where they will be in mid-interval. */
    LINK_ASLEEP = 256, /* Both ends slept when it was formed. */
    LINK_SOLVED = 512,
    LINK_TWISTS = 1024,    /* A flat patch turns on the spot. */
    LINK_DIVIDED = 2048,   /* It is a candidate. */
    LINK_MET = 4096,       /* Its reported contacts are now those where its shapes first met. */
    LINK_DEEP = 8192,      /* Its shapes overlap by more than a load would make them. */
    LINK_SUNK = 16384,     /* They overlap by more than any island allows on average. */
    LINK_GROUNDED = 32768, /* One end is not dynamic. */
};

/* An edge of the contact graph: a touch that this step or interval works on. */
typedef struct touch_link {
    gz_touch touch;
    uint32_t a, b; /* Bodies. */
    /* In the whole step, the same touch in the warm-start cache, or GZ_NONE. In a part of it, the
     * candidate that it comes from. */
    uint32_t cached;
    float force;        /* That it bore in the last interval. */
    float ease;         /* The sum of its inverse masses. */
    float deepest_push; /* A deeper overlap is pushed out no faster. */
    uint16_t flags;
    uint8_t manifolds; /* Some may have lost all their points. */
    uint8_t points;    /* Of its only manifold. */
} touch_link;

/* What a link asks of its island's next interval. */
typedef struct link_demand {
    uint32_t pace; /* GZ_NONE if it asks nothing. */
    float span;    /* The longest, in seconds. */
    float arrival; /* When a blow will fall. */
    float strain;  /* How far it gives way, over its thickness and the square of the substep. */
    bool deep;
    bool driven; /* By a kinematic body or a moving surface, which may do work. */
} link_demand;

/* Up to four contacts of one link, with one normal. */
typedef struct manifold_ref {
    uint32_t link;
    uint32_t rank;   /* Within its bucket. */
    uint16_t bucket; /* Its level, colour and number of points. */
    uint8_t number;  /* Within its link. */
} manifold_ref;

/* Manifolds that share no dynamic body, and so fill SIMD lanes. */
typedef struct block {
    uint32_t row;
    uint8_t count, points;
    bool extra;
} block;

typedef struct lane_row {
    _Alignas(64) float lane[LANES];
} lane_row;

/* The islands that take one number of substeps. Colour COLOURS is what fits no other. */
typedef struct substep_level {
    uint32_t first_member, member_end;
    uint32_t colours; /* In use. */
    bool jammed;      /* One of them is. */
    uint32_t first_block[COLOURS + 2];
} substep_level;

typedef struct island_node {
    uint64_t colours;         /* A bit for each that the body's constraints have taken. */
    uint32_t parent;          /* Between steps, the root of its island. */
    float heaviest, lightest; /* Of those that press on another, and of those pressed on. */
    bool restless;
    bool active;          /* Of a root: this step works on its island. */
    uint8_t bounce_round; /* The last in which the body bounced. */
} island_node;

/* The clock of an island that is awake and constrained. */
typedef struct island_pace {
    double left;    /* Of the step, in seconds. */
    double planned; /* The longest interval that its bodies have looked ahead for. */
    double span;    /* Of this interval. */
    uint32_t bodies;
    uint32_t links; /* Of its mechanisms, but for the first of each. */
    /* Its firmness times HOLD, plus the steps for which it keeps that whatever its load. At first,
     * the sum of its bodies'. */
    uint32_t held;
    uint32_t substeps; /* Taken in this step. */
    float leniency;    /* From 1: a larger island is allowed coarser intervals. */
    float mass_ratio;  /* Of its heaviest body that presses on another, to its lightest that is
                          pressed on. */
    float nominal;     /* The longest substep that its firmness allows. */

    float burden; /* The weight of its bodies, and the force that would stop them in a step. */
    /* Masses times squared speeds: of one body, and what its blow would be lost in. */
    float most_energy, stir;
    float fastest; /* The speed of any point. */

    /* What its links demand. */
    float wish, arrival, strain_sum, strain_most;
    uint32_t loaded, deep;      /* The links in that sum, and those that overlap deeply. */
    uint32_t hasty, most_laden; /* The links of `wish` and of `strain_most`. */
    bool driven;
    bool pressed; /* One of its bodies is. */
    bool
        faceted; /* It is one body, and meets a mesh in several manifolds, which converge slowly. */

    /* Of this substep's impulses, times the bodies' velocities and times what they added to those.
     */
    double work, effort;

    /* Doublings of the substeps that its load needs, and that its masses alone do. */
    uint8_t firmness, least_firmness;
    uint8_t level;
    uint8_t tries;  /* Of this interval, that failed. */
    bool struck;    /* A blow falls in this interval. */
    bool jammed;    /* Its overlaps are parted by moving the bodies, and not by the springs. */
    bool jointed;   /* So its overlaps are parted by speed, which the joints feel. */
    bool watched;   /* For impulses that overshoot. */
    bool shockable; /* It is searched for a blow that runs down a row. */
    bool divided;
    bool carried; /* It touches a kinematic body that moves. */
    bool again;   /* A body outran its look-ahead, so this interval does not count. */
} island_pace;

typedef struct cached_contact {
    uint32_t feature;
    float force[3]; /* On b, in the last substep. */
} cached_contact;

/* Of rolling and spinning friction, on b. */
typedef struct cached_torque {
    uint32_t a, b; /* Models. */
    float torque[3];
} cached_torque;

/* Cached contacts that no link covers, and whose place among the world's has changed. */
typedef struct cache_move {
    uint32_t from, to, count;
} cache_move;

typedef struct bounce_impulse {
    uint32_t link, contact;
    float impulse[3];
} bounce_impulse;

/* A body of a divided step, as it was at the start. */
typedef struct saved_body {
    uint32_t body;
    float look_ahead;
    double farthest; /* That a point of it has been from there. */
    gz_pose frame;
    gz_vec3 center;
    double v[6];
} saved_body;

/* A link of a divided step, whose models may touch in any interval. */
typedef struct candidate {
    uint32_t link; /* Among the whole step's. */
    uint32_t a, b; /* Bodies. */
    float reach;   /* Their centres are nearer than this when they touch. */
    bool bore;     /* Its cached forces are not all zero. */
} candidate;
