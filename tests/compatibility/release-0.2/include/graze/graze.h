/* Graze as a library: load a scene, step it and read what happened, or use a broad phase alone.
 *
 * No function prints, exits or aborts. One that fails returns a status and gives the cause to the
 * context's message callback. A simulation or broad phase takes one thread at a time; different
 * ones may run at once, also from one context, which must outlive them and not change meanwhile. */
#ifndef GRAZE_GRAZE_H
#define GRAZE_GRAZE_H

#include <graze/broad_phase.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct graze_context graze_context;
typedef struct graze_simulation graze_simulation;
typedef struct graze_broad graze_broad;

/* "MAJOR.MINOR.PATCH" */
const char *graze_version(void);

/* Valid during the callback only. */
typedef struct graze_message {
    uint32_t size;
    graze_severity severity;
    const char *file; /* Null if the message is about no file. */
    uint64_t line;    /* From 1, or a byte offset in a binary file; 0 for the whole file. */
    const char *text;
    const char *hint; /* May be null. */
} graze_message;

/* Called on the thread that made the failing call. */
typedef void graze_message_callback(void *user, const graze_message *message);

graze_status graze_context_create(graze_context **context);
void graze_context_free(graze_context *context);
void graze_context_on_message(graze_context *context, graze_message_callback *callback, void *user);
/* 0, the default, uses every core. The count changes the speed, never the result. */
graze_status graze_context_set_threads(graze_context *context, uint32_t threads);
/* Also search this folder for meshes and includes. */
graze_status graze_context_add_path(graze_context *context, const char *folder);
graze_status graze_context_load_plugin(graze_context *context, const char *library);
/* Use this broad phase whatever a scene names. */
graze_status graze_context_set_broad_phase(graze_context *context, const char *name);
/* `key` is a Param's name, "Class.attribute" or "/node/component.attribute". */
graze_status graze_context_override(graze_context *context, const char *key, const char *value);

graze_status graze_load_file(graze_context *context, const char *path,
                             graze_simulation **simulation);
/* `name` stands for the file in messages, and files are sought beside it. */
graze_status graze_load_string(graze_context *context, const char *xml, const char *name,
                               graze_simulation **simulation);
void graze_simulation_free(graze_simulation *simulation);

/* After a failed step the simulation can be read, restored and freed, but not stepped. */
graze_status graze_step(graze_simulation *simulation, uint64_t steps);
double graze_time(const graze_simulation *simulation);
/* Over every position and velocity. */
uint64_t graze_hash(const graze_simulation *simulation);
/* Rises when the scene is edited in any way. While it stays, so do all numbers and pointers. */
uint64_t graze_revision(const graze_simulation *simulation);

/* Adds a fragment of scene, of one or more elements, under the node with this path. */
graze_status graze_add(graze_simulation *simulation, const char *parent, const char *xml);
/* Removes a node, what is below it, and the joints that hold it. If memory runs out while a
 * deformable object is removed, the simulation is left as after a failed step. */
graze_status graze_remove(graze_simulation *simulation, const char *node);
/* Sets an attribute by a key of graze_context_override, on all its matches or on none. `graze
 * describe` marks those that can change in a run. A state's pointers stay good. */
graze_status graze_set_attribute(graze_simulation *simulation, const char *key, const char *value);

/* A checkpoint in memory, with the bytes of one in a file. Release it with graze_checkpoint_free.
 */
graze_status graze_save(graze_simulation *simulation, void **checkpoint, size_t *size);
/* Goes on from a checkpoint of the same scene with the same bits, also after a failed step. If the
 * two differ only by steps that added and removed nothing, this is quick and keeps every pointer;
 * else it loads the scene's files again, and counts as removing and adding everything. */
graze_status graze_restore(graze_simulation *simulation, const void *checkpoint, size_t size);
void graze_checkpoint_free(void *checkpoint);

/* A MechanicalObject or RigidBody. The pointers last until anything is added or removed, by a call,
 * by a Spawn or Despawn, or by a change of topology; if nothing is, as long as the simulation. */
typedef struct graze_state {
    uint32_t size; /* Set by the caller, to sizeof(graze_state). */
    uint32_t count;
    uint32_t position_width; /* 3 (x y z) or 7 (x y z qx qy qz qw) */
    uint32_t velocity_width; /* 3, or 6 with the angular velocity in world axes */
    const char *node;
    const double *positions;
    const double *velocities;
} graze_state;

/* States are numbered in document order, below this count. One keeps its number while it lives; the
 * number is then vacant until a later state takes it. */
