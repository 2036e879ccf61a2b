/* A block of manifolds in SIMD lanes, and the passes over blocks. */
#pragma once

#include "solver.h"

#include "base/cpu.h"

typedef struct point_rows {
    lane_row arm_a[3], arm_b[3]; /* From the centres of mass. */
    lane_row gap;                /* When the step began. */
    lane_row normal_mass, friction_mass;
    lane_row impulse, friction[3]; /* Of this substep, on b: along the normal, and across. */
    lane_row total[3];             /* Of every substep. */
} point_rows;

typedef struct block_data {
    _Alignas(64) uint32_t a[LANES], b[LANES];
    lane_row normal[3];
    lane_row friction; /* The coefficient. */
    point_rows points[];
} block_data;

static inline size_t block_rows(uint32_t points) {
    return (sizeof(block_data) + points * sizeof(point_rows)) / sizeof(lane_row);
}

static inline block_data *data_of(const solver *self, const block *which) {
    return (block_data *)(self->rows + which->row);
}

/* A spring and damper, as the coefficients of one implicit substep. */
typedef struct softness {
    float bias_rate, mass_scale, impulse_scale;
} softness;

typedef struct substep {
    float h;
    softness soft, soft_on_ground;
} substep;

/* Each is a range_job over blocks, whose context is a substep. */
GZ_DECLARE_KERNEL(void, start_blocks, (solver * self, const void *step, size_t first, size_t end));
GZ_DECLARE_KERNEL(void, solve_blocks, (solver * self, const void *step, size_t first, size_t end));
GZ_DECLARE_KERNEL(void, relax_blocks, (solver * self, const void *step, size_t first, size_t end));
