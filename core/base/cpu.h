/* The processor: its SIMD level, its cores and its floating-point mode. */
#pragma once

#include "base/report.h"

/* The widest level that this processor has, or the one that GRAZE_SIMD forces. */
graze_status gz_choose_simd(gz_report *report, graze_simd *level);
graze_simd gz_widest_simd(void);
uint32_t gz_core_count(void);

/* Results need rounding to nearest, subnormals and no traps, whatever the caller or a plugin built
 * with -ffast-math has set. Returns the mode to restore. */
uint64_t gz_enter_float_mode(void);
void gz_restore_float_mode(uint64_t mode);

/* A file named *.simd.c is compiled once for each level, with GRAZE_SIMD_LEVEL set to its number.
 * Its header says GZ_DECLARE_KERNEL(void, scale, (double *x, size_t count)); it defines
 * GZ_KERNEL(scale); and a caller uses GZ_KERNEL_FOR(level, scale)(x, count). */
#define GZ_JOIN_(a, b) a##_##b
#define GZ_JOIN(a, b) GZ_JOIN_(a, b)
#define GZ_KERNEL(name) GZ_JOIN(name, GRAZE_SIMD_SUFFIX)
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are parts of a declaration. */
#ifdef __x86_64__
#define GZ_DECLARE_KERNEL(result, name, parameters)                                                \
    result name##_scalar parameters;                                                               \
    result name##_avx2 parameters;                                                                 \
    result name##_avx512 parameters
#define GZ_KERNEL_FOR(level, name)                                                                 \
    ((level) == GRAZE_SIMD_AVX512 ? name##_avx512                                                  \
     : (level) == GRAZE_SIMD_AVX2 ? name##_avx2                                                    \
                                  : name##_scalar)
#else
#define GZ_DECLARE_KERNEL(result, name, parameters) result name##_scalar parameters
#define GZ_KERNEL_FOR(level, name) ((void)(level), name##_scalar)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
