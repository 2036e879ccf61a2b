/* Andrew's monotone chain (Another efficient algorithm for convex hulls in two dimensions, 1979).
 */
#include "geometry/fit/outline.h"

#include <stdbool.h>
#include <stdlib.h>

static int compare_points(const void *left, const void *right) {
    const gz_flat_point *a = left, *b = right;
    if (a->x != b->x) {
        return a->x < b->x ? -1 : 1;
    }
    if (a->y != b->y) {
        return a->y < b->y ? -1 : 1;
    }
    return (a->index > b->index) - (a->index < b->index);
}

static bool turns_left(gz_flat_point a, gz_flat_point b, gz_flat_point c) {
    return (b.x - a.x) * (c.y - b.y) > (b.y - a.y) * (c.x - b.x);
}

/* Adds `next` to the chain that starts at `start`, and returns the new length. */
static size_t extend(gz_flat_point *outline, size_t start, size_t length, gz_flat_point next) {
    while (length >= start + 2 && !turns_left(outline[length - 2], outline[length - 1], next)) {
        length--;
    }
    outline[length] = next;
    return length + 1;
}

size_t gz_outline(gz_flat_point *points, size_t count, gz_flat_point *outline) {
    qsort(points, count, sizeof *points, compare_points);
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        length = extend(outline, 0, length, points[i]);
    }
    if (count < 2) {
        return length;
    }
    const size_t turn = length - 1;
    for (size_t i = count - 1; i-- > 0;) {
        length = extend(outline, turn, length, points[i]);
    }
    return length - 1;
}
