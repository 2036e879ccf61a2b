#include "base/cpu.h"

#include "base/quota.h"
#include "base/words.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

graze_simd gz_widest_simd(void) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2")) {
        return GRAZE_SIMD_SCALAR;
    }
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    return avx512 ? GRAZE_SIMD_AVX512 : GRAZE_SIMD_AVX2;
#else
    return GRAZE_SIMD_SCALAR;
#endif
}

graze_status gz_choose_simd(gz_report *report, graze_simd *level) {
    *level = gz_widest_simd();
    const char *forced = getenv("GRAZE_SIMD");
    if (!forced || !*forced) {
        return GRAZE_OK;
    }
    const int index = gz_word_index("scalar avx2 avx512", forced);
    if (index < 0) {
        return gz_error(report, GZ_NOWHERE,
                        "GRAZE_SIMD is \"%s\"" GZ_HINT "it takes scalar, avx2 or avx512", forced);
    }
    if ((graze_simd)index > *level) {
        return gz_error(report, GZ_NOWHERE, "GRAZE_SIMD asks for %s, which this processor lacks",
                        forced);
    }
    *level = (graze_simd)index;
    return GRAZE_OK;
}

static uint32_t quota;

static void read_quota(void) {
    quota = gz_cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
}

uint32_t gz_core_count(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_quota);
    cpu_set_t allowed;
    const uint32_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (uint32_t)CPU_COUNT(&allowed) : 1;
    return cores < quota ? cores : quota;
}

#if defined(__x86_64__)
uint64_t gz_enter_float_mode(void) {
    const unsigned power_on_mode = 0x1f80;
    const uint64_t mode = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(power_on_mode);
    return mode;
}

void gz_restore_float_mode(uint64_t mode) {
    __builtin_ia32_ldmxcsr((unsigned)mode);
}
#elif defined(__aarch64__)
uint64_t gz_enter_float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    gz_restore_float_mode(0);
    return mode;
}

void gz_restore_float_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#else
#include <fenv.h>

uint64_t gz_enter_float_mode(void) {
    const int mode = fegetround();
    fesetround(FE_TONEAREST);
    return (uint64_t)mode;
}

void gz_restore_float_mode(uint64_t mode) {
    fesetround((int)mode);
}
#endif
