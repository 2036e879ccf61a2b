/* Clipping (Sutherland and Hodgman, 1974), and the choice of four points among many. */
#include "geometry/convex/patch.h"

/* A later point must beat an earlier one by this factor, so that rounding decides no tie. */
static const double hysteresis = 1.01;
/* Of the width of a manifold. */
static const double hardly_deeper = 5e-4;

static gz_corner crossing(gz_corner inside, double depth, gz_corner outside, double height) {
    return (gz_corner){gz_lerp(inside.at, outside.at, depth / (depth + height)), outside.id};
}

/* One corner is outside, and two replace it. The nearer of them stands for it. */
static int split_corner(gz_corner *corners, int count, int at, gz_corner leaving,
                        gz_corner entering, uint32_t cut) {
    const bool leaving_is_nearer = gz_length_squared(gz_sub(leaving.at, corners[at].at)) <
                                   gz_length_squared(gz_sub(entering.at, corners[at].at));
    gz_corner *further = leaving_is_nearer ? &entering : &leaving;
    further->id = (further->id * 0x9E3779B1U + (cut + 1) * 0x2545F491U) >> 2 | GZ_MADE_BY_CUT;
    for (int k = count; k > at + 1; k--) {
        corners[k] = corners[k - 1];
    }
    corners[at] = leaving;
    corners[at + 1] = entering;
    return count + 1;
}

/* The corners from `first` round to `last` are outside, and two replace them. */
static int shorten_run(gz_corner *corners, int count, int first, int last, gz_corner leaving,
                       gz_corner entering) {
    const int second = first + 1 < count ? first + 1 : 0;
    const int next_to_last = last > 0 ? last - 1 : count - 1;
    if (leaving.id & GZ_MADE_BY_CUT && second != last) {
        leaving.id = corners[second].id;
    }
    if (entering.id & GZ_MADE_BY_CUT && next_to_last != first &&
        corners[next_to_last].id != leaving.id) {
        entering.id = corners[next_to_last].id;
    }
    corners[first] = leaving;
    corners[last] = entering;
    int kept = 0;
    for (int k = 0; k < count; k++) {
        const bool gone = first < last ? k > first && k < last : k > first || k < last;
        corners[kept] = corners[k];
        kept += !gone;
    }
    return kept;
}

int gz_cut_patch(gz_corner *corners, int count, gz_vec3 normal, double offset, uint32_t cut) {
    double heights[GZ_PATCH_CORNERS];
    int outside = 0, top = 0;
    for (int k = 0; k < count; k++) {
        heights[k] = gz_dot(normal, corners[k].at) - offset;
        outside += heights[k] > 0;
    }
    if (outside == 0 || outside == count) {
        return count - outside;
    }
    double highest = heights[0];
    for (int k = 1; k < count; k++) {
        top = heights[k] > highest ? k : top;
        highest = gz_max(heights[k], highest);
    }
    if (count == 2) {
        corners[top] = crossing(corners[!top], -heights[!top], corners[top], heights[top]);
        return 2;
    }
    /* What is outside a convex polygon is one run of corners. */
    int first = top, last = top, before = 0, after = 0;
    while (heights[before = first > 0 ? first - 1 : count - 1] > 0) {
        first = before;
    }
    while (heights[after = last + 1 < count ? last + 1 : 0] > 0) {
        last = after;
    }
    const gz_corner leaving =
        crossing(corners[before], -heights[before], corners[first], heights[first]);
    const gz_corner entering =
        crossing(corners[after], -heights[after], corners[last], heights[last]);
    return first == last ? split_corner(corners, count, top, leaving, entering, cut)
                         : shorten_run(corners, count, first, last, leaving, entering);
}

/* The shape's own corners have the steadier ids. */
static double worth(const gz_manifold_point *point) {
    return point->id & GZ_MADE_BY_CUT ? 0.97 : 1;
}

