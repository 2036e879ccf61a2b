/* What a broad phase counts of its own work, for a benchmark. */
#pragma once

#include <stddef.h>

enum {
    GZ_MOST_COUNTERS = 32,
    GZ_COUNTER_NAME_SIZE = 64,
};

/* Plain data, so that it can pass from one process to another. */
typedef struct gz_counters {
    size_t reported; /* The pairs that it reported or the host kept, before any were dropped. */
    size_t count;
    struct gz_counter {
        char name[GZ_COUNTER_NAME_SIZE];
        double total;
    } items[GZ_MOST_COUNTERS];
    size_t refused; /* Additions under a name that was too long, or one too many. */
} gz_counters;

void gz_counters_add(gz_counters *self, const char *name, double amount);
