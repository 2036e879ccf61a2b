/* 3x3 matrices with one element of a mesh in each SIMD lane. For *.simd.c files. */
#pragma once

#include "base/lanes.h"

/* Number `axis` of a gz_lanes3, to read or to set. */
#define AXIS(vector, axis) (((gz_lanes *)&(vector))[axis])

typedef struct mat {
    gz_lanes3 row[3];
} mat;

/* Zero where `x` is too small to divide by. */
GZ_INLINE gz_lanes reciprocal(gz_lanes x) {
    return gz_select(gz_lanes_abs(x) > 1e-150, 1 / x, gz_splat(0));
}

GZ_INLINE gz_lanes3 negated(gz_lanes3 a) {
    return (gz_lanes3){-a.x, -a.y, -a.z};
}

GZ_INLINE gz_lanes3 unit(gz_lanes3 a) {
    return gz_scale3(a, reciprocal(gz_lanes_sqrt(gz_dot3(a, a))));
}

GZ_INLINE mat select_mat(gz_mask where, mat a, mat otherwise) {
    return (mat){{gz_select3(where, a.row[0], otherwise.row[0]),
                  gz_select3(where, a.row[1], otherwise.row[1]),
                  gz_select3(where, a.row[2], otherwise.row[2])}};
}

GZ_INLINE mat diagonal(gz_lanes d) {
    const gz_lanes zero = {0};
    return (mat){{{d, zero, zero}, {zero, d, zero}, {zero, zero, d}}};
}

GZ_INLINE gz_lanes3 apply(mat m, gz_lanes3 a) {
    return gz_apply3(m.row, a);
}

GZ_INLINE gz_lanes3 apply_transposed(mat m, gz_lanes3 a) {
    return gz_add3(gz_add3(gz_scale3(m.row[0], a.x), gz_scale3(m.row[1], a.y)),
                   gz_scale3(m.row[2], a.z));
}

GZ_INLINE gz_lanes3 column(mat m, int axis) {
    return (gz_lanes3){gz_axis3(m.row[0], axis), gz_axis3(m.row[1], axis),
                       gz_axis3(m.row[2], axis)};
}

GZ_INLINE mat transposed(mat m) {
    return (mat){{column(m, 0), column(m, 1), column(m, 2)}};
}

GZ_INLINE mat product(mat a, mat b) {
    return (mat){{apply_transposed(b, a.row[0]), apply_transposed(b, a.row[1]),
                  apply_transposed(b, a.row[2])}};
}

GZ_INLINE mat add_mat(mat a, mat b) {
    return (mat){
        {gz_add3(a.row[0], b.row[0]), gz_add3(a.row[1], b.row[1]), gz_add3(a.row[2], b.row[2])}};
}

GZ_INLINE mat sub_mat(mat a, mat b) {
    return (mat){
        {gz_sub3(a.row[0], b.row[0]), gz_sub3(a.row[1], b.row[1]), gz_sub3(a.row[2], b.row[2])}};
}

GZ_INLINE mat scale_mat(mat m, gz_lanes s) {
    return (mat){{gz_scale3(m.row[0], s), gz_scale3(m.row[1], s), gz_scale3(m.row[2], s)}};
}

GZ_INLINE mat outer(gz_lanes3 a, gz_lanes3 b) {
    return (mat){{gz_scale3(b, a.x), gz_scale3(b, a.y), gz_scale3(b, a.z)}};
}

/* The matrix that takes b to a x b. */
GZ_INLINE mat cross_matrix(gz_lanes3 a) {
    const gz_lanes zero = {0};
    return (mat){{{zero, -a.z, a.y}, {a.z, zero, -a.x}, {-a.y, a.x, zero}}};
}

GZ_INLINE gz_lanes trace(mat m) {
    return m.row[0].x + m.row[1].y + m.row[2].z;
}

GZ_INLINE gz_lanes norm_squared(mat m) {
    return gz_dot3(m.row[0], m.row[0]) + gz_dot3(m.row[1], m.row[1]) + gz_dot3(m.row[2], m.row[2]);
}

/* The inverse transposed, times the determinant. */
GZ_INLINE mat cofactors(mat m) {
    return (mat){{gz_cross3(m.row[1], m.row[2]), gz_cross3(m.row[2], m.row[0]),
                  gz_cross3(m.row[0], m.row[1])}};
}

GZ_INLINE gz_lanes determinant(mat m) {
    return gz_dot3(m.row[0], gz_cross3(m.row[1], m.row[2]));
}
