/* The constraints of one step, laid out for iteration.
 *
 * W = J C Jt is never formed. The problem keeps `motion` = C Jt impulse on the slots that the rows
 * touch: a cell reads its violation from there, and adds its change of impulse back. Where C is a
 * whole inverse matrix, a cell's columns of C Jt are solved for only once the cell starts to act.
 */
#pragma once

#include "base/cpu.h"
#include "base/sort.h"
#include "dynamics/solver.h"
#include "step/stages.h"

/* A number for each of three rows or axes, and a zero. */
typedef double quad __attribute__((vector_size(32), may_alias));

/* A known cell's part in one slot. */
typedef struct cell_link {
    quad columns[3];  /* Of J, for each axis of the slot. */
    quad response[3]; /* The slot's motion for each row's impulse, if the slot is uncoupled. */
} cell_link;

/* The same, where it is a multiple of the cell's first link. */
typedef struct link_weights {
    double column, response;
} link_weights;

/* A cell's part in one coupled domain. */
typedef struct reach {
    uint32_t cell, domain;
    uint32_t first_link, link_count;
    uint32_t place, length; /* Of the domain in `motion`. */
    double *response;       /* `length` numbers for each row; null until needed. */
} reach;

/* A block of rows. What a sweep needs to pass over an open contact comes first. */
typedef struct cell {
    quad free;
    uint32_t first_link, link_count;
    uint32_t uncoupled_count; /* The uncoupled links come first. */
    uint32_t first_reach, reach_count;
    uint8_t law, rows;
    bool weighted; /* Its links differ only by weights, as those of interpolated points do. */
    bool open;     /* It only pushes, and has no impulse. */
    bool known;    /* Its links, responses, compliance and steps are there. */

    quad impulse, regularization;
    quad compliance[3]; /* Its diagonal block of W. */
    /* Impulse for each unit of violation: along the normal, then the tangents. */
    double normal_step, tangent_step;
    double friction;
    double tolerance, gain;
    gz_constraint_block *block;
    quad inverse[3]; /* The steps of a bilateral cell. */
} cell;

/* The slots that one correction moves. */
typedef struct domain {
    const gz_correction *correction;
    uint32_t first_slot, slot_count;
    bool prepares; /* It is the first with its inverse. */
    gz_yield yield;
    /* The slots that rows touch in this step, if it is coupled. */
    uint32_t first_touched, touched_count, place;
    bool pushed;
} domain;

/* How a sweep measures the change that it made. */
typedef enum error_measure {
    BY_CELLS, /* The length of each cell's change of violation. */
    BY_ROWS,  /* For each row, the length of its terms in that change. */
} error_measure;

typedef struct scratch {
    char *memory;
    size_t size;
} scratch;

typedef struct problem {
    gz_engine *engine;
    GZ_ARRAY(domain) domains;
    uint32_t *domain_of;  /* For each slot, or GZ_NONE. */
    uint32_t *place_of;   /* For each slot: where it is in `motion`, or GZ_NONE. */
    gz_mat3 *projections; /* For each slot; null if nothing is projected. */

    scratch fixed, schedule, responses, panels;
    size_t responses_used;
    cell *cells;
    cell_link *links;
    link_weights *weights;
    /* For each link: J's first row, where its slot is in `motion`, and its term in the set. */
    quad *normals;
    uint32_t *places, *link_terms;
    const gz_block_term *terms;
    reach *reaches;
    gz_keyed *urgencies; /* Reaches by their gap, and as much room again to sort them. */
    uint32_t *touched;   /* Slots of coupled domains, counted from their group's first. */
    double *motion;
    uint32_t cell_count, link_count, reach_count, row_count, motion_count;

    double least_compliance; /* A cell with no more takes no impulse. */
    error_measure measure;
    double tolerance;
    bool verified;       /* No row of the last sweep changed by more than the tolerance. */
    graze_status status; /* Of the responses that sweeps asked for. */
    scratch vectors;     /* For the solver's own use. */
} problem;

/* Aligned, not kept and not zeroed. Null if memory runs out. */
void *reserve_scratch(scratch *self, size_t size);

/* Lays out the set, with no impulse applied. */
graze_status pose_problem(problem *self, gz_constraint_set *set, double regularization);
void free_problem(problem *self);
/* Makes the cell `known`. On failure it sets the problem's `status` and returns false. */
bool learn_cell(problem *self, cell *at);

graze_status learn_cells(problem *self);
void clear_impulses(problem *self);
/* W's column for one row of a cell, by cells. All must be known; it takes the place of the
 * impulses. */
void find_column(problem *self, cell *at, int row, quad *column);

/* One Gauss-Seidel pass over the cells. Returns its error. */
GZ_DECLARE_KERNEL(double, sweep, (problem * self));