size_t graze_state_count(const graze_simulation *simulation);
/* 1 if a state has this number, else 0. */
int graze_state_exists(const graze_simulation *simulation, size_t index);
/* The first state in the node with this path, such as "/ball". */
graze_status graze_find_state(graze_simulation *simulation, const char *node, size_t *index);
graze_status graze_read_state(graze_simulation *simulation, size_t index, graze_state *state);
/* Moves one point or body, and wakes it. Either array may be null, to leave that part alone. */
graze_status graze_set_state(graze_simulation *simulation, size_t index, size_t point,
                             const double *position, const double *velocity);
/* Adds a force, and for a body a torque after it (`velocity_width` numbers), for the next step. */
graze_status graze_apply_force(graze_simulation *simulation, size_t index, size_t point,
                               const double *force);

/* Counts the RigidBodies at or below a node, and gives the state numbers of the first `room`. */
graze_status graze_list_bodies(graze_simulation *simulation, const char *node, size_t *indices,
                               size_t room, size_t *count);
/* For whole states at once: each array has all the points of one after those of the one before.
 * Positions or velocities may be null. */
graze_status graze_get_states(graze_simulation *simulation, const size_t *indices, size_t count,
                              double *positions, double *velocities);
graze_status graze_set_states(graze_simulation *simulation, const size_t *indices, size_t count,
                              const double *positions, const double *velocities);
graze_status graze_apply_forces(graze_simulation *simulation, const size_t *indices, size_t count,
                                const double *forces);

/* For bindings that hand out views: keeps the memory behind the states' present pointers readable,
 * even after an edit or after the simulation is freed. Any thread may release it. */
typedef struct graze_hold graze_hold;
graze_hold *graze_hold_states(graze_simulation *simulation);
void graze_release_states(graze_hold *hold);

typedef struct graze_contact {
    uint32_t size; /* Set by the caller, to sizeof(graze_contact). */
    uint32_t elements[2];
    const char *nodes[2]; /* Of the two models; they last as long as those nodes. */
    double position[3];   /* Midway between the surfaces. */
    double normal[3];     /* From the first model to the second. */
    double distance;      /* Negative where they overlap. */
    double force[3];      /* On the second model: the mean over the last step, in newtons. */
    uint32_t models[2];
} graze_contact;

/* The contacts of the last step. */
size_t graze_contact_count(const graze_simulation *simulation);
graze_status graze_read_contact(graze_simulation *simulation, size_t index, graze_contact *contact);
/* The first `count`. Only the first one's `size` need be set. */
graze_status graze_read_contacts(graze_simulation *simulation, graze_contact *contacts,
                                 size_t count);

/* Queries. They see the scene as it stands, also directly after graze_set_state or an edit, and
 * change no result of a step. Static models count like any other, inactive ones not at all. Each
 * call takes arrays of `count`, and spreads them over the context's threads. All structs but the
 * filter are plain values, and will not change. */

/* Models are numbered like states: in document order, and each for as long as it lives. */
#define GRAZE_NO_MODEL UINT32_MAX

size_t graze_model_count(const graze_simulation *simulation);
/* The path of each model's node, which lasts as long as the node; null for a number not in use. */
graze_status graze_model_nodes(graze_simulation *simulation, const uint32_t *models, size_t count,
                               const char **nodes);

/* Which models a query sees. A null filter, or a zero field, leaves nothing out. */
typedef struct graze_filter {
    uint32_t size;      /* Set by the caller, to sizeof(graze_filter). */
    uint32_t hollow;    /* If not 0, a closed mesh is only its surface, as for a room. */
    const char *layers; /* Names, with spaces between. A model without a `layer` is in all. */
    /* Paths of nodes, each with all that is below it. */
    const char *const *only;
    size_t only_count;
    const char *const *ignored;
    size_t ignored_count;
} graze_filter;

typedef uint32_t graze_probe_kind;
enum {
    GRAZE_PROBE_SPHERE = 0,    /* radius, which may be 0 */
    GRAZE_PROBE_BOX = 1,       /* half extents */
    GRAZE_PROBE_CAPSULE = 2,   /* radius, half length along y */
    GRAZE_PROBE_CYLINDER = 3,  /* likewise */
    GRAZE_PROBE_ELLIPSOID = 4, /* radii */
    GRAZE_PROBE_HULL = 5, /* of `points`. Neighbours in an array share it if theirs are equal. */
};

/* A convex shape that is not in the scene. */
typedef struct graze_probe {
    graze_probe_kind kind;
    uint32_t point_count;
    const double *points;
    double sizes[3];
    double pose[7]; /* x y z qx qy qz qw */
} graze_probe;

