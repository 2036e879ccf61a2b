/* Constraints between points that move with states. */
#pragma once

#include "base/vec3.h"

#include <graze/broad_phase.h>

/* A point that moves with a state. It holds no pointer and no padding, so it can be archived. */
typedef struct gz_anchor {
    uint32_t state; /* Its slot in the world, or GZ_NONE for a point fixed in the world. */
    uint32_t count; /* Of `points`: 1 to 4, and 1 on a frame. */
    uint32_t points[4];
    union {
        double weights[4]; /* On points. */
        gz_vec3 local;     /* In a frame, or in the world. */
    };
} gz_anchor;

typedef enum gz_constraint_law {
    GZ_BILATERAL,  /* One axis or three, on which the violation comes to zero. */
    GZ_UNILATERAL, /* One axis, along which it only pushes. */
    GZ_COULOMB,    /* A unilateral axis, and two of friction. */
    GZ_AUGMENTED,  /* The same, by the augmented Lagrangian method. */
    GZ_PENALTY,    /* While the gap is negative, b gets -stiffness * gap along the normal. */
} gz_constraint_law;

/* A constraint on the gap (b - a) . normal - rest. A joint or a motor would add a law, bounds on
 * the impulse and a target speed, at the end: checkpoints hold the fields before `models`. */
typedef struct gz_constraint_row {
    gz_anchor a, b;
    gz_vec3 normal;
    double rest;
    double stiffness; /* Of a penalty; the other laws have no compliance. */
    /* The solver group that treats a penalty implicitly. With GZ_NONE it is a constant force from
     * the start of the step, unless a group manager joins the two groups. */
    uint32_t group;
    uint32_t contact;  /* The one of this step that shows its force, or GZ_NONE. */
    graze_pair models; /* With `id`, the key that lasts from step to step. */
    uint32_t id;
    gz_constraint_law law;
} gz_constraint_row;
