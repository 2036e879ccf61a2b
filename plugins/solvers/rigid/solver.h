/* The rigid solver's data, and the stages of its step in the order in which they run.
 *
 * Contacts are soft constraints, solved in substeps with a relaxing pass (Catto, "Solver2D", 2024).
 * An island that is calm takes the step whole. Any other divides it into intervals, each with
 * contacts found afresh. Body 0 is the ground, which carries every model with no state. Body i + 1
 * is state i. */
#pragma once

#include "base/sort.h"
#include "joint_hooks.h"
#include "records.h"
#include "world/warm_start.h"

#include <stdatomic.h>

enum {
    BODY_GRAIN = 512, /* Items to a task: enough work to be worth another thread. */
    LINK_GRAIN = 512,
    LINK_WAVE = 16384, /* Links whose demands are held at once, and so stay in the cache. */
    FETCH_AHEAD = 6,   /* Links whose contacts are fetched into the cache. */
};

typedef GZ_ARRAY(uint32_t) index_list;

/* One interval of each of some islands, solved together. */
typedef struct interval {
    gz_contact *contacts;
    size_t contact_count;
    /* Like the contacts, but set only for those of a link. */
    GZ_ARRAY(gz_vec3) warm_forces;
    GZ_ARRAY(uint8_t) manifold_of;

    GZ_ARRAY(touch_link) links;
    GZ_ARRAY(gz_vec3) torques; /* By link, if `any_traction`. */
    /* Bodies: the dynamic ones of its islands, the solved by level, and the kinematic. */
    index_list moving, members, kinematic;

    GZ_ARRAY(manifold_ref) manifolds; /* In the order of the links. */
    GZ_ARRAY(block) blocks;
    GZ_ARRAY(bounce_impulse) impacts;
    size_t row_end; /* The rows of a part follow those of the whole step. */
    substep_level levels[LEVELS];
    uint32_t bucket_starts[LEVELS * BUCKETS_PER_LEVEL]; /* Among the manifolds of its colour. */
} interval;

/* The promises that a run can fail to keep. Each is told once. */
typedef enum shortfall {
    TOO_FAST,
    TOO_HEAVY,
    THROWN_TOO_FAR,
    SHORTFALLS
} shortfall;

struct solver {
    gz_rigid_solver stage;
    int32_t substeps, most_substeps;
    bool sleep;
    double sleep_speed, sleep_time, restitution_threshold;

    gz_engine *engine;
    gz_world *world;
    bool impulses;               /* The scene's response leaves the contacts to this solver. */
    bool adapts;                 /* The scene leaves `substeps` to the solver. */
    bool threshold_given;        /* It sets `restitutionThreshold`. */
    bool any_bounce;             /* Some model has, or had, a restitution. */
    bool any_traction;           /* Likewise. */
    uint64_t epoch;              /* The last that it was told of. */
    int32_t changes;             /* Of the settings, as of a body. */
    bool edited, cache_outdated; /* What is left to finish_edits. */
    bool told[SHORTFALLS];
    atomic_bool any_active;
    GZ_ARRAY(collider) colliders; /* By model. */

    joint_solver *joints;

    /* By body. */
    size_t body_count, body_capacity;
    body_notes *notes;
    body_drift *drifts;
    gz_vec3 *centers;
    body_outlook *outlooks;
    solver_body *bodies;
    body_drive *drives;
    island_node *islands;

    uint32_t *active; /* The bodies of active islands, in order. It has room for all. */
    uint32_t active_count;
    GZ_ARRAY(island_pace) paces;

    /* The last interval's contacts, for warm starting. Forming the whole step's links lays them out
     * like the world's. */
    GZ_WARM_START(cached_contact) cache;
    GZ_ARRAY(cache_move) moves;
    GZ_ARRAY(cached_torque) cached_torques; /* In the order of the touches. */

    /* The step as the pipeline found it, and the latest intervals of the islands that divide it. */
    interval whole, part;
    interval *now;
    lane_row *rows;
    size_t row_capacity;
    int attempts; /* At the whole step. */
    GZ_ARRAY(saved_body) saved;
    GZ_ARRAY(candidate) candidates;
    index_list unfinished; /* The paces of `part`. */

    gz_coupling *couplings[2]; /* The loop's and the response's, if they have bodies. */
    uint32_t coupling_count;

    /* Scratch. */
    bool any_watched, any_shockable;
    index_list watched_bodies, watched_manifolds;
    GZ_ARRAY(link_demand) demands; /* Of one wave. */
    index_list next_ground_link;   /* By link: the same model's next, or GZ_NONE. */
    index_list grounded;           /* The models that have such a list. */
    GZ_ARRAY(gz_keyed) bouncy;     /* Manifolds, by their pair of bodies. */
    struct shock_room *shocks;     /* Null until an island is struck. */
};

/* Runs `job` on ranges of `grain` items each, on any thread. */
typedef void range_job(solver *self, const void *context, size_t first, size_t end);
void for_ranges(solver *self, size_t first, size_t end, size_t grain, range_job *job,
                const void *context);

