/* Shares a pass among threads. Each pair's contacts are sorted, and pairs are joined in order, so
 * how the work is cut changes no result. */
#pragma once

#include "pair_contacts.h"

/* A run of whole pairs, or one slice of a large pair. */
typedef struct job {
    size_t first, count;
    uint32_t slice, slices;
    gz_contact_set found;
    size_t touches_before, contacts_before; /* Where its results go. */
    bool done;
} job;

typedef struct schedule {
    workspace *workspaces;
    uint32_t threads;
    GZ_ARRAY(job) jobs; /* Kept with their buffers; a wave uses the first `planned`. */
    size_t planned;
    size_t last_candidates;
    const pass_input *input;
    gz_contact_set *found;
} schedule;

graze_status schedule_create(schedule *self, const gz_pool *pool);
void schedule_free(schedule *self);
/* Appends the touches and contacts of the input's first `count` pairs. */
graze_status schedule_run(schedule *self, gz_pool *pool, const pass_input *input, size_t count,
                          gz_contact_set *found);
