/* Joins a mesh's triangles into a surface. */
#include "geometry/mesh/surface.h"

#include <stdlib.h>

static gz_vec3 vertex_of(const gz_surface_source *source, uint32_t vertex) {
    return gz_load3(source->vertices + source->stride * vertex);
}

typedef struct numbered_point {
    double at[3];
    uint32_t number;
} numbered_point;

static int compare_places(const numbered_point *a, const numbered_point *b) {
    for (int k = 0; k < 3; k++) {
        if (a->at[k] != b->at[k]) {
            return a->at[k] < b->at[k] ? -1 : 1;
        }
    }
    return 0;
}

static int compare_points(const void *left, const void *right) {
    const numbered_point *a = left, *b = right;
    const int order = compare_places(a, b);
    return order ? order : (a->number > b->number) - (a->number < b->number);
}

/* Has each corner name the first vertex at its place. */
static graze_status weld(gz_arena *scratch, const gz_surface_source *source, uint32_t *corners) {
    numbered_point *points = GZ_NEW(scratch, numbered_point, source->vertex_count);
    uint32_t *first = GZ_NEW(scratch, uint32_t, source->vertex_count);
    GZ_NEED(points && first);
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        gz_store3(points[i].at, vertex_of(source, i));
        points[i].number = i;
    }
    qsort(points, source->vertex_count, sizeof *points, compare_points);
    for (uint32_t i = 0; i < source->vertex_count; i++) {
        const bool repeats = i > 0 && compare_places(&points[i - 1], &points[i]) == 0;
        first[points[i].number] = repeats ? first[points[i - 1].number] : points[i].number;
    }
    for (size_t i = 0; i < 3 * (size_t)source->triangle_count; i++) {
        corners[i] = first[source->corners[i]];
    }
    return GRAZE_OK;
}

static bool has_edge(const gz_surface *surface, uint32_t from, uint32_t to) {
    const uint32_t end = gz_end_of_lower_valence(surface, from, to);
    for (uint32_t i = surface->around.first[end]; i < surface->around.first[end + 1]; i++) {
        const uint32_t *corners = surface->corners + 3 * (size_t)surface->around.items[i];
        if ((corners[0] == from && corners[1] == to) || (corners[1] == from && corners[2] == to) ||
            (corners[2] == from && corners[0] == to)) {
            return true;
        }
    }
    return false;
}

static void measure(const gz_surface_source *source, gz_surface *surface) {
    const gz_vec3 origin = vertex_of(source, surface->corners[0]);
    gz_aabb box = {{0, 0, 0}, {0, 0, 0}};
    double volume = 0, area = 0;
    bool closed = true;
    for (size_t i = 0; i < source->triangle_count; i++) {
        const uint32_t *corners = surface->corners + 3 * i;
        gz_vec3 at[3];
        for (int k = 0; k < 3; k++) {
            at[k] = gz_sub(vertex_of(source, corners[k]), origin);
            box = gz_aabb_with(box, at[k]);
            closed = closed && has_edge(surface, corners[(k + 1) % 3], corners[k]);
        }
        const gz_vec3 normal = gz_cross(gz_sub(at[1], at[0]), gz_sub(at[2], at[0]));
        volume += gz_dot(normal, at[0]) / 6;
        area += gz_length(normal) / 2;
    }
    surface->radius = gz_length(gz_sub(box.max, box.min)) / 2;
    if (closed && fabs(volume) > 1e-9 * area * surface->radius) {
        surface->outwards = copysign(1, volume);
        /* A twentieth of its mean thickness. */
        surface->skin = 0.1 * fabs(volume) / area;
    }
}

graze_status gz_surface_build(gz_arena *arena, const gz_surface_source *source,
                              gz_surface *surface) {
    const size_t count = 3 * (size_t)source->triangle_count;
    *surface = (gz_surface){.corners = source->corners};
    if (source->rigid) {
        uint32_t *welded = GZ_NEW(arena, uint32_t, count);
        GZ_NEED(welded);
        gz_arena scratch = {0};
        const graze_status status = weld(&scratch, source, welded);
        gz_arena_free(&scratch);
        GZ_TRY(status);
        surface->corners = welded;
    }
    GZ_TRY(gz_bucket_by_key(arena, surface->corners, count, 3, source->vertex_count,
                            &surface->around));
    if (count > 0) {
        measure(source, surface);
    }
    return GRAZE_OK;
}
