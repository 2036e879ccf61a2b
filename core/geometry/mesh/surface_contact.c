/* Contacts with a mesh. A triangle's edge or corner may push only where the whole surface has an
 * edge or a corner: where no neighbouring vertex stands farther along the normal. Elsewhere the
 * triangle pushes with its face alone. */
#include "geometry/convex/simplex.h"
#include "geometry/mesh/surface.h"

/* Sines: of a rise that rounding can explain, and of a bend that still counts as smooth. */
static const double flat_bend = 1e-5, smooth_bend = 0.35;

typedef struct facet {
    const gz_placed_surface *mesh;
    const uint32_t *corners;
    gz_convex shape;
    gz_vec3 normal; /* Zero if it has no area. Outwards if `solid`. */
    bool solid;     /* Only its outer side pushes. */
} facet;

/* In the mesh's frame. */
static gz_vec3 own_vertex(const facet *self, uint32_t vertex) {
    return gz_load3(self->mesh->vertices + self->mesh->stride * vertex);
}

static gz_vec3 into_mesh(const facet *self, gz_vec3 vector) {
    return gz_mat3_apply_transposed(self->mesh->turn, vector);
}

static facet facet_of(const gz_placed_surface *mesh, uint32_t triangle) {
    facet self;
    self.mesh = mesh;
    self.corners = mesh->surface->corners + 3 * (size_t)triangle;
    gz_vec3 at[3];
    for (int k = 0; k < 3; k++) {
        at[k] =
            gz_add(mesh->position, gz_mat3_apply(mesh->turn, own_vertex(&self, self.corners[k])));
    }
    self.shape = gz_place_corners(at, 3);
    self.normal = gz_triangle_normal(&self.shape);
    self.solid = false;
    return self;
}

static gz_vec3 inner_point(const gz_convex *shape) {
    if (gz_is_element(shape)) {
        return gz_add_scaled(shape->center, gz_add(shape->corners[1], shape->corners[2]), 1.0 / 3);
    }
    return shape->hull ? gz_add(shape->center, gz_out_of_axes(shape, shape->hull->middle))
                       : shape->center;
}

/* Looks from the edge between two corners, or from one given twice, to each neighbouring vertex.
 * True if one of those directions rises along `normal` by more than `sine`: it is in `steepest`. */
static bool rises_from(const facet *self, int from, int to, gz_vec3 normal, double sine,
                       gz_vec3 *steepest) {
    const gz_surface *surface = self->mesh->surface;
    const uint32_t u = self->corners[from], v = self->corners[to];
    const uint32_t hub = gz_end_of_lower_valence(surface, u, v), other = hub == u ? v : u;
    const gz_vec3 start = own_vertex(self, u), up = into_mesh(self, normal);
    const gz_vec3 edge = gz_unit_or(gz_sub(own_vertex(self, v), start), gz_v3(0, 0, 0));
    double most = sine;
    for (uint32_t i = surface->around.first[hub]; i < surface->around.first[hub + 1]; i++) {
        const uint32_t *corners = surface->corners + 3 * (size_t)surface->around.items[i];
        const bool joins = corners[0] == other || corners[1] == other || corners[2] == other;
        for (int k = 0; k < 3 && joins; k++) {
            if (corners[k] == u || corners[k] == v) {
                continue;
            }
            const gz_vec3 offset = gz_sub(own_vertex(self, corners[k]), start);
            const gz_vec3 away = gz_add_scaled(offset, edge, -gz_dot(offset, edge));
            const double rise = gz_dot(away, up), length = rise > 0 ? gz_length(away) : 0;
            if (rise > most * length && length > 1e-9 * gz_length(offset)) {
                most = rise / length;
                *steepest = gz_mat3_apply(self->mesh->turn, gz_scale(away, 1 / length));
            }
        }
    }
    return most > sine;
}

