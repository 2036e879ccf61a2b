/* Joins a mesh's triangles into a surface. */
#include "geometry/mesh/surface.h"

#include "base/sort.h"

static gz_vec3 vertex_of(const gz_surface_source *source, uint32_t vertex) {
    return gz_load3(source->vertices + source->stride * vertex);
}

/* Has each corner name the first vertex at its place. Three stable sorts bring those together. */
static graze_status weld(gz_arena *scratch, const gz_surface_source *source, uint32_t *corners) {
    const uint32_t count = source->vertex_count;
    gz_keyed *order = GZ_NEW(scratch, gz_keyed, 2 * (size_t)count);
    uint32_t *first = GZ_NEW(scratch, uint32_t, count);
    GZ_NEED(order && first);
    for (int axis = 0; axis < 3; axis++) {
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t vertex = axis ? order[i].index : i;
            order[i] =
                (gz_keyed){gz_key_of_number(gz_axis(vertex_of(source, vertex), axis)), vertex};
        }
        gz_sort_by_key(order, order + count, count);
    }
    for (uint32_t i = 0, leader = 0; i < count; i++) {
        const gz_vec3 a = vertex_of(source, order[i].index), b = vertex_of(source, leader);
        leader = i > 0 && a.x == b.x && a.y == b.y && a.z == b.z ? leader : order[i].index;
        first[order[i].index] = leader;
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
