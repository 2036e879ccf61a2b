/* The seeded awkward cases that `graze plugin verify` runs. */
#pragma once

#include "host/context.h"

#include <graze/broad_phase.h>

/* Frames of boxes, one after another. A zeroed one is empty. */
typedef struct gz_case {
    GZ_ARRAY(graze_box) boxes;
    GZ_ARRAY(size_t) frame_ends;
    size_t batch; /* Boxes to an `add`; 0 for all. */
    uint32_t threads;
    graze_simd simd;
    const gz_override *settings; /* Of its attributes. Making a case leaves them alone. */
    size_t setting_count;
} gz_case;

static inline size_t gz_frame_start(const gz_case *trial, size_t frame) {
    return frame ? trial->frame_ends.items[frame - 1] : 0;
}

/* Each layout in each motion at each size, small ones first, with a few for wide indices. The last
 * is too large for a plugin that tests all pairs; the time of this one tells. */
size_t gz_timed_case(void);
size_t gz_case_count(void);
/* `title` gets a description such as "40 long thin rods, drifting". */
graze_status gz_make_case(size_t number, uint64_t seed, gz_case *made, char *title, size_t room);
void gz_case_free(gz_case *trial);
