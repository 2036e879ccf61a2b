/* Boxes round points. Given one axis of an oriented box, rotating calipers find the best other two
 * (Toussaint, 1983); that axis is sought among the hull's face normals and a spread of directions,
 * and the best few are then refined. */
#include "base/elementary.h"
#include "geometry/convex/hull.h"
#include "geometry/fit/fit.h"
#include "geometry/fit/outline.h"

#include <float.h>

enum {
    MOST_FACES = 128,
    MOST_SAMPLES = 192, /* A larger hull is searched by its extreme vertices alone. */
    SPREAD = 48,
    FINALISTS = 4,
};

gz_aabb gz_fit_aabb(const double *points, size_t count) {
    gz_aabb box = {gz_load3(points), gz_load3(points)};
    for (size_t i = 1; i < count; i++) {
        box = gz_aabb_with(box, gz_load3(points + 3 * i));
    }
    return box;
}

gz_oriented_fit gz_fit_turned_box(const double *points, size_t count, gz_quat rotation) {
    const gz_pose first = {gz_load3(points), rotation};
    gz_aabb box = {{0, 0, 0}, {0, 0, 0}};
    for (size_t i = 1; i < count; i++) {
        const gz_vec3 local = gz_to_local(first, gz_load3(points + 3 * i));
        box = gz_aabb_with(box, local);
    }
    const gz_vec3 center = gz_to_world(first, gz_lerp(box.min, box.max, 0.5));
    const gz_vec3 half = gz_scale(gz_sub(box.max, box.min), 0.5);
    const double rounding = DBL_EPSILON * (32 * gz_length(half) + gz_length(center));
    return (gz_oriented_fit){{center, rotation}, gz_add_scaled(half, gz_v3(1, 1, 1), rounding)};
}

typedef struct candidate {
    gz_vec3 axes[3];
    double cost;
} candidate;

typedef struct search {
    const gz_vec3 *points;
    size_t count;
    gz_vec3 middle;
    double padding; /* Added to each side, so that flat boxes compare by their area. */
    gz_flat_point *flat, *outline;
    candidate best[FINALISTS];
} search;

static double along(gz_flat_point point, double x, double y) {
    return point.x * x + point.y * y;
}

/* Goes on round the outline while it rises along (x, y). */
static size_t climb(const gz_flat_point *outline, size_t count, size_t at, double x, double y) {
    for (size_t steps = 0; steps < count; steps++) {
        const size_t next = at + 1 < count ? at + 1 : 0;
        if (along(outline[next], x, y) < along(outline[at], x, y)) {
            break;
        }
        at = next;
    }
    return at;
}

/* The direction of one side of the smallest rectangle round the outline. */
static gz_flat_point smallest_rectangle(const search *self, size_t count) {
    gz_flat_point side = {1, 0, 0};
    const gz_flat_point *outline = self->outline;
    double least = INFINITY;
    size_t right = 0, top = 0, left = 0;
    for (size_t i = 0; i < count; i++) {
        const gz_flat_point from = outline[i], to = outline[i + 1 < count ? i + 1 : 0];
        const double length = gz_length(gz_v3(to.x - from.x, to.y - from.y, 0));
        if (length <= self->padding) {
            continue;
        }
        const double x = (to.x - from.x) / length, y = (to.y - from.y) / length;
        right = climb(outline, count, least < INFINITY ? right : i, x, y);
        top = climb(outline, count, least < INFINITY ? top : right, -y, x);
        left = climb(outline, count, least < INFINITY ? left : top, -x, -y);
        const double width = along(outline[right], x, y) - along(outline[left], x, y);
        const double height = along(outline[top], -y, x) - along(from, -y, x);
        const double area = (width + self->padding) * (height + self->padding);
        if (area < least) {
            least = area;
            side = (gz_flat_point){x, y, 0};
        }
    }
    return side;
}

/* The cost is measured anew, since rounding may stop a caliper early on a degenerate outline. */
static candidate box_about_axis(search *self, gz_vec3 axis) {
    const gz_vec3 u = gz_perpendicular(axis), v = gz_cross(axis, u);
    for (size_t i = 0; i < self->count; i++) {
        const gz_vec3 offset = gz_sub(self->points[i], self->middle);
        self->flat[i] = (gz_flat_point){gz_dot(offset, u), gz_dot(offset, v), 0};
    }
    const gz_flat_point side =
        smallest_rectangle(self, gz_outline(self->flat, self->count, self->outline));
    const gz_vec3 first = gz_add_scaled(gz_scale(u, side.x), v, side.y);
    const gz_mat3 frame = {{first, gz_cross(axis, first), axis}};
    gz_aabb box = GZ_EMPTY_AABB;
    for (size_t i = 0; i < self->count; i++) {
        const gz_vec3 local = gz_mat3_apply(frame, gz_sub(self->points[i], self->middle));
        box = gz_aabb_with(box, local);
    }
    const gz_vec3 sides = gz_add_scaled(gz_sub(box.max, box.min), gz_v3(1, 1, 1), self->padding);
    return (candidate){{frame.row[0], frame.row[1], axis}, sides.x * sides.y * sides.z};
}

/* Keeps the best few in order; one of the same cost is taken for the same box. */
static void offer(search *self, gz_vec3 axis) {
    candidate next = box_about_axis(self, axis);
    for (int k = 0; k < FINALISTS && fabs(next.cost - self->best[k].cost) > 1e-9 * next.cost; k++) {
        if (next.cost < self->best[k].cost) {
            const candidate displaced = self->best[k];
            self->best[k] = next;
            next = displaced;
        }
    }
}

static bool try_axis(search *self, candidate *box, gz_vec3 axis) {
    const candidate next = box_about_axis(self, gz_unit_or(axis, box->axes[2]));
    const bool better = next.cost < box->cost * (1 - 1e-12);
    *box = better ? next : *box;
    return better;
}

