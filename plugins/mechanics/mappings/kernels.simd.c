/* The inner loops of the mappings. A point is read as four numbers, and three are written. */
#include "base/lanes.h"
#include "common.h"

GZ_INLINE void interpolate_with(const weighted_map *how, uint32_t width, size_t count,
                                const double *in, double *out, const double *second_in,
                                double *second_out) {
    const uint32_t *parent = how->parents;
    const double *weight = how->weights;
    for (size_t i = 0; i < count; i++) {
        gz_four first = {0}, second = {0};
#pragma GCC unroll 8
        for (uint32_t k = 0; k < width; k++) {
            const size_t at = 3 * (size_t)*parent++;
            const double w = width == 1 ? 1 : *weight++;
            first += gz_load4(in + at) * w;
            if (second_in) {
                second += gz_load4(second_in + at) * w;
            }
        }
        gz_store_first3(out + 3 * i, first);
        if (second_in) {
            gz_store_first3(second_out + 3 * i, second);
        }
    }
}

void GZ_KERNEL(interpolate_points)(const weighted_map *how, size_t count, const double *in,
                                   double *out, const double *second_in, double *second_out) {
#define INTERPOLATE(width)                                                                         \
    (second_in ? interpolate_with(how, width, count, in, out, second_in, second_out)               \
               : interpolate_with(how, width, count, in, out, NULL, NULL))
    switch (how->width) {
    case 1:
        INTERPOLATE(1);
        break;
    case 4:
        INTERPOLATE(4);
        break;
    case 8:
        INTERPOLATE(8);
        break;
    default:
        interpolate_with(how, how->width, count, in, out, second_in, second_out);
    }
}

static gz_four widen(gz_vec3 a) {
    return (gz_four){a.x, a.y, a.z, 0};
}

void GZ_KERNEL(transform_points)(size_t count, const double *pose, const double *motion,
                                 const double *local, double *arms, double *x, double *v) {
    const gz_mat3 turn = gz_quat_matrix(gz_load_pose(pose).rotation);
    const gz_four centre = widen(gz_load3(pose)), drift = widen(gz_load3(motion));
    gz_four axes[3], rates[3];
    for (int k = 0; k < 3; k++) {
        axes[k] = widen(gz_mat3_column(turn, k));
        rates[k] = widen(gz_cross(gz_load3(motion + 3), gz_mat3_column(turn, k)));
    }
    for (size_t at = 0; at < 3 * count; at += 3) {
        const double a = local[at], b = local[at + 1], c = local[at + 2];
        const gz_four arm = axes[0] * a + axes[1] * b + axes[2] * c;
        gz_store_first3(arms + at, arm);
        gz_store_first3(x + at, centre + arm);
        gz_store_first3(v + at, drift + (rates[0] * a + rates[1] * b + rates[2] * c));
    }
}
