/* Four doubles side by side: the one lane width of the mechanics kernels, at every SIMD level. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __AVX__
#include <immintrin.h>
#endif

typedef double gz_four __attribute__((vector_size(32)));
typedef double gz_two __attribute__((vector_size(16)));
typedef int64_t gz_four_mask __attribute__((vector_size(32)));

static inline gz_four gz_load4(const double *p) {
    gz_four value;
    memcpy(&value, p, sizeof value);
    return value;
}

/* For a value with two uses, which the compiler would otherwise load for each. */
static inline gz_four gz_load4_once(const double *p) {
    gz_four value = gz_load4(p);
#ifdef __AVX__
    __asm__("" : "+v"(value));
#endif
    return value;
}

static inline void gz_store4(double *p, gz_four value) {
    memcpy(p, &value, sizeof value);
}

static inline void gz_store_first3(double *p, gz_four value) {
    const gz_two low = {value[0], value[1]};
    memcpy(p, &low, sizeof low);
    p[2] = value[2];
}

static inline void gz_accumulate_first3(double *p, gz_four value) {
    gz_two low;
    memcpy(&low, p, sizeof low);
    low += (gz_two){value[0], value[1]};
    memcpy(p, &low, sizeof low);
    p[2] += value[2];
}

static inline gz_four gz_splat4(double value) {
    return (gz_four){value, value, value, value};
}

static inline gz_four gz_keep4(gz_four_mask mask, gz_four value) {
    return (gz_four)(mask & (gz_four_mask)value);
}

static inline gz_four gz_sqrt4(gz_four a) {
#ifdef __AVX__
    return _mm256_sqrt_pd(a);
#else
    return (gz_four){sqrt(a[0]), sqrt(a[1]), sqrt(a[2]), sqrt(a[3])};
#endif
}

static inline void gz_transpose4(gz_four *a, gz_four *b, gz_four *c, gz_four *d) {
    const gz_four ab_even = __builtin_shufflevector(*a, *b, 0, 4, 2, 6);
    const gz_four ab_odd = __builtin_shufflevector(*a, *b, 1, 5, 3, 7);
    const gz_four cd_even = __builtin_shufflevector(*c, *d, 0, 4, 2, 6);
    const gz_four cd_odd = __builtin_shufflevector(*c, *d, 1, 5, 3, 7);
    *a = __builtin_shufflevector(ab_even, cd_even, 0, 1, 4, 5);
    *b = __builtin_shufflevector(ab_odd, cd_odd, 0, 1, 4, 5);
    *c = __builtin_shufflevector(ab_even, cd_even, 2, 3, 6, 7);
    *d = __builtin_shufflevector(ab_odd, cd_odd, 2, 3, 6, 7);
}
