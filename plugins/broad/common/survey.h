/* What a sample of the boxes says of them all. Neither an outlier nor a huge box sways it. */
#pragma once

#include "common/intake.h"

typedef struct axis_survey {
    double start, extent; /* Of the lower bounds, outliers aside. The extent may be zero. */
    double size;          /* The mean, with each counted as at most the extent. */
    /* Boxes lie far outside this span. Space is then to be folded to and fro onto it. */
    bool folded;
} axis_survey;

typedef struct survey {
    axis_survey axes[3];
    /* How many times likelier two boxes are to be neighbours than if they were spread evenly. */
    double clumping;
} survey;

/* Of at least one box. The time grows with the root of their number. */
survey survey_boxes(const graze_box *boxes, size_t count);
/* As survey_boxes, but a world with far more than `room` box volumes for each box is folded down to
 * that, so that neither the gaps between clusters nor their number matter. */
survey survey_folded(const graze_box *boxes, size_t count, double room);

/* The place of the i-th sample: evenly spread, and in step with no stride in the boxes' order. */
static inline size_t sample_place(size_t i, size_t count) {
    const uint32_t golden_ratio = 0x9e3779b9U;
    return (size_t)((uint64_t)((uint32_t)(i + 1) * golden_ratio) * count >> 32);
}
