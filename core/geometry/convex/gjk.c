/* The distance between cores that are apart (Gilbert, Johnson and Keerthi, 1988). */
#include "geometry/convex/difference.h"
#include "geometry/convex/simplex.h"

enum {
    MOST_STEPS = 128
};

static gz_nearest nearest_with(const gz_simplex *simplex, gz_vec3 next) {
    const gz_support *old = simplex->corners;
    switch (simplex->count) {
    case 1:
        return gz_nearest_on_segment(old[0].point, next);
    case 2:
        return gz_nearest_on_triangle(old[0].point, old[1].point, next);
    default:
        return gz_nearest_on_tetrahedron(old[0].point, old[1].point, old[2].point, next);
    }
}

static void keep_needed(gz_simplex *simplex, const gz_support *next, const gz_nearest *nearest) {
    const int old = simplex->count;
    simplex->corners[old] = *next;
    simplex->count = 0;
    for (int k = 0; k <= old; k++) {
        if (nearest->weights[k] != 0) {
            simplex->corners[simplex->count] = simplex->corners[k];
            simplex->weights[simplex->count++] = nearest->weights[k];
        }
    }
}

gz_search_result gz_gjk(const gz_difference *pair, double reach, gz_simplex *simplex) {
    simplex->corners[0] = gz_difference_support(pair, simplex->normal);
    simplex->weights[0] = 1;
    simplex->count = 1;
    gz_vec3 point = simplex->corners[0].point;
    double lower = -gz_dot(simplex->normal, point), upper = gz_length(point);
    /* Once the bounds are this close, Newton's method may finish at a stroke. */
    double rough = pair->curved ? 1e-2 * pair->size : 0;
    for (int step = 0; step < MOST_STEPS && lower <= reach; step++) {
        simplex->distance = upper;
        if (upper <= pair->noise) {
            return GZ_TOUCHING;
        }
        const gz_vec3 normal = gz_scale(point, -1 / upper);
        const gz_support next = gz_difference_support(pair, normal);
        const double gap = -gz_dot(normal, next.point);
        if (gap >= lower) {
            lower = gap;
            simplex->normal = normal;
        }
        if (upper - gap <= pair->tolerance) {
            lower = gz_max(lower, pair->noise);
            break;
        }
        if (upper - lower <= rough) {
            if (gz_sharpen(pair, -pair->tolerance, simplex)) {
                return GZ_FOUND;
            }
            rough = 0.02 * (upper - lower);
        }
        const gz_nearest nearest = nearest_with(simplex, next.point);
        const double nearer = gz_length(nearest.point);
        if (!(nearer < upper)) {
            break;
        }
        keep_needed(simplex, &next, &nearest);
        point = nearest.point;
        upper = nearer;
    }
    if (lower > reach) {
        return GZ_OUT_OF_REACH;
    }
    /* Where rounding has stopped it without a plane between the cores, they touch. */
    if (lower <= 0) {
        return GZ_TOUCHING;
    }
    gz_conclude_search(pair, simplex);
    return GZ_FOUND;
}