/* Whether a neighbour hides this point of the triangle from the side that `normal` points to. */
static bool is_hidden(const facet *self, gz_vec3 point, gz_vec3 normal, gz_vec3 *steepest) {
    if (fabs(gz_dot(normal, self->normal)) > 1 - 1e-14) {
        return false;
    }
    const gz_rim_feature at = gz_rim_feature_at(&self->shape, point);
    return rises_from(self, at.first, at.second, normal, flat_bend, steepest);
}

static double least_distance(const gz_manifold *manifold) {
    double least = INFINITY;
    for (uint32_t k = 0; k < manifold->count; k++) {
        least = gz_min(least, manifold->points[k].distance);
    }
    return least;
}

static void keep_points(gz_manifold *manifold, uint32_t chosen) {
    uint32_t kept = 0;
    for (uint32_t k = 0; k < manifold->count; k++) {
        manifold->points[kept] = manifold->points[k];
        kept += chosen >> k & 1;
    }
    manifold->count = kept;
}

/* Whether the segment from `eye` to `eye` + `sight` passes through the triangle. */
static bool blocks(const gz_vec3 corners[3], gz_vec3 eye, gz_vec3 sight) {
    const gz_vec3 a = gz_sub(corners[0], eye), b = gz_sub(corners[1], eye),
                  c = gz_sub(corners[2], eye);
    const gz_vec3 bc = gz_cross(b, c);
    const double volume = gz_dot(a, bc), side = copysign(1, volume);
    const double u = side * gz_dot(sight, bc), v = side * gz_dot(sight, gz_cross(c, a));
    const double w = side * gz_dot(sight, gz_cross(a, b));
    return u >= 0 && v >= 0 && w >= 0 && u + v + w > fabs(volume) && volume != 0;
}

/* A bit for each point of this triangle that a neighbour rising along `normal` screens from `eye`.
 * All are in the mesh's frame. */
static uint32_t screened_points(const facet *self, gz_vec3 normal, gz_vec3 eye,
                                const gz_vec3 *points, uint32_t count) {
    const gz_surface *surface = self->mesh->surface;
    const double ground = gz_dot(normal, points[0]) + flat_bend * gz_convex_radius(&self->shape);
    uint32_t screened = 0;
    for (int corner = 0; corner < 3; corner++) {
        const uint32_t *range = surface->around.first + self->corners[corner];
        for (uint32_t i = range[0]; i < range[1]; i++) {
            const uint32_t *corners = surface->corners + 3 * (size_t)surface->around.items[i];
            const gz_vec3 at[3] = {own_vertex(self, corners[0]), own_vertex(self, corners[1]),
                                   own_vertex(self, corners[2])};
            const double top =
                gz_max(gz_dot(normal, at[0]), gz_max(gz_dot(normal, at[1]), gz_dot(normal, at[2])));
            for (uint32_t k = 0; k < count && top > ground && corners != self->corners; k++) {
                screened |= (uint32_t)blocks(at, eye, gz_sub(points[k], eye)) << k;
            }
        }
    }
    return screened;
}

/* A box that has sunk a little into a table must not hit the table's side from within. */
static void drop_screened(const facet *self, bool is_a, gz_vec3 inside_other,
                          gz_manifold *manifold) {
    if (manifold->count == 0 || self->solid) {
        return;
    }
    const gz_vec3 middle = inner_point(&self->shape), origin = self->mesh->position;
    gz_vec3 points[GZ_MANIFOLD_POINTS];
    for (uint32_t k = 0; k < manifold->count; k++) {
        /* Drawn in from any edge that it shares with the screen. */
        const gz_vec3 point = is_a ? manifold->points[k].on_a : gz_manifold_on_b(manifold, k);
        points[k] = into_mesh(self, gz_sub(gz_lerp(point, middle, 1e-3), origin));
    }
    const gz_vec3 normal = into_mesh(self, is_a ? manifold->normal : gz_neg(manifold->normal));
    const gz_vec3 eye = into_mesh(self, gz_sub(inside_other, origin));
    keep_points(manifold, ~screened_points(self, normal, eye, points, manifold->count));
}

