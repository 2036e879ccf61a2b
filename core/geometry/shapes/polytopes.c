/* The shapes with flat faces: boxes, hulls, and the points, lines and triangles of meshes. */
#include "geometry/shapes/types.h"

static gz_vec3 box_support(const gz_convex *box, gz_vec3 direction) {
    const gz_vec3 d = gz_into_axes(box, direction), size = box->size;
    return gz_out_of_axes(
        box, gz_v3(copysign(size.x, d.x), copysign(size.y, d.y), copysign(size.z, d.z)));
}

/* Bit k of an id is set on the positive side along axis k. */
static void box_feature(const gz_convex *box, gz_vec3 direction, double least_cosine,
                        gz_vec3 center, gz_feature *feature) {
    const gz_vec3 local = gz_into_axes(box, direction), lean = gz_abs_each(local);
    const double d[3] = {local.x, local.y, local.z},
                 half[3] = {box->size.x, box->size.y, box->size.z};
    const int most = lean.z > gz_max(lean.x, lean.y) ? 2 : lean.y >= lean.x; /* The face's axis. */
    const int positive = d[most] > 0;
    const int first = (most + 2 - positive) % 3, second = (most + 1 + positive) % 3;
    feature->normal = gz_scale(box->axes[most], copysign(1, d[most]));
    const gz_vec3 middle = gz_add_scaled(center, feature->normal, half[most]);
    const uint32_t id = (uint32_t)positive << most;
    if (fabs(d[most]) >= least_cosine) {
        const gz_vec3 u = gz_scale(box->axes[first], half[first]),
                      v = gz_scale(box->axes[second], half[second]);
        gz_add_corner(feature, gz_sub(gz_sub(middle, u), v), id);
        gz_add_corner(feature, gz_sub(gz_add(middle, u), v), id | 1U << first);
        gz_add_corner(feature, gz_add(gz_add(middle, u), v), id | 1U << first | 1U << second);
        gz_add_corner(feature, gz_add(gz_sub(middle, u), v), id | 1U << second);
        return;
    }
    const int level = fabs(d[first]) < fabs(d[second]) ? first : second,
              steep = first + second - level;
    const gz_vec3 edge = gz_add_scaled(middle, box->axes[steep], copysign(half[steep], d[steep]));
    const uint32_t end = id | (uint32_t)(d[steep] > 0) << steep;
    gz_add_corner(feature, gz_add_scaled(edge, box->axes[level], -half[level]), end);
    gz_add_corner(feature, gz_add_scaled(edge, box->axes[level], half[level]), end | 1U << level);
}

static double box_extent(gz_vec3 size, gz_vec3 along) {
    return gz_dot(gz_abs_each(along), size);
}

static gz_aabb box_bounds(const gz_shape *box, gz_pose pose) {
    return gz_symmetric_bounds(box, pose, box_extent);
}

static double box_radius(const gz_shape *box) {
    return gz_length(box->size);
}

static gz_moments box_moments(const gz_shape *box) {
    const gz_vec3 size = box->size;
    return gz_symmetric_moments(8 * size.x * size.y * size.z,
                                gz_scale(gz_mul_each(size, size), 1.0 / 3));
}

const gz_shape_type gz_box_type = {box_support, box_feature, box_bounds,
                                   box_radius,  box_moments, .core_rank = 2};

static gz_vec3 hull_support(const gz_convex *solid, gz_vec3 direction) {
    const uint32_t vertex = gz_hull_support(solid->hull, gz_into_axes(solid, direction));
    return gz_out_of_axes(solid, solid->hull->vertices[vertex]);
}

/* The square of the sine by which an edge leaves the level. */
static double steepness(gz_vec3 edge, gz_vec3 direction) {
    const double rise = gz_dot(edge, direction), squared = gz_length_squared(edge);
    return squared > 0 ? rise * rise / squared : INFINITY;
}

static void hull_edge(const gz_hull *hull, uint32_t vertex, gz_vec3 d, gz_feature *feature) {
    uint32_t best = vertex;
    double least = INFINITY;
    for (uint32_t i = hull->neighbours.first[vertex]; i < hull->neighbours.first[vertex + 1]; i++) {
        const uint32_t other = hull->neighbours.items[i];
        const double steep = steepness(gz_sub(hull->vertices[other], hull->vertices[vertex]), d);
        best = steep < least ? other : best;
        least = gz_min(steep, least);
    }
    gz_add_corner(feature, hull->vertices[vertex], vertex);
    if (best != vertex) {
        gz_add_corner(feature, hull->vertices[best], best);
    }
}

