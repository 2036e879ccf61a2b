/* Boxes with a byte for each bound, so that one instruction compares up to 64 of them. */
#pragma once

#include "common/intake.h"

enum {
    COARSE_LANES = 64
};

/* Bytes never fall as coordinates rise, so boxes that overlap still do. */
typedef struct coarse_block {
    uint8_t min[3][COARSE_LANES], max[3][COARSE_LANES];
} coarse_block;

/* Tests the boxes of one block against all later boxes, and the few that pass again exactly. */
typedef void test_block_kernel(const intake *in, const coarse_block *blocks, size_t block,
                               graze_pair_sink *sink);
AT_EACH_LEVEL(test_block_kernel, test_block);