/* The triangle's normal on the side where most of the shape is. */
static gz_vec3 side_of(const facet *self, const gz_convex *shape) {
    const gz_vec3 front = self->normal, back = gz_neg(front);
    return gz_gap_along(&self->shape, shape, front) >= gz_gap_along(&self->shape, shape, back)
               ? front
               : back;
}

/* For a shape through the triangle. Most of a long one may be on the side that it did not enter. */
static void push_out(const facet *self, const gz_convex *shape, gz_vec3 side, double reach,
                     gz_manifold *manifold) {
    gz_manifold other;
    gz_manifold_along(&self->shape, shape, side, reach, manifold);
    if (least_distance(manifold) <
        -0.5 * gz_dot(side, gz_sub(inner_point(shape), self->shape.center))) {
        gz_manifold_along(&self->shape, shape, gz_neg(side), reach, &other);
        if (other.count > 0 && least_distance(&other) > least_distance(manifold)) {
            *manifold = other;
        }
    }
}

/* Of the triangles that share a corner, only the first reports it. */
static void corners_on_plane(const facet *self, const gz_convex *plane, double reach,
                             gz_manifold *manifold) {
    const gz_surface *surface = self->mesh->surface;
    manifold->normal = gz_neg(plane->axes[1]);
    for (uint32_t k = 0; k < 3; k++) {
        const size_t first = surface->around.items[surface->around.first[self->corners[k]]];
        const gz_vec3 at = gz_add(self->shape.center, self->shape.corners[k]);
        const double height = gz_dot(plane->axes[1], gz_sub(at, plane->center));
        if (height <= reach && surface->corners + 3 * first == self->corners) {
            manifold->points[manifold->count++] = (gz_manifold_point){at, height, k};
        }
    }
}

bool gz_surface_manifold(const gz_placed_surface *mesh, uint32_t triangle, const gz_convex *shape,
                         double reach, gz_manifold *manifold) {
    const facet self = facet_of(mesh, triangle);
    gz_separation nearest;
    gz_vec3 steepest;
    manifold->count = 0;
    if (shape->kind == GZ_PLANE) {
        corners_on_plane(&self, shape, reach, manifold);
        return manifold->count > 0;
    }
    if (!gz_distance_within(&self.shape, shape, reach, &nearest)) {
        return false;
    }
    if (!is_hidden(&self, nearest.on_a, nearest.normal, &steepest)) {
        gz_manifold_at(&self.shape, shape, &nearest, reach, manifold);
    } else if (gz_length_squared(self.normal) == 0) {
        return false;
    } else if (nearest.distance + shape->rounding > 1e-9 * gz_convex_radius(shape)) {
        const gz_vec3 side =
            gz_scale(self.normal, copysign(1, gz_dot(self.normal, nearest.normal)));
        gz_manifold_along(&self.shape, shape, side, reach, manifold);
    } else {
        /* Past a sharp bend the shape is against the neighbour, and this face would fling it. */
        const gz_vec3 side = side_of(&self, shape);
        if (gz_dot(steepest, side) > -smooth_bend) {
            push_out(&self, shape, side, reach, manifold);
        }
    }
    drop_screened(&self, true, inner_point(shape), manifold);
    return manifold->count > 0;
}

static facet facet_against(const gz_placed_surface *mesh, uint32_t triangle,
                           const gz_placed_surface *other) {
    facet self = facet_of(mesh, triangle);
    const gz_surface *surface = mesh->surface;
    self.solid = surface->outwards != 0 && surface->radius <= 1.001 * other->surface->radius;
    self.normal = gz_scale(self.normal, self.solid ? surface->outwards : 1);
    return self;
}

static bool can_push(const facet *self, gz_vec3 point, gz_vec3 normal) {
    gz_vec3 steepest;
    return !(self->solid && gz_dot(self->normal, normal) < -flat_bend) &&
           !is_hidden(self, point, normal, &steepest);
}

