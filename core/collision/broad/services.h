/* The graze_host that a broad phase is given. */
#pragma once

#include "host/context.h"

typedef struct gz_scratch_block {
    char *memory;
    size_t size, used;
    bool held;
} gz_scratch_block;

typedef struct gz_broad_services {
    graze_host host; /* First, so that a service finds the rest. */
    gz_runtime *runtime;
    const char *name;
    GZ_ARRAY(gz_scratch_block) scratch;
    bool scratch_grew;
} gz_broad_services;

void gz_broad_services_open(gz_broad_services *services, gz_runtime *runtime, const char *name);
/* Takes the scratch memory back, and keeps it for the next pass. */
void gz_broad_services_end_pass(gz_broad_services *services);
/* Between them, these two free all blocks of scratch memory but those that were in use at first. */
void gz_broad_services_hold_blocks(gz_broad_services *services);
void gz_broad_services_free_other_blocks(gz_broad_services *services);
void gz_broad_services_close(gz_broad_services *services);

/* Replaces `*memory`, which has room for `*capacity` items, if `wanted` do not fit. The first
 * `kept` items carry over. False if memory runs out, and then nothing has changed. */
bool gz_reserve_bulk(void *memory, size_t *capacity, size_t wanted, size_t kept, size_t size);
