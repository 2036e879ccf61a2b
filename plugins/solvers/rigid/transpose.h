/* Between memory and the lanes of one SIMD register: the rows of a block, and bodies' records. */
#pragma once

#define GZ_FLOAT_LANES
#include "base/lanes.h"
#include "solver.h"

typedef float float4 __attribute__((vector_size(16), may_alias));

#if GRAZE_SIMD_LEVEL == 2
#define IN_FOURS(f) f(0), f(4), f(8), f(12)
#elif GRAZE_SIMD_LEVEL == 1
#define IN_FOURS(f) f(0), f(4)
#else
#define IN_FOURS(f) f(0)
#endif

/* The register of a row that begins at lane `at`. */
GZ_INLINE gz_lanes get(const lane_row *row, size_t at) {
    return *(const gz_lanes *)(row->lane + at);
}
GZ_INLINE void put(lane_row *row, size_t at, gz_lanes value) {
    *(gz_lanes *)(row->lane + at) = value;
}
GZ_INLINE gz_lanes3 get3(const lane_row rows[3], size_t at) {
    return (gz_lanes3){get(rows, at), get(rows + 1, at), get(rows + 2, at)};
}
GZ_INLINE void put3(lane_row rows[3], size_t at, gz_lanes3 value) {
    put(rows, at, value.x);
    put(rows + 1, at, value.y);
    put(rows + 2, at, value.z);
}

/* Transposes four registers, within each group of four lanes. */
GZ_INLINE void transpose(gz_lanes r[4]) {
#define LOW(i) (i), (i) + GZ_LANES, (i) + 1, (i) + 1 + GZ_LANES
#define HIGH(i) LOW((i) + 2)
#define FRONT(i) (i), (i) + 1, (i) + GZ_LANES, (i) + 1 + GZ_LANES
#define BACK(i) FRONT((i) + 2)
    const gz_lanes a = __builtin_shufflevector(r[0], r[1], IN_FOURS(LOW));
    const gz_lanes b = __builtin_shufflevector(r[0], r[1], IN_FOURS(HIGH));
    const gz_lanes c = __builtin_shufflevector(r[2], r[3], IN_FOURS(LOW));
    const gz_lanes d = __builtin_shufflevector(r[2], r[3], IN_FOURS(HIGH));
    r[0] = __builtin_shufflevector(a, c, IN_FOURS(FRONT));
    r[1] = __builtin_shufflevector(a, c, IN_FOURS(BACK));
    r[2] = __builtin_shufflevector(b, d, IN_FOURS(FRONT));
    r[3] = __builtin_shufflevector(b, d, IN_FOURS(BACK));
}

/* Group `part` of every fourth record. */
GZ_INLINE gz_lanes load_fours(float4 *const *records, int part) {
#if GRAZE_SIMD_LEVEL == 2
    const gz_lanes two =
        _mm512_insertf32x4(_mm512_castps128_ps512(records[0][part]), records[4][part], 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(two, records[8][part], 2), records[12][part], 3);
#elif GRAZE_SIMD_LEVEL == 1
    return _mm256_set_m128(records[4][part], records[0][part]);
#else
    return records[0][part];
#endif
}

GZ_INLINE void store_fours(float4 *const *records, int part, gz_lanes value) {
#define STORE(i)                                                                                   \
    records[i][part] = __builtin_shufflevector(value, value, (i), (i) + 1, (i) + 2, (i) + 3)
    IN_FOURS(STORE);
}

/* Group `part` of each lane's record, as four registers. */
GZ_INLINE void gather(float4 *const records[GZ_LANES], int part, gz_lanes3 *first, gz_lanes *last) {
    gz_lanes r[4] = {load_fours(records, part), load_fours(records + 1, part),
                     load_fours(records + 2, part), load_fours(records + 3, part)};
    transpose(r);
    *first = (gz_lanes3){r[0], r[1], r[2]};
    *last = r[3];
}

GZ_INLINE void scatter(float4 *const records[GZ_LANES], int part, gz_lanes3 first, gz_lanes last) {
    gz_lanes r[4] = {first.x, first.y, first.z, last};
    transpose(r);
    store_fours(records, part, r[0]);
    store_fours(records + 1, part, r[1]);
    store_fours(records + 2, part, r[2]);
    store_fours(records + 3, part, r[3]);
}
