/* The interface of a force field: part of the equations of one state, and asked as often as the
 * solver needs. It acts on the state that the host's attribute "mstate" names, or else the nearest.
 *
 * A plugin's one duty is to give the force as a function of the state's view, with its derivatives
 * if it is stiff. The host assembles them for any solver, through any mapping. On a RigidBody the
 * force is taken once, at the start of each step, and the derivatives are not used. */
#ifndef GRAZE_FORCE_H
#define GRAZE_FORCE_H

#include <graze/world.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GRAZE_FORCE_ID "graze.force"
#define GRAZE_FORCE_VERSION 1

/* Which points are coupled: within each element, every corner with every corner. It comes with
 * each point as an element of its own. */
typedef struct graze_stencil {
    uint32_t size;
    uint32_t count, width;   /* Of the elements, and of the corners of each. */
    uint32_t undamped;       /* If not 0, `add_damping` is not called. */
    const uint32_t *corners; /* Null if element e is point e. */
} graze_stencil;

/* A matrix of 3x3 blocks. Add to it through graze_add_block. */
typedef struct graze_blocks {
    uint32_t size;
    uint32_t
        slots; /* Of an element: one for each point; for each frame, linear and then angular. */
    graze_mat3 *blocks;
    const uint32_t *places;
    double factor;
} graze_blocks;

/* Adds the derivative of the force on an element's slot i by the motion of its slot j. That of j
 * by i must be its transpose, and is added too. */
static inline void graze_add_block(const graze_blocks *matrix, size_t element, size_t i, size_t j,
                                   graze_mat3 derivative) {
    graze_mat3 *block =
        matrix->blocks + matrix->places[(element * matrix->slots + i) * matrix->slots + j];
    *block = graze_mat3_plus(*block, graze_mat3_scale(derivative, matrix->factor));
}

/* How a cut, or any other change of topology, has renumbered a state's points. */
typedef struct graze_renumbering {
    uint32_t size;
    uint32_t old_count, count;
    const uint32_t *now; /* For each old point: its number, or GRAZE_NONE. */
    const uint32_t
        *before; /* For each point: the old one that it is or was made from, or GRAZE_NONE. */
} graze_renumbering;

/* A force's traits. The host refuses a state that it does not serve. */
enum {
    GRAZE_FORCE_ON_FRAMES = 1,   /* Beside points it serves Rigid3 states and a RigidBody. */
    GRAZE_FORCE_ON_ANY_AXES = 2, /* It serves Vec1, Vec2, Vec6 and Rigid2: see the view's `axes`. */
    GRAZE_FORCE_APPROXIMATE = 4, /* Its derivatives only steady the solver, and are not verified. */
};

/* All but `add_force` may be null. The three that add may run inside a task of the host's. */
typedef struct graze_force {
    uint32_t size;
    uint32_t traits;
    /* Checks its attributes against the state, and makes its tables in the host's `scratch`. It
     * runs after `create`, and again after an attribute or the topology has changed. If it then
     * fails, the instance gets its old bytes back. */
    graze_status (*prepare)(void *self, const graze_state_view *state, graze_stencil *stencil);
    /* Adds to `f`, which is laid out like the state's velocities. */
    void (*add_force)(const void *self, const graze_state_view *state, double *f);
    /* They add the derivatives by the positions, and by the velocities. */
    void (*add_stiffness)(const void *self, const graze_state_view *state,
                          const graze_blocks *matrix);
    void (*add_damping)(const void *self, const graze_state_view *state,
                        const graze_blocks *matrix);
    /* Before that `prepare`, if the topology has changed: points its lists at renumbered ones in
     * `scratch`. Without it, such a change is an error if it has a list or has set `corners`. */
    graze_status (*renumber)(void *self, const graze_state_view *state,
                             const graze_renumbering *points);
} graze_force;

#define GRAZE_FORCE_FINDER(finder, ...)                                                            \
    GRAZE_FINDER(finder, graze_force, GRAZE_FORCE_ID, GRAZE_FORCE_VERSION, __VA_ARGS__)

#ifdef __cplusplus
}
#endif
#endif
