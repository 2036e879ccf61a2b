/* A manifold is where the features that two shapes turn to each other overlap, seen along the
 * normal. The incident feature is clipped to the outline of the reference one (Sutherland and
 * Hodgman, "Reentrant Polygon Clipping", 1974). */
#include "geometry/convex/manifold.h"

#include "geometry/convex/patch.h"

/* A face that leans more than this from the normal meets the other shape with an edge. */
static const double face_cosine = 0.9;
/* Against a face, a box always shows a whole face: any corner of it may land within the step. */
static const double box_cosine = 0.5;

typedef struct clipping {
    gz_vec3 origin;     /* Of the features: the smaller shape's centre. */
    gz_vec3 up;         /* The normal, from the reference feature to the incident one. */
    double size, reach; /* The former is the smaller shape's radius. */
    double rounding;    /* Of both. */
    bool incident_is_a;
    int count;
    gz_manifold_point points[GZ_PATCH_CORNERS];
} clipping;

static void add_point(clipping *self, gz_corner incident, double gap) {
    if (gap <= self->reach) {
        const gz_vec3 on_a =
            self->incident_is_a ? incident.at : gz_add_scaled(incident.at, self->up, -gap);
        self->points[self->count++] =
            (gz_manifold_point){gz_add(self->origin, on_a), gap,
                                incident.id | (self->incident_is_a ? GZ_CORNER_OF_A : 0)};
    }
}

static bool coincide(const clipping *self, gz_corner a, gz_corner b) {
    return gz_length_squared(gz_sub(a.at, b.at)) <= 1e-12 * self->size * self->size;
}

static void add_above_plane(clipping *self, const gz_corner *corners, int count, gz_vec3 point,
                            gz_vec3 normal) {
    const double stretch = 1 / gz_dot(normal, self->up);
    for (int k = 0; k < count; k++) {
        /* Features that only graze leave a sliver, whose corners coincide. */
        const bool repeats = k > 0 && (coincide(self, corners[k], corners[k - 1]) ||
                                       coincide(self, corners[k], corners[0]));
        if (!repeats) {
            add_point(self, corners[k], gz_dot(gz_sub(corners[k].at, point), normal) * stretch);
        }
    }
}

static void clip_to_face(clipping *self, const gz_feature *reference, const gz_feature *incident) {
    gz_corner corners[GZ_PATCH_CORNERS];
    int count = incident->count;
    for (int k = 0; k < count; k++) {
        corners[k] = incident->corners[k];
    }
    for (int k = 0; k < reference->count && count > 0; k++) {
        const gz_vec3 from = reference->corners[k].at;
        const gz_vec3 edge =
            gz_sub(reference->corners[k + 1 < reference->count ? k + 1 : 0].at, from);
        const gz_vec3 outwards = gz_cross(edge, self->up);
        const double slack = 1e-9 * self->size * (fabs(edge.x) + fabs(edge.y) + fabs(edge.z));
        const double offset = gz_dot(outwards, from) + slack;
        const bool spares_edge = count == 2 && gz_max(gz_dot(outwards, corners[0].at),
                                                      gz_dot(outwards, corners[1].at)) <= offset;
        count = spares_edge ? 2 : gz_cut_patch(corners, count, outwards, offset, (uint32_t)k);
    }
    add_above_plane(self, corners, count, reference->corners[0].at, reference->normal);
}

/* Edges that lie along each other touch at both ends of their overlap; others only cross. */
static void clip_to_edge(clipping *self, const gz_feature *reference, const gz_feature *incident) {
    const gz_vec3 start = reference->corners[0].at, edge = gz_sub(reference->corners[1].at, start);
    const gz_vec3 side = gz_unit_or(gz_cross(edge, self->up), gz_v3(0, 0, 0));
    const gz_vec3 along = gz_cross(self->up, side);
    const gz_vec3 span = gz_sub(incident->corners[1].at, incident->corners[0].at);
    const double length = gz_dot(along, edge), from = gz_dot(along, start);
    if (!(fabs(gz_dot(span, side)) < 0.05 * fabs(gz_dot(span, along)))) {
        return;
    }
    gz_corner ends[3] = {incident->corners[0], incident->corners[1]};
    int count = gz_cut_patch(ends, 2, gz_neg(along), -from, 0);
    count = gz_cut_patch(ends, count, along, from + length, 1);
    const double overlap = fabs(gz_dot(along, gz_sub(ends[1].at, ends[0].at)));
    for (int k = 0; k < count && overlap > 1e-6 * self->size; k++) {
        const gz_vec3 offset = gz_sub(ends[k].at, start);
        const gz_vec3 apart = gz_add_scaled(offset, edge, -gz_dot(offset, along) / length);
        const double aside = gz_dot(apart, side), rise = gz_dot(apart, self->up) + self->rounding;
        /* Round sides fall away from each other as their axes part sideways. */
        const bool round = self->rounding > 0 && rise > 0;
        if (fabs(aside) <= 0.005 * overlap + 0.1 * self->rounding) {
            add_point(self, ends[k],
                      (round ? sqrt(rise * rise + aside * aside) : rise) - self->rounding);
        }
    }
}

