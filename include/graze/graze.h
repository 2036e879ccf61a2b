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

/* A MechanicalObject or RigidBody. The pointers last until anything is added or removed, by a call
 * or by a Spawn or Despawn; if nothing is, as long as the simulation. */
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

typedef struct graze_contact {
    uint32_t size; /* Set by the caller, to sizeof(graze_contact). */
    uint32_t elements[2];
    const char *nodes[2]; /* Of the two models; they last as long as those nodes. */
    double position[3];   /* Midway between the surfaces. */
    double normal[3];     /* From the first model to the second. */
    double distance;      /* Negative where they overlap. */
    double force[3];      /* On the second model: the mean over the last step, in newtons. */
} graze_contact;

/* The contacts of the last step. */
size_t graze_contact_count(const graze_simulation *simulation);
graze_status graze_read_contact(graze_simulation *simulation, size_t index, graze_contact *contact);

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
