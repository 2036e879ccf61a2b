/* When two moving convex shapes first meet. */
#pragma once

#include "geometry/convex/distance.h"

/* A shape that moves, and turns about its `center`, at a steady rate from time 0 to time 1. */
typedef struct gz_sweep {
    gz_convex start;
    gz_vec3 move;
    gz_vec3 turn; /* A rotation vector in the world. */
} gz_sweep;

typedef struct gz_impact {
    double time;
    gz_separation nearest; /* At that time. */
} gz_impact;

gz_convex gz_sweep_at(const gz_sweep *sweep, double time);

/* False only if the distance stays above `gap` all the way. Else the time is never later than the
 * first at which it falls to `gap`, and the distance then is within `tolerance` of it, unless the
 * shapes start nearer, or turn so fast so near each other that the search gives up early. */
bool gz_time_of_impact(const gz_sweep *a, const gz_sweep *b, double gap, double tolerance,
                       gz_impact *impact);