/* Turns the box about each of its axes while that helps. */
static void settle(search *self, candidate *box) {
    for (int round = 0, idle = 0; round < 12 && idle < 2; round++) {
        idle = try_axis(self, box, box->axes[idle]) ? 0 : idle + 1;
    }
}

/* A pattern search over the tilt of the third axis. */
static void refine(search *self, candidate *box) {
    static const double compass[8][2] = {{1, 0},     {-1, 0},      {0, 1},      {0, -1},
                                         {0.7, 0.7}, {-0.7, -0.7}, {0.7, -0.7}, {-0.7, 0.7}};
    settle(self, box);
    double step = 0.2;
    for (int round = 0; round < 40 && step > 1e-5; round++) {
        bool moved = false;
        for (int k = 0; k < 8 && !moved; k++) {
            const gz_vec3 tilt =
                gz_add_scaled(gz_scale(box->axes[0], compass[k][0]), box->axes[1], compass[k][1]);
            moved = try_axis(self, box, gz_add_scaled(box->axes[2], tilt, step));
        }
        step *= moved ? 1 : 0.35;
    }
    settle(self, box);
}

/* One of `count` directions spread evenly over the sphere, on a Fibonacci spiral. */
static gz_vec3 spread_direction(int index, int count) {
    const double height = 1 - (2 * index + 1.0) / count, across = sqrt(1 - height * height);
    const double angle = index * GZ_PI * (3 - sqrt(5));
    return gz_v3(across * gz_cos(angle), across * gz_sin(angle), height);
}

static double face_area(const gz_hull *hull, const gz_hull_face *face) {
    const uint32_t *corners = hull->corners + face->first;
    const gz_vec3 first = hull->vertices[corners[0]];
    double twice = 0;
    for (uint32_t k = 2; k < face->count; k++) {
        twice += gz_length(gz_cross(gz_sub(hull->vertices[corners[k - 1]], first),
                                    gz_sub(hull->vertices[corners[k]], first)));
    }
    return twice / 2;
}

/* Of many faces, takes one for each equal share of the surface, and so every large one. */
static void offer_faces(search *self, const gz_hull *hull) {
    double share = 0, gathered = 0;
    for (uint32_t i = 0; i < hull->face_count && hull->face_count > MOST_FACES; i++) {
        share += face_area(hull, &hull->faces[i]) / MOST_FACES;
    }
    for (uint32_t i = 0; i < hull->face_count; i++) {
        gathered += face_area(hull, &hull->faces[i]);
        if (gathered >= share) {
            gathered = 0;
            offer(self, hull->faces[i].normal);
        }
    }
}

static gz_quat best_rotation(search *self, const gz_hull *hull) {
    gz_vec3 samples[MOST_SAMPLES];
    if (hull->vertex_count > MOST_SAMPLES) {
        for (int i = 0; i < MOST_SAMPLES; i++) {
            samples[i] = hull->vertices[gz_hull_support(hull, spread_direction(i, MOST_SAMPLES))];
        }
        self->points = samples;
        self->count = MOST_SAMPLES;
    }
    offer_faces(self, hull);
    for (int i = 0; i < SPREAD; i++) {
        offer(self, spread_direction(i, 2 * SPREAD));
    }
    for (int k = 0; k < FINALISTS && self->best[k].cost < INFINITY; k++) {
        refine(self, &self->best[k]);
    }
    self->points = hull->vertices;
    self->count = hull->vertex_count;
    candidate best = box_about_axis(self, gz_v3(0, 0, 1));
    for (int k = 0; k < FINALISTS && self->best[k].cost < INFINITY; k++) {
        try_axis(self, &best, self->best[k].axes[2]);
    }
    settle(self, &best);
    const gz_mat3 frame = {{best.axes[0], best.axes[1], best.axes[2]}};
    return gz_quat_unit(gz_quat_from_matrix(gz_mat3_transpose(frame)));
}

static double padded_volume(gz_vec3 half, double padding) {
    return (half.x + padding) * (half.y + padding) * (half.z + padding);
}

static graze_status fit(gz_arena *arena, const double *points, size_t count, gz_oriented_fit *box) {
    const gz_hull *hull = NULL;
    GZ_TRY(gz_hull_build(arena, points, count, &hull));
    *box = gz_fit_turned_box(points, count, GZ_QUAT_IDENTITY);
    search self = {.points = hull->vertices,
                   .count = hull->vertex_count,
                   .middle = hull->middle,
                   .padding = 1e-9 * gz_length(box->size),
                   .flat = GZ_NEW(arena, gz_flat_point, hull->vertex_count),
                   .outline = GZ_NEW(arena, gz_flat_point, 2 * (size_t)hull->vertex_count)};
    GZ_NEED(self.flat && self.outline);
    for (int k = 0; k < FINALISTS; k++) {
        self.best[k].cost = INFINITY;
    }
    if (hull->dimension == 1) {
        offer(&self, gz_unit_or(gz_sub(hull->vertices[1], hull->vertices[0]), gz_v3(1, 0, 0)));
    }
    const gz_oriented_fit turned = gz_fit_turned_box(points, count, best_rotation(&self, hull));
    /* The points' own axes are kept unless others are truly better. */
    if (padded_volume(turned.size, self.padding) <
        padded_volume(box->size, self.padding) * (1 - 1e-9)) {
        *box = turned;
    }
    return GRAZE_OK;
}

graze_status gz_fit_obb(const double *points, size_t count, gz_oriented_fit *box) {
    gz_arena arena = {0};
    const graze_status status = fit(&arena, points, count, box);
    gz_arena_free(&arena);
    return status;
}
