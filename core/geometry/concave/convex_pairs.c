/* A mesh's triangles against a convex shape. An edge or a corner pushes only within its normal
 * cone; elsewhere a triangle pushes with its face alone, and only as deep as the meeting looks. */
#include "geometry/concave/meeting.h"
#include "geometry/convex/manifold.h"
#include "geometry/convex/simplex.h"

#include <string.h>

/* Sines: of a normal that is a face's own, and of a lean that a search's rounding can explain. */
static const double own_normal = 1e-7, exact = 1e-5;
static const double lies_flush = 0.9995; /* The cosine between two faces. */

enum {
    FORESEEN_ID = GZ_NEAREST_ID - 1
};

typedef struct facet {
    uint32_t triangle;
    const gz_face *face;
    double front;
    gz_convex shape;
} facet;

static void add_manifold(gz_meeting *self, const facet *own, uint8_t corners,
                         const gz_manifold *manifold) {
    for (uint32_t k = 0; k < manifold->count; k++) {
        const gz_manifold_point *point = &manifold->points[k];
        if (point->distance >= -self->depth) {
            gz_add_point(self, &(gz_mesh_point){point->on_a,
                                                manifold->normal,
                                                point->distance,
                                                {own->triangle, 0},
                                                {corners, 0},
                                                point->id});
        }
    }
}

/* `heights` are over a flat face of the guest, whose normal is opposite to `normal`. */
static void add_corners(gz_meeting *self, uint32_t triangle, gz_vec3 normal,
                        const double heights[3]) {
    const gz_concave_mesh *mesh = self->meshes[GZ_HOST];
    const gz_face *face = &mesh->faces[triangle];
    for (uint32_t left = face->corners[GZ_OUTWARDS]; left; left &= left - 1) {
        const uint32_t k = (uint32_t)__builtin_ctz(left),
                       vertex = mesh->shells.corners[3 * triangle + k];
        if (heights[k] <= self->gap &&
            gz_vertex_pushes(mesh, vertex, normal, !face->sheet, mesh->peaks[vertex].tolerance)) {
            gz_add_point(self, &(gz_mesh_point){gz_mesh_corner(mesh, triangle, k),
                                                normal,
                                                heights[k],
                                                {triangle, 0},
                                                {(uint8_t)(1 << k), 0},
                                                0});
        }
    }
}

static void meet_plane(gz_meeting *self, uint32_t triangle) {
    const gz_convex *plane = &self->convex;
    double heights[3];
    for (uint32_t k = 0; k < 3; k++) {
        heights[k] =
            gz_dot(plane->axes[1], gz_sub(gz_corner_of(self, GZ_HOST, triangle, k), plane->center));
    }
    add_corners(self, triangle, gz_neg(plane->axes[1]), heights);
}

/* A shortcut. True if the triangle is out of the box's reach, or over one face as over a plane. */
static bool meet_face_of_box(gz_meeting *self, uint32_t triangle) {
    const gz_convex *box = &self->convex;
    gz_vec3 local[3];
    gz_aabb span = GZ_EMPTY_AABB;
    for (uint32_t k = 0; k < 3; k++) {
        local[k] = gz_into_axes(box, gz_sub(gz_corner_of(self, GZ_HOST, triangle, k), box->center));
        span = gz_aabb_with(span, local[k]);
    }
    const gz_vec3 least = gz_sub(gz_max_each(span.min, gz_neg(span.max)), box->size);
    const gz_vec3 most = gz_sub(gz_max_each(span.max, gz_neg(span.min)), box->size);
    const int axis = least.z > gz_max(least.x, least.y) ? 2 : least.y > least.x;
    const double lowest = gz_axis(least, axis);
    if (lowest > self->gap) {
        return true;
    }
    if (lowest < -self->depth || lowest <= -gz_axis(box->size, axis) ||
        self->facings[GZ_HOST] == GZ_INWARDS ||
        gz_max(gz_axis(most, (axis + 1) % 3), gz_axis(most, (axis + 2) % 3)) > gz_min(lowest, 0)) {
        return false;
    }
    const double sign = copysign(1, gz_axis(local[0], axis));
    double heights[3];
    for (uint32_t k = 0; k < 3; k++) {
        heights[k] = sign * gz_axis(local[k], axis) - gz_axis(box->size, axis);
    }
    add_corners(self, triangle, gz_scale(box->axes[axis], -sign), heights);
    return true;
}

