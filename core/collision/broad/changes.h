/* The boxes of the last pass, and how those of the next differ from them. */
#pragma once

#include "host/context.h"

/* The boxes of a pass, and what their owner knows of them. */
typedef struct gz_given_boxes {
    const graze_box *items;
    size_t count;
    /* Null, or a bit for each place: of those that the last pass had too, no other has changed. */
    const uint64_t *suspects;
} gz_given_boxes;

/* A zeroed one has seen no pass. */
typedef struct gz_box_history {
    graze_box *boxes; /* In the caller's order, with the host's flags. */
    size_t count, capacity;
    /* The same; or, while nearly all move, the caller's own. `boxes` then keeps only the ids and a
     * sample up to date. */
    const graze_box *current;
    GZ_ARRAY(uint32_t) place_of; /* By id; GZ_NONE in a gap. */
    GZ_ARRAY(uint64_t) changed;  /* A bit for each place. */
    GZ_ARRAY(uint8_t) stays;     /* By id: 0 while it is listed as stale, else 1. */
    GZ_ARRAY(uint32_t) stale;    /* The ids that have left their places; later, that changed too. */
    GZ_ARRAY(uint8_t) verdicts;  /* The flags of displaced boxes, while they are moved. */
    size_t changed_count;
    uint32_t any_flags;
    bool same_ids, borrowed;
    uint32_t first_id;
    size_t ids_in_a_row; /* So many places from the first have the ids that count up from it. */
} gz_box_history;

/* With `may_borrow`, `current` may be the given boxes, all counted as changed. After a failure,
 * forget the history before the next update. */
graze_status gz_box_history_update(gz_box_history *self, gz_runtime *runtime, gz_given_boxes given,
                                   bool may_borrow);
/* By id, 0 for a box of the pass before that has now changed or gone, and else 1. Null if memory
 * runs out. */
const uint8_t *gz_box_history_stays(gz_box_history *self);
void gz_box_history_forget(gz_box_history *self);
void gz_box_history_free(gz_box_history *self);

/* The box with this id, or null. */
static inline const graze_box *gz_box_history_find(const gz_box_history *self, uint32_t id) {
    const uint32_t place = id < self->place_of.count ? self->place_of.items[id] : GZ_NONE;
    return place == GZ_NONE ? NULL : &self->current[place];
}
