#include "sweep.h"

#include "base/memory.h"

#include <stdlib.h>

static int by_key(const void *left, const void *right) {
    const swept_point *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

bool sweep_points(const double *points, size_t stride, size_t count, point_sweep *sweep) {
    *sweep = (point_sweep){gz_alloc(count, sizeof(swept_point)), count, 0};
    if (!sweep->points) {
        return false;
    }
    gz_vec3 low = gz_load3(points), high = low;
    for (size_t i = 0; i < count; i++) {
        low = gz_min_each(low, gz_load3(points + i * stride));
        high = gz_max_each(high, gz_load3(points + i * stride));
    }
    const gz_vec3 size = gz_sub(high, low);
    sweep->axis = size.x >= gz_max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    for (uint32_t i = 0; i < count; i++) {
        const gz_vec3 point = gz_load3(points + i * stride);
        sweep->points[i] = (swept_point){gz_axis(point, sweep->axis), point, i};
    }
    qsort(sweep->points, count, sizeof *sweep->points, by_key);
    return true;
}

size_t sweep_from(const point_sweep *sweep, double key) {
    size_t low = 0, high = sweep->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (sweep->points[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const swept_point *nearest_in_sweep(const point_sweep *sweep, gz_vec3 point) {
    const double key = gz_axis(point, sweep->axis);
    const ptrdiff_t start = (ptrdiff_t)sweep_from(sweep, key), count = (ptrdiff_t)sweep->count;
    const swept_point *best = sweep->points;
    double least = INFINITY;
    for (ptrdiff_t step = -1; step <= 1; step += 2) {
        for (ptrdiff_t i = step < 0 ? start - 1 : start; i >= 0 && i < count; i += step) {
            const swept_point *other = &sweep->points[i];
            if ((other->key - key) * (other->key - key) > least) {
                break;
            }
            const double distance = gz_length_squared(gz_sub(other->point, point));
            if (distance < least || (distance == least && other->index < best->index)) {
                best = other;
                least = distance;
            }
        }
    }
    return best;
}