/* The corners of the triangle's feature that holds this point. */
static uint8_t feature_at(const facet *own, gz_vec3 point) {
    const gz_rim_feature found = gz_rim_feature_at(&own->shape, point);
    return (uint8_t)(1 << found.first | 1 << found.second);
}

static uint32_t side_between(uint8_t corners) {
    return corners == gz_corners_of_side(0) ? 0 : 2 - (corners == gz_corners_of_side(1));
}

/* Strictly, or with the feature's tolerance. */
static bool feature_pushes(const gz_meeting *self, const facet *own, uint8_t corners,
                           gz_vec3 normal, bool strictly) {
    const gz_concave_mesh *mesh = self->meshes[GZ_HOST];
    if ((corners & (corners - 1)) == 0) {
        const uint32_t vertex = mesh->shells.corners[3 * own->triangle + (corners >> 1)];
        const gz_peak *peak = &mesh->peaks[vertex];
        return gz_vertex_pushes(mesh, vertex, normal, own->front,
                                strictly || !peak->stands_out ? exact : peak->tolerance);
    }
    const uint32_t k = side_between(corners);
    const gz_bend bend = own->face->bends[k];
    const gz_vec3 side = gz_sub(own->shape.corners[(k + 1) % 3], own->shape.corners[k]);
    const double out =
        gz_dot(normal, gz_cross(side, own->face->normal)) * own->face->inverse_lengths[k];
    return gz_stands_out(bend, own->face->sheet, self->facings[GZ_HOST]) &&
           gz_edge_pushes(bend, gz_dot(normal, own->face->normal), out,
                          strictly ? exact : gz_bend_tolerance(bend));
}

/* Where the shape lies against the feature along a line or a face, it may lean a little. */
static bool push_with_feature(gz_meeting *self, const facet *own, const gz_separation *nearest) {
    const gz_vec3 normal = own->face->normal;
    const bool with_face =
        gz_length_squared(gz_cross(normal, nearest->normal)) < own_normal * own_normal &&
        own->front * gz_dot(normal, nearest->normal) >= 0;
    const uint8_t corners = with_face ? GZ_WHOLE_FACE : feature_at(own, nearest->on_a);
    if (!with_face && !feature_pushes(self, own, corners, nearest->normal, false)) {
        return false;
    }
    gz_manifold manifold;
    gz_manifold_at(&own->shape, &self->convex, nearest, self->gap, &manifold);
    if (!with_face && manifold.count < 2 &&
        !feature_pushes(self, own, corners, nearest->normal, true)) {
        return false;
    }
    if (manifold.reshaped) { /* A patch has room for the outline and the deepest point. */
        memcpy(manifold.points, manifold.corners, sizeof manifold.points);
        add_manifold(self, own, corners, &manifold);
        manifold.points[0] = (gz_manifold_point){nearest->on_a, nearest->distance, GZ_NEAREST_ID};
        manifold.count = 1;
    }
    add_manifold(self, own, corners, &manifold);
    return true;
}

/* A face pushes the shape's corners and edges. Its own corners it leaves to the shape's face,
 * unless the two lie flush. False if nothing lies over it. */
static bool push_with_face(gz_meeting *self, const facet *own, gz_vec3 normal, gz_vec3 nearest) {
    const gz_concave_mesh *mesh = self->meshes[GZ_HOST];
    const bool flush = gz_dot(normal, nearest) > lies_flush;
    gz_manifold manifold;
    gz_manifold_along(&own->shape, &self->convex, normal, self->gap, &manifold);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < manifold.count; i++) {
        bool keep = true;
        for (uint32_t k = 0; k < 3; k++) {
            const gz_vec3 offset =
                gz_sub(manifold.points[i].on_a, gz_mesh_corner(mesh, own->triangle, k));
            keep &= gz_length_squared(offset) > 100 * self->noise * self->noise ||
                    (flush && mesh->peaks[mesh->shells.corners[3 * own->triangle + k]].stands_out);
        }
        manifold.points[kept] = manifold.points[i];
        kept += keep;
    }
    manifold.count = kept;
    add_manifold(self, own, GZ_WHOLE_FACE, &manifold);
    return kept > 0;
}

