/* Copies vertices into single precision, and notices a mesh that has not moved. */
#include "collision/index.h"

#include <string.h>

typedef double four_doubles __attribute__((vector_size(32)));
typedef float four_floats __attribute__((vector_size(16)));
typedef int32_t four_flags __attribute__((vector_size(16)));

bool GZ_KERNEL(gz_round_numbers)(float *rounded, const double *numbers, size_t count) {
    four_flags changed = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        four_doubles exact;
        four_floats before;
        memcpy(&exact, numbers + i, sizeof exact);
        memcpy(&before, rounded + i, sizeof before);
        const four_floats after = __builtin_convertvector(exact, four_floats);
        changed |= after != before;
        memcpy(rounded + i, &after, sizeof after);
    }
    for (; i < count; i++) {
        changed[0] |= rounded[i] != (float)numbers[i];
        rounded[i] = (float)numbers[i];
    }
    return changed[0] | changed[1] | changed[2] | changed[3];
}