/* edits.c: in each epoch; then before the next step or checkpoint, when the masses are known. */
graze_status note_edits(solver *self);
void finish_edits(solver *self);
/* checkpoint.c */
void archive_solver(void *instance, gz_archive *chunk);

/* look_ahead.c: sets how far each body's models look ahead, and notices the caller's changes. */
void predict_bodies(solver *self);
void look_ahead_for(solver *self, uint32_t body, double seconds);
void set_look_ahead(solver *self, uint32_t body, double distance);
/* Whether a body that came this far may have met what it had not looked for. */
bool outran(const solver *self, uint32_t body, double look_ahead, double way);
/* Whether a divided body, at its present speed, will by the end of the step. If so, each one's
 * `farthest` becomes how far it should look. */
bool will_outrun(solver *self);
/* After the substeps: marks the paces of such bodies, which now look further. One, or GROUND. */
uint32_t find_outrunner(solver *self);
void look_beyond(solver *self, uint32_t body, double way);

/* active_set.c: fills the whole step's `links`; then `active` and `kinematic`. */
graze_status list_links(solver *self);
graze_status list_active_bodies(solver *self);

/* warm_start.c: gives each contact of a link the force that it had in the last interval. */
graze_status recall_forces(solver *self);
void recall_link(solver *self, const touch_link *link, gz_touch was);
/* Then keeps a link's contacts, with the forces that they now have, for the next step. */
void cache_forces(solver *self, const touch_link *link);
bool bore_force(const solver *self, gz_touch cached);
/* traction.c: the same for the torques of rolling and spinning friction. */
graze_status recall_torques(solver *self);
graze_status cache_torques(solver *self);
/* That of b's surface, less that of a's. */
gz_vec3 surface_velocity(const solver *self, const touch_link *link);
bool is_driven(const solver *self, const touch_link *link, gz_vec3 normal);

/* manifolds.c: fills `manifold_of`, and the rest of each link. */
graze_status form_manifolds(solver *self);
/* seams.c: drops the contacts with edges that lie flush in the ground. */
graze_status smooth_seams(solver *self);

/* islands.c: puts islands to sleep or wakes them; fills `moving` and `paces`. */
graze_status form_islands(solver *self);
/* intervals.c: in a part of the step, finds which bodies are solved and pressed. */
void mark_constrained(solver *self);
/* bodies.c: from the states to `bodies` and `outlooks`. */
void load_bodies(solver *self);
/* demands.c: sums each island's bodies; then fills `demands` and the last flags of a wave of links.
 */
void weigh_bodies(solver *self);
graze_status judge_links(solver *self, size_t first);
/* near_misses.c: whether two shapes are sure to keep `leeway` apart while b goes this way, as seen
 * from a. */
bool passes_by(const solver *self, const touch_link *link, const gz_contact *nearest, gz_vec3 way,
               double leeway);
/* pace.c: chooses each island's interval and substeps, and fills `members`. */
graze_status choose_paces(solver *self);
void tell_shortfall(solver *self, shortfall kind, uint32_t body);
/* colouring.c: gives each manifold of a member a lane in a block. */
graze_status colour_manifolds(solver *self);

/* bodies.c: fills `drives`. */
void load_drives(solver *self);
/* impacts.c: the bounces of this interval. */
graze_status bounce(solver *self);
/* shocks.c: the blows that do not bounce, and that run through many bodies. */
bool may_have_shock(const solver *self, const island_pace *pace);
graze_status pass_shocks(solver *self);
void free_shocks(solver *self);
/* lanes.c: from the contacts to the blocks. */
void fill_lanes(solver *self);
/* overshoot.c: lists what is watched in this interval; then scales back a substep's impulses. */
graze_status list_watched(solver *self);
void trim_overshoot(solver *self, uint32_t level);
/* The part of them to take back from this body's island. */
float excess_of(const solver *self, uint32_t body);
/* substeps.c */
void part_overlaps(solver *self);
void run_substeps(solver *self);

/* intervals.c: the step of the islands that divide it. Those two say what they need next. */
graze_status begin_division(solver *self, gz_detection *needed);
graze_status list_fresh_links(solver *self);
graze_status end_interval(solver *self, gz_detection *needed);
/* Another try at the whole step, for a body that outran its look-ahead; false if none is left. */
bool may_try_again(solver *self, uint32_t body);

/* forces.c: from the blocks to the cache and the reports. */
void keep_interval_forces(solver *self);
void store_forces(solver *self);

/* couplings.c: lists them at each try at the step; then their passes, at their island's level. */
void list_couplings(solver *self);
typedef void coupled_visitor(solver *self, uint32_t body, double load, bool restless);
void visit_coupled(solver *self, coupled_visitor *visit);
bool is_coupled_level(const solver *self, uint32_t level);
void start_couplings(solver *self, uint32_t level);
void solve_couplings(solver *self, bool ends_substep);

