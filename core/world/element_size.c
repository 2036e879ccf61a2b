#include "world/element_size.h"

static double volume(const gz_vec3 *p, int a, int b, int c, int d) {
    return fabs(gz_dot(gz_cross(gz_sub(p[b], p[a]), gz_sub(p[c], p[a])), gz_sub(p[d], p[a]))) / 6;
}

static double area(const gz_vec3 *p, int a, int b, int c) {
    return gz_length(gz_cross(gz_sub(p[b], p[a]), gz_sub(p[c], p[a]))) / 2;
}

double gz_element_size(gz_cell_kind kind, const uint32_t *corners, const double *points,
                       size_t stride) {
    gz_vec3 p[8] = {0};
    for (uint32_t k = 0; k < gz_corner_count(kind); k++) {
        p[k] = gz_load3(points + corners[k] * stride);
    }
    switch (kind) {
    case GZ_EDGES:
        return gz_length(gz_sub(p[1], p[0]));
    case GZ_TRIANGLES:
        return area(p, 0, 1, 2);
    case GZ_QUADS:
        return area(p, 0, 1, 2) + area(p, 0, 2, 3);
    case GZ_TETRAHEDRA:
        return volume(p, 0, 1, 2, 3);
    default:
        return volume(p, 0, 5, 1, 6) + volume(p, 0, 1, 3, 6) + volume(p, 1, 3, 6, 2) +
               volume(p, 6, 3, 0, 7) + volume(p, 6, 7, 0, 5) + volume(p, 7, 5, 4, 0);
    }
}

void gz_corner_weights(gz_cell_kind kind, gz_vec3 at, double *weights) {
    for (uint32_t k = 0; k < gz_corner_count(kind); k++) {
        if (kind == GZ_QUADS || kind == GZ_HEXAHEDRA) {
            weights[k] = ((k + 1) & 2 ? at.x : 1 - at.x) * (k & 2 ? at.y : 1 - at.y) *
                         (kind == GZ_QUADS ? 1
                          : k & 4          ? at.z
                                           : 1 - at.z);
        } else {
            weights[k] = k ? gz_axis(at, (int)k - 1) : 1;
            weights[0] -= k ? weights[k] : 0;
        }
    }
}
