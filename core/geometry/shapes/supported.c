#include "geometry/shapes/supported.h"

#include "base/elementary.h"
#include "geometry/shapes/types.h"

enum {
    FINE_RINGS = 128, /* They give a ball's volume to 3e-4. */
    ID_BITS = 0xFF
};

_Static_assert((int)GRAZE_FACE_ROOM <= GZ_FEATURE_CORNERS, "a face fits a feature");

static const gz_supported *supported_of(const gz_hull *hull) {
    return (const gz_supported *)hull;
}

static gz_vec3 own_support(const gz_supported *shape, gz_vec3 d) {
    const graze_vec3 point = shape->functions.support(shape->instance, graze_v3(d.x, d.y, d.z));
    return gz_v3(point.x, point.y, point.z);
}

static gz_vec3 support(const gz_convex *solid, gz_vec3 direction) {
    return gz_out_of_axes(solid,
                          own_support(supported_of(solid->hull), gz_into_axes(solid, direction)));
}

static void find_feature(const gz_convex *solid, gz_vec3 direction, double least_cosine,
                         gz_vec3 center, gz_feature *feature) {
    const gz_supported *shape = supported_of(solid->hull);
    const gz_vec3 d = gz_into_axes(solid, direction);
    graze_corner corners[GRAZE_FACE_ROOM];
    const uint32_t count =
        shape->functions.face
            ? shape->functions.face(shape->instance, graze_v3(d.x, d.y, d.z), least_cosine, corners)
            : 0;
    for (uint32_t k = 0; k < count && k < GRAZE_FACE_ROOM; k++) {
        const graze_vec3 at = corners[k].at;
        gz_add_corner(feature, gz_v3(at.x, at.y, at.z), corners[k].id & ID_BITS);
    }
    gz_vec3 area = {0, 0, 0};
    for (int k = 2; k < feature->count; k++) {
        const gz_corner *at = feature->corners;
        area = gz_add(area, gz_cross(gz_sub(at[k - 1].at, at[0].at), gz_sub(at[k].at, at[0].at)));
    }
    feature->normal = gz_unit_or(area, gz_v3(0, 0, 0));
    if (!count || (count > 2 && !(gz_dot(feature->normal, d) > 0))) {
        feature->count = 0;
        gz_add_corner(feature, own_support(shape, d), ID_BITS + 1);
    }
    gz_place_feature(solid, center, feature);
}

static gz_aabb bounds(const gz_shape *solid, gz_pose pose) {
    const gz_supported *shape = supported_of(solid->hull);
    const gz_mat3 turn = gz_quat_matrix(pose.rotation);
    double low[3], high[3];
    for (int k = 0; k < 3; k++) {
        low[k] = gz_dot(turn.row[k], own_support(shape, gz_neg(turn.row[k])));
        high[k] = gz_dot(turn.row[k], own_support(shape, turn.row[k]));
    }
    return (gz_aabb){gz_add(pose.position, gz_load3(low)), gz_add(pose.position, gz_load3(high))};
}

static double radius(const gz_shape *solid) {
    return supported_of(solid->hull)->facts->radius;
}

static gz_moments moments(const gz_shape *solid) {
    return supported_of(solid->hull)->facts->moments;
}

const gz_shape_type gz_supported_type = {support, find_feature,   bounds,        radius,
                                         moments, .core_rank = 2, .curved = true};

/* The directions are squeezed along the shape's shorter axes, so that their support points spread
 * over a needle or a disc as they do over a ball. */
typedef struct sampler {
    const gz_supported *shape;
    gz_vec3 squeeze;
    int rings;
    double cosines[2 * FINE_RINGS], sines[2 * FINE_RINGS];
} sampler;

static void start_sampler(sampler *self, const gz_supported *shape, int rings) {
    const gz_aabb box = bounds(&(gz_shape){.hull = &shape->hull}, GZ_POSE_IDENTITY);
    const gz_vec3 sides = gz_sub(box.max, box.min);
    self->shape = shape;
    self->squeeze = gz_v3(sides.y * sides.z, sides.z * sides.x, sides.x * sides.y);
    self->rings = rings;
    for (int k = 0; k < 2 * rings; k++) {
        self->cosines[k] = gz_cos(GZ_PI * k / rings);
        self->sines[k] = k == rings ? 0 : gz_sin(GZ_PI * k / rings);
    }
}

