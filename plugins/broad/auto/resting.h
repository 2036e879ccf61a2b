/* For a world that mostly rests. The columns of an earlier pass are kept, and the changed boxes
 * look for partners there. Boxes that have changed since that pass are swept among themselves. */
#pragma once

#include "auto/columns.h"

/* A zeroed one is empty. */
typedef struct resting_boxes {
    kept_columns kept;
    bool current;  /* It has seen every pass since the columns were kept. */
    bool same_ids; /* As when `moved` was last listed. */
    size_t count;  /* Of the boxes in that pass. */
    store ids;     /* By place, in that pass. */
    store in_place;
    size_t in_place_below; /* The least count of any pass since that had changes. */
    store moved;           /* The places whose boxes are not in the columns as they now are. */
    size_t moved_count;
    size_t debt;  /* The resting boxes that have been swept for want of newer columns. */
    size_t scans; /* Of all the boxes, for want of any columns. */
    survey world;
    grid moved_layout;
    size_t planned_count;
} resting_boxes;

/* To follow a sweep that has left its columns in `kept`. `world` is what it was planned by. */
graze_status resting_start(resting_boxes *self, const intake *in, const survey *world);
/* Whether new columns would now cost less than going on with these. */
bool resting_is_stale(const resting_boxes *self);
/* Reports the pairs of the changed boxes, unless it gives up. */
graze_status resting_follow(resting_boxes *self, const intake *in, double most_cycles,
                            bool *gave_up);
/* While there are no columns, a box or two that change are tested against all, until that has cost
 * as much as columns. Returns whether it has reported the pairs. */
bool resting_scan(resting_boxes *self, const intake *in);
void resting_release(resting_boxes *self, const graze_host *host);

/* Reports the pairs of the `changed` boxes, which are all those of `in` that have changed. */
typedef void scan_boxes_kernel(const intake *in, const graze_box *changed, size_t count);
AT_EACH_LEVEL(scan_boxes_kernel, scan_boxes);