static void find_feature(const clipping *self, const gz_convex *shape, gz_vec3 direction,
                         bool against_face, gz_feature *feature) {
    const double cosine = against_face && shape->kind == GZ_BOX ? box_cosine : face_cosine;
    gz_find_feature(shape, direction, cosine, self->origin, feature);
}

/* The reference is the larger shape's where it can be, so that most corners keep their own ids. */
static void clip(clipping *self, const gz_convex *large, const gz_convex *small) {
    gz_feature of_large, of_small;
    if (large->kind == GZ_PLANE) {
        find_feature(self, small, gz_neg(self->up), true, &of_small);
        add_above_plane(self, of_small.corners, of_small.count, gz_sub(large->center, self->origin),
                        large->axes[1]);
        return;
    }
    find_feature(self, large, self->up, false, &of_large);
    find_feature(self, small, gz_neg(self->up), of_large.count > 2, &of_small);
    if (of_large.count > 2) {
        clip_to_face(self, &of_large, &of_small);
    } else if (of_small.count > 2) {
        self->up = gz_neg(self->up);
        self->incident_is_a = !self->incident_is_a;
        clip_to_face(self, &of_small, &of_large);
    } else if (of_large.count == 2 && of_small.count == 2) {
        clip_to_edge(self, &of_large, &of_small);
    }
}

/* Returns the smaller shape's radius. */
static double cut_along(const gz_convex *a, const gz_convex *b, gz_vec3 normal, double reach,
                        gz_manifold *manifold) {
    const double radius_a = gz_convex_radius(a), radius_b = gz_convex_radius(b);
    const bool a_is_small = radius_a < radius_b;
    clipping self; /* Not zeroed: that would cost as much as the cut. */
    self.origin = a_is_small ? a->center : b->center;
    self.up = a_is_small ? gz_neg(normal) : normal;
    self.size = gz_min(radius_a, radius_b);
    self.reach = reach;
    self.rounding = a->rounding + b->rounding;
    self.incident_is_a = a_is_small;
    self.count = 0;
    clip(&self, a_is_small ? b : a, a_is_small ? a : b);
    manifold->normal = normal;
    gz_thin_patch(self.points, self.count, 1e-7 * self.size, manifold);
    return self.size;
}

void gz_manifold_along(const gz_convex *a, const gz_convex *b, gz_vec3 normal, double reach,
                       gz_manifold *manifold) {
    cut_along(a, b, normal, reach, manifold);
}

void gz_manifold_at(const gz_convex *a, const gz_convex *b, const gz_separation *nearest,
                    double reach, gz_manifold *manifold) {
    if (gz_shape_types[a->kind]->touches_at_a_point ||
        gz_shape_types[b->kind]->touches_at_a_point) {
        manifold->normal = nearest->normal;
        manifold->count = 1;
        manifold->reshaped = false;
        manifold->points[0] = (gz_manifold_point){nearest->on_a, nearest->distance, GZ_NEAREST_ID};
    } else {
        const double size = cut_along(a, b, nearest->normal, reach, manifold);
        gz_keep_deepest(manifold,
                        (gz_manifold_point){nearest->on_a, nearest->distance, GZ_NEAREST_ID},
                        2e-7 * size);
    }
}

bool gz_find_manifold(const gz_convex *a, const gz_convex *b, double reach, gz_manifold *manifold) {
    manifold->reshaped = false;
    if (a->kind == GZ_BOX && b->kind == GZ_BOX && gz_stacked_boxes(a, b, reach, manifold)) {
        return manifold->count > 0;
    }
    gz_separation nearest;
    manifold->count = 0;
    if (gz_distance_within(a, b, reach, &nearest)) {
        gz_manifold_at(a, b, &nearest, reach, manifold);
    }
    return manifold->count > 0;
}
