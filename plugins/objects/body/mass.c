/* Volumes, centres and second moments of shapes. Polyhedra are summed over signed tetrahedra, as in
 * Blow and Binstock, "How to find the inertia tensor of a 3D solid body" (2004). */
#include "mass.h"

#include "base/elementary.h"
#include "geometry/convex/hull.h"
#include "graph/shared.h"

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

static volume_moments centred(const sums *total, double factor) {
    if (total->size == 0) {
        return (volume_moments){0};
    }
    const gz_vec3 offset = gz_scale(total->first, 1 / total->size);
    const gz_mat3 spread = gz_mat3_add(total->second, gz_outer(gz_neg(offset), total->first));
    return (volume_moments){total->size * factor, gz_add(total->origin, offset),
                            gz_mat3_scale(spread, factor)};
}

static volume_moments measure_hull(const gz_hull *hull) {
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

static volume_moments measure_mesh(const gz_model_mesh *mesh, uint32_t triangles) {
    sums solid = {.origin = gz_load3(mesh->vertices + 3 * mesh->corners[0])}, sheet = solid;
    gz_vec3 opening = {0, 0, 0};
    for (size_t t = 0; t < triangles; t++) {
        gz_vec3 triangle[3];
        for (size_t i = 0; i < 3; i++) {
            triangle[i] = gz_load3(mesh->vertices + 3 * mesh->corners[3 * t + i]);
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

static volume_moments symmetric(double volume, gz_vec3 mean_squares) {
    return (volume_moments){volume, .spread = gz_mat3_diagonal(gz_scale(mean_squares, volume))};
}

static volume_moments measure_rod(double radius, double half, bool capped) {
    const double rr = radius * radius, barrel = 2 * GZ_PI * rr * half;
    const double caps = capped ? 4 * GZ_PI / 3 * rr * radius : 0;
    const double across = barrel * rr / 4 + caps * rr / 5;
    const double along =
        barrel * half * half / 3 + caps * (half * half + 0.75 * half * radius + rr / 5);
    return (volume_moments){barrel + caps,
                            .spread = gz_mat3_diagonal(gz_v3(across, along, across))};
}

static volume_moments measure_shape(const gz_model *model) {
    if (!model->shapes) {
        return model->kind == GZ_TRIANGLE && model->mesh
                   ? measure_mesh(model->mesh, model->element_count)
                   : (volume_moments){0};
    }
    const gz_vec3 size = model->shapes->size, squares = gz_mul_each(size, size);
    switch (model->kind) {
    case GZ_SPHERE:
    case GZ_ELLIPSOID:
        return symmetric(4 * GZ_PI / 3 * size.x * size.y * size.z, gz_scale(squares, 1.0 / 5));
    case GZ_BOX:
        return symmetric(8 * size.x * size.y * size.z, gz_scale(squares, 1.0 / 3));
    case GZ_CAPSULE:
    case GZ_CYLINDER:
        return measure_rod(size.x, size.y, model->kind == GZ_CAPSULE);
    case GZ_HULL:
        return measure_hull(model->shapes->hull);
    default:
        return (volume_moments){0};
    }
}

/* A mesh or hull that many bodies share is measured once. */
static graze_status measure_once(gz_engine *engine, const gz_model *model, volume_moments *own) {
    static const char name[] = "moments";
    const void *shared = model->shapes ? (const void *)model->shapes->hull : model->mesh;
    gz_shared *known = NULL;
    GZ_TRY(shared ? gz_share(engine, shared, name, sizeof name, &known) : GRAZE_OK);
    *own = known && known->made ? *(volume_moments *)known->made : measure_shape(model);
    GZ_NEED(!known || known->made ||
            (known->made = gz_arena_copy(known->arena, own, 1, sizeof *own)));
    return GRAZE_OK;
}

static volume_moments placed_at(volume_moments own, gz_pose pose) {
    const gz_mat3 turn = gz_quat_matrix(pose.rotation);
    return (volume_moments){own.volume, gz_to_world(pose, own.center),
                            gz_mat3_mul(gz_mat3_mul(turn, own.spread), gz_mat3_transpose(turn))};
}

static volume_moments combined(volume_moments a, volume_moments b) {
    if (a.volume == 0) {
        return b;
    }
    const double volume = a.volume + b.volume;
    const gz_vec3 between = gz_sub(b.center, a.center);
    const gz_mat3 apart = gz_mat3_scale(gz_outer(between, between), a.volume * b.volume / volume);
    return (volume_moments){volume, gz_add_scaled(a.center, between, b.volume / volume),
                            gz_mat3_add(gz_mat3_add(a.spread, b.spread), apart)};
}

graze_status measure_body(gz_engine *engine, const gz_state *state, volume_moments *total) {
    *total = (volume_moments){0};
    for (uint32_t i = state->body->first_model; i < state->body->model_end; i++) {
        const gz_model *model = gz_model_at(&engine->world, i);
        if (model->state == state) {
            volume_moments own;
            GZ_TRY(measure_once(engine, model, &own));
            *total = combined(*total, model->local ? placed_at(own, *model->local) : own);
        }
    }
    return GRAZE_OK;
}
