#include "winding.h"

#include "base/elementary.h"
#include "base/memory.h"
#include "base/status.h"
#include "geometry/shape.h"

enum {
    LEAF_TRIANGLES = 8,
    FAR_RADII = 3 /* The error is then a few hundredths of a turn, and half a turn decides. */
};

typedef struct cluster {
    gz_vec3 centre, area; /* The area is a vector along the mean normal. */
    double radius;
} cluster;

/* The triangles from `first` up to `end` of the order. */
typedef struct run {
    size_t node, first, end;
} run;

static run half_of(run whole, bool second) {
    const size_t middle = (whole.first + whole.end) / 2;
    return second ? (run){2 * whole.node + 2, middle, whole.end}
                  : (run){2 * whole.node + 1, whole.first, middle};
}

static gz_mat3 corners_from(const winding_tree *tree, size_t place, gz_vec3 origin) {
    const uint32_t *indices = tree->surface.triangles.values + 3 * (size_t)tree->order[place].index;
    gz_mat3 corners;
    for (size_t k = 0; k < 3; k++) {
        corners.row[k] =
            gz_sub(gz_load3(tree->surface.points.values + 3 * (size_t)indices[k]), origin);
    }
    return corners;
}

/* Returns the longest axis of its bounds. */
static int measure(const winding_tree *tree, run part, cluster *node) {
    gz_aabb bounds = GZ_EMPTY_AABB;
    gz_vec3 moment = {0};
    double total = 0;
    for (size_t i = part.first; i < part.end; i++) {
        const gz_mat3 corners = corners_from(tree, i, gz_v3(0, 0, 0));
        const gz_vec3 *c = corners.row;
        const gz_vec3 area = gz_scale(gz_cross(gz_sub(c[1], c[0]), gz_sub(c[2], c[0])), 0.5);
        node->area = gz_add(node->area, area);
        total += gz_length(area);
        for (size_t k = 0; k < 3; k++) {
            bounds = gz_aabb_with(bounds, c[k]);
            moment = gz_add(moment, gz_scale(c[k], gz_length(area) / 3));
        }
    }
    node->centre = total > 0 ? gz_scale(moment, 1 / total) : bounds.min;
    node->radius =
        gz_length(gz_max_each(gz_sub(bounds.max, node->centre), gz_sub(node->centre, bounds.min)));
    const gz_vec3 size = gz_sub(bounds.max, bounds.min);
    return size.x >= gz_max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
}

static void build(winding_tree *tree, run part, gz_keyed *spare) {
    const int axis = measure(tree, part, &tree->nodes[part.node]);
    if (part.end - part.first <= LEAF_TRIANGLES) {
        return;
    }
    for (size_t i = part.first; i < part.end; i++) {
        const gz_mat3 corners = corners_from(tree, i, gz_v3(0, 0, 0));
        const gz_vec3 sum = gz_add(gz_add(corners.row[0], corners.row[1]), corners.row[2]);
        tree->order[i].key = gz_key_of_number(gz_axis(sum, axis));
    }
    gz_sort_by_key(tree->order + part.first, spare, part.end - part.first);
    build(tree, half_of(part, false), spare);
    build(tree, half_of(part, true), spare);
}

graze_status build_winding_tree(winding_tree *tree, gz_mesh surface) {
    const size_t count = surface.triangles.count / 3;
    *tree = (winding_tree){.surface = surface};
    GZ_NEED(tree->order = gz_alloc(2 * count, sizeof *tree->order));
    GZ_NEED(tree->nodes = gz_alloc(4 * (count / LEAF_TRIANGLES + 1), sizeof *tree->nodes));
    for (size_t i = 0; i < count; i++) {
        tree->order[i].index = (uint32_t)i;
    }
    build(tree, (run){0, 0, count}, tree->order + count);
    return GRAZE_OK;
}

void free_winding_tree(winding_tree *tree) {
    gz_free(tree->order);
    gz_free(tree->nodes);
    *tree = (winding_tree){0};
}

/* Van Oosterom and Strackee, "The solid angle of a plane triangle", 1983. */
static double solid_angle(gz_mat3 corners) {
    double lengths[3], sum = 0;
    for (int i = 0; i < 3; i++) {
        lengths[i] = gz_length(corners.row[i]);
    }
    for (int i = 0; i < 3; i++) {
        sum += lengths[i] * gz_dot(corners.row[(i + 1) % 3], corners.row[(i + 2) % 3]);
    }
    return 2 * gz_atan2(gz_mat3_determinant(corners), sum + lengths[0] * lengths[1] * lengths[2]);
}

static double angle_of(const winding_tree *tree, run part, gz_vec3 point) {
    const cluster *node = &tree->nodes[part.node];
    const gz_vec3 towards = gz_sub(node->centre, point);
    const double distance = gz_length(towards);
    if (distance > FAR_RADII * node->radius) {
        return gz_dot(node->area, towards) / (distance * distance * distance);
    }
    if (part.end - part.first > LEAF_TRIANGLES) {
        return angle_of(tree, half_of(part, false), point) +
               angle_of(tree, half_of(part, true), point);
    }
    double total = 0;
    for (size_t i = part.first; i < part.end; i++) {
        total += solid_angle(corners_from(tree, i, point));
    }
    return total;
}

double solid_angle_at(const winding_tree *tree, gz_vec3 point) {
    return angle_of(tree, (run){0, 0, tree->surface.triangles.count / 3}, point);
}

/* From the origin. Each side is the volume that the ray spans with an edge. */
static bool meets_ray(gz_mat3 corners, gz_vec3 direction) {
    const gz_vec3 *c = corners.row, normal = gz_cross(gz_sub(c[1], c[0]), gz_sub(c[2], c[0]));
    const double facing = gz_dot(normal, direction), slack = -1e-12 * facing * facing;
    bool meets = facing != 0 && gz_dot(normal, c[0]) * facing >= 0;
    for (int i = 0; i < 3; i++) {
        meets &= gz_dot(gz_cross(c[i], c[(i + 1) % 3]), direction) * facing >= slack;
    }
    return meets;
}

static size_t crossings_of(const winding_tree *tree, run part, gz_vec3 start, gz_vec3 direction) {
    const cluster *node = &tree->nodes[part.node];
    if (gz_length(gz_cross(gz_sub(node->centre, start), direction)) > node->radius) {
        return 0;
    }
    if (part.end - part.first > LEAF_TRIANGLES) {
        return crossings_of(tree, half_of(part, false), start, direction) +
               crossings_of(tree, half_of(part, true), start, direction);
    }
    size_t count = 0;
    for (size_t i = part.first; i < part.end; i++) {
        count += meets_ray(corners_from(tree, i, start), direction);
    }
    return count;
}

size_t count_crossings(const winding_tree *tree, gz_vec3 start, gz_vec3 unit_direction) {
    return crossings_of(tree, (run){0, 0, tree->surface.triangles.count / 3}, start,
                        unit_direction);
}
