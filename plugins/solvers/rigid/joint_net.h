/* A net is a mechanism of many links and loops, whose joints each hold a point or a length. Its
 * tree holds too little of it to be worth an exact solve. So its joints are rows beside the
 * contacts, with one Gauss-Seidel pass in each of many short substeps (Macklin et al., "Small steps
 * in physics simulation", 2019). A joint then gives way by its load times the square of the
 * substep, and the island takes as many as keep that small. */
#pragma once

#include "joints.h"

#include "base/cpu.h"

/* In both kinds of block, unused lanes repeat the last. At any SIMD level they then run with it or
 * not at all, and write what it does. */
typedef struct link_block {
    _Alignas(64) uint32_t bodies[LANES];
    lane_row start[4]; /* The quaternion of its principal axes, when the interval began. */
    lane_row inverse_moments[3], coupling[3];
    lane_row substep;
    uint32_t count;
} link_block;

/* Joints of one kind that share no dynamic body. */
typedef struct joint_block {
    _Alignas(64) uint32_t slots[LANES], bodies[2][LANES];
    /* When the interval began: from each centre of mass to its anchor, and between the anchors. */
    lane_row arms[2][3], apart[3];
    /* The part of its gap that carries no load, and how much of that closes in each substep. A
     * distance joint has only the first of each. */
    lane_row slack[3], closing[3];
    lane_row substep, push_rate; /* The latter is the speed with which a unit of gap closes. */
    lane_row total[3];           /* The impulse on body2. */
    lane_row strain[3];          /* The gap less the slack, when the interval ends. */
    lane_row low, high, rest;    /* Of a distance joint, */
    lane_row spring, slope;      /* whose spring gives spring (rest - length) - slope speed. */
    uint32_t count;
    bool distance;
} joint_block;

/* Each is a range_job over blocks. For the joints, the context is the number of substeps taken. */
GZ_DECLARE_KERNEL(void, turn_net_links, (solver * self, const void *no, size_t first, size_t end));
GZ_DECLARE_KERNEL(void, solve_net, (solver * self, const void *taken, size_t first, size_t end));
GZ_DECLARE_KERNEL(void, measure_net, (solver * self, const void *taken, size_t first, size_t end));
