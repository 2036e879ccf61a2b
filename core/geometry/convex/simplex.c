/* Signed areas and volumes choose the nearest feature (Montanari, Petrinic and Barbieri, Improving
 * the GJK algorithm for faster and more reliable distance queries between convex objects, 2017). */
#include "geometry/convex/simplex.h"

gz_nearest gz_nearest_on_segment(gz_vec3 a, gz_vec3 b) {
    const gz_vec3 edge = gz_sub(b, a);
    const double past_a = -gz_dot(a, edge), before_b = gz_dot(b, edge);
    if (past_a <= 0) {
        return (gz_nearest){a, {1, 0, 0, 0}};
    }
    if (before_b <= 0) {
        return (gz_nearest){b, {0, 1, 0, 0}};
    }
    const double scale = 1 / (past_a + before_b);
    const gz_vec3 point = gz_cross(edge, gz_cross(past_a < before_b ? a : b, edge));
    return (gz_nearest){gz_scale(point, 1 / gz_length_squared(edge)),
                        {before_b * scale, past_a * scale, 0, 0}};
}

/* `side` is the nearest point of what lies opposite corner k: the next two, and any fourth. */
static inline void keep_nearer(gz_nearest *best, double *least, int k, gz_nearest side) {
    const double squared = gz_length_squared(side.point);
    if (squared < *least) {
        *least = squared;
        best->point = side.point;
        best->weights[k] = 0;
        best->weights[(k + 1) % 3] = side.weights[0];
        best->weights[(k + 2) % 3] = side.weights[1];
        best->weights[3] = side.weights[2];
    }
}

gz_nearest gz_nearest_on_triangle(gz_vec3 a, gz_vec3 b, gz_vec3 c) {
    const gz_vec3 ab = gz_sub(b, a), bc = gz_sub(c, b), ca = gz_sub(a, c);
    const gz_vec3 normal = gz_cross(ab, bc);
    const double areas[3] = {gz_dot(normal, gz_cross(b, bc)), gz_dot(normal, gz_cross(c, ca)),
                             gz_dot(normal, gz_cross(a, ab))};
    const double squared = gz_length_squared(normal);
    const int sound = squared > 1e-26 * gz_length_squared(ab) * gz_length_squared(bc);
    if (sound && areas[0] > 0 && areas[1] > 0 && areas[2] > 0) {
        const double scale = 1 / (areas[0] + areas[1] + areas[2]);
        return (gz_nearest){gz_scale(normal, gz_dot(normal, c) / squared),
                            {areas[0] * scale, areas[1] * scale, areas[2] * scale, 0}};
    }
    const gz_vec3 corners[5] = {a, b, c, a, b};
    gz_nearest best = {c, {0, 0, 1, 0}};
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        if (!sound || areas[k] <= 0) {
            keep_nearer(&best, &least, k, gz_nearest_on_segment(corners[k + 1], corners[k + 2]));
        }
    }
    return best;
}

gz_nearest gz_nearest_on_tetrahedron(gz_vec3 a, gz_vec3 b, gz_vec3 c, gz_vec3 d) {
    const gz_vec3 da = gz_sub(a, d), db = gz_sub(b, d), dc = gz_sub(c, d);
    const gz_vec3 normals[3] = {gz_cross(db, dc), gz_cross(dc, da), gz_cross(da, db)};
    const gz_vec3 corners[5] = {a, b, c, a, b};
    const double volume = gz_dot(da, normals[0]);
    gz_nearest inside = {{0, 0, 0}, {0, 0, 0, 1}}, best = {d, {0, 0, 0, 1}};
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        const double part = -gz_dot(d, normals[k]);
        if (part * volume > 0) {
            inside.weights[k] = part / volume;
            inside.weights[3] -= inside.weights[k];
        } else {
            keep_nearer(&best, &least, k,
                        gz_nearest_on_triangle(corners[k + 1], corners[k + 2], d));
        }
    }
    return least < INFINITY ? best : inside;
}

gz_rim_feature gz_rim_feature_at(const gz_convex *triangle, gz_vec3 point) {
    const gz_vec3 *corners = triangle->corners, local = gz_sub(point, triangle->center);
    const gz_nearest nearest = gz_nearest_on_triangle(
        gz_sub(corners[0], local), gz_sub(corners[1], local), gz_sub(corners[2], local));
    const double *weights = nearest.weights;
    const int first =
        weights[0] >= gz_max(weights[1], weights[2]) ? 0 : 2 - (weights[1] >= weights[2]);
    const int next = (first + 1) % 3, last = (first + 2) % 3;
    const int second = weights[next] >= weights[last] ? next : last;
    return (gz_rim_feature){first, weights[second] > 1e-6 ? second : first};
}
