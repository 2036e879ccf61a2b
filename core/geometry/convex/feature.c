/* Each shape's faces and edges, as a manifold is cut from them. */
#include "geometry/convex/feature.h"

static void add(gz_feature *feature, gz_vec3 at, uint32_t id) {
    feature->corners[feature->count++] = (gz_corner){at, id};
}

/* Bit k of an id is set on the positive side along axis k. */
static void box_feature(const gz_convex *box, gz_vec3 direction, double least_cosine,
                        gz_vec3 center, gz_feature *feature) {
    const gz_vec3 local = gz_into_axes(box, direction), lean = gz_abs_each(local);
    const double d[3] = {local.x, local.y, local.z},
                 half[3] = {box->size.x, box->size.y, box->size.z};
    const int is_z = lean.z > gz_max(lean.x, lean.y),
              most = 2 * is_z + (!is_z & (lean.y >= lean.x));
    const int positive = d[most] > 0;
    const int first = (most + 2 - positive) % 3, second = (most + 1 + positive) % 3;
    feature->normal = gz_scale(box->axes[most], copysign(1, d[most]));
    const gz_vec3 middle = gz_add_scaled(center, feature->normal, half[most]);
    const uint32_t id = (uint32_t)positive << most;
    if (fabs(d[most]) >= least_cosine) {
        const gz_vec3 u = gz_scale(box->axes[first], half[first]),
                      v = gz_scale(box->axes[second], half[second]);
        add(feature, gz_sub(gz_sub(middle, u), v), id);
        add(feature, gz_sub(gz_add(middle, u), v), id | 1U << first);
        add(feature, gz_add(gz_add(middle, u), v), id | 1U << first | 1U << second);
        add(feature, gz_add(gz_sub(middle, u), v), id | 1U << second);
        return;
    }
    const int level = fabs(d[first]) < fabs(d[second]) ? first : second,
              steep = first + second - level;
    const gz_vec3 edge = gz_add_scaled(middle, box->axes[steep], copysign(half[steep], d[steep]));
    const uint32_t end = id | (uint32_t)(d[steep] > 0) << steep;
    add(feature, gz_add_scaled(edge, box->axes[level], -half[level]), end);
    add(feature, gz_add_scaled(edge, box->axes[level], half[level]), end | 1U << level);
}

