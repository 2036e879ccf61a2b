/* The signed distance between two convex shapes. */
#pragma once

#include "geometry/convex/convex.h"

typedef struct gz_separation {
    /* The gap, or minus the length of the shortest move that parts the two. */
    double distance;
    gz_vec3 normal;     /* Unit, from a to b, in every pose. */
    gz_vec3 on_a, on_b; /* In the world: on_b = on_a + distance * normal. */
} gz_separation;

/* Any two shapes but two planes. */
gz_separation gz_distance(const gz_convex *a, const gz_convex *b);
/* The same, but gives up, and is false, once the distance is known to be above `reach`. */
bool gz_distance_within(const gz_convex *a, const gz_convex *b, double reach, gz_separation *found);
/* Whether the distance is 0 or less. It spares the search for a depth. */
bool gz_convexes_overlap(const gz_convex *a, const gz_convex *b);

static inline gz_separation gz_separation_swapped(gz_separation found) {
    return (gz_separation){found.distance, gz_neg(found.normal), found.on_b, found.on_a};
}