typedef struct graze_hit {
    double fraction;    /* Of the vector, from 0 to 1. Infinite, with GRAZE_NO_MODEL, for a miss. */
    double position[3]; /* On the model. */
    double normal[3];   /* Unit, from the model to what was cast. */
    uint32_t model, element;
} graze_hit;

/* The first hit of each segment from an origin along a vector (x y z each). A ray that starts in a
 * convex solid hits at 0. A mesh is hit from either side, and no ray slips between its triangles.
 */
graze_status graze_cast_rays(graze_simulation *simulation, const double *origins,
                             const double *vectors, size_t count, const graze_filter *filter,
                             graze_hit *hits);
/* The first touch of each probe as it moves along a vector; at 0 if it starts in overlap. */
graze_status graze_sweep(graze_simulation *simulation, const graze_probe *probes,
                         const double *vectors, size_t count, const graze_filter *filter,
                         graze_hit *hits);

/* Each probe's index as `a`, with each model that it overlaps as `b`; sorted. A closed mesh is a
 * solid. The pairs last until the next search for overlaps, restore or free. */
graze_status graze_overlap(graze_simulation *simulation, const graze_probe *probes, size_t count,
                           const graze_filter *filter, const graze_pair **pairs,
                           size_t *pair_count);
/* The same for the models at or below each node, against all the others. */
graze_status graze_overlap_nodes(graze_simulation *simulation, const char *const *nodes,
                                 size_t count, const graze_filter *filter, const graze_pair **pairs,
                                 size_t *pair_count);

typedef struct graze_distance {
    double distance;   /* Negative in overlap. Infinite if nothing is within reach. */
    double a[3], b[3]; /* On the first and on the second: b = a + distance * normal. */
    double normal[3];
    uint32_t models[2], elements[2]; /* A probe is GRAZE_NO_MODEL. */
} graze_distance;

/* The nearest model to each probe, no farther than `reach`, which may be INFINITY. */
graze_status graze_nearest(graze_simulation *simulation, const graze_probe *probes, size_t count,
                           double reach, const graze_filter *filter, graze_distance *distances);
/* The nearest models of each two nodes, with all that is below them. If one node is below the
 * other, the upper stands for the rest: "/robot" and "/" give the robot's clearance. */
graze_status graze_between(graze_simulation *simulation, const char *const *firsts,
                           const char *const *seconds, size_t count, double reach,
                           const graze_filter *filter, graze_distance *distances);

/* A value with no meaning is NaN, as the effort of a joint with no motor is. */
typedef struct graze_joint {
    uint32_t size; /* Set by the caller, to sizeof(graze_joint). */
    uint32_t broken;
    const char
        *path; /* Its node's and its name, such as "/arm/elbow". It lasts as the joint does. */
    double position, speed; /* Of its coordinate. */
    /* Means over the last step: all that it does to body2, in world axes and about body2's anchor,
     * and the motor's part. */
    double effort, force[3], torque[3];
} graze_joint;

/* Joints are numbered as states are. graze_set_attribute sets their targets. */
size_t graze_joint_count(const graze_simulation *simulation);
int graze_joint_exists(const graze_simulation *simulation, size_t index);
graze_status graze_find_joint(graze_simulation *simulation, const char *path, size_t *index);
graze_status graze_read_joint(graze_simulation *simulation, size_t index, graze_joint *joint);

enum {
    GRAZE_EVENT_BEGIN = 0, /* Two nodes touch. */
    GRAZE_EVENT_END = 1,
    GRAZE_EVENT_BREAK = 2, /* Of a joint. */
};

typedef struct graze_event {
    uint32_t size; /* Set by the caller, to sizeof(graze_event). */
    uint32_t kind;
    uint64_t step; /* From 1. */
    double time;   /* At the end of that step. */
    const char
        *paths[2]; /* Two nodes, or a joint and "". They last until the next step or restore. */
} graze_event;

/* Turns events on. They cost a second narrow phase in each step. */
graze_status graze_record_events(graze_simulation *simulation);
/* The events of all the steps of the last graze_step, in order. */
size_t graze_event_count(const graze_simulation *simulation);
graze_status graze_read_event(graze_simulation *simulation, size_t index, graze_event *event);

/* A broad phase on the caller's own boxes. A null `name` takes the default. */
graze_status graze_broad_create(graze_context *context, const char *name, graze_broad **broad);
void graze_broad_free(graze_broad *broad);
/* Every overlapping pair of ids but static with static, once, lower id first, sorted. Of a box's
 * flags only GRAZE_BOX_STATIC is read. The pairs last until the next call. */
graze_status graze_broad_find_pairs(graze_broad *broad, const graze_box *boxes, size_t count,
                                    const graze_pair **pairs, size_t *pair_count);

#ifdef __cplusplus
}
#endif
#endif
