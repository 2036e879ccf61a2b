/* A blow that does not bounce, with the contacts that it runs through. */
#pragma once

#include "impact_point.h"

typedef struct shock_point {
    impact_point at;
    gz_vec3 approach;          /* Its relative velocity before the blow. */
    gz_vec3 before, direction; /* Its impulse before the last sweep, and that of the search. */
} shock_point;

/* The points of one manifold. */
typedef struct shock_patch {
    uint32_t first, count;
    impact_point middle;
    solver_body a, b; /* Before the blow. */
} shock_patch;

typedef struct shock {
    impact_moment moment;
    double speed, pull; /* Of the blow; the latter is the acceleration behind it. */
    uint32_t depth;     /* The most contacts that it passes, one after another. */
    GZ_ARRAY(shock_point) points;
    GZ_ARRAY(shock_patch) patches; /* In their order along the blow. */
} shock;

/* shock_impulses.c: applies and reports the impulses that stop it, or else changes nothing. */
graze_status absorb_shock(solver *self, shock *own);
