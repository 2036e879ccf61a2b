/* Two boxes, by their separating axes (Gottschalk, Lin and Manocha, OBBTree, 1996). */
#include "geometry/convex/closed_form.h"

/* Box b in a's frame. */
typedef struct box_pair {
    gz_vec3 half_a, half_b, center;
    gz_mat3 axes; /* Its rows are b's. */
} box_pair;

typedef struct axis {
    gz_vec3 normal;
    double gap;
    int edge_a, edge_b; /* -1 for a face's normal. */
} axis;

static box_pair pair_of(const gz_convex *a, const gz_convex *b) {
    return (box_pair){
        a->size,
        b->size,
        gz_into_axes(a, gz_sub(b->center, a->center)),
        {{gz_into_axes(a, b->axes[0]), gz_into_axes(a, b->axes[1]), gz_into_axes(a, b->axes[2])}}};
}

/* The gap along a vector, times its length. Measuring both boxes along the very vector given
 * keeps this sound for the short, noisy cross product of parallel edges. */
static inline double scaled_gap(const box_pair *pair, gz_vec3 along) {
    return fabs(gz_dot(along, pair->center)) - gz_dot(gz_abs_each(along), pair->half_a) -
           gz_dot(gz_abs_each(gz_mat3_apply(pair->axes, along)), pair->half_b);
}

static axis best_axis(const box_pair *pair, double reach) {
    const gz_mat3 own = GZ_MAT3_IDENTITY;
    axis best = {own.row[1], -INFINITY, -1, -1};
    for (int k = 0; k < 6; k++) {
        const gz_vec3 normal = k < 3 ? own.row[k] : pair->axes.row[k - 3];
        const double gap = scaled_gap(pair, normal);
        if (gap > best.gap) {
            best = (axis){normal, gap, -1, -1};
        }
    }
    for (int j = 0; j < 3 && best.gap <= reach; j++) {
        const gz_vec3 edge = pair->axes.row[j];
        const gz_vec3 squares[3] = {
            {0, -edge.z, edge.y}, {edge.z, 0, -edge.x}, {-edge.y, edge.x, 0}};
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            const double length = gz_length(squares[i]), gap = scaled_gap(pair, squares[i]);
            if (length > 1e-12 && gap > best.gap * length) {
                best = (axis){gz_scale(squares[i], 1 / length), gap / length, i, j};
            }
        }
    }
    best.normal = gz_scale(best.normal, copysign(1, gz_dot(best.normal, pair->center)));
    return best;
}

bool gz_boxes_overlap(const gz_convex *a, const gz_convex *b) {
    const box_pair pair = pair_of(a, b);
    const double rounding = 4e-15 * gz_dot(gz_add(pair.half_a, pair.half_b), gz_v3(1, 1, 1));
    return best_axis(&pair, rounding).gap <= rounding;
}

static gz_vec3 corner_towards(gz_vec3 half, gz_vec3 along) {
    return gz_v3(copysign(half.x, along.x), copysign(half.y, along.y), copysign(half.z, along.z));
}

static bool holds(gz_vec3 half, gz_vec3 point, double slack) {
    const gz_vec3 beyond = gz_sub(gz_abs_each(point), half);
    return gz_max(beyond.x, gz_max(beyond.y, beyond.z)) <= slack;
}

/* Whether the point is on a, and its partner across the gap on b. */
static bool is_witness(const box_pair *pair, const axis *best, gz_vec3 on_a) {
    const double slack = 1e-13 * gz_dot(gz_add(pair->half_a, pair->half_b), gz_v3(1, 1, 1));
    const gz_vec3 on_b = gz_sub(gz_add_scaled(on_a, best->normal, best->gap), pair->center);
    return holds(pair->half_a, on_a, slack) &&
           holds(pair->half_b, gz_mat3_apply(pair->axes, on_b), slack);
}

/* The edge along `index` that starts at the corner, in the box's own frame. */
static gz_segment edge_at(gz_vec3 corner, int index) {
    const gz_vec3 along = {index == 0, index == 1, index == 2};
    return (gz_segment){corner, gz_scale(gz_mul_each(corner, along), -2)};
}

static gz_vec3 clamp_into(gz_vec3 half, gz_vec3 point) {
    return gz_min_each(gz_max_each(point, gz_neg(half)), half);
}

/* Whether the gap from a point on a to one on b is the boxes' own; if so, it becomes `best`. */
static bool spans_the_gap(const box_pair *pair, gz_vec3 on_a, gz_vec3 on_b, axis *best) {
    const gz_vec3 gap = gz_sub(on_b, on_a);
    const double squared = gz_length_squared(gap);
    if (!(squared > 0 && scaled_gap(pair, gap) >= squared * (1 - 1e-10))) {
        return false;
    }
    best->gap = sqrt(squared);
    best->normal = gz_scale(gap, 1 / best->gap);
    return true;
}

/* For boxes apart: tries the foremost corner of each against the whole of the other. */
static bool meet_at_corner(const box_pair *pair, gz_vec3 corner_a, gz_vec3 corner_b, axis *best,
                           gz_vec3 *on_a) {
    *on_a = clamp_into(pair->half_a, corner_b);
    if (spans_the_gap(pair, *on_a, corner_b, best)) {
        return true;
    }
    *on_a = corner_a;
    const gz_vec3 own =
        clamp_into(pair->half_b, gz_mat3_apply(pair->axes, gz_sub(corner_a, pair->center)));
    return spans_the_gap(pair, corner_a,
                         gz_add(pair->center, gz_mat3_apply_transposed(pair->axes, own)), best);
}

static bool find_witness(const box_pair *pair, axis *best, gz_vec3 *on_a) {
    const gz_vec3 corner_a = corner_towards(pair->half_a, best->normal);
    const gz_vec3 own_b =
        corner_towards(pair->half_b, gz_mat3_apply(pair->axes, gz_neg(best->normal)));
    const gz_vec3 corner_b = gz_add(pair->center, gz_mat3_apply_transposed(pair->axes, own_b));
    const gz_vec3 facing_b = gz_add_scaled(corner_b, best->normal, -best->gap);
    *on_a = corner_a;
    if (best->edge_a >= 0) {
        const gz_vec3 span =
            gz_mat3_apply_transposed(pair->axes, edge_at(own_b, best->edge_b).span);
        *on_a = gz_segment_to_segment(edge_at(corner_a, best->edge_a), (gz_segment){facing_b, span})
                    .on_a;
    }
    if (is_witness(pair, best, *on_a)) {
        return true;
    }
    *on_a = facing_b;
    return is_witness(pair, best, facing_b) ||
           (best->gap > 0 && meet_at_corner(pair, corner_a, corner_b, best, on_a));
}

bool gz_box_to_box(const gz_convex *a, const gz_convex *b, double reach, gz_separation *found) {
    const box_pair pair = pair_of(a, b);
    axis best = best_axis(&pair, reach);
    gz_vec3 on_a = {0, 0, 0};
    const bool exact = best.gap > reach || find_witness(&pair, &best, &on_a);
    *found = (gz_separation){
        best.gap, gz_out_of_axes(a, best.normal), gz_out_of_axes(a, on_a), {0, 0, 0}};
    return exact;
}
