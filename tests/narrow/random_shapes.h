/* Seeded points and poses. */
#pragma once

#include "support/testing.h"

static inline gz_vec3 random_point(uint64_t *seed, double extent) {
    const double x = random_between(seed, -extent, extent),
                 y = random_between(seed, -extent, extent);
    return gz_v3(x, y, random_between(seed, -extent, extent));
}

static inline gz_pose random_pose(uint64_t *seed, double extent) {
    const gz_vec3 position = random_point(seed, extent);
    return (gz_pose){position, gz_quat_from_rotation_vector(random_point(seed, 3))};
}
