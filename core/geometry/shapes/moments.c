/* Sums over signed tetrahedra, as in Blow and Binstock, "How to find the inertia tensor of a 3D
 * solid body" (2004). */
#include "geometry/shapes/moments.h"

#include "geometry/convex/hull.h"

/* An open mesh counts as a sheet, this thick for the square root of its area. */
static const double sheet_thickness = 0.01;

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

static sums sum_faces(const gz_shells *mesh, gz_face_role role) {
    sums total = {.origin = gz_lerp(mesh->box.min, mesh->box.max, 0.5)};
    for (uint32_t t = 0; t < mesh->count; t++) {
        const gz_vec3 triangle[3] = {gz_side_start(mesh, 3 * t), gz_side_start(mesh, 3 * t + 1),
                                     gz_side_start(mesh, 3 * t + 2)};
        if (mesh->roles[t] == role && role == GZ_FACE_OF_SOLID) {
            add_cone(&total, triangle);
        } else if (mesh->roles[t] == role) {
            add_simplex(&total, triangle, gz_length(area_vector(triangle)), 3);
        }
    }
    return total;
}

gz_moments gz_solid_moments(const gz_shells *mesh) {
    const sums solid = sum_faces(mesh, GZ_FACE_OF_SOLID);
    return centred(&solid, 1);
}

gz_moments gz_sheet_moments(const gz_shells *mesh) {
    const sums sheet = sum_faces(mesh, GZ_FACE_OF_SHEET);
    return centred(&sheet, sheet_thickness * sqrt(sheet.size));
}
