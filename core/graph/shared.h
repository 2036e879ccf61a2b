/* What is made once for all the components that ask for the same: a file's mesh, a hull, a layer.
 */
#pragma once

#include "graph/graph.h"

/* It lasts as long as any edit that has asked for it. */
typedef struct gz_shared {
    void *made;          /* Null until an asker has made it. */
    gz_arena *arena;     /* To make it in. */
    const char **listed; /* If not null, where it is on record: set to null when it goes. */
    uint64_t failed_in;  /* For the asker: the graph's `attempts` when making it last failed. */
} gz_shared;

/* Finds or adds the entry with these bytes for a key. `owner` is any pointer. */
graze_status gz_share(gz_engine *engine, const void *owner, const void *key, size_t size,
                      gz_shared **shared);
/* Later askers make anew what this edit holds, as its keys may point at memory that is freed. */
void gz_stop_sharing(gz_graph *graph, const gz_edit *edit);
void gz_drop_shared(gz_graph *graph, const gz_edit *edit);
