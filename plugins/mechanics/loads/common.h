/* What the loads share. Each instance begins with its host. */
#pragma once

#include <graze/force.h>

#define LOAD_COMPONENT(symbol, instance, finder, name_, summary_, table, create_)                  \
    GRAZE_COMPONENT(symbol, instance, finder, .name = (name_), .summary = (summary_),              \
                    GRAZE_ATTRIBUTES(table), .create = (create_), .flags = GRAZE_SOFA_TAG)

static inline graze_status keep_host(void *instance, const graze_host *host) {
    *(const graze_host **)instance = host;
    return GRAZE_OK;
}

static inline void warn_once(const graze_host *host, bool *warned, const char *text) {
    if (!*warned) {
        host->report(host, GRAZE_WARNING, text);
    }
    *warned = true;
}

static inline graze_vec3 times_each(graze_vec3 a, graze_vec3 b) {
    return graze_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

/* Gives each of `count` items the `width` numbers of item before[i], or if the list lacks that one
 * those of item `fallback`. A list of one item is for all, and stays. */
static inline graze_status move_values(const graze_host *host, const uint32_t *before, size_t count,
                                       size_t width, size_t fallback, graze_reals *list) {
    const size_t given = list->count / width;
    if (given < 2 || !count) {
        return GRAZE_OK;
    }
    double *moved = graze_scratch(host, count, width * sizeof *moved);
    for (size_t i = 0; moved && i < count; i++) {
        memcpy(moved + i * width, list->values + (before[i] < given ? before[i] : fallback) * width,
               width * sizeof *moved);
    }
    *list = moved ? (graze_reals){moved, count * width} : *list;
    return moved ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}
