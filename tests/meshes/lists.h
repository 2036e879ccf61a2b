/* Checks on lists of indices. */
#pragma once

#include "support/testing.h"

#define assert_starts_with(list, ...)                                                              \
    do {                                                                                           \
        const uint32_t wanted[] = {__VA_ARGS__};                                                   \
        assert_true((list).count >= GZ_COUNT(wanted));                                             \
        assert_memory_equal((list).values, wanted, sizeof wanted);                                 \
    } while (0)

#define assert_list(list, ...)                                                                     \
    do {                                                                                           \
        assert_int_equal((list).count, GZ_COUNT(((uint32_t[]){__VA_ARGS__})));                     \
        assert_starts_with(list, __VA_ARGS__);                                                     \
    } while (0)