/* A cap is a polygon fixed in the cylinder, so that its corners keep their ids. */
static void cylinder_feature(gz_vec3 size, gz_vec3 d, double least_cosine, gz_feature *feature) {
    enum {
        SIDES = 16
    };
    static const double cosines[SIDES / 2] = {
        1, 0.92387953251128674,  0.70710678118654752,  0.38268343236508977,
        0, -0.38268343236508977, -0.70710678118654752, -0.92387953251128674};
    if (fabs(d.y) < least_cosine) {
        const gz_vec3 side = gz_scale(gz_unit_or(gz_v3(d.x, 0, d.z), gz_v3(1, 0, 0)), size.x);
        add(feature, gz_v3(side.x, -size.y, side.z), 2 * SIDES);
        add(feature, gz_v3(side.x, size.y, side.z), 2 * SIDES + 1);
        return;
    }
    const double up = copysign(1, d.y);
    feature->normal = gz_v3(0, up, 0);
    for (uint32_t k = 0; k < SIDES; k++) {
        const uint32_t later = (k + SIDES / 4) % SIDES;
        const double x = k < SIDES / 2 ? cosines[k] : -cosines[k - SIDES / 2];
        const double z = later < SIDES / 2 ? cosines[later] : -cosines[later - SIDES / 2];
        add(feature, gz_v3(x * size.x, up * size.y, up * z * size.x), up > 0 ? k : SIDES + k);
    }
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
    add(feature, hull->vertices[vertex], vertex);
    if (best != vertex) {
        add(feature, hull->vertices[best], best);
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

static void hull_feature(const gz_hull *hull, gz_vec3 d, double least_cosine, gz_feature *feature) {
    const uint32_t vertex = gz_hull_support(hull, d);
    const gz_hull_face *face = best_face_at(hull, vertex, d, least_cosine);
    if (!face) {
        hull_edge(hull, vertex, d, feature);
        return;
    }
    feature->normal = face->normal;
    const uint32_t count = face->count < GZ_FEATURE_CORNERS ? face->count : GZ_FEATURE_CORNERS;
    for (uint64_t k = 0; k < count; k++) {
        const uint64_t place = count < face->count ? k * face->count / GZ_FEATURE_CORNERS : k;
        const uint32_t corner = hull->corners[face->first + place];
        add(feature, hull->vertices[corner], corner);
    }
}

static void element_feature(const gz_convex *element, gz_vec3 d, double least_cosine,
                            gz_feature *feature) {
    const gz_vec3 *corners = element->corners;
    const gz_vec3 normal = gz_triangle_normal(element);
    const double cosine = gz_dot(normal, d);
    if (fabs(cosine) >= least_cosine) {
        feature->normal = cosine > 0 ? normal : gz_neg(normal);
        for (uint32_t k = 0; k < 3; k++) {
            add(feature, corners[cosine > 0 ? k : 2 - k], cosine > 0 ? k : 2 - k);
        }
        return;
    }
    const double second = gz_dot(corners[1], d), third = gz_dot(corners[2], d);
    const uint32_t top = third > gz_max(second, 0) ? 2 : second > 0;
    const uint32_t next = (top + 1) % 3, last = (top + 2) % 3;
    const double to_next = steepness(gz_sub(corners[next], corners[top]), d);
    const double to_last = steepness(gz_sub(corners[last], corners[top]), d);
    add(feature, corners[top], top);
    if (gz_min(to_next, to_last) < INFINITY) {
        const uint32_t other =
            to_next < to_last || (to_next == to_last && next < last) ? next : last;
        add(feature, corners[other], other);
    }
}

static void rounded_feature(const gz_convex *shape, gz_vec3 d, double least_cosine,
                            gz_feature *feature) {
    const gz_vec3 out = gz_scale(d, gz_rounding(shape));
    const double lean = gz_dot(shape->axes[1], d);
    if (shape->kind == GZ_CAPSULE && fabs(lean) < least_cosine && shape->size.y > 0) {
        add(feature, gz_add_scaled(out, shape->axes[1], -shape->size.y), 0);
        add(feature, gz_add_scaled(out, shape->axes[1], shape->size.y), 1);
    } else {
        add(feature, gz_add(out, gz_core_support(shape, d)),
            shape->kind == GZ_CAPSULE && lean >= 0);
    }
}

static void solid_feature(const gz_convex *solid, gz_vec3 direction, double least_cosine,
                          gz_feature *feature) {
    const gz_vec3 local = gz_into_axes(solid, direction);
    if (solid->kind == GZ_CYLINDER) {
        cylinder_feature(solid->size, local, least_cosine, feature);
    } else {
        hull_feature(solid->hull, local, least_cosine, feature);
    }
    feature->normal = gz_out_of_axes(solid, feature->normal);
    for (int k = 0; k < feature->count; k++) {
        feature->corners[k].at = gz_out_of_axes(solid, feature->corners[k].at);
    }
}

void gz_find_feature(const gz_convex *shape, gz_vec3 direction, double least_cosine, gz_vec3 origin,
                     gz_feature *feature) {
    const gz_vec3 center = gz_sub(shape->center, origin);
    feature->count = 0;
    if (shape->kind == GZ_BOX) {
        box_feature(shape, direction, least_cosine, center, feature);
        return;
    }
    feature->normal = gz_v3(0, 0, 0);
    if (gz_is_element(shape)) {
        element_feature(shape, direction, least_cosine, feature);
    } else if (shape->kind == GZ_CYLINDER || shape->kind == GZ_HULL) {
        solid_feature(shape, direction, least_cosine, feature);
    } else {
        rounded_feature(shape, direction, least_cosine, feature);
    }
    for (int k = 0; k < feature->count; k++) {
        feature->corners[k].at = gz_add(feature->corners[k].at, center);
    }
}
