/* One manifold's lane in its block, and what goes into it. */
#pragma once

#include "kernels.h"

typedef struct lane_place {
    block_data *data;
    extra_rows *extra; /* Or null. */
    uint32_t lane, points;
    bool last; /* In its block. */
} lane_place;

static inline lane_place place_of(const solver *self, manifold_ref which) {
    const interval *now = self->now;
    const uint32_t colour = which.bucket % BUCKETS_PER_LEVEL / BUCKETS_PER_COLOUR;
    const uint32_t position = now->bucket_starts[which.bucket] + which.rank;
    const uint32_t first = now->levels[which.bucket / BUCKETS_PER_LEVEL].first_block[colour];
    const bool alone = colour == COLOURS;
    const block *own = &now->blocks.items[first + (alone ? position : position / LANES)];
    const uint32_t lane = alone ? 0 : position % LANES;
    block_data *data = data_of(self, own);
    return (lane_place){data, own->extra ? extra_of(data, own->points) : NULL, lane, own->points,
                        lane + 1 == own->count};
}

static inline void set_lane(lane_row rows[3], uint32_t lane, gz_vec3 value) {
    rows[0].lane[lane] = (float)value.x;
    rows[1].lane[lane] = (float)value.y;
    rows[2].lane[lane] = (float)value.z;
}

static inline gz_vec3 lane_of(const lane_row rows[3], uint32_t lane) {
    return gz_v3(rows[0].lane[lane], rows[1].lane[lane], rows[2].lane[lane]);
}

/* A manifold whose points are in its lane. */
typedef struct filled_lane {
    lane_place at;
    manifold_ref which;
    const touch_link *link;
    const uint32_t *contacts;
    uint32_t count;
} filled_lane;

/* midway.c: moves the normal and the arms to where they will be in mid-interval. */
void move_midway(const solver *self, const filled_lane *lane);
/* traction.c */
void fill_extra(const solver *self, const filled_lane *own);
/* Sums the torques of the blocks into `torques`. */
void gather_torques(solver *self);
