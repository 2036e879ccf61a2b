/* Vectors and matrices with one element of a mesh in each SIMD lane. No operation mixes lanes, so
 * their number cannot change a result. For *.simd.c files. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#define LANES (2 << GRAZE_SIMD_LEVEL)
#define LANE_INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 9")

typedef double lanes __attribute__((vector_size(8 * LANES), may_alias));
typedef __typeof__((lanes){0} < (lanes){0}) lane_mask;

#if LANES == 8
#define EACH_LANE(of) ((lanes){of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)})
#elif LANES == 4
#define EACH_LANE(of) ((lanes){of(0), of(1), of(2), of(3)})
#else
#define EACH_LANE(of) ((lanes){of(0), of(1)})
#endif

typedef struct vec {
    lanes at[3];
} vec;

typedef struct mat {
    vec row[3];
} mat;

LANE_INLINE lanes splat(double x) {
    return x - (lanes){0};
}

LANE_INLINE lanes load_lanes(const double *from) {
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

LANE_INLINE lanes pick(lane_mask where, lanes a, lanes otherwise) {
    return (lanes)((where & (lane_mask)a) | (~where & (lane_mask)otherwise));
}

LANE_INLINE bool any(lane_mask mask) {
    int64_t all = 0;
    UNROLLED for (int i = 0; i < LANES; i++) {
        all |= mask[i];
    }
    return all != 0;
}

LANE_INLINE lanes root(lanes x) {
#if LANES == 8
    return _mm512_sqrt_pd(x);
#elif LANES == 4
    return _mm256_sqrt_pd(x);
#elif defined(__x86_64__)
    return _mm_sqrt_pd(x);
#else
    return (lanes){sqrt(x[0]), sqrt(x[1])};
#endif
}

LANE_INLINE lanes magnitude(lanes x) {
    return pick(x < 0, -x, x);
}

/* Zero where `x` is too small to divide by. */
LANE_INLINE lanes reciprocal(lanes x) {
    return pick(magnitude(x) > 1e-150, 1 / x, splat(0));
}

LANE_INLINE vec add(vec a, vec b) {
    return (vec){{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
}

LANE_INLINE vec sub(vec a, vec b) {
    return (vec){{a.at[0] - b.at[0], a.at[1] - b.at[1], a.at[2] - b.at[2]}};
}

LANE_INLINE vec negated(vec a) {
    return (vec){{-a.at[0], -a.at[1], -a.at[2]}};
}

LANE_INLINE vec scale(vec a, lanes s) {
    return (vec){{a.at[0] * s, a.at[1] * s, a.at[2] * s}};
}

LANE_INLINE lanes dot(vec a, vec b) {
    return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2];
}

LANE_INLINE vec cross(vec a, vec b) {
    return (vec){{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
                  a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

LANE_INLINE vec unit(vec a) {
    return scale(a, reciprocal(root(dot(a, a))));
}

LANE_INLINE vec pick_vec(lane_mask where, vec a, vec otherwise) {
    return (vec){{pick(where, a.at[0], otherwise.at[0]), pick(where, a.at[1], otherwise.at[1]),
                  pick(where, a.at[2], otherwise.at[2])}};
}

LANE_INLINE mat pick_mat(lane_mask where, mat a, mat otherwise) {
    return (mat){{pick_vec(where, a.row[0], otherwise.row[0]),
                  pick_vec(where, a.row[1], otherwise.row[1]),
                  pick_vec(where, a.row[2], otherwise.row[2])}};
}

LANE_INLINE mat diagonal(lanes d) {
    const lanes zero = {0};
    return (mat){{{{d, zero, zero}}, {{zero, d, zero}}, {{zero, zero, d}}}};
}

LANE_INLINE vec apply(mat m, vec a) {
    return (vec){{dot(m.row[0], a), dot(m.row[1], a), dot(m.row[2], a)}};
}

LANE_INLINE vec apply_transposed(mat m, vec a) {
    return add(add(scale(m.row[0], a.at[0]), scale(m.row[1], a.at[1])), scale(m.row[2], a.at[2]));
}

LANE_INLINE vec column(mat m, int axis) {
    return (vec){{m.row[0].at[axis], m.row[1].at[axis], m.row[2].at[axis]}};
}

LANE_INLINE mat transposed(mat m) {
    return (mat){{column(m, 0), column(m, 1), column(m, 2)}};
}

LANE_INLINE mat product(mat a, mat b) {
    return (mat){{apply_transposed(b, a.row[0]), apply_transposed(b, a.row[1]),
                  apply_transposed(b, a.row[2])}};
}

LANE_INLINE mat add_mat(mat a, mat b) {
    return (mat){{add(a.row[0], b.row[0]), add(a.row[1], b.row[1]), add(a.row[2], b.row[2])}};
}

LANE_INLINE mat sub_mat(mat a, mat b) {
    return (mat){{sub(a.row[0], b.row[0]), sub(a.row[1], b.row[1]), sub(a.row[2], b.row[2])}};
}

LANE_INLINE mat scale_mat(mat m, lanes s) {
    return (mat){{scale(m.row[0], s), scale(m.row[1], s), scale(m.row[2], s)}};
}

LANE_INLINE mat outer(vec a, vec b) {
    return (mat){{scale(b, a.at[0]), scale(b, a.at[1]), scale(b, a.at[2])}};
}

/* The matrix that takes b to a x b. */
LANE_INLINE mat cross_matrix(vec a) {
    const lanes zero = {0};
    return (mat){
        {{{zero, -a.at[2], a.at[1]}}, {{a.at[2], zero, -a.at[0]}}, {{-a.at[1], a.at[0], zero}}}};
}

LANE_INLINE lanes trace(mat m) {
    return m.row[0].at[0] + m.row[1].at[1] + m.row[2].at[2];
}

LANE_INLINE lanes norm_squared(mat m) {
    return dot(m.row[0], m.row[0]) + dot(m.row[1], m.row[1]) + dot(m.row[2], m.row[2]);
}

/* The inverse transposed, times the determinant. */
LANE_INLINE mat cofactors(mat m) {
    return (mat){{cross(m.row[1], m.row[2]), cross(m.row[2], m.row[0]), cross(m.row[0], m.row[1])}};
}

LANE_INLINE lanes determinant(mat m) {
    return dot(m.row[0], cross(m.row[1], m.row[2]));
}
