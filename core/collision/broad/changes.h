/* The boxes of the last pass, and how those of the next differ from them. */
#pragma once

#include "host/context.h"

/* A zeroed one has seen no pass. */
typedef struct gz_box_history {
    graze_box *boxes; /* In the caller's order, with the host's flags. */
    size_t count, capacity;
    GZ_ARRAY(uint32_t) place_of; /* By id; GZ_NONE in a gap. */
    GZ_ARRAY(uint64_t) changed;  /* A bit for each place. */
    GZ_ARRAY(uint64_t) stale;    /* A bit for each id that changed or went. */
    GZ_ARRAY(uint8_t) verdicts;  /* The flags of displaced boxes, while they are moved. */
    size_t changed_count;
    uint32_t any_flags;
    bool same_ids;
    bool ids_are_places;
} gz_box_history;

/* After a failure, forget the history before the next update. */
graze_status gz_box_history_update(gz_box_history *self, gz_runtime *runtime,
                                   const graze_box *boxes, size_t count);
/* A bit for each id of the pass before that has now changed or gone. Null if memory runs out. */
const uint64_t *gz_box_history_stale_ids(gz_box_history *self);
void gz_box_history_forget(gz_box_history *self);
void gz_box_history_free(gz_box_history *self);

/* The box with this id, or null. */
static inline const graze_box *gz_box_history_find(const gz_box_history *self, uint32_t id) {
    const uint32_t place = id < self->place_of.count ? self->place_of.items[id] : GZ_NONE;
    return place == GZ_NONE ? NULL : &self->boxes[place];
}