/* Whether the surface round this triangle looks roughly along `direction`. */
static bool leads(const facet *self, gz_vec3 direction) {
    const double second = gz_dot(self->shape.corners[1], direction);
    const int top = gz_dot(self->shape.corners[2], direction) > gz_max(second, 0) ? 2 : second > 0;
    gz_vec3 steepest;
    return !(self->solid && gz_dot(self->normal, direction) < -smooth_bend) &&
           !rises_from(self, top, top, direction, smooth_bend, &steepest);
}

/* The normal with which this face would push the other, and the gap along it. */
static double face_gap(const facet *self, const facet *other, gz_vec3 *normal) {
    const double facing = gz_dot(self->normal, other->normal);
    *normal = self->solid ? self->normal
              : other->solid && fabs(facing) > smooth_bend
                  ? gz_scale(self->normal, -copysign(1, facing))
                  : side_of(self, &other->shape);
    const bool fit = gz_length_squared(*normal) > 0 && leads(other, gz_neg(*normal));
    return fit ? gz_gap_along(&self->shape, &other->shape, *normal) : -INFINITY;
}

/* Triangles have no thickness, so those of meshes that overlap are mostly apart, each behind the
 * other. That counts as overlap only within the skin of a solid one. */
static void meet_by_face(const facet *a, const facet *b, bool crossing, double reach,
                         gz_manifold *manifold) {
    const double skin =
        gz_max(a->solid ? a->mesh->surface->skin : 0, b->solid ? b->mesh->surface->skin : 0);
    gz_vec3 of_a, of_b;
    const double gap_a = face_gap(a, b, &of_a), gap_b = face_gap(b, a, &of_b);
    /* A triangle that reaches far behind a face has met it from the side. */
    const double deepest =
        gz_max(skin, smooth_bend * gz_convex_radius(gap_a >= gap_b ? &b->shape : &a->shape));
    if (gz_max(gap_a, gap_b) < -deepest) {
        return;
    }
    gz_manifold_along(&a->shape, &b->shape, gap_a >= gap_b ? of_a : gz_neg(of_b), reach, manifold);
    uint32_t chosen = 0;
    for (uint32_t k = 0; k < manifold->count; k++) {
        chosen |= (uint32_t)(crossing || manifold->points[k].distance >= -skin) << k;
    }
    keep_points(manifold, chosen);
}

/* A point near `point` that has not sunk into the other mesh, if the overlap is slight. */
static gz_vec3 point_within(const facet *self, gz_vec3 point) {
    const gz_vec3 inwards = gz_sub(inner_point(&self->shape), point);
    if (!self->solid) {
        return gz_add(point, inwards);
    }
    const double skin = self->mesh->surface->skin;
    const double share = 2 * skin / gz_max(gz_length(inwards), 2 * skin);
    return gz_add_scaled(gz_add_scaled(point, inwards, share), self->normal, -skin);
}

bool gz_surfaces_manifold(const gz_placed_surface *a, uint32_t triangle_a,
                          const gz_placed_surface *b, uint32_t triangle_b, double reach,
                          gz_manifold *manifold) {
    const facet first = facet_against(a, triangle_a, b), second = facet_against(b, triangle_b, a);
    gz_separation nearest;
    manifold->count = 0;
    if (!gz_distance_within(&first.shape, &second.shape, reach, &nearest)) {
        return false;
    }
    if (can_push(&first, nearest.on_a, nearest.normal) &&
        can_push(&second, nearest.on_b, gz_neg(nearest.normal))) {
        gz_manifold_at(&first.shape, &second.shape, &nearest, reach, manifold);
    } else {
        const bool crossing = nearest.distance < -1e-9 * gz_convex_radius(&first.shape);
        meet_by_face(&first, &second, crossing, reach, manifold);
    }
    drop_screened(&first, true, point_within(&second, nearest.on_b), manifold);
    drop_screened(&second, false, point_within(&first, nearest.on_a), manifold);
    return manifold->count > 0;
}
