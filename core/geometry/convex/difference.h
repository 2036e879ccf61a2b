/* Searches on the Minkowski difference of two cores: a's points less b's. The origin is as far
 * from its surface as the cores are from touching. */
#pragma once

#include "geometry/convex/distance.h"

typedef struct gz_difference {
    const gz_convex *a, *b;
    gz_vec3 offset;   /* From b's centre to a's. */
    double tolerance; /* Of a distance. */
    double noise;     /* A length that rounding alone can explain. */
    double size;      /* The smaller shape's radius. */
    bool curved;      /* Then a search only approaches the answer, and gz_sharpen finishes it. */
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
    gz_vec3 on_a; /* From a's centre. */
} gz_simplex;

static inline gz_support gz_difference_support(const gz_difference *pair, gz_vec3 direction) {
    const gz_vec3 on_a = gz_core_support(pair->a, direction);
    const gz_vec3 on_b = gz_core_support(pair->b, gz_neg(direction));
    return (gz_support){gz_add(gz_sub(on_a, on_b), pair->offset), on_a, on_b};
}

static inline void gz_locate_on_a(gz_simplex *simplex) {
    gz_vec3 sum = {0, 0, 0};
    for (int k = 0; k < simplex->count; k++) {
        sum = gz_add_scaled(sum, simplex->corners[k].on_a, simplex->weights[k]);
    }
    simplex->on_a = sum;
}

typedef enum gz_search_result {
    GZ_OUT_OF_REACH,
    GZ_FOUND,
    GZ_TOUCHING, /* Or overlapping: the simplex holds the origin, but has no normal yet. */
} gz_search_result;

/* Starts along the simplex's normal. */
gz_search_result gz_gjk(const gz_difference *pair, double reach, gz_simplex *simplex);
/* Goes on from GZ_TOUCHING. False if it ran out of room: then only the normal is set, to the best
 * that it saw, and the distance, to the gap along that. */
bool gz_epa(const gz_difference *pair, gz_simplex *simplex);

/* Seeks a normal near the simplex's along which the gap is locally the greatest. If it
 * finds one, with points on both cores that face each other across a gap of at least `least`, it
 * sets the normal, the distance and `on_a`. That is the answer if the gap is not negative. */
bool gz_sharpen(const gz_difference *pair, double least, gz_simplex *simplex);
/* For a search that has converged: sets `on_a`, and sharpens what it can. */
void gz_conclude_search(const gz_difference *pair, gz_simplex *simplex);