/* Ring 0 is the pole +y. */
static void sample_ring(const sampler *self, int ring, gz_vec3 *points) {
    for (int k = 0; k < 2 * self->rings; k++) {
        const gz_vec3 d = {self->sines[ring] * self->cosines[k], self->cosines[ring],
                           self->sines[ring] * self->sines[k]};
        const bool pole = ring == 0 || ring == self->rings;
        points[k] = pole && k
                        ? points[0]
                        : own_support(self->shape, gz_unit_or(gz_mul_each(d, self->squeeze), d));
    }
}

void gz_sample_outline(const gz_supported *shape, gz_vec3 outline[GZ_OUTLINE_POINTS]) {
    sampler grid;
    start_sampler(&grid, shape, GZ_OUTLINE_RINGS);
    for (int ring = 0; ring <= GZ_OUTLINE_RINGS; ring++) {
        sample_ring(&grid, ring, outline + (size_t)ring * 2 * GZ_OUTLINE_RINGS);
    }
}

/* Over the tetrahedra between `origin` and a closed surface. */
typedef struct sums {
    gz_vec3 origin, first;
    gz_mat3 second;
    double volume;
} sums;

static void add_tetrahedron(sums *total, gz_vec3 a, gz_vec3 b, gz_vec3 c) {
    a = gz_sub(a, total->origin), b = gz_sub(b, total->origin), c = gz_sub(c, total->origin);
    const double volume = gz_dot(a, gz_cross(b, c)) / 6;
    if (volume == 0) { /* As are most, on a shape with edges. */
        return;
    }
    const gz_vec3 sum = gz_add(gz_add(a, b), c);
    const gz_mat3 squares = gz_mat3_add(gz_mat3_add(gz_outer(a, a), gz_outer(b, b)),
                                        gz_mat3_add(gz_outer(c, c), gz_outer(sum, sum)));
    total->volume += volume;
    total->first = gz_add_scaled(total->first, sum, volume / 4);
    total->second = gz_mat3_add(total->second, gz_mat3_scale(squares, volume / 20));
}

/* Neighbouring directions have neighbouring support points, so the grid's cells tile the surface.
 */
static void sum_surface(const gz_supported *shape, sums *total, double *farthest) {
    sampler grid;
    gz_vec3 rings[2][2 * FINE_RINGS];
    start_sampler(&grid, shape, FINE_RINGS);
    sample_ring(&grid, 0, rings[0]);
    *farthest = gz_length(rings[0][0]);
    for (int ring = 1; ring <= FINE_RINGS; ring++) {
        const gz_vec3 *above = rings[(ring - 1) % 2];
        gz_vec3 *below = rings[ring % 2];
        sample_ring(&grid, ring, below);
        for (int k = 0; k < 2 * FINE_RINGS; k++) {
            const int next = (k + 1) % (2 * FINE_RINGS);
            add_tetrahedron(total, above[k], above[next], below[k]);
            add_tetrahedron(total, above[next], below[next], below[k]);
            *farthest = gz_max(*farthest, gz_length(below[k]));
        }
    }
}

graze_status gz_measure_supported(gz_arena *arena, const gz_supported *shape,
                                  const gz_vec3 outline[GZ_OUTLINE_POINTS],
                                  gz_supported_facts *facts) {
    const double between_samples = 1.001; /* Covers a farthest point that the grid misses. */
    GZ_TRY(gz_hull_build(arena, &outline->x, GZ_OUTLINE_POINTS, &facts->hull));
    sums total = {.origin = facts->hull->middle};
    sum_surface(shape, &total, &facts->radius);
    facts->radius *= between_samples;
    if (facts->hull->dimension < 3 || !(total.volume > 0 && isfinite(total.volume))) {
        return GRAZE_BAD_INPUT;
    }
    const gz_vec3 offset = gz_scale(total.first, 1 / total.volume);
    facts->moments = (gz_moments){total.volume, gz_add(total.origin, offset),
                                  gz_mat3_add(total.second, gz_outer(gz_neg(offset), total.first))};
    return GRAZE_OK;
}
