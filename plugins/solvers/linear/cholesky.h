/* A sparse L D Lt factorisation of a symmetric matrix of 3x3 blocks, without pivoting.
 *
 * It is multifrontal (Duff and Reid 1983): columns with like patterns form a front, which is
 * factorised as a dense matrix and hands the update of its remaining rows to its parent. Every
 * number is summed in one order, whatever the threads and the vector width. */
#pragma once

#include "base/cpu.h"
#include "dynamics/solver.h"
#include "step/stages.h"

enum {
    ROW_GROUP = 8,   /* Columns are padded to a multiple of this, the widest vector. */
    LOOK_AHEAD = 16, /* Entries whose blocks are fetched early. */
};

/* Counts are of blocks, and positions are in the order of elimination. */
typedef struct front {
    uint32_t first, pivots; /* The positions that it eliminates. */
    uint32_t below;         /* The later positions in its columns. */
    uint32_t parent, first_child, next_sibling;
    uint32_t first_descendant; /* Its subtree runs from there to itself. */
    uint32_t top, height;      /* Numbers in a column of L: before the rows below, and in all. */
    size_t rows;               /* Where its lists start in `rows` and `places`. */
    size_t entries, entry_count;
    size_t panel, update; /* Where its columns of L, and its update matrix, start. */
    double work;          /* Of its subtree. */
} front;

/* Where a block of the matrix goes in its front's columns. */
typedef struct front_entry {
    uint32_t block, place;
} front_entry;

typedef struct factor {
    gz_arena arena; /* Holds all that follows, for one pattern. */
    uint64_t pattern;
    uint32_t size, front_count;
    uint32_t *position; /* Of each row of the matrix. */
    uint32_t *front_at; /* For each position. */
    front *fronts;      /* Children come before their parent. */
    uint32_t *rows;     /* Each front's positions below, ascending, */
    uint32_t *places;   /* and their indices in the parent, its pivots first. */
    front_entry *entries;
    uint32_t *branches; /* Roots of the subtrees that are tasks. Other fronts follow in order. */
    uint32_t branch_count;
    bool *in_branch;

    double *panels, *updates;
    double *inverse_pivots; /* 1 / D */
    double *scratch;        /* For each worker: L D of the front at hand. */
    size_t scratch_size;
    double *vector;   /* Being solved, by position. */
    double *carried;  /* Like `rows`: what each front's forward solve leaves for them. */
    double *column;   /* For each worker: the vector on the front at hand. */
    uint32_t tallest; /* The most numbers in a column. */

    /* For panels of right sides. */
    const uint32_t *selected;
    size_t selected_count;
    bool *wanted;  /* The fronts at and above the selected rows. */
    double *lanes; /* For each worker: a panel on all rows, and one on a front's. */
    bool *loaded;  /* For each worker and front. */

    gz_pool *pool;
    graze_simd simd;
} factor;

/* Orders the matrix and lays out the fronts, unless that is done for its pattern. */
graze_status analyse(factor *self, const gz_block_matrix *matrix);
/* GRAZE_DIVERGED if a pivot is zero. */
graze_status factorise(factor *self, const gz_block_matrix *matrix);
void solve_factorised(factor *self, const double *b, double *x);
/* As in gz_inverse. */
graze_status select_rows(factor *self, const uint32_t *rows, size_t count);
void solve_panel(const factor *self, double *panel, uint32_t worker);

static inline uint32_t padded(uint32_t count) {
    return (count + ROW_GROUP - 1) / ROW_GROUP * ROW_GROUP;
}

/* The first number of a front's block `index` in a column of L. */
static inline uint32_t place_in_column(const front *at, uint32_t index) {
    return index < at->pivots ? 3 * index : at->top + 3 * (index - at->pivots);
}

static inline uint32_t update_height(const front *at) {
    return padded(3 * at->below) | ROW_GROUP;
}

/* The rows of an update matrix that are computed together. */
enum {
    UPDATE_STRIP = 24
};

/* Gathers a front, with its children's updates, and factorises its columns. */
GZ_DECLARE_KERNEL(void, eliminate_front,
                  (const factor *self, const front *at, const gz_mat3 *blocks, double *scratch));
GZ_DECLARE_KERNEL(void, update_strip,
                  (const factor *self, const front *at, const double *scratch, uint32_t strip));
/* Adds what the children leave for the rows below. */
GZ_DECLARE_KERNEL(void, pass_on_updates, (const factor *self, const front *at));
/* A front's part in a solve on `vector`: after its children, and then after its parent. */
GZ_DECLARE_KERNEL(void, substitute_forward, (const factor *self, const front *at, double *column));
GZ_DECLARE_KERNEL(void, substitute_backward, (const factor *self, const front *at, double *column));
/* On the wanted fronts of `x`. Those not `loaded` hold zeros. */
GZ_DECLARE_KERNEL(void, substitute_lanes, (const factor *self, double *x, bool *loaded));
