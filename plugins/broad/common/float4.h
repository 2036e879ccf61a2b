/* One corner of a box in a vector of four: x, y, z and a word that is no coordinate. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef float float4 __attribute__((vector_size(16), aligned(4), may_alias));
typedef int32_t int4 __attribute__((vector_size(16), aligned(4), may_alias));

static inline float4 load4(const void *corner) {
    return *(const float4 *)corner;
}

/* With the fourth word zeroed: as a float it is likely subnormal, and slow to compute with. */
static inline float4 xyz_of(const void *corner) {
    return (float4)((int4)load4(corner) & (int4){-1, -1, -1, 0});
}

static inline bool all_xyz(int4 test) {
#ifdef __x86_64__
    return (__builtin_ia32_movmskps((float4)test) & 7) == 7;
#else
    return test[0] & test[1] & test[2];
#endif
}

/* Each is `b` where `a` is NaN. */
static inline float4 min4(float4 a, float4 b) {
#ifdef __x86_64__
    return __builtin_ia32_minps(a, b);
#else
    return (float4)(((a < b) & (int4)a) | (~(a < b) & (int4)b));
#endif
}

static inline float4 max4(float4 a, float4 b) {
#ifdef __x86_64__
    return __builtin_ia32_maxps(a, b);
#else
    return -min4(-a, -b);
#endif
}
