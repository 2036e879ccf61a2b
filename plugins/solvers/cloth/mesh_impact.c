/* A vertex against a face, and an edge against an edge. */
#include "geometry/mesh/continuous.h"
#include "impact.h"

/* Features that start nearer than this share of the clearance have no side to be kept on. */
#define TOUCHING 1e-9
/* A normal that the motion meets at a smaller sine says nothing of the side that it came from. */
#define GLANCING 1e-3

typedef struct motion {
    gz_vec3 start[4], end[4];
    int first_size; /* 1 for a vertex, 2 for an edge; the other feature has the rest. */
} motion;

static double share_along(gz_vec3 offset, gz_vec3 side) {
    const double squared = gz_length_squared(side);
    return squared > 0 ? gz_clamp(gz_dot(offset, side) / squared, 0, 1) : 0;
}

void nearest_on_triangle(gz_vec3 point, const gz_vec3 corners[3], double weights[3]) {
    const gz_vec3 normal = gz_cross(gz_sub(corners[1], corners[0]), gz_sub(corners[2], corners[0]));
    double areas[3], least = INFINITY;
    for (int k = 0; k < 3; k++) {
        const gz_vec3 from = corners[(k + 1) % 3], to = corners[(k + 2) % 3];
        areas[k] = gz_dot(normal, gz_cross(gz_sub(to, from), gz_sub(point, from)));
    }
    const bool inside = areas[0] > 0 && areas[1] > 0 && areas[2] > 0;
    for (int k = 0; k < 3; k++) {
        weights[k] = inside ? areas[k] / (areas[0] + areas[1] + areas[2]) : k == 0;
    }
    for (int k = 0; k < 3 && !inside; k++) {
        const gz_vec3 offset = gz_sub(point, corners[k]);
        const gz_vec3 side = gz_sub(corners[(k + 1) % 3], corners[k]);
        const double share = share_along(offset, side);
        const double squared = gz_length_squared(gz_add_scaled(offset, side, -share));
        if (squared < least) {
            least = squared;
            weights[k] = 1 - share;
            weights[(k + 1) % 3] = share;
            weights[(k + 2) % 3] = 0;
        }
    }
}

static void nearest_on_edges(const gz_vec3 at[4], double weights[4]) {
    const gz_vec3 first = gz_sub(at[1], at[0]), second = gz_sub(at[3], at[2]);
    const gz_vec3 between = gz_sub(at[2], at[0]), normal = gz_cross(first, second);
    const double squared = gz_length_squared(normal);
    double s =
        squared > 0 ? gz_clamp(gz_dot(gz_cross(between, second), normal) / squared, 0, 1) : 0;
    const double t = share_along(gz_sub(gz_scale(first, s), between), second);
    s = share_along(gz_add_scaled(between, second, t), first);
    weights[0] = 1 - s;
    weights[1] = s;
    weights[2] = t - 1;
    weights[3] = -t;
}

/* The shortest offset from the second feature to the first at this time, and its weights. */
static gz_vec3 offset_at(const motion *path, double time, double weights[4], gz_vec3 at[4]) {
    for (int k = 0; k < 4; k++) {
        at[k] = gz_lerp(path->start[k], path->end[k], time);
    }
    if (path->first_size == 2) {
        nearest_on_edges(at, weights);
    } else {
        nearest_on_triangle(at[0], at + 1, weights + 1);
        for (int k = 0; k < 4; k++) {
            weights[k] = k ? -weights[k] : 1;
        }
    }
    return weighted_sum(at, weights, 4);
}

/* Whether the features keep this gap along `direction` all through the step. */
static bool stay_apart(const motion *path, gz_vec3 direction, double gap) {
    double least = INFINITY;
    for (int when = 0; when < 2; when++) {
        const gz_vec3 *at = when ? path->end : path->start;
        double lowest = INFINITY, highest = -INFINITY;
        for (int k = 0; k < 4; k++) {
            const double height = gz_dot(direction, gz_sub(at[k], at[0]));
            lowest = k < path->first_size ? gz_min(lowest, height) : lowest;
            highest = k < path->first_size ? highest : gz_max(highest, height);
        }
        least = gz_min(least, lowest - highest);
    }
    return least > 0 && least * least > gap * gap * gz_length_squared(direction);
}

static gz_vec3 slip_of(const motion *path, const double weights[4]) {
    return gz_sub(weighted_sum(path->end, weights, 4), weighted_sum(path->start, weights, 4));
}

/* Sets the weights of the points that meet, and returns the normal against their approach. */
static gz_vec3 normal_at_impact(const motion *path, double time, double weights[4]) {
    const gz_vec3 zero = {0, 0, 0};
    gz_vec3 at[4];
    offset_at(path, time, weights, at);
    const gz_vec3 slip = slip_of(path, weights);
    const gz_vec3 first = path->first_size == 2 ? gz_sub(at[1], at[0]) : gz_sub(at[2], at[1]);
    const gz_vec3 normal = gz_unit_or(gz_cross(first, gz_sub(at[3], at[2])), zero);
    const double approach = gz_dot(normal, slip);
    if (fabs(approach) > GLANCING * gz_length(slip)) {
        return approach < 0 ? normal : gz_neg(normal);
    }
    double earlier[4];
    return gz_unit_or(offset_at(path, 0.9 * time, earlier, at), gz_unit_or(gz_neg(slip), zero));
}

static bool find_impact(const impact_terms *terms, impact *found, int first_size) {
    static const double centres[2][4] = {{3, -1, -1, -1}, {1, 1, -1, -1}};
    motion path;
    path.first_size = first_size;
    for (int k = 0; k < 4; k++) {
        path.start[k] = terms->paths->start[found->vertex[k]];
        path.end[k] = terms->paths->end[found->vertex[k]];
    }
    if (stay_apart(&path, weighted_sum(path.start, centres[first_size - 1], 4),
                   widened(terms, terms->clearance))) {
        return false;
    }
    gz_vec3 at[4];
    const gz_vec3 at_start = offset_at(&path, 0, found->weight, at);
    const double starting_gap = gz_length(at_start), gap = wanted_gap(terms, starting_gap);
    if (!(starting_gap > TOUCHING * terms->clearance) ||
        stay_apart(&path, at_start, widened(terms, gap))) {
        return false;
    }
    double time;
    if ((first_size == 2 ? gz_edge_edge_impact : gz_vertex_face_impact)(path.start, path.end,
                                                                        &time)) {
        found->normal = normal_at_impact(&path, time, found->weight);
    } else {
        const gz_vec3 at_end = offset_at(&path, 1, found->weight, at);
        if (!(gz_length(at_end) < terms->closeness * gap)) {
            return false;
        }
        found->normal = gz_unit_or(at_end, gz_scale(at_start, 1 / starting_gap));
    }
    found->shortfall = gap - gz_dot(found->normal, weighted_sum(path.end, found->weight, 4));
    found->gap = gap;
    found->slip = slip_of(&path, found->weight);
    return true;
}

bool vertex_face_impact(const impact_terms *terms, impact *found) {
    return find_impact(terms, found, 1);
}

bool edge_edge_impact(const impact_terms *terms, impact *found) {
    return find_impact(terms, found, 2);
}
