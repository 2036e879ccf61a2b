/* One corner of a box in a vector of four: x, y, z and a word that is no coordinate. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef float quad __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t int_quad __attribute__((vector_size(16), aligned(4), may_alias));

static inline quad load_quad(const void *corner) {
    return *(const quad *)corner;
}

/* With the fourth word zeroed: as a float it is likely subnormal, and slow to compute with. */
static inline quad xyz_of(const void *corner) {
    return (quad)((int_quad)load_quad(corner) & (int_quad){-1, -1, -1, 0});
}

static inline bool all_xyz(int_quad test) {
#ifdef __x86_64__
    return (__builtin_ia32_movmskps((quad)test) & 7) == 7;
#else
    return test[0] & test[1] & test[2];
#endif
}

/* Each is `b` where `a` is NaN. */
static inline quad lower(quad a, quad b) {
#ifdef __x86_64__
    return __builtin_ia32_minps(a, b);
#else
    return (quad)(((a < b) & (int_quad)a) | (~(a < b) & (int_quad)b));
#endif
}

static inline quad higher(quad a, quad b) {
#ifdef __x86_64__
    return __builtin_ia32_maxps(a, b);
#else
    return -lower(-a, -b);
#endif
}
