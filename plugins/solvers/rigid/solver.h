/* The rigid solver's data, and the stages of its step in the order in which they run.
 *
 * Contacts are soft constraints, solved in substeps with a relaxing pass (Catto, "Solver2D", 2024).
 * Body 0 is the ground, which carries every model with no state. Body i + 1 is state i. */
#pragma once

#include "step/stages.h"
#include "world/warm_start.h"

#include <stdatomic.h>

enum {
    GROUND = 0,
    LANES = 16, /* Manifolds to a block, at every SIMD level. */
    MANIFOLD_POINTS = 4,
    UNUSED = UINT8_MAX, /* In place of a contact's manifold. */
    COLOURS = 64,       /* The bits of a word. */
    LEVELS = 5,         /* Each has twice the substeps of the one before. */
    BUCKETS_PER_LEVEL = (COLOURS + 1) * MANIFOLD_POINTS,
    DORMANT = 2,      /* From this many steps asleep, the pipeline keeps a body's contacts. */
    BODY_GRAIN = 512, /* Items to a task: enough work to be worth another thread. */
    LINK_GRAIN = 512,
};

/* What the solver knows of a state between steps. */
typedef struct body_notes {
    float mass;
    float radius;      /* From its centre to its farthest point. */
    float spin_radius; /* The same, but 0 for a ball, whose spin moves no surface. */
    float thickness;   /* Half its thinnest shape. */
    float speculative;
    float rest_time; /* How long it has been nearly still. */
    uint8_t motion;  /* A gz_motion. Any state but a RigidBody is static here. */
    bool slept;      /* The solver put it to sleep, so a cleared `asleep` is the caller's doing. */
    uint8_t steps_asleep; /* Up to DORMANT. */
    bool edited;          /* Since the last step: its mass and sizes must be taken again. */
    int32_t changes;      /* Of its attributes, since the last step, that were not undone. */

    /* For one step. */
    bool disturbed; /* It wakes what it touches. */
    bool pressed;   /* A contact of it bore a force in the last step. */
    bool tumbles;   /* It spins too fast for its travel to describe its step. */
    bool solved;    /* It is awake and constrained, so one of `members`. */
    uint8_t level;  /* Of its substeps, if it is solved. */
} body_notes;

/* The same, of a model. */
typedef struct collider {
    uint32_t body;
    float friction_root, restitution, rest_gap;
    uint32_t ground_link; /* In seams.c, its first link with the ground; else GZ_NONE. */
    bool sensor;          /* It takes no response. */
    bool mesh;            /* A rigid triangle mesh, which can be swept. */
    bool removed;         /* Since the last step. The slot may be in use again. */
    int32_t changes;      /* As of a body. */
} collider;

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
    LINK_MESH = 32,
    LINK_TUNNELS = 64,
    LINK_SWEPT = 128,  /* A sweep has moved some of its contacts, so all are in the stage's. */
    LINK_ASLEEP = 256, /* Both ends slept when it was formed. */
    LINK_SOLVED = 512,
};

/* An edge of the contact graph: a touch that this step works on. */
typedef struct touch_link {
    gz_touch touch;
    uint32_t a, b;   /* Bodies. */
    uint32_t cached; /* The same touch in the warm-start cache, or GZ_NONE. */
    uint16_t flags;
    uint8_t manifolds;
    uint8_t points; /* Of its only manifold. */
} touch_link;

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
} block;

typedef struct lane_row {
    _Alignas(64) float lane[LANES];
} lane_row;

