/* Searches on the Minkowski difference of two cores: a's points less b's. The origin is as far
 * from its surface as the cores are from touching. */
#pragma once

#include "geometry/distance.h"

typedef struct gz_difference {
    const gz_convex *a, *b;
    gz_vec3 offset;   /* From b's centre to a's. */
    double tolerance; /* Of a distance. */
    double noise;     /* A length that rounding alone can explain. */
} gz_difference;

typedef struct gz_support {
    gz_vec3 point;      /* Of the difference. */
    gz_vec3 on_a, on_b; /* From each centre. */
} gz_support;

/* A point of the difference, as a weighted mean of support points, and the normal there. */
typedef struct gz_simplex {
    gz_support corners[4];
    double weights[4];
    int count;
    gz_vec3 normal; /* Unit, out of the difference: from a to b. */
    double distance;
} gz_simplex;

static inline gz_support gz_difference_support(const gz_difference *pair, gz_vec3 direction) {
    const gz_vec3 on_a = gz_core_support(pair->a, direction);
    const gz_vec3 on_b = gz_core_support(pair->b, gz_neg(direction));
    return (gz_support){gz_add(gz_sub(on_a, on_b), pair->offset), on_a, on_b};
}

/* From a's centre. */
static inline gz_vec3 gz_simplex_on_a(const gz_simplex *simplex) {
    gz_vec3 sum = {0, 0, 0};
    for (int k = 0; k < simplex->count; k++) {
        sum = gz_add_scaled(sum, simplex->corners[k].on_a, simplex->weights[k]);
    }
    return sum;
}

typedef enum gz_search_result {
    GZ_OUT_OF_REACH,
    GZ_APART,
    GZ_TOUCHING, /* Or overlapping: the simplex holds the origin, but has no normal yet. */
} gz_search_result;

/* Starts along the simplex's normal. */
gz_search_result gz_gjk(const gz_difference *pair, double reach, gz_simplex *simplex);
/* Goes on from GZ_TOUCHING. False if it ran out of room: then the normal is the best that it saw,
 * the distance is the gap along that, and the weights mean nothing. */
bool gz_epa(const gz_difference *pair, gz_simplex *simplex);
/* For a curved shape, on which those two only approach the answer: moves the normal and the
 * distance to the exact ones nearby, if it finds them. Returns the point on a, from its centre. */
gz_vec3 gz_sharpen(const gz_difference *pair, gz_simplex *simplex);
