/* Lagrangian constraints, and the corrections that say how bodies yield to them.
 *
 * After a free motion, the rows J and the compliance C give W = J C Jt. A constraint solver finds
 * impulses that satisfy each law with violation + W * impulse, and the bodies move by C Jt impulse.
 */
#pragma once

#include "dynamics/penalty.h"

/* One slot's part of up to three rows. */
typedef struct gz_block_term {
    gz_mat3 rows;
    uint32_t slot;
} gz_block_term;

/* Rows that are solved together. Vectors hold a number for each row, and zero past the last. */
typedef struct gz_constraint_block {
    gz_constraint_law law;
    uint32_t rows;
    uint32_t first_term, term_count;
    gz_vec3 violation; /* After the free motion. */
    gz_vec3 impulse;   /* A first guess, and then the solution. */
    double friction;
    double tolerance;  /* 0 for the solver's. */
    double gain;       /* The share of each step that three bilateral rows take; or see the law. */
    double to_newtons; /* From the solver: the mean force over the step, for a unit of impulse. */
    uint64_t rank;     /* If it has one, from gz_block_rank. */
} gz_constraint_block;

/* SOFA sweeps node by node: through the constraints that are written there, whose numbers are 0,
 * and then through the contacts by the numbers of their two models. */
static inline uint64_t gz_block_rank(uint64_t node_order, uint64_t first, uint64_t second) {
    return node_order << 40 | first << 20 | second;
}

/* All the constraints of one step. */
typedef struct gz_constraint_set {
    const gz_world *world;
    const double *free_velocity; /* A vector, with its mapped part. */
    bool on_velocities;          /* Violations are velocities, and not distances. */
    bool guess_contacts;         /* Contacts start from their last impulses. */
    double contact_friction;     /* Takes the place of each contact's own, unless negative. */
    GZ_ARRAY(gz_constraint_block) blocks;
    GZ_ARRAY(gz_block_term) terms; /* Those past the last block's are of the block being made. */
} gz_constraint_set;

/* The `product` of a component of GZ_ROLE_CONSTRAINT. */
typedef struct gz_constraint gz_constraint;
struct gz_constraint {
    graze_status (*add)(gz_constraint *self, gz_constraint_set *set);
    /* After the solve and before the bodies move, with the blocks that it added. May be null. */
    graze_status (*keep)(gz_constraint *self, const gz_constraint_block *blocks);
    /* If it gives reactions: on which points. Null `held` stands for all. */
    const gz_state *held_state;
    const graze_indices *held;
    gz_constraint *next; /* The loop's, as are the next two. */
    size_t first_block;
    const gz_node *node; /* Null for a response's. */
};

/* gz_project for every group, and for the states that are driven without a solver. */
void gz_project_everywhere(gz_engine *engine, double *vector);

/* To make a block, add to its rows with these two, then close it. The first `rows` rows of
 * `directions` count. All are false if memory runs out. */
bool gz_constrain_anchor(gz_constraint_set *set, const gz_anchor *anchor, gz_mat3 directions,
                         uint32_t rows);
bool gz_constrain_slot(gz_constraint_set *set, const gz_state *state, uint32_t slot,
                       gz_mat3 directions, uint32_t rows);
bool gz_close_block(gz_constraint_set *set, gz_constraint_block block);
/* Closes a block on the motion of `b` relative to `a`. */
bool gz_constrain_pair(gz_constraint_set *set, const gz_anchor *a, const gz_anchor *b,
                       gz_mat3 directions, gz_constraint_block block);

/* Closes a bilateral block that holds `b` at this offset from `a`, from a first guess. */
bool gz_constrain_offset(gz_constraint_set *set, const gz_anchor *a, const gz_anchor *b,
                         gz_vec3 offset, gz_vec3 impulse, double gain);

/* An anchor's velocity after the free motion, or on a RigidBody at the start of the step; and that
 * of `b` relative to `a`. */
gz_vec3 gz_free_motion(const gz_constraint_set *set, const gz_anchor *anchor);
gz_vec3 gz_free_approach(const gz_constraint_set *set, const gz_anchor *a, const gz_anchor *b);
/* The violation of an offset that should vanish, given its free rate of change. */
gz_vec3 gz_violation(const gz_constraint_set *set, gz_vec3 offset, gz_vec3 rate);

enum {
    GZ_PANEL_LANES = 24 /* Right sides that are solved at once: those of eight blocks. */
};

/* The inverse of a group's system matrix. Slots count from the group's first. */
typedef struct gz_inverse gz_inverse;
struct gz_inverse {
    /* Brings it up to date with this step's system. It comes before the other calls. */
    graze_status (*prepare)(gz_inverse *self);
    /* In place. */
    void (*solve)(gz_inverse *self, double *vector);
    /* Names the only slots that the next panels load and read. They must stay as they are. */
    graze_status (*select)(gz_inverse *self, const uint32_t *slots, size_t count);
    /* In place: three rows of GZ_PANEL_LANES for each selected slot. For parallel tasks. */
    void (*solve_panel)(gz_inverse *self, double *panel, uint32_t worker);
    bool ready; /* The loop's: it has been prepared in this step. */
};

/* What C is multiplied by: in W, and in the changes of position and of velocity. */
typedef struct gz_correction_factors {
    double compliance, position, velocity;
} gz_correction_factors;

/* How some slots give way to constraints: the `product` of a prepared GZ_ROLE_CORRECTION. */
typedef struct gz_correction {
    gz_state *state; /* Null for every unmapped state of `group`. */
    gz_group *group;
    /* C is one of these two. */
    const gz_mat3 *slot_compliance;
    gz_inverse *inverse;
    gz_correction_factors on_positions, on_velocities;
    const double *slot_mass; /* With `slot_compliance`, if known: 0 on a frame's turning. */
    double regularization;
} gz_correction;
