/* Copies vertices into single precision, and notices a mesh that has not moved. */
#define GZ_FLOAT_LANES
#define GZ_LANES 4
#include "base/lanes.h"
#include "collision/index.h"

bool GZ_KERNEL(gz_round_numbers)(float *rounded, const double *numbers, size_t count) {
    uint32_t changed = 0;
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const gz_lanes after = __builtin_convertvector(gz_load4(numbers + i), gz_lanes);
        changed |= gz_mask_bits(after != gz_load(rounded + i));
        gz_store(rounded + i, after);
    }
    for (; i < count; i++) {
        changed |= rounded[i] != (float)numbers[i];
        rounded[i] = (float)numbers[i];
    }
    return changed;
}