/* The islands that take one number of substeps. The last colour is what fits no other. */
typedef struct substep_level {
    uint32_t first_member, member_end;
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

typedef struct cached_contact {
    uint32_t feature;
    float force[3]; /* On b, in the last substep. */
} cached_contact;

/* Cached contacts that no link covers, and whose place among the world's has changed. */
typedef struct cache_move {
    uint32_t from, to, count;
} cache_move;

typedef struct bounce_impulse {
    uint32_t contact;
    float impulse[3];
} bounce_impulse;

typedef struct solver {
    gz_rigid_solver stage;
    int32_t substeps;
    bool sleep;
    double restitution_threshold;

    gz_engine *engine;
    gz_world *world;
    bool impulses;               /* The scene's response leaves the contacts to this solver. */
    bool adapts;                 /* The scene leaves `substeps` to the solver. */
    bool any_bounce;             /* Some model has, or had, a restitution. */
    uint64_t epoch;              /* The last that it was told of. */
    int32_t changes;             /* Of the settings, as of a body. */
    bool edited, cache_outdated; /* What is left to finish_edits. */
    atomic_bool any_active;
    GZ_ARRAY(collider) colliders; /* By model. */

    /* By body. */
    size_t body_count, body_capacity;
    body_notes *notes;
    gz_vec3 *centers;
    gz_vec3 *travels; /* Over the step, at the velocity that it starts with. */
    solver_body *bodies;
    body_drive *drives;
    island_node *islands;

    /* Bodies: those of active islands, in order; and of these the kinematic, and the solved by
     * level. Each list has room for all. */
    uint32_t *active, *kinematic, *members;
    uint32_t active_count, kinematic_count, member_count;

    /* The last step's contacts, for warm starting. Forming links lays them out like the world's. */
    GZ_WARM_START(cached_contact) cache;
    GZ_ARRAY(cache_move) moves;

    /* Like the world's contacts, but set only for those of a link. */
    GZ_ARRAY(gz_vec3) warm_forces;
    GZ_ARRAY(uint8_t) manifold_of;

    GZ_ARRAY(touch_link) links;
    GZ_ARRAY(uint32_t) next_ground_link; /* By link: the same model's next, or GZ_NONE. */
    GZ_ARRAY(uint32_t) grounded;         /* The models that have such a list. */
    GZ_ARRAY(manifold_ref) manifolds;    /* In the order of the links. */
    GZ_ARRAY(block) blocks;
    GZ_ARRAY(bounce_impulse) impacts;
    lane_row *rows;
    size_t row_capacity;
    substep_level levels[LEVELS];
    uint32_t bucket_starts[LEVELS * BUCKETS_PER_LEVEL]; /* Among the manifolds of its colour. */
} solver;

/* Runs `job` on ranges of `grain` items each, on any thread. */
typedef void range_job(solver *self, const void *context, size_t first, size_t end);
void for_ranges(solver *self, size_t first, size_t end, size_t grain, range_job *job,
                const void *context);

/* impulse_response.c */
extern const graze_component impulse_response;

/* edits.c: in each epoch; then before the next step or checkpoint, when the masses are known. */
graze_status note_edits(solver *self);
void finish_edits(solver *self);

/* bodies.c: sets how far each body's models look ahead, and notices the caller's changes. */
void predict_bodies(solver *self);
void predict_path(solver *self, uint32_t body);
void set_speculative(solver *self, uint32_t body, double distance);

/* active_set.c: fills `links`; then `active` and `kinematic`. */
graze_status list_links(solver *self);
void list_active_bodies(solver *self);

/* warm_start.c: gives each contact of a link the force that it had in the last step. */
graze_status recall_forces(solver *self);
/* Then keeps a link's contacts, with the forces that they now have, for the next step. */
void cache_forces(solver *self, const touch_link *link);
bool bore_force(const solver *self, gz_touch cached);

/* manifolds.c: fills `manifold_of`, and the rest of each link. */
graze_status form_manifolds(solver *self);
void drop_link(solver *self, touch_link *link);
/* near_misses.c: drops the distant contacts whose shapes will pass each other by; true if any. */
bool dismiss_near_misses(solver *self, touch_link *link);
/* seams.c: drops the contacts with edges that lie flush in the ground. */
graze_status smooth_seams(solver *self);

/* islands.c: puts islands to sleep or wakes them, and sorts the solved bodies by level. */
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

/* tunnelling.c: whether a body got further than it had looked. If so, it now looks further. */
bool outran_contacts(solver *self);
/* The last defence: ends a path that runs into something for which there was no contact. */
void stop_tunnelling(solver *self);

/* springs.c: in place of all the stages on contacts, under another response. */
void solve_pushes(solver *self);

/* bodies.c: moves the active bodies' states. */
void store_bodies(solver *self);

static inline uint32_t body_of(const gz_state *state) {
    return state ? state->index + 1 : GROUND;
}

static inline gz_state *state_of(const solver *self, uint32_t body) {
    return gz_state_at(self->world, body - 1);
}

static inline bool is_dynamic(const solver *self, uint32_t body) {
    return self->notes[body].motion == GZ_DYNAMIC;
}

/* Its island is awake in the next step, and for as long as it takes to fall asleep. */
static inline void wake(solver *self, uint32_t body) {
    if (is_dynamic(self, body)) {
        self->notes[body].rest_time = 0;
        self->notes[body].steps_asleep = 0;
    }
}

static inline uint32_t substeps_of(const solver *self, uint32_t level) {
    return self->impulses ? (uint32_t)self->substeps << level : 1;
}

static inline double rest_gap_of(const solver *self, const touch_link *link) {
    return self->engine->intersection->contact_distance +
           self->colliders.items[link->touch.a].rest_gap +
           self->colliders.items[link->touch.b].rest_gap;
}

static inline double thickness_of(const solver *self, const touch_link *link) {
    return gz_min(self->notes[link->a].thickness, self->notes[link->b].thickness);
}

/* The array that holds a link's contacts, at their indices in the world. */
static inline const gz_contact *contacts_of(const solver *self, const touch_link *link) {
    return link->flags & LINK_SWEPT ? self->stage.swept.items : self->world->found.contacts.items;
}

/* Leaves a contact out of this step. */
static inline void drop_contact(solver *self, uint32_t contact) {
    self->manifold_of.items[contact] = UNUSED;
    self->warm_forces.items[contact] = gz_v3(0, 0, 0);
}

/* The indices of a manifold's contacts, and their number. */
static inline uint32_t manifold_contacts(const solver *self, manifold_ref which,
                                         uint32_t contacts[MANIFOLD_POINTS]) {
    const gz_touch touch = self->links.items[which.link].touch;
    uint32_t count = 0;
    for (uint32_t i = touch.first; i < touch.first + touch.count; i++) {
        if (self->manifold_of.items[i] == which.number && count < MANIFOLD_POINTS) {
            contacts[count++] = i;
        }
    }
    return count;
}

static inline gz_vec3 from_floats(const float *v) {
    return gz_v3(v[0], v[1], v[2]);
}

static inline void to_floats(float *to, gz_vec3 v) {
    to[0] = (float)v.x;
    to[1] = (float)v.y;
    to[2] = (float)v.z;
}
