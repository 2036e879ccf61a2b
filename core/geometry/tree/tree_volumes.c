/* Fits an oriented box or a sphere around each node of a tree. */
#include "geometry/tree/tree_kernels.h"

#include <string.h>

/* The vertices under one node; shared ones repeat. */
typedef struct cloud {
    const gz_elements *elements;
    const uint32_t *order;
    size_t count;
} cloud;

typedef struct vertex_box {
    gz_vec3 centre, half;
} vertex_box;

static vertex_box vertex_in(const cloud *points, size_t index) {
    const gz_elements *elements = points->elements;
    const uint32_t arity = elements->arity;
    const size_t vertex =
        gz_vertex_at_corner(elements, points->order[index / arity], (uint32_t)(index % arity));
    const float *low = elements->low + 3 * vertex, *high = elements->high + 3 * vertex;
    const gz_vec3 least = {low[0], low[1], low[2]}, most = {high[0], high[1], high[2]};
    return (vertex_box){gz_lerp(least, most, 0.5), gz_scale(gz_sub(most, least), 0.5)};
}

/* From `origin` to the farthest vertex, leaving out the part along `skipped`, a unit or zero. */
static gz_vec3 farthest_offset(const cloud *points, gz_vec3 origin, gz_vec3 skipped) {
    gz_vec3 farthest = {0, 0, 0};
    for (size_t i = 0; i < points->count; i++) {
        const gz_vec3 whole = gz_sub(vertex_in(points, i).centre, origin);
        const gz_vec3 offset = gz_add_scaled(whole, skipped, -gz_dot(whole, skipped));
        farthest = gz_length_squared(offset) > gz_length_squared(farthest) ? offset : farthest;
    }
    return farthest;
}

/* The frame of a large triangle among the vertices, as in Larsson and Källberg, "Fast Computation
 * of Tight-Fitting Oriented Bounding Boxes". It is cheap enough for a mesh that deforms. */
static gz_mat3 axes_of(const cloud *points) {
    const gz_vec3 zero = {0, 0, 0}, start = vertex_in(points, 0).centre;
    const gz_vec3 end = gz_add(start, farthest_offset(points, start, zero));
    const gz_vec3 along = gz_unit_or(farthest_offset(points, end, zero), gz_v3(1, 0, 0));
    const gz_vec3 side = gz_unit_or(farthest_offset(points, end, along), zero);
    const gz_vec3 cross = gz_cross(along, side);
    const gz_vec3 normal =
        gz_length_squared(cross) > 0.5 ? gz_unit_or(cross, zero) : gz_perpendicular(along);
    return (gz_mat3){{along, gz_cross(normal, along), normal}};
}

static vertex_box extent_along(const cloud *points, gz_mat3 axes) {
    const gz_mat3 widths = {
        {gz_abs_each(axes.row[0]), gz_abs_each(axes.row[1]), gz_abs_each(axes.row[2])}};
    gz_vec3 low = {INFINITY, INFINITY, INFINITY}, high = gz_neg(low);
    for (size_t i = 0; i < points->count; i++) {
        const vertex_box vertex = vertex_in(points, i);
        const gz_vec3 centre = gz_mat3_apply(axes, vertex.centre);
        const gz_vec3 half = gz_mat3_apply(widths, vertex.half);
        low = gz_min_each(low, gz_sub(centre, half));
        high = gz_max_each(high, gz_add(centre, half));
    }
    return (vertex_box){gz_mat3_apply_transposed(axes, gz_lerp(low, high, 0.5)),
                        gz_scale(gz_sub(high, low), 0.5)};
}

static double radius_about(const cloud *points, gz_vec3 centre) {
    double squared = 0;
    for (size_t i = 0; i < points->count; i++) {
        const vertex_box vertex = vertex_in(points, i);
        const gz_vec3 corner = gz_add(gz_abs_each(gz_sub(vertex.centre, centre)), vertex.half);
        squared = gz_max(squared, gz_length_squared(corner));
    }
    return sqrt(squared);
}

static void store_lane(float rows[3][GZ_TREE_WIDTH], size_t lane, gz_vec3 value) {
    rows[0][lane] = (float)value.x;
    rows[1][lane] = (float)value.y;
    rows[2][lane] = (float)value.z;
}

static void fit_lane(gz_volume_pack *pack, size_t lane, const cloud *points, gz_volume volume) {
    const gz_mat3 axes = volume == GZ_VOLUME_OBB ? axes_of(points) : GZ_MAT3_IDENTITY;
    vertex_box box = extent_along(points, axes);
    if (volume == GZ_VOLUME_SPHERE) {
        box.half = gz_v3(radius_about(points, box.centre), 0, 0);
    }
    store_lane(pack->centre, lane, box.centre);
    store_lane(pack->half, lane, box.half);
    for (int i = 0; i < 3; i++) {
        store_lane(pack->axis[i], lane, axes.row[i]);
    }
}

void gz_tree_fit_volumes(gz_tree *tree, const gz_elements *elements) {
    const size_t count = tree->levels[0].lanes;
    size_t span = 1;
    for (uint32_t depth = 0; depth < tree->depth; depth++, span *= GZ_TREE_WIDTH) {
        const gz_tree_level *level = &tree->levels[depth];
        gz_volume_pack *packs = tree->volumes + level->first;
        memset(&packs[gz_packs_for(level->lanes) - 1], 0, sizeof *packs);
        for (size_t lane = 0; lane < level->lanes; lane++) {
            const size_t first = lane * span, left = count - first;
            const cloud points = {elements, tree->order + first,
                                  (left < span ? left : span) * elements->arity};
            fit_lane(&packs[lane / GZ_TREE_WIDTH], lane % GZ_TREE_WIDTH, &points, tree->volume);
        }
    }
}