/* bodies.c: moves a state to the end of its interval; then those of the undivided islands. */
void move_body(const solver *self, uint32_t body, double seconds);
void store_bodies(solver *self);
/* rest.c: after a body's step, from where its frame was. */
void track_rest(solver *self, uint32_t body, gz_pose before);

static inline uint32_t body_of(const gz_state *state) {
    return state ? state->index + 1 : GROUND;
}

static inline gz_state *state_of(const solver *self, uint32_t body) {
    return gz_state_at(self->world, body - 1);
}

static inline uint32_t first_coupled(const solver *self) {
    return self->couplings[0]->bodies.items[0].state + 1;
}

static inline bool is_dynamic(const solver *self, uint32_t body) {
    return self->notes[body].motion == GZ_DYNAMIC;
}

static inline bool has_velocity(const gz_state *state) {
    return gz_length_squared(gz_load3(state->v)) + gz_length_squared(gz_load3(state->v + 3)) > 0;
}

/* Its island is awake in the next step, and for as long as it takes to fall asleep. */
static inline void wake(solver *self, uint32_t body) {
    if (is_dynamic(self, body)) {
        self->notes[body].rest_time = 0;
        self->notes[body].steps_asleep = 0;
    }
}

/* For any constraint between two bodies, a manifold or a joint; COLOURS if all are taken. */
static inline uint32_t take_colour(solver *self, uint32_t a, uint32_t b) {
    const uint64_t vacant = ~(self->islands[a].colours | self->islands[b].colours);
    const uint64_t lowest = vacant & -vacant;
    self->islands[a].colours |= is_dynamic(self, a) ? lowest : 0;
    self->islands[b].colours |= is_dynamic(self, b) ? lowest : 0;
    return vacant ? (uint32_t)__builtin_ctzll(vacant) : COLOURS;
}

static inline uint32_t substeps_of(const solver *self, uint32_t level) {
    return (uint32_t)self->substeps << (level == ITERATED_LEVEL ? 0 : level);
}

static inline uint32_t dynamic_end(const solver *self, const touch_link *link) {
    return is_dynamic(self, link->a) ? link->a : link->b;
}

static inline island_pace *pace_of(const solver *self, uint32_t body) {
    return &self->paces.items[self->notes[body].pace];
}

/* Whether one body's motion stands out from that of its island. */
static inline bool has_lone_mover(const island_pace *pace) {
    return pace->most_energy > pace->stir;
}

/* Whether a body's turning is followed as closely as in a small island: also if its spin, as a
 * top's, far outweighs gravity. */
static inline bool is_followed_closely(const solver *self, uint32_t body) {
    const double far = 25, spin = self->outlooks[body].spin;
    const double outwards = spin * spin * self->notes[body].spin_radius / far;
    return pace_of(self, body)->bodies <= SMALL_ISLAND ||
           outwards * outwards > gz_length_squared(self->world->gravity);
}

static inline double rest_gap_of(const solver *self, const touch_link *link) {
    return self->engine->intersection->contact_distance +
           self->colliders.items[link->touch.a].rest_gap +
           self->colliders.items[link->touch.b].rest_gap;
}

static inline double thickness_of(const solver *self, const touch_link *link) {
    return gz_min(self->notes[link->a].thickness, self->notes[link->b].thickness);
}

static inline double radius_of(const solver *self, const touch_link *link) {
    return gz_min(self->notes[link->a].radius, self->notes[link->b].radius);
}

/* Meshes and compounds meet in several manifolds, which at full stiffness shake a stack. So in a
 * small island each has this part of it. */
static inline float stiffness_of(const solver *self, const touch_link *link) {
    const float of_compound = 0.3F, of_mesh = 0.5F;
    const float a = self->colliders.items[link->touch.a].convex ? 1 : of_mesh;
    const float b = self->colliders.items[link->touch.b].convex ? 1 : of_mesh;
    return (self->notes[link->a].compound ? of_compound : a) *
           (self->notes[link->b].compound ? of_compound : b);
}

/* The factors are large odd numbers, which spread the elements over all the bits. */
static inline uint32_t feature_of(const gz_contact *contact) {
    return contact->id ^ contact->element_a * 0x9e3779b1U ^ contact->element_b * 0x85ebca6bU;
}

/* Leaves a contact out of this interval. */
static inline void drop_contact(solver *self, uint32_t contact) {
    self->now->manifold_of.items[contact] = UNUSED;
    self->now->warm_forces.items[contact] = gz_v3(0, 0, 0);
}

/* The indices of a manifold's contacts, and their number. */
static inline uint32_t manifold_contacts(const solver *self, manifold_ref which,
                                         uint32_t contacts[MANIFOLD_POINTS]) {
    const gz_touch touch = self->now->links.items[which.link].touch;
    const uint8_t *marks = self->now->manifold_of.items;
    uint32_t count = 0;
    for (uint32_t i = touch.first; i < touch.first + touch.count; i++) {
        if (marks[i] == which.number && count < MANIFOLD_POINTS) {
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
