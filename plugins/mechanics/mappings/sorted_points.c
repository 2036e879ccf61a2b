#include "sorted_points.h"

#include "base/memory.h"

#include <stdlib.h>

static int by_key(const void *left, const void *right) {
    const sorted_point *a = left, *b = right;
    return a->key != b->key ? (a->key > b->key) - (a->key < b->key)
                            : (a->index > b->index) - (a->index < b->index);
}

bool sort_points(const double *points, size_t stride, size_t count, sorted_points *sorted) {
    *sorted = (sorted_points){gz_alloc(count, sizeof(sorted_point)), count, 0};
    if (!sorted->points) {
        return false;
    }
    gz_vec3 low = gz_load3(points), high = low;
    for (size_t i = 0; i < count; i++) {
        low = gz_min_each(low, gz_load3(points + i * stride));
        high = gz_max_each(high, gz_load3(points + i * stride));
    }
    const gz_vec3 size = gz_sub(high, low);
    sorted->axis = size.x >= gz_max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
    for (uint32_t i = 0; i < count; i++) {
        const gz_vec3 point = gz_load3(points + i * stride);
        sorted->points[i] = (sorted_point){gz_axis(point, sorted->axis), point, i};
    }
    qsort(sorted->points, count, sizeof *sorted->points, by_key);
    return true;
}

size_t first_point_from(const sorted_points *sorted, double key) {
    size_t low = 0, high = sorted->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (sorted->points[middle].key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

const sorted_point *nearest_point(const sorted_points *sorted, gz_vec3 point) {
    const double key = gz_axis(point, sorted->axis);
    const ptrdiff_t start = (ptrdiff_t)first_point_from(sorted, key),
                    count = (ptrdiff_t)sorted->count;
    const sorted_point *best = sorted->points;
    double least = INFINITY;
    for (ptrdiff_t step = -1; step <= 1; step += 2) {
        for (ptrdiff_t i = step < 0 ? start - 1 : start; i >= 0 && i < count; i += step) {
            const sorted_point *other = &sorted->points[i];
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
