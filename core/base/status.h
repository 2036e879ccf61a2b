/* Passing failures up. Whoever finds bad input reports it; running out of memory is only returned,
 * and reported once at the top. */
#pragma once

#include <graze/plugin.h>

#define GZ_NONE UINT32_MAX
#define GZ_COUNT(array) (sizeof(array) / sizeof *(array))

#define GZ_TRY(call)                                                                               \
    do {                                                                                           \
        const graze_status gz_tried = (call);                                                      \
        if (gz_tried != GRAZE_OK) {                                                                \
            return gz_tried;                                                                       \
        }                                                                                          \
    } while (0)

/* For an allocation, or a call that is false when memory runs out. */
#define GZ_NEED(allocated)                                                                         \
    do {                                                                                           \
        if (!(allocated)) {                                                                        \
            return GRAZE_OUT_OF_MEMORY;                                                            \
        }                                                                                          \
    } while (0)
