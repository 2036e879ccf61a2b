/* Filling a caller's struct that begins with its size, which may be from another release. */
#pragma once

#include "base/report.h"

#include <string.h>

/* Gives the fields that both sides know, and zeroes any that only the caller does. */
static inline graze_status gz_give_sized(gz_report *report, const char *type, void *callers,
                                         const void *own, size_t own_size) {
    const size_t head = sizeof(uint32_t), size = *(const uint32_t *)callers;
    if (size <= head) {
        return gz_error(report, GZ_NOWHERE, "set the `size` of the %s to sizeof(%s)", type, type);
    }
    memset((char *)callers + head, 0, size - head);
    memcpy((char *)callers + head, (const char *)own + head,
           (size < own_size ? size : own_size) - head);
    return GRAZE_OK;
}
