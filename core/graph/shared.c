#include "graph/shared.h"

#include "graph/engine.h"

typedef struct entry {
    gz_shared shared;
    gz_arena own; /* Holds the entry too. Empty for one of the load's, which is never freed. */
    const void *owner;
    const char *key;
    size_t size, holders;
    const gz_edit *last_holder;
} entry;

typedef struct gz_hold {
    struct gz_hold *next;
    entry *held;
} gz_hold;

static entry *add_entry(gz_graph *graph, const void *owner, const void *key, size_t size) {
    gz_arena own = {0}, *arena = graph->edit == &graph->load ? graph->arena : &own;
    entry *added = GZ_NEW(arena, entry, 1);
    const char *kept = gz_arena_copy(arena, key, size, 1);
    if (!added || !kept || !gz_name_map_put(&graph->shared, owner, kept, size, added)) {
        gz_arena_free(&own);
        return NULL;
    }
    *added = (entry){.own = own, .owner = owner, .key = kept, .size = size};
    return added;
}

graze_status gz_share(gz_engine *engine, const void *owner, const void *key, size_t size,
                      gz_shared **shared) {
    gz_graph *graph = engine->root->graph;
    gz_edit *edit = graph->edit;
    entry *found = gz_name_map_get(&graph->shared, owner, key, size);
    const bool needs_hold =
        found ? found->own.blocks && found->last_holder != edit : edit != &graph->load;
    gz_hold *hold = NULL;
    GZ_NEED(!needs_hold || (hold = GZ_NEW(graph->arena, gz_hold, 1)));
    GZ_NEED(found || (found = add_entry(graph, owner, key, size)));
    if (hold) {
        *hold = (gz_hold){edit->holds, found};
        edit->holds = hold;
        found->holders++;
        found->last_holder = edit;
    }
    gz_arena *loaded = edit == &graph->load ? graph->arena : &graph->load.arena;
    found->shared.arena = found->own.blocks ? &found->own : loaded;
    *shared = &found->shared;
    return GRAZE_OK;
}

static void unlist(gz_graph *graph, const entry *held) {
    gz_name_map_remove(&graph->shared, held->owner, held->key, held->size, held);
}

void gz_stop_sharing(gz_graph *graph, const gz_edit *edit) {
    for (const gz_hold *hold = edit->holds; hold; hold = hold->next) {
        if (!hold->held->shared.listed) {
            unlist(graph, hold->held);
        }
    }
}

void gz_drop_shared(gz_graph *graph, const gz_edit *edit) {
    for (const gz_hold *hold = edit->holds; hold; hold = hold->next) {
        entry *held = hold->held;
        held->last_holder = NULL;
        if (--held->holders == 0) {
            unlist(graph, held);
            if (held->shared.listed) {
                *held->shared.listed = NULL;
            }
            gz_arena own = held->own;
            gz_arena_free(&own);
        }
    }
}
