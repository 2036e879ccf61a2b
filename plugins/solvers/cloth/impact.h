/* Two features that meet within a step, or end it too near, and the tests that find that out. */
#pragma once

#include "paths.h"

typedef struct impact {
    uint64_t key; /* The two features' numbers. */
    /* The weighted sum of these vertices is the offset between the features, up to a constant. */
    uint32_t vertex[4];
    double weight[4];
    gz_vec3 normal;   /* The offset is to grow along this unit, */
    double shortfall; /* by this much. */
    gz_vec3 slip;     /* How the offset changes over the step. */
    double friction;
    double gap;          /* That the shortfall would leave. */
    uint32_t element[2]; /* Of each feature, one of its model's that it belongs to. */
} impact;

typedef GZ_ARRAY(impact) impact_list;

typedef struct impact_terms {
    const path_set *paths;
    double clearance;
    double closeness; /* Features that end within this share of their clearance count too. */
} impact_terms;

/* Each takes `found` with its vertices, and fills in its weights, normal, shortfall, slip and gap.
 */

/* A vertex, then a triangle. */
bool vertex_face_impact(const impact_terms *terms, impact *found);
/* Two edges. */
bool edge_edge_impact(const impact_terms *terms, impact *found);
/* A triangle, or one vertex three times; then a solid. */
bool solid_impact(const impact_terms *terms, impact *found);

/* The weights of the triangle's point that is nearest to `point`. */
void nearest_on_triangle(gz_vec3 point, const gz_vec3 corners[3], double weights[3]);

/* The gap to aim for. Features that start too near are parted gently, over several steps. */
static inline double wanted_gap(const impact_terms *terms, double starting_gap) {
    return gz_min(terms->clearance, starting_gap + terms->clearance / 4);
}

/* Features that stay further apart than this, for that gap, are no impact. */
static inline double widened(const impact_terms *terms, double gap) {
    return gap * gz_max(terms->closeness, 1);
}

static inline gz_vec3 weighted_sum(const gz_vec3 *points, const double *weights, int count) {
    gz_vec3 sum = gz_scale(points[0], weights[0]);
    for (int k = 1; k < count; k++) {
        sum = gz_add_scaled(sum, points[k], weights[k]);
    }
    return sum;
}
