/* The rigid solver's data, and the stages of its step in the order in which they run.
 *
 * Contacts are soft constraints, solved in substeps with a relaxing pass (Catto, "Solver2D", 2024).
 * A body is known by the index of its state; one more index stands for all that is fixed. */
#pragma once

#include "geometry/tree/tree.h"
#include "step/stages.h"

#include <stdatomic.h>

enum {
    LANES = 16, /* Manifolds to a block, at every SIMD level. */
    MANIFOLD_POINTS = 4,
    MOST_MANIFOLDS = 48, /* Of one touch. */
    UNUSED = UINT8_MAX,  /* In place of a contact's manifold. */
    COLOURS = 64,
    TIERS = 5, /* Each has twice the substeps of the one before. */
    BUCKETS_PER_TIER = (COLOURS + 1) * MANIFOLD_POINTS,
    DORMANT = 2, /* From this many steps asleep, the pipeline keeps a body's contacts. */
};

/* What the solver knows of a state between steps. */
typedef struct body_notes {
    float mass;
    float reach;     /* From its centre to its farthest point. */
    float swing;     /* The same, but 0 for a ball, whose spin moves no surface. */
    float thickness; /* Half its thinnest shape. */
    float speculative;
    float rest_time; /* How long it has been nearly still. */
    uint8_t motion;  /* A gz_motion. Any state but a RigidBody is static here. */
    bool slept;      /* The solver put it to sleep, so a cleared `asleep` is the caller's doing. */

    uint8_t steps_asleep; /* Up to DORMANT. */

    /* For one step. */
    atomic_bool disturbed; /* It wakes what it touches. */

    bool pressed; /* A contact of it bore a force in the last step. */
    uint8_t tier; /* TIERS if it is in no contact. */
} body_notes;

typedef struct surface {
    uint32_t body;
    float friction_root, restitution;
    float rest_gap; /* NaN if it takes no response. */
    uint32_t tree;  /* Of a rigid mesh, if collisions are continuous; else GZ_NONE. */
} surface;

/* Five groups of four floats, as the kernels load them. The inverse inertia is in world axes. */
typedef struct solver_body {
    _Alignas(16) float velocity[3];
    float inverse_mass;
    float spin[3], xx;
    float moved[3], yy; /* Since the step began. */
    float turned[3], zz;
    float xy, xz, yz;
    uint32_t dynamic;
} solver_body;

/* Velocity, then spin. */
typedef struct body_drive {
    float acceleration[6];  /* From all but contacts. */
    float unconstrained[6]; /* In this substep, before its contacts acted. */
} body_drive;

enum {
    LINK_PRESSED = 1,
    LINK_A_ON_TOP = 2,
    LINK_B_ON_TOP = 4,
    LINK_DISMISSED = 8, /* Some of its contacts were left out as near misses. */
    LINK_BOUNCY = 16,
    LINK_MESH = 32, /* One side has a tree. */
    LINK_OVERRUN = 64,
    LINK_KEPT = 128, /* All that the last step made of this touch still holds, in the same place. */
};

/* A touch, as the serial stages need it. */
typedef struct touch_link {
    uint32_t a, b; /* Bodies. */
    uint8_t manifolds;
    uint8_t points; /* Of its only manifold. */
    uint8_t flags;
} touch_link;

/* Up to four contacts of one touch, with one normal. */
typedef struct manifold_ref {
    uint32_t touch;
    uint32_t rank;   /* Within its bucket. */
    uint16_t bucket; /* Its tier, colour and number of points. */
    uint8_t number;  /* Within its touch. */
} manifold_ref;

/* Manifolds that share no dynamic body, and so fill SIMD lanes. */
typedef struct block {

    uint32_t row;
    uint8_t count, points;
} block;

typedef struct lane_row {
    _Alignas(64) float lane[LANES];
} lane_row;

/* The islands that take one number of substeps. The last colour is what fits no other. */
typedef struct tier {
    uint32_t first_member, member_end;
    uint32_t first_block[COLOURS + 2];
} tier;

typedef struct island_node {
    uint32_t parent;
    float heaviest, lightest; /* Of those that press on another, and of those pressed on. */
    bool restless;
} island_node;

typedef struct remembered_contact {
    uint32_t feature;
    float force[3]; /* On b, in the last substep. */
} remembered_contact;

typedef struct impact {
    uint32_t contact;
    float impulse[3];
} impact;

