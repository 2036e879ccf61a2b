/* The table behind compress_store, worked out by the compiler. */
#include <stdint.h>

#define BELOW(bits, lane) __builtin_popcount((bits) & ((1 << (lane)) - 1))
#define LANE(bits, lane) ((uint64_t)((bits) >> (lane)&1) * (lane) << 8 * BELOW(bits, lane))
#define ROW(b)                                                                                     \
    (LANE(b, 1) | LANE(b, 2) | LANE(b, 3) | LANE(b, 4) | LANE(b, 5) | LANE(b, 6) | LANE(b, 7))
#define ROWS_4(b) ROW(b), ROW((b) + 1), ROW((b) + 2), ROW((b) + 3)
#define ROWS_16(b) ROWS_4(b), ROWS_4((b) + 4), ROWS_4((b) + 8), ROWS_4((b) + 12)
#define ROWS_64(b) ROWS_16(b), ROWS_16((b) + 16), ROWS_16((b) + 32), ROWS_16((b) + 48)

const uint64_t compress_table[256] = {ROWS_64(0), ROWS_64(64), ROWS_64(128), ROWS_64(192)};
