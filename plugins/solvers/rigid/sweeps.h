/* When one element, moving in a straight line, first meets another element or a rigid mesh. */
#pragma once

#include "solver.h"

#include "geometry/convex/impact.h"

/* As seen from the target, which stands still. */
typedef struct sweep {
    gz_sweep mover;
    double gap, slack; /* They meet at the gap, give or take the slack. */
    /* What starts within the gap is met when it is half as far; otherwise it is passed over. */
    bool halves_gap;

    /* The earliest impact so far, if `met`. Its normal is from the target to the mover. */
    bool met;
    gz_impact impact;
    gz_convex target;
    uint32_t element;
} sweep;

/* Both return `met`. The second is for a rigid triangle mesh. */
bool sweep_element(sweep *path, const gz_model *model, uint32_t element);
bool sweep_mesh(const solver *self, sweep *path, uint32_t model);
