/* Testing the codes of entries, a vector of them at a time. For *.simd.c files. */
#pragma once

#include "auto/byte_lanes.h"
#include "auto/columns.h"
#include "auto/quantize.h"

typedef struct code_lanes {
    bytes low_u, high_u, low_v, high_v, marks;
} code_lanes;

/* Not zero where the entries from `at` on lie beside `own`, or share a mark with it. */
GZ_INLINE bytes apart_from(const code_lanes *own, const uint8_t *at, size_t stride) {
    return excess(load_bytes(at + LOW_U * stride), own->high_u) |
           excess(own->low_u, load_bytes(at + HIGH_U * stride)) |
           excess(load_bytes(at + LOW_V * stride), own->high_v) |
           excess(own->low_v, load_bytes(at + HIGH_V * stride)) |
           (own->marks & load_bytes(at + MARKS * stride));
}

/* Of an entry for the box with this ticket. */
GZ_INLINE size_t last_bin(const column_sweep *self, size_t first_bin, size_t length,
                          uint32_t ticket) {
    if (__builtin_expect(length < LONGEST_CODED, 1)) {
        return first_bin + length;
    }
    const graze_box *box = box_at(self->in->boxes, ticket);
    const quantizer *by = &self->layout->along;
    return (size_t)quantize(by, gz_splat(box->min[by->axis]), gz_splat(box->max[by->axis])).high[0];
}

GZ_INLINE code_lanes splat_code(const uint8_t *at, size_t stride) {
    return (code_lanes){splat_bytes(at[LOW_U * stride]), splat_bytes(at[HIGH_U * stride]),
                        splat_bytes(at[LOW_V * stride]), splat_bytes(at[HIGH_V * stride]),
                        splat_bytes(at[MARKS * stride])};
}