/* Whether the surface goes on from this feature only above the face, so that the face's plane goes
 * on under the surface. */
static bool is_hollow(const gz_meeting *self, const facet *own, uint8_t corners, double sign) {
    const gz_concave_mesh *mesh = self->meshes[GZ_HOST];
    if (corners & (corners - 1)) {
        return sign * own->face->bends[side_between(corners)].sine < -exact;
    }
    const uint32_t vertex = mesh->shells.corners[3 * own->triangle + (corners >> 1)];
    const gz_vec3 normal = gz_scale(own->face->normal, sign);
    return gz_rises_from(mesh, vertex, normal, exact) &&
           !gz_rises_from(mesh, vertex, gz_neg(normal), exact);
}

/* A shape that nears a valley is not yet over the face beyond. If it did not see that, it would
 * run into it, and be lifted out for nothing. */
static void foresee_face(gz_meeting *self, const facet *own, double sign,
                         const gz_separation *nearest) {
    const gz_convex *guest = &self->convex;
    const gz_vec3 normal = gz_scale(own->face->normal, sign);
    const gz_vec3 lowest = gz_add_scaled(
        gz_add(guest->center, gz_core_support(guest, gz_neg(normal))), normal, -guest->rounding);
    const double height = gz_dot(gz_sub(lowest, nearest->on_a), normal);
    if (height >= -self->depth &&
        gz_length_squared(gz_sub(lowest, nearest->on_a)) <= self->gap * self->gap &&
        is_hollow(self, own, feature_at(own, nearest->on_a), sign)) {
        gz_add_point(self, &(gz_mesh_point){gz_add_scaled(lowest, normal, -height),
                                            normal,
                                            height,
                                            {own->triangle, 0},
                                            {GZ_WHOLE_FACE, 0},
                                            FORESEEN_ID});
    }
}

void gz_vet_foreseen(gz_meeting *self) {
    double least = INFINITY;
    for (uint32_t i = 0; i < self->count; i++) {
        least = self->points[i].id == FORESEEN_ID ? least : gz_min(least, self->points[i].distance);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++) {
        self->points[kept] = self->points[i];
        kept += self->points[i].distance >= least;
    }
    self->count = kept;
}

static void meet_triangle(gz_meeting *self, uint32_t triangle) {
    const gz_convex *guest = &self->convex;
    const gz_face *face = &self->meshes[GZ_HOST]->faces[triangle];
    const facet own = {triangle, face, gz_front_of(self, GZ_HOST, face),
                       gz_piece_of(self, GZ_HOST, triangle)};
    if (gz_length_squared(face->normal) == 0) {
        return;
    }
    const double above = gz_gap_along(&own.shape, guest, face->normal);
    const double below =
        above < 0 ? gz_gap_along(&own.shape, guest, gz_neg(face->normal)) : -INFINITY;
    gz_separation nearest;
    if (gz_max(above, below) > self->gap ||
        !gz_distance_within(&own.shape, guest, self->gap, &nearest)) {
        return;
    }
    if (nearest.distance < -self->noise) {
        /* Of a face, it is not known how steeply it enters: one in ten is taken. */
        gz_add_cut(self, (gz_cut){nearest.on_a,
                                  {triangle, 0},
                                  {GZ_WHOLE_FACE, 0},
                                  gz_convex_radius(&own.shape),
                                  0.1,
                                  -nearest.distance});
    }
    if (!push_with_feature(self, &own, &nearest)) {
        const double sign = own.front != 0 ? own.front : above >= below ? 1 : -1;
        if (!push_with_face(self, &own, gz_scale(face->normal, sign), nearest.normal)) {
            foresee_face(self, &own, sign, &nearest);
        }
    }
}

bool gz_meet_convex(void *meeting, const gz_element_pair *pairs, size_t count) {
    gz_meeting *self = meeting;
    for (size_t i = 0; i < count; i++) {
        if (self->convex.kind == GZ_PLANE) {
            meet_plane(self, pairs[i].b);
        } else if (self->convex.kind != GZ_BOX || !meet_face_of_box(self, pairs[i].b)) {
            meet_triangle(self, pairs[i].b);
        }
    }
    return true;
}
