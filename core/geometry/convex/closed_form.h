/* Signed distances that need no search. They are between cores, with `on_a` taken from a's centre
 * and `on_b` unset. One above `reach` may be only a lower bound, with no normal or point. */
#pragma once

#include "geometry/convex/distance.h"

/* `point` is from a's centre too. False where `a` has no closed form. */
bool gz_core_to_point(const gz_convex *a, gz_vec3 point, gz_separation *found);
/* `segment` is a line or a capsule. False where `a` has no closed form. */
bool gz_core_to_segment(const gz_convex *a, const gz_convex *segment, double reach,
                        gz_separation *found);
/* By the 15 separating axes. False, with the best normal, if that leaves the answer unproven. */
bool gz_box_to_box(const gz_convex *a, const gz_convex *b, double reach, gz_separation *found);
/* Touching counts, and so does a gap that rounding could explain. */
bool gz_boxes_overlap(const gz_convex *a, const gz_convex *b);

/* The points start + t * span, for t from 0 to 1. */
typedef struct gz_segment {
    gz_vec3 start, span;
} gz_segment;

gz_separation gz_segment_to_segment(gz_segment a, gz_segment b);
