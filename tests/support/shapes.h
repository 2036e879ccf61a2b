/* Seeded convex shapes, and facts about them that are worked out apart from the geometry room. */
#pragma once

#include "geometry/convex/convex.h"
#include "support/testing.h"

typedef struct sample {
    gz_shape shape;
    gz_pose pose;
    gz_vec3 corners[3]; /* Of a point, line or triangle, in its own frame. */
} sample;

gz_vec3 random_vec3(uint64_t *seed, double low, double high);
gz_vec3 random_direction(uint64_t *seed);
gz_quat random_rotation(uint64_t *seed);
/* Of any kind but a plane, about 1 across and at the origin. Some are thin or have equal sides. */
sample random_sample(uint64_t *seed, gz_arena *arena, gz_shape_kind kind);
/* Two, of kinds that `round` runs through: apart, touching, deep, concentric, square to each other,
 * barely tilted, or of very different sizes. */
void random_pair(uint64_t *seed, gz_arena *arena, int round, sample *a, sample *b);

sample solid_at(gz_shape_kind kind, gz_vec3 size, gz_vec3 position, gz_vec3 degrees);
gz_convex place_sample(const sample *shape);
double sample_radius(const sample *shape);
/* How far it reaches along a unit vector. */
double sample_height(const sample *shape, gz_vec3 direction);
double sample_gap(const sample *a, const sample *b, gz_vec3 normal);
/* About how far the point is outside it; zero or less inside. */
double sample_excess(const sample *shape, gz_vec3 point);
