/* Chooses the way to a signed distance: a closed form where there is one, else a search. */
#include "geometry/convex/distance.h"

#include "geometry/convex/closed_form.h"
#include "geometry/convex/difference.h"

static gz_difference difference_of(const gz_convex *a, const gz_convex *b) {
    const double radius_a = gz_convex_radius(a), radius_b = gz_convex_radius(b);
    const gz_vec3 offset = gz_sub(a->center, b->center);
    const double noise = 2e-14 * (radius_a + radius_b + gz_length(offset));
    const double size = gz_min(radius_a, radius_b);
    const bool curved = gz_shape_types[a->kind]->curved || gz_shape_types[b->kind]->curved;
    return (gz_difference){.a = a,
                           .b = b,
                           .offset = offset,
                           /* On two polytopes a search ends by itself. */
                           .tolerance = (curved ? 1e-7 : 1e-11) * size + 4 * noise,
                           .noise = noise,
                           .size = size,
                           .curved = curved};
}

/* Where very many directions are about as good, as for coaxial cylinders, the polytope cannot
 * close in. This backs b out along the best so far, and takes the nearest points' direction, which
 * is no worse (Kim, Lin and Manocha, DEEP, 2002). */
static void descend(const gz_difference *pair, gz_simplex *best) {
    best->on_a = gz_core_support(pair->a, best->normal);
    for (int round = 0; round < 16; round++) {
        gz_difference parted = *pair;
        parted.offset =
            gz_add_scaled(pair->offset, best->normal, best->distance - 100 * pair->tolerance);
        gz_simplex next = {.normal = best->normal};
        if (gz_gjk(&parted, INFINITY, &next) != GZ_FOUND) {
            return;
        }
        best->on_a = next.on_a;
        next.distance = -gz_dot(next.normal, gz_difference_support(pair, next.normal).point);
        if (pair->curved && gz_sharpen(pair, best->distance - pair->noise, &next)) {
            *best = next;
            return;
        }
        if (next.distance <= best->distance + pair->noise) {
            return;
        }
        *best = next;
    }
}

/* Starts along the normal that `found` has. */
static bool search(const gz_convex *a, const gz_convex *b, double reach, gz_separation *found) {
    const gz_difference pair = difference_of(a, b);
    gz_simplex simplex;
    simplex.normal = found->normal;
    const gz_search_result result = gz_gjk(&pair, gz_max(reach, 0) + pair.noise, &simplex);
    if (result == GZ_OUT_OF_REACH) {
        return false;
    }
    if (result == GZ_TOUCHING && !gz_epa(&pair, &simplex)) {
        descend(&pair, &simplex);
    }
    found->on_a = simplex.on_a;
    found->normal = simplex.normal;
    found->distance = simplex.distance;
    return true;
}

static gz_separation plane_to_core(const gz_convex *plane, const gz_convex *b) {
    const gz_vec3 normal = plane->axes[1];
    const gz_vec3 lowest =
        gz_add(gz_sub(b->center, plane->center), gz_core_support(b, gz_neg(normal)));
    const double distance = gz_dot(normal, lowest);
    return (gz_separation){distance, normal, gz_add_scaled(lowest, normal, -distance), {0, 0, 0}};
}

/* Simpler cores have lower ranks, and go second. */
static int rank(const gz_convex *shape) {
    return gz_shape_types[shape->kind]->core_rank;
}

static bool between_cores(const gz_convex *a, const gz_convex *b, double reach,
                          gz_separation *found) {
    if (a->kind == GZ_PLANE) {
        *found = plane_to_core(a, b);
        return true;
    }
    if (a->kind == GZ_BOX && b->kind == GZ_BOX) {
        return gz_box_to_box(a, b, reach, found) || search(a, b, reach, found);
    }
    if ((rank(b) == 0 && gz_core_to_point(a, gz_sub(b->center, a->center), found)) ||
        (rank(b) == 1 && gz_core_to_segment(a, b, reach, found))) {
        return true;
    }
    found->normal = gz_unit_or(gz_sub(b->center, a->center), gz_v3(0, 1, 0));
    return search(a, b, reach, found);
}

bool gz_distance_within(const gz_convex *a, const gz_convex *b, double reach,
                        gz_separation *found) {
    const bool swapped = rank(a) < rank(b);
    const gz_convex *first = swapped ? b : a, *second = swapped ? a : b;
    const double rounding = first->rounding + second->rounding;
    gz_separation cores;
    if (!between_cores(first, second, reach + rounding, &cores) ||
        !(cores.distance <= reach + rounding)) {
        return false;
    }
    const double distance = cores.distance - rounding;
    const gz_vec3 on_first =
        gz_add(first->center, gz_add_scaled(cores.on_a, cores.normal, first->rounding));
    const gz_separation whole = {distance, cores.normal, on_first,
                                 gz_add_scaled(on_first, cores.normal, distance)};
    *found = swapped ? gz_separation_swapped(whole) : whole;
    return true;
}

gz_separation gz_distance(const gz_convex *a, const gz_convex *b) {
    gz_separation found = {.distance = INFINITY, .normal = {0, 1, 0}};
    gz_distance_within(a, b, INFINITY, &found);
    return found;
}

bool gz_convexes_overlap(const gz_convex *a, const gz_convex *b) {
    const gz_convex *first = rank(a) < rank(b) ? b : a, *second = first == a ? b : a;
    const double rounding = a->rounding + b->rounding;
    const gz_vec3 between = gz_sub(second->center, first->center);
    gz_separation cores;
    if (first->kind == GZ_PLANE) {
        return plane_to_core(first, second).distance <= rounding;
    }
    if (first->kind == GZ_BOX && second->kind == GZ_BOX) {
        return gz_boxes_overlap(first, second);
    }
    if ((rank(second) == 0 && gz_core_to_point(first, between, &cores)) ||
        (rank(second) == 1 && gz_core_to_segment(first, second, rounding, &cores))) {
        return cores.distance <= rounding;
    }
    const gz_difference pair = difference_of(first, second);
    gz_simplex simplex;
    simplex.normal = gz_unit_or(between, gz_v3(0, 1, 0));
    const gz_search_result result = gz_gjk(&pair, rounding + pair.noise, &simplex);
    return result == GZ_TOUCHING || (result == GZ_FOUND && simplex.distance <= rounding);
}
