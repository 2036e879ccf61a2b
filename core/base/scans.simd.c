#include "base/scans.h"

#include "base/lanes.h"

/* A number less itself has no bit set, unless it is NaN or infinite. */
bool GZ_KERNEL(gz_all_finite)(const double *numbers, size_t count) {
    gz_mask bits[4] = {0};
    size_t i = 0;
    for (; i + (size_t)4 * GZ_LANES <= count; i += (size_t)4 * GZ_LANES) {
        GZ_UNROLLED for (size_t k = 0; k < 4; k++) {
            const gz_lanes some = gz_load(numbers + i + k * GZ_LANES);
            bits[k] |= (gz_mask)(some - some); /* NOLINT(misc-redundant-expression) */
        }
    }
    bool finite = !gz_mask_bits((gz_lanes)(bits[0] | bits[1] | bits[2] | bits[3]) != 0);
    for (; i < count; i++) {
        finite &= numbers[i] * 0 == 0;
    }
    return finite;
}

/* Three vectors hold whole points, so each lane keeps to one axis. */
void GZ_KERNEL(gz_find_extremes)(const double *points, size_t count, gz_vec3 *least,
                                 gz_vec3 *most) {
    gz_vec3 low = {INFINITY, INFINITY, INFINITY}, high = gz_neg(low);
    size_t i = 0;
    if (count >= (size_t)2 * GZ_LANES) {
        gz_lanes lows[3], highs[3];
        GZ_UNROLLED for (size_t k = 0; k < 3; k++) {
            highs[k] = -(lows[k] = gz_splat(INFINITY));
        }
        for (; i + GZ_LANES <= count; i += GZ_LANES) {
            GZ_UNROLLED for (size_t k = 0; k < 3; k++) {
                const gz_lanes some = gz_load(points + 3 * i + k * GZ_LANES);
                lows[k] = gz_lanes_min(some, lows[k]);
                highs[k] = gz_lanes_max(some, highs[k]);
            }
        }
        double numbers[2][3 * GZ_LANES];
        memcpy(numbers[0], lows, sizeof lows);
        memcpy(numbers[1], highs, sizeof highs);
        for (size_t k = 0; k < GZ_LANES; k++) {
            low = gz_min_each(gz_load3(numbers[0] + 3 * k), low);
            high = gz_max_each(gz_load3(numbers[1] + 3 * k), high);
        }
    }
    for (; i < count; i++) {
        low = gz_min_each(gz_load3(points + 3 * i), low);
        high = gz_max_each(gz_load3(points + 3 * i), high);
    }
    *least = low;
    *most = high;
}

bool GZ_KERNEL(gz_round_numbers)(float *rounded, const double *numbers, size_t count) {
    typedef float floats __attribute__((vector_size(GZ_LANES_BYTES / 2)));
    int32_t __attribute__((vector_size(sizeof(floats)))) differ = {0};
    size_t i = 0;
    for (; i + GZ_LANES <= count; i += GZ_LANES) {
        const floats after = __builtin_convertvector(gz_load(numbers + i), floats);
        floats before;
        memcpy(&before, rounded + i, sizeof before);
        differ |= after != before;
        memcpy(rounded + i, &after, sizeof after);
    }
    int changed = 0;
    for (size_t lane = 0; lane < GZ_LANES; lane++) {
        changed |= differ[lane];
    }
    for (; i < count; i++) {
        changed |= rounded[i] != (float)numbers[i];
        rounded[i] = (float)numbers[i];
    }
    return changed;
}
