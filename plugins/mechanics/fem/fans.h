/* Tetrahedra in fans, for products with their stiffness.
 *
 * Fetching corners into lanes and adding to them costs twice the arithmetic of a product. In a fan
 * about an edge, each tetrahedron brings only one new corner. A slice has a fan in each lane, and
 * its blades are their first tetrahedra, their second, and so on. A point is given as four times
 * its index. */
#pragma once

#include "elements.h"

enum {
    LONGEST_FAN = 12
};

typedef struct fan_slice {
    uint32_t axis[2][WIDEST_LANES], first_rim[WIDEST_LANES];
    uint32_t first_blade, end_blade;
} fan_slice;

/* For the axis's second end, the rim's last point and its next, in that order. */
typedef struct fan_blade {
    double gradients[3][3][WIDEST_LANES];
    double shear[WIDEST_LANES],
        bulk[WIDEST_LANES]; /* Weighted Lame parameters; 0 in a spare lane. */
} fan_blade;

typedef struct blade_corners {
    uint32_t of[3][WIDEST_LANES]; /* The same three, as places in the mesh's `corners`. */
} blade_corners;

struct fans {
    fan_slice *slices;
    uint32_t first_slice[MOST_SLABS + 1]; /* As the mesh's slabs. */
    /* For each blade. */
    uint32_t (*rims)[WIDEST_LANES];
    blade_corners *corners;
    fan_blade *blades;
    uint32_t blade_count;

    double (*gradients)[4]; /* Of each corner, on their way into the blades. */
    bool stale;             /* The elements have turned since the blades took their gradients. */
};

/* Sets the mesh's `fans`. `weights` has each element's shear modulus over 36 times its volume. */
graze_status make_fans(elements *mesh, const double *weights, gz_arena *arena);
