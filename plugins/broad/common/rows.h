/* Boxes laid out for SIMD, a row for each field, and the tickets that say which boxes to take. */
#pragma once

#include "common/intake.h"

enum {
    ROW_MIN = 0,
    ROW_MAX = 3,
    ROW_ID = 6,
    ROW_FLAGS = 7,
    BOX_ROWS = 8,
    WIDEST_LANES = 16,
};

/* An id, flags or a key in a row. */
typedef uint32_t row_word __attribute__((may_alias));

#define SET_BITS (UINT32_MAX << GRAZE_BOX_SET_SHIFT)

/* A ticket is a box's place and three marks. A grid marks a box on each axis along which it began
 * in an earlier cell. Of the cells that two boxes share, only the first has no mark on both, so
 * their pair comes once, with no set to look it up in. The marks travel in the reserved flags. */
enum {
    TICKET_SHIFT = 3,
    TICKET_MARKS = 7,
    MARK_SHIFT = 3,
};

static inline uint32_t ticket_for(size_t place) {
    return (uint32_t)place << TICKET_SHIFT;
}

/* For a ticket without marks. */
static inline const graze_box *box_at(const graze_box *boxes, uint32_t ticket) {
    return (const graze_box *)((const char *)boxes + (sizeof *boxes >> TICKET_SHIFT) * ticket);
}

static inline const graze_box *ticketed_box(const graze_box *boxes, uint32_t ticket) {
    return box_at(boxes, ticket & ~(uint32_t)TICKET_MARKS);
}

typedef struct pair_filter {
    uint32_t barred; /* No pair if both boxes have one of these flags. */
    bool any_sets;
} pair_filter;

static inline pair_filter filter_of(const graze_broad_pass *pass) {
    return (pair_filter){pass->unwanted | TICKET_MARKS << MARK_SHIFT, pass->any_flags & SET_BITS};
}
