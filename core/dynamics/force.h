/* A force field: it adds forces to a vector, and their derivatives to 3x3 blocks.
 *
 * The blocks are assembled once a step, and every product with a vector is taken from them. So a
 * force field need not know whether its state is mapped, nor which solver serves it. One that can
 * multiply faster than its blocks would may offer that too. */
#pragma once

#include "dynamics/mechanics.h"

/* Which points are coupled: within each element, every corner with every corner. */
typedef struct gz_stencil {
    /* `width` points to an element; null if element e is point e alone. Where there is a second
     * state, its points count on from the size of the first. */
    const uint32_t *corners;
    uint32_t count, width;
    /* Set before any `prepare`; null if no solver needs the derivatives. With n slots to an element
     * (`width` for points, twice that for frames), the derivative of the force on its slot i by
     * the motion of its slot j is added to blocks[places[(element * n + i) * n + j]]. */
    const uint32_t *places;
    /* The place of the blocks that nothing reads, which a force field may skip: those on other
     * groups, and of two that mirror each other the one below the diagonal. */
    uint32_t ignored;
    bool asymmetric; /* The block for (j, i) is not that for (i, j) transposed. It is slower. */
} gz_stencil;

typedef struct gz_stresses gz_stresses;

/* The functions may run inside a parallel task, and may call gz_parallel_for themselves. */
typedef struct gz_force gz_force;
struct gz_force {
    gz_component *source;
    gz_state *state;
    gz_state *second;  /* Of the same kind, for a force between two states; else null. */
    gz_state *watched; /* A state that it reads and does not push, or null. */
    gz_stencil stencil;
    double rayleigh_stiffness; /* The component's own; the solver applies it. */
    /* For a force from one measure of the whole state, such as a volume: that measure's gradient at
     * each point, or null. Then df/dx also has the term -gradient_stiffness * gradient gradientT.
     */
    const gz_vec3 *gradient;
    double gradient_stiffness;
    /* At the states' present `x` and `v`. The slice of a state starts at f + state->offset. */
    void (*add_force)(gz_force *self, double *f);
    /* Adds factor * df/dx, as of the last `add_force`. May be null. */
    void (*add_stiffness)(gz_force *self, gz_mat3 *blocks, double factor);
    /* Optional, for a force on the points of one state, with `corners` and no `add_damping`: adds
     * factor * df/dx * p to `sums`, as of the last `add_force`. Both hold that state's points
     * alone, each as four aligned numbers of which the last means nothing. Where the solver only
     * multiplies, this takes the place of the blocks, and the stencil gets no `places`. */
    void (*multiply)(const gz_force *self, double factor, const double *p, double *sums);
    /* Adds factor * df/dv. May be null. */
    void (*add_damping)(gz_force *self, gz_mat3 *blocks, double factor);
    /* Optional, and set by the end of `derive`. It runs outside parallel tasks, so it may warn. */
    void (*after_step)(gz_force *self);
    /* Between steps, at the present positions. Null unless it has finite elements. */
    graze_status (*find_stresses)(const gz_force *self, gz_stresses *stresses);
};

/* While building: makes it its component's product. It lies within the instance, and `derive` may
 * fill it in. */
graze_status gz_add_force(gz_engine *engine, gz_force *force);

/* The rows of an attribute table that every force field has. `force` names its gz_force. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `force` is part of a member's name. */
#define GZ_FORCE_ATTRIBUTES(instance, force)                                                       \
    GRAZE_ATTRIBUTE(instance, force.rayleigh_stiffness, "rayleighStiffness", GRAZE_REAL, "0",      \
                    "Damping in proportion to this stiffness, beside the solver's.", .unit = "s"), \
        GZ_INERT("isCompliance")
/* NOLINTEND(bugprone-macro-parentheses) */

static inline void gz_add_block(gz_mat3 *block, gz_mat3 term) {
    *block = gz_mat3_add(*block, term);
}

static inline void gz_add_diagonal(gz_mat3 *block, gz_vec3 term) {
    block->row[0].x += term.x;
    block->row[1].y += term.y;
    block->row[2].z += term.z;
}