typedef struct solver {
    gz_rigid_solver stage;
    bool idle; /* In this step all sleep, and no contact has changed. */
    int32_t substeps;
    bool sleep, continuous;
    double restitution_threshold;

    gz_engine *engine;
    gz_world *world;
    bool surveyed;
    bool impulses;       /* The scene's response is ImpulseResponse. */
    bool adapts;         /* The scene leaves `substeps` to the solver. */
    bool any_bounce;     /* Some model has a restitution. */
    bool gravity_varies; /* From node to node. */
    atomic_bool any_awake;
    uint32_t fixed; /* The index after the last state. */
    surface *surfaces;
    GZ_ARRAY(gz_tree) trees;
    GZ_ARRAY(uint32_t) kinematic;

    /* By body. */
    body_notes *notes;
    solver_body *bodies;
    body_drive *drives;
    gz_vec3 *centers;
    island_node *islands;
    uint64_t *taken;   /* The colours of its manifolds; other stages borrow it. */
    uint32_t *members; /* The awake dynamic bodies that are in contact, by tier. */

    /* The last step's contacts, for warm starting. */
    GZ_ARRAY(gz_touch) old_touches;
    GZ_ARRAY(remembered_contact) old_contacts;

    GZ_ARRAY(touch_link) links;
    GZ_ARRAY(uint8_t) manifold_of;    /* By contact. */
    GZ_ARRAY(graze_pair) on_ground;   /* A dynamic model, and its touch of one that is not. */
    uint32_t *ground_counts;          /* By model. */
    GZ_ARRAY(manifold_ref) manifolds; /* In the order of the touches. */
    GZ_ARRAY(block) blocks;
    GZ_ARRAY(impact) impacts;
    lane_row *rows;
    size_t row_capacity;
    tier tiers[TIERS];
    uint32_t bucket_starts[TIERS * BUCKETS_PER_TIER]; /* Among the manifolds of its colour. */
} solver;

/* Runs `job` on ranges of `grain` items each, on any thread. */
typedef void range_job(solver *self, const void *context, size_t first, size_t end);
void for_ranges(solver *self, size_t first, size_t end, size_t grain, range_job *job,
                const void *context);

enum {
    BODY_GRAIN = 512,
    TOUCH_GRAIN = 512,
};

/* survey.c: at load, and then before the first step, when every body knows its mass. */
graze_status prepare_tables(solver *self);
void survey_world(solver *self);

/* bodies.c: sets how far each body's models look ahead, and notices the caller's changes. */
void look_ahead(solver *self);
void set_speculative(solver *self, uint32_t body, double distance);

/* warm_start.c: gives each contact the force that it had in the last step. */
graze_status recall_forces(solver *self);
/* Then keeps a touch's contacts, with the forces that they now have, for the next step. */
void remember_touch(solver *self, uint32_t index);
/* Leaves a contact out of this step. */
void drop_contact(solver *self, uint32_t contact);

/* manifolds.c: fills `links` and `manifold_of`. */
graze_status form_manifolds(solver *self);
/* The indices of a manifold's contacts, and their number. */
static inline uint32_t manifold_contacts(const solver *self, manifold_ref which,
                                         uint32_t contacts[MANIFOLD_POINTS]) {
    const gz_touch *touch = &self->world->found.touches.items[which.touch];
    uint32_t count = 0;
    for (uint32_t i = touch->first; i < touch->first + touch->count; i++) {
        if (self->manifold_of.items[i] == which.number && count < MANIFOLD_POINTS) {
            contacts[count++] = i;
        }
    }
    return count;
}

/* near_misses.c: marks as UNUSED the distant contacts whose shapes will pass each other by. */
bool dismiss_near_misses(solver *self, uint32_t index);

/* seams.c: drops the contacts with edges that lie flush in the ground. */
graze_status smooth_seams(solver *self);

/* islands.c: puts islands to sleep or wakes them, and sorts the awake bodies into tiers. */
void form_islands(solver *self);

/* colouring.c: gives each manifold of an awake island a lane in a block. */
graze_status colour_manifolds(solver *self);

/* bodies.c: from the states to `bodies` and `drives`. */
void load_bodies(solver *self);

/* impacts.c: the bounces of this step. */
graze_status bounce(solver *self);

/* lanes.c: from the contacts to the blocks, and their forces back. */
void fill_lanes(solver *self);
void store_forces(solver *self);

/* substeps.c */
void run_substeps(solver *self);

/* overruns.c: whether a body got further than it had looked. If so, it now looks further. */
bool outran_contacts(solver *self);
/* The last defence: ends a path that runs into something for which there was no contact. */
void stop_overruns(solver *self);

/* springs.c: in place of all the stages on contacts, under another response. */
void solve_pushes(solver *self);

/* bodies.c: moves every state. */
void store_bodies(solver *self);

static inline uint32_t substeps_of(const solver *self, uint32_t level) {
    return self->impulses ? (uint32_t)self->substeps << level : 1;
}

static inline bool is_dynamic(const solver *self, uint32_t body) {
    return self->notes[body].motion == GZ_DYNAMIC;
}

/* What is remembered of such a touch must stay as it is, however often it is looked at: a resumed
 * run looks at it more often than an unbroken one. */
static inline bool link_sleeps(const solver *self, touch_link link) {
    return self->notes[link.a].slept && self->notes[link.b].slept;
}

static inline double rest_gap_of(const solver *self, const gz_touch *touch) {
    return self->engine->intersection->contact_distance + self->surfaces[touch->a].rest_gap +
           self->surfaces[touch->b].rest_gap;
}

static inline double thickness_of(const solver *self, touch_link link) {
    return gz_min(self->notes[link.a].thickness, self->notes[link.b].thickness);
}

static inline gz_vec3 widen(const float *v) {
    return gz_v3(v[0], v[1], v[2]);
}

static inline void narrow(float *to, gz_vec3 v) {
    to[0] = (float)v.x;
    to[1] = (float)v.y;
    to[2] = (float)v.z;
}
