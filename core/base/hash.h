/* Scrambling 64-bit numbers. */
#pragma once

#include <stdint.h>

/* 2^64 over the golden ratio. The high bits of a product with it are a Fibonacci hash. */
#define GZ_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* The number that splitmix64 gives from `state` (Steele, Lea and Flood, 2014). */
static inline uint64_t gz_splitmix64(uint64_t state) {
    uint64_t x = state + GZ_GOLDEN_RATIO;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9U;
    x = (x ^ x >> 27) * 0x94d049bb133111ebU;
    return x ^ x >> 31;
}