static int farthest_from(const gz_manifold_point *points, int count, gz_vec3 from) {
    int best = 0;
    double most = 0;
    for (int k = 0; k < count; k++) {
        const double squared = gz_length_squared(gz_sub(points[k].on_a, from)) * worth(&points[k]);
        if (squared > most * hysteresis) {
            most = squared;
            best = k;
        }
    }
    return best;
}

/* Inserts the point that adds the most area to the manifold's polygon, if any adds some. */
static void widen(gz_manifold *manifold, const gz_manifold_point *points, int count) {
    gz_manifold_point *kept = manifold->points;
    int best = -1;
    uint32_t place = 0;
    double most = 1e-9 * gz_length_squared(gz_sub(kept[1].on_a, kept[0].on_a));
    for (uint32_t edge = 0; edge < manifold->count; edge++) {
        const gz_vec3 from = kept[edge].on_a,
                      to = kept[edge + 1 < manifold->count ? edge + 1 : 0].on_a;
        const gz_vec3 outwards = gz_cross(gz_sub(to, from), manifold->normal);
        for (int k = 0; k < count; k++) {
            const double area = gz_dot(outwards, gz_sub(points[k].on_a, from)) * worth(&points[k]);
            if (area > most * hysteresis) {
                most = area;
                best = k;
                place = edge + 1;
            }
        }
    }
    if (best >= 0) {
        for (uint32_t k = manifold->count++; k > place; k--) {
            kept[k] = kept[k - 1];
        }
        kept[place] = points[best];
    }
}

void gz_thin_patch(const gz_manifold_point *points, int count, double tolerance,
                   gz_manifold *manifold) {
    manifold->count = 0;
    manifold->reshaped = false;
    if (count <= GZ_MANIFOLD_POINTS) {
        for (int k = 0; k < count; k++) {
            manifold->points[manifold->count++] = points[k];
        }
        return;
    }
    const int first = farthest_from(points, count, points[0].on_a);
    const int second = farthest_from(points, count, points[first].on_a);
    manifold->points[manifold->count++] = points[first];
    if (second != first) {
        manifold->points[manifold->count++] = points[second];
        widen(manifold, points, count);
        widen(manifold, points, count);
    }
    int deepest = 0;
    for (int k = 1; k < count; k++) {
        deepest = points[k].distance < points[deepest].distance ? k : deepest;
    }
    gz_keep_deepest(manifold, points[deepest], tolerance);
}

void gz_keep_deepest(gz_manifold *manifold, gz_manifold_point deepest, double tolerance) {
    uint32_t nearest = 0;
    double least = INFINITY, most = 0;
    for (uint32_t k = 0; k < manifold->count; k++) {
        if (manifold->points[k].distance <= deepest.distance + tolerance) {
            return;
        }
        const double squared = gz_length_squared(gz_sub(manifold->points[k].on_a, deepest.on_a));
        nearest = squared < least ? k : nearest;
        least = gz_min(squared, least);
        most = gz_max(squared, most);
    }
    if (manifold->count < GZ_MANIFOLD_POINTS && least > 0.01 * most) {
        manifold->points[manifold->count++] = deepest;
    } else {
        for (uint32_t k = 0; k < manifold->count && !manifold->reshaped; k++) {
            manifold->corners[k] = manifold->points[k];
        }
        manifold->reshaped = manifold->count == GZ_MANIFOLD_POINTS;
        deepest.id = manifold->points[nearest].id;
        manifold->points[nearest] = deepest;
    }
}

void gz_steady_manifold(gz_manifold *manifold) {
    if (!manifold->reshaped) {
        return;
    }
    double deepest = INFINITY, corner = INFINITY;
    for (int k = 0; k < GZ_MANIFOLD_POINTS; k++) {
        deepest = gz_min(deepest, manifold->points[k].distance);
        corner = gz_min(corner, manifold->corners[k].distance);
    }
    const double width = gz_length(gz_sub(manifold->corners[0].on_a, manifold->corners[2].on_a));
    for (int k = 0; k < GZ_MANIFOLD_POINTS && corner - deepest < hardly_deeper * width; k++) {
        manifold->points[k] = manifold->corners[k];
    }
}
