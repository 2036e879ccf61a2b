/* Two boxes, by their separating axes (Gottschalk, Lin and Manocha, OBBTree, 1996). */
#include "geometry/closed_form.h"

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
    for (int i = 0; i < 3 && best.gap <= reach; i++) {
        for (int j = 0; j < 3; j++) {
            const gz_vec3 square = gz_cross(own.row[i], pair->axes.row[j]);
            const double length = gz_length(square), gap = scaled_gap(pair, square);
            if (length > 1e-12 && gap > best.gap * length) {
                best = (axis){gz_scale(square, 1 / length), gap / length, i, j};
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

bool gz_box_to_box(const gz_convex *a, const gz_convex *b, double reach, gz_separation *found) {
    const box_pair pair = pair_of(a, b);
    const axis best = best_axis(&pair, reach);
    *found = (gz_separation){.distance = best.gap, .normal = gz_out_of_axes(a, best.normal)};
    if (best.gap > reach) {
        return true;
    }
    gz_vec3 on_a = corner_towards(a->size, best.normal);
    const gz_vec3 own_b = corner_towards(b->size, gz_mat3_apply(pair.axes, gz_neg(best.normal)));
    const gz_vec3 on_b = gz_add(pair.center, gz_mat3_apply_transposed(pair.axes, own_b));
    const gz_vec3 facing_b = gz_add_scaled(on_b, best.normal, -best.gap);
    if (best.edge_a >= 0) {
        const gz_vec3 span = gz_mat3_apply_transposed(pair.axes, edge_at(own_b, best.edge_b).span);
        on_a = gz_segment_to_segment(edge_at(on_a, best.edge_a), (gz_segment){facing_b, span}).on_a;
    }
    if (!is_witness(&pair, &best, on_a)) {
        on_a = facing_b;
    }
    found->on_a = gz_out_of_axes(a, on_a);
    return is_witness(&pair, &best, on_a);
}
