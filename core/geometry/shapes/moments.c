/* Sums over signed tetrahedra, as in Blow and Binstock, "How to find the inertia tensor of a 3D
 * solid body" (2004). */
#include "geometry/shapes/moments.h"

#include "geometry/convex/hull.h"

/* An open mesh counts as a sheet, this thick for the square root of its area. */
static const double sheet_thickness = 0.01;
/* A mesh is closed if the area vectors of its triangles cancel, up to this part of its area. */
static const double largest_opening = 1e-3;

/* Sums about `origin`, which is kept near the shape for accuracy. */
typedef struct sums {
    gz_vec3 origin;
    double size;
    gz_vec3 first;
    gz_mat3 second;
} sums;

/* Adds a triangle (`corners` 3), or the tetrahedron between it and the origin (4). */
static void add_simplex(sums *total, const gz_vec3 triangle[3], double size, int corners) {
    gz_vec3 sum = {0, 0, 0};
    gz_mat3 squares = {0};
    for (int i = 0; i < 3; i++) {
        const gz_vec3 corner = gz_sub(triangle[i], total->origin);
        sum = gz_add(sum, corner);
        squares = gz_mat3_add(squares, gz_outer(corner, corner));
    }
    squares = gz_mat3_add(squares, gz_outer(sum, sum));
    total->size += size;
    total->first = gz_add_scaled(total->first, sum, size / corners);
    total->second =
        gz_mat3_add(total->second, gz_mat3_scale(squares, size / (corners * (corners + 1))));
}

static gz_vec3 area_vector(const gz_vec3 triangle[3]) {
    return gz_scale(gz_cross(gz_sub(triangle[1], triangle[0]), gz_sub(triangle[2], triangle[0])),
                    0.5);
}

static void add_cone(sums *total, const gz_vec3 triangle[3]) {
    const double volume = gz_dot(gz_sub(triangle[0], total->origin), area_vector(triangle)) / 3;
    add_simplex(total, triangle, volume, 4);
}

static gz_moments centred(const sums *total, double factor) {
    if (total->size == 0) {
        return (gz_moments){0};
    }
    const gz_vec3 offset = gz_scale(total->first, 1 / total->size);
    const gz_mat3 spread = gz_mat3_add(total->second, gz_outer(gz_neg(offset), total->first));
    return (gz_moments){total->size * factor, gz_add(total->origin, offset),
                        gz_mat3_scale(spread, factor)};
}

gz_moments gz_hull_moments(const gz_shape *shape) {
    const gz_hull *hull = shape->hull;
    sums solid = {.origin = hull->middle};
    for (uint32_t f = 0; f < hull->face_count && hull->dimension == 3; f++) {
        const uint32_t *corners = hull->corners + hull->faces[f].first;
        for (uint32_t i = 2; i < hull->faces[f].count; i++) {
            const gz_vec3 *at = hull->vertices;
            add_cone(&solid, (gz_vec3[]){at[corners[0]], at[corners[i - 1]], at[corners[i]]});
        }
    }
    return centred(&solid, 1);
}

gz_moments gz_mesh_moments(const double *vertices, const uint32_t *corners, uint32_t triangles) {
    sums solid = {.origin = gz_load3(vertices + 3 * corners[0])}, sheet = solid;
    gz_vec3 opening = {0, 0, 0};
    for (size_t t = 0; t < triangles; t++) {
        gz_vec3 triangle[3];
        for (size_t i = 0; i < 3; i++) {
            triangle[i] = gz_load3(vertices + 3 * corners[3 * t + i]);
        }
        const gz_vec3 area = area_vector(triangle);
        opening = gz_add(opening, area);
        add_cone(&solid, triangle);
        add_simplex(&sheet, triangle, gz_length(area), 3);
    }
    const double width = sqrt(sheet.size);
    const bool closed = gz_length(opening) <= largest_opening * sheet.size &&
                        fabs(solid.size) > 1e-9 * sheet.size * width;
    return closed ? centred(&solid, solid.size < 0 ? -1 : 1)
                  : centred(&sheet, sheet_thickness * width);
}
