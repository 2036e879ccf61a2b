/* A block of manifolds in SIMD lanes, and the passes over blocks. */
#pragma once

#include "solver.h"

#include "base/cpu.h"

typedef struct point_rows {
    lane_row arm_a[3], arm_b[3]; /* From the centres of mass. */
    lane_row gap;                /* When the interval began, over the substep. */
    lane_row normal_mass, friction_mass;
    lane_row impulse, friction[3]; /* Of this substep, on b: along the normal, and across. */
    lane_row total[3];             /* Of every substep. */
    lane_row earlier;              /* `impulse`, two substeps before the last. */
} point_rows;

typedef struct block_data {
    _Alignas(64) uint32_t a[LANES], b[LANES];
    lane_row normal[3];
    lane_row friction;  /* The coefficient. */
    lane_row push_rate; /* As of its softness. */
    /* What the spring adds to its load is taken times the first, and pushes no faster than the
     * second. In a jammed island the first is negative: that push is then part_blocks'. */
    lane_row recovery, fastest_push;
    point_rows points[];
} block_data;

typedef struct extra_point_rows {
    lane_row inward[3]; /* To where its friction acts. */
    /* What the travel of the contact adds to its relative velocity in each substep. */
    lane_row change[3];
} extra_point_rows;

/* What few manifolds need. It follows the points. */
typedef struct extra_rows {
    lane_row surface[3];        /* The velocity of b's surface, less that of a's. */
    lane_row rolling, spinning; /* The coefficients. */
    lane_row rolling_mass, spinning_mass;
    lane_row torque[3]; /* The angular impulse of this substep, on b. */
    lane_row moment;    /* For which the arms are right, in substeps. */
    extra_point_rows points[];
} extra_rows;

static inline extra_rows *extra_of(block_data *data, uint32_t points) {
    return (extra_rows *)(data->points + points);
}

static inline size_t block_rows(uint32_t points, bool extra) {
    return (sizeof(block_data) + points * sizeof(point_rows)) / sizeof(lane_row) +
           (extra ? (sizeof(extra_rows) + points * sizeof(extra_point_rows)) / sizeof(lane_row)
                  : 0);
}

static inline block_data *data_of(const solver *self, const block *which) {
    return (block_data *)(self->rows + which->row);
}

/* A spring and damper, as the coefficients of one implicit substep. */
typedef struct softness {
    float push_rate, mass_scale, impulse_scale;
} softness;

/* From its frequency in radians to a substep. Much stiffer than these two, and tall stacks begin to
 * shake. Both are damped five times over the critical. */
#define DAMPED(omega) (2 * 5 + (omega))
#define SOFTNESS(omega)                                                                            \
    {                                                                                              \
        (float)((omega) / DAMPED(omega)), (float)(1 - 1 / (1 + (omega)*DAMPED(omega))),            \
            (float)(1 / (1 + (omega)*DAMPED(omega)))                                               \
    }
static const softness between_bodies = SOFTNESS(1.0), on_ground = SOFTNESS(1.57);

typedef struct substep {
    uint32_t number; /* Within the interval. */
    bool settled;    /* No more passes follow in this substep. */
    bool iterated;   /* To convergence, so friction must keep up in every pass. */
    bool sampled;    /* Its impulses are the `earlier` ones. */
    float share;     /* Of the interval; for part_blocks. */
} substep;

/* Each is a range_job over blocks, whose context is a substep. */
GZ_DECLARE_KERNEL(void, start_blocks, (solver * self, const void *step, size_t first, size_t end));
GZ_DECLARE_KERNEL(void, solve_blocks, (solver * self, const void *step, size_t first, size_t end));
GZ_DECLARE_KERNEL(void, relax_blocks, (solver * self, const void *step, size_t first, size_t end));
/* The velocities are shifts. `number` counts its passes. */
GZ_DECLARE_KERNEL(void, part_blocks, (solver * self, const void *step, size_t first, size_t end));
