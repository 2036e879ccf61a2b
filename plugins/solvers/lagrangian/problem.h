/* The constraints of one step, laid out for iteration. A gz_four holds three rows or axes, and 0.
 *
 * W = J C Jt is never formed. The problem keeps `motion` = C Jt impulse on the slots that the rows
 * touch: a block reads its violation from there, and adds its change of impulse back. Where C is a
 * whole inverse matrix, a block's columns of C Jt are solved for only once the block starts to act.
 */
#pragma once

#include "base/cpu.h"
#include "base/lanes.h"
#include "base/sort.h"
#include "dynamics/solver.h"
#include "step/stages.h"

/* An assembled block's part in one slot. */
typedef struct block_link {
    gz_four jacobian[3]; /* Of J, for each axis of the slot. */
    gz_four response[3]; /* The slot's motion for each row's impulse, if the slot is uncoupled. */
} block_link;

/* The same, where it is a multiple of the block's first link. */
typedef struct link_weights {
    double jacobian, response;
} link_weights;

/* A diagonal block of C: the slots that one correction moves. It is coupled if that has an inverse
 * matrix, and else has a 3 x 3 for each slot. */
typedef struct compliance_block {
    const gz_correction *correction;
    uint32_t first_slot, slot_count;
    gz_correction_factors factors;
    /* The slots that rows touch in this step, if it is coupled. */
    uint32_t first_touched, touched_count, place;
    bool pushed;
} compliance_block;

/* A block's columns of C Jt within one coupled compliance. */
typedef struct response_column {
    const compliance_block *owner;
    uint32_t block;
    uint32_t first_link, link_count;
    uint32_t place, length; /* Of its owner in `motion`. */
    double *response;       /* `length` numbers for each row; null until needed. */
} response_column;

/* A block of rows. What a sweep needs to pass over an open contact comes first. */
typedef struct solver_block {
    gz_four free;
    uint32_t first_link, link_count;
    uint32_t uncoupled_count; /* The uncoupled links come first. */
    uint32_t first_column, column_count;
    uint8_t law, rows;
    bool weighted;  /* Its links differ only by weights, as those of interpolated points do. */
    bool open;      /* It only pushes, and has no impulse. */
    bool on_body;   /* It has links with a RigidBody. */
    bool assembled; /* Its links, responses, `delassus` and steps are there. */

    gz_four impulse, regularization;
    gz_four delassus[3]; /* Its diagonal block of W. */
    /* Impulse for each unit of violation: along the normal, then the tangents. */
    double normal_step, tangent_step;
    double friction;
    double tolerance, gain;
    gz_constraint_block *source;
    gz_four inverse[3]; /* The steps of a bilateral block. */
} solver_block;

/* How a sweep measures the change that it made. */
typedef enum error_measure {
    BY_BLOCKS, /* The length of each block's change of violation. */
    BY_ROWS,   /* For each row, the length of its terms in that change. */
} error_measure;

/* The part of a block's rows that a projective constraint bears. */
typedef struct held_term {
    const gz_constraint_block *block;
    gz_block_term term;
} held_term;

typedef struct scratch {
    char *memory;
    size_t size;
} scratch;

typedef struct problem {
    gz_engine *engine;
    compliance_block *compliances, *compliances_end;
    compliance_block **compliance_of; /* For each slot, or null. */
    gz_slots place_of;    /* For each slot, of bodies too: where it is in `motion`, or GZ_NONE. */
    gz_mat3 *projections; /* For each slot; null if nothing is projected. */
    GZ_ARRAY(held_term) held; /* Listed for the reactions, or with `lists_held`. */
    bool lists_held;
    /* The slots of bodies follow these. They are uncoupled, and their factor is per newton. */
    uint32_t deformable_slots;
    compliance_block bodies;
    const gz_coupling *coupling;

    /* The set's blocks in the order of a sweep, with room to sort them; or empty for their own. */
    GZ_ARRAY(gz_keyed) order;
    scratch fixed, schedule, responses, panels;
    size_t responses_used;
    solver_block *blocks;
    block_link *links;
    link_weights *weights;
    /* For each link: J's first row, where its slot is in `motion`, and its term in the set. */
    gz_four *normals;
    uint32_t *places, *link_terms;
    const gz_block_term *terms;
    response_column *columns;
    gz_keyed *chosen;  /* The columns to solve for next, with room to sort them. */
    uint32_t *touched; /* Slots of coupled compliances, counted from their group's first. */
    double *motion;
    uint32_t block_count, link_count, column_count, row_count, motion_count;

    double least_compliance; /* A block with no more takes no impulse. */
    error_measure measure;
    double tolerance;
    bool verified;       /* No row of the last sweep changed by more than the tolerance. */
    bool converged;      /* Gauss-Seidel stopped by the tolerance. */
    graze_status status; /* Of the responses that sweeps asked for. */
    scratch vectors;     /* For the solver's own use. */
} problem;

/* Null if nothing moves the slot. */
static inline compliance_block *compliance_at(const problem *self, uint32_t slot) {
    return slot < self->deformable_slots ? self->compliance_of[slot]
                                         : (compliance_block *)&self->bodies;
}

/* The slot of its state in the world. */
static inline uint32_t body_in_slot(const problem *self, uint32_t slot) {
    return (slot - self->deformable_slots) / 2;
}

/* Aligned, not kept and not zeroed. Null if memory runs out. */
void *reserve_scratch(scratch *self, size_t size);

/* The next component of a role that has a product, in document order; the first after null. */
gz_component *next_product(const gz_engine *engine, gz_component *after, gz_role role);
/* Once the corrections are prepared: which of them moves which slots. */
graze_status find_compliances(problem *self, bool on_velocities, bool built);
/* After the free motion; then readies all the inverses, or only those that the posed rows touch. */
void reset_inverses(problem *self);
graze_status prepare_inverses(problem *self, bool only_touched);
/* Finds what the projective constraints leave of each slot's motion. `probe` is a vector. */
void read_projections(problem *self, double *probe);
/* The mean force over the step, for a unit of the block's impulse. */
double newtons_per_impulse(const problem *self, const gz_constraint_block *block);
/* Fills the vector `change` with C Jt impulse in the compliances that it marks as `pushed`, sets
 * each block's `to_newtons`, and adds to the reactions. `spare` is a vector. */
void spread_impulses(problem *self, gz_constraint_set *set, double *change, double *spare);

/* Lays out the set, with no impulse applied. */
graze_status pose_problem(problem *self, gz_constraint_set *set, double regularization);
void free_problem(problem *self);
/* Makes the block `assembled`. On failure it sets the problem's `status` and returns false. */
bool assemble_block(problem *self, solver_block *at);
graze_status assemble_blocks(problem *self);
void save_impulses(const problem *self, gz_four *saved);
void clear_impulses(problem *self);
/* W's column for one row of a block, by blocks. All must be assembled; it takes the place of the
 * impulses. */
void find_column(problem *self, solver_block *at, int row, gz_four *column);

/* One Gauss-Seidel pass over the blocks. Returns its error. */
GZ_DECLARE_KERNEL(double, sweep, (problem * self));