/* The face at this vertex that looks most nearly along d, if it is within `least_cosine`. */
static const gz_hull_face *best_face_at(const gz_hull *hull, uint32_t vertex, gz_vec3 d,
                                        double least_cosine) {
    const gz_buckets *at = &hull->faces_at;
    /* A vertex may lie in the middle of a merged face, and so be a corner of none. */
    const bool listed = at->first[vertex] < at->first[vertex + 1];
    const uint32_t count = listed ? at->first[vertex + 1] - at->first[vertex] : hull->face_count;
    const gz_hull_face *best = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const gz_hull_face *face = &hull->faces[listed ? at->items[at->first[vertex] + i] : i];
        const double cosine = gz_dot(face->normal, d);
        best = cosine > least_cosine ? face : best;
        least_cosine = gz_max(cosine, least_cosine);
    }
    return best;
}

/* A face with too many corners is thinned evenly. */
static void hull_face(const gz_hull *hull, const gz_hull_face *face, gz_feature *feature) {
    feature->normal = face->normal;
    const uint32_t count = face->count < GZ_FEATURE_CORNERS ? face->count : GZ_FEATURE_CORNERS;
    for (uint64_t k = 0; k < count; k++) {
        const uint64_t place = count < face->count ? k * face->count / GZ_FEATURE_CORNERS : k;
        const uint32_t corner = hull->corners[face->first + place];
        gz_add_corner(feature, hull->vertices[corner], corner);
    }
}

static void hull_feature(const gz_convex *solid, gz_vec3 direction, double least_cosine,
                         gz_vec3 center, gz_feature *feature) {
    const gz_hull *hull = solid->hull;
    const gz_vec3 d = gz_into_axes(solid, direction);
    const uint32_t vertex = gz_hull_support(hull, d);
    const gz_hull_face *face = best_face_at(hull, vertex, d, least_cosine);
    if (face) {
        hull_face(hull, face, feature);
    } else {
        hull_edge(hull, vertex, d, feature);
    }
    gz_place_feature(solid, center, feature);
}

static gz_aabb hull_bounds(const gz_shape *shape, gz_pose pose) {
    const gz_hull *hull = shape->hull;
    const gz_mat3 turn = gz_quat_matrix(pose.rotation);
    double low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        const gz_vec3 along = turn.row[axis];
        low[axis] = gz_dot(along, hull->vertices[gz_hull_support(hull, gz_neg(along))]);
        high[axis] = gz_dot(along, hull->vertices[gz_hull_support(hull, along)]);
    }
    return (gz_aabb){gz_add(pose.position, gz_load3(low)), gz_add(pose.position, gz_load3(high))};
}

static double hull_radius(const gz_shape *shape) {
    return shape->hull->radius;
}

const gz_shape_type gz_hull_type = {hull_support, hull_feature,    hull_bounds,
                                    hull_radius,  gz_hull_moments, .core_rank = 2};

static gz_vec3 farthest_corner(const gz_convex *shape, gz_vec3 direction) {
    const double second = gz_dot(shape->corners[1], direction);
    const double third = gz_dot(shape->corners[2], direction);
    const double first = gz_dot(shape->corners[0], direction);
    return shape->corners[third > gz_max(first, second) ? 2 : second > first];
}

static void element_feature(const gz_convex *element, gz_vec3 d, double least_cosine,
                            gz_vec3 center, gz_feature *feature) {
    const gz_vec3 *corners = element->corners;
    const gz_vec3 normal = gz_triangle_normal(element);
    const double cosine = gz_dot(normal, d);
    if (fabs(cosine) >= least_cosine) {
        feature->normal = cosine > 0 ? normal : gz_neg(normal);
        for (uint32_t k = 0; k < 3; k++) {
            gz_add_corner(feature, gz_add(corners[cosine > 0 ? k : 2 - k], center),
                          cosine > 0 ? k : 2 - k);
        }
        return;
    }
    const double second = gz_dot(corners[1], d), third = gz_dot(corners[2], d);
    const uint32_t top = third > gz_max(second, 0) ? 2 : second > 0;
    const uint32_t next = (top + 1) % 3, last = (top + 2) % 3;
    const double to_next = steepness(gz_sub(corners[next], corners[top]), d);
    const double to_last = steepness(gz_sub(corners[last], corners[top]), d);
    gz_add_corner(feature, gz_add(corners[top], center), top);
    if (gz_min(to_next, to_last) < INFINITY) {
        const uint32_t other =
            to_next < to_last || (to_next == to_last && next < last) ? next : last;
        gz_add_corner(feature, gz_add(corners[other], center), other);
    }
}

const gz_shape_type gz_point_type = {farthest_corner, element_feature, .touches_at_a_point = true};
const gz_shape_type gz_line_type = {farthest_corner, element_feature, .core_rank = 1};
const gz_shape_type gz_triangle_type = {farthest_corner, element_feature, .core_rank = 2};

static gz_aabb plane_bounds(const gz_shape *plane, gz_pose pose) {
    (void)plane;
    return gz_ball_bounds(pose.position, INFINITY);
}

static double plane_radius(const gz_shape *plane) {
    (void)plane;
    return INFINITY;
}

const gz_shape_type gz_plane_type = {
    .bounds = plane_bounds, .radius = plane_radius, .core_rank = 3};
