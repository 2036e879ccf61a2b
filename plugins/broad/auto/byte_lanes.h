/* Vectors of bytes. For *.simd.c files that define AT_MOST_EIGHT_LANES. */
#pragma once

#include "common/lanes.h"

enum {
    BYTE_LANES = 4 * GZ_LANES
};

typedef uint8_t bytes __attribute__((vector_size(BYTE_LANES), aligned(1), may_alias));

GZ_INLINE bytes load_bytes(const uint8_t *from) {
    return *(const bytes *)from;
}

GZ_INLINE bytes splat_bytes(uint8_t value) {
    return value + (bytes){0};
}

/* By how much `a` is above `b`; zero where it is not. */
GZ_INLINE bytes excess(bytes a, bytes b) {
#ifdef X86
    return (bytes)X86(subs_epu8)((native_ints)a, (native_ints)b);
#else
    return (a - b) & (bytes)(a > b);
#endif
}

/* A bit for each lane that is zero. */
GZ_INLINE uint32_t zero_lanes(bytes value) {
#ifdef X86
    return (uint32_t)X86(movemask_epi8)((native_ints)(value == 0));
#else
    uint32_t bits = 0;
    for (int lane = 0; lane < BYTE_LANES; lane++) {
        bits |= (uint32_t)(value[lane] == 0) << lane;
    }
    return bits;
#endif
}

GZ_INLINE uint8_t greatest_byte(bytes value) {
    uint8_t lanes[BYTE_LANES], greatest = 0;
    memcpy(lanes, &value, sizeof lanes);
    for (int lane = 0; lane < BYTE_LANES; lane++) {
        greatest = lanes[lane] > greatest ? lanes[lane] : greatest;
    }
    return greatest;
}

/* Writes GZ_LANES words, given their two halves. */
GZ_INLINE void store_halves(uint64_t *words, ints low, ints high) {
#if LANE_LEVEL == 1
    store_ints(words, __builtin_shufflevector(low, high, 0, 8, 1, 9, 2, 10, 3, 11));
    store_ints(words + 4, __builtin_shufflevector(low, high, 4, 12, 5, 13, 6, 14, 7, 15));
#elif defined(X86)
    store_ints(words, __builtin_shufflevector(low, high, 0, 4, 1, 5));
    store_ints(words + 2, __builtin_shufflevector(low, high, 2, 6, 3, 7));
#else
    for (int lane = 0; lane < GZ_LANES; lane++) {
        words[lane] = (uint64_t)(uint32_t)high[lane] << 32 | (uint32_t)low[lane];
    }
#endif
}

/* Writes byte k of each of BYTE_LANES words to row k. */
GZ_INLINE void split_into_bytes(const uint64_t *words, uint8_t *rows, size_t stride) {
#ifdef X86
    native_ints part[8], mixed[8];
    GZ_UNROLLED for (size_t i = 0; i < 8; i++) {
        const __m128i *two = (const __m128i *)words + i;
#if LANE_LEVEL == 1
        part[i] = _mm256_loadu2_m128i(two + 8, two);
#else
        part[i] = _mm_loadu_si128(two);
#endif
    }
    /* Four perfect shuffles transpose 16 words of 8 bytes. */
    GZ_UNROLLED for (int round = 0; round < 4; round++) {
        GZ_UNROLLED for (size_t i = 0; i < 4; i++) {
            mixed[2 * i] = X86(unpacklo_epi8)(part[i], part[i + 4]);
            mixed[2 * i + 1] = X86(unpackhi_epi8)(part[i], part[i + 4]);
        }
        GZ_UNROLLED for (size_t i = 0; i < 8; i++) {
            part[i] = mixed[i];
        }
    }
    GZ_UNROLLED for (size_t k = 0; k < 8; k++) {
        *(bytes *)(rows + k * stride) = (bytes)part[k];
    }
#else
    for (size_t k = 0; k < 8; k++) {
        for (size_t i = 0; i < BYTE_LANES; i++) {
            rows[k * stride + i] = (uint8_t)(words[i] >> 8 * k);
        }
    }
#endif
}
