/* The lists that take a broad phase's pairs. */
#pragma once

#include "host/context.h"

/* A cache line each, as every thread writes to its own. */
typedef struct gz_pair_list {
    _Alignas(64) graze_pair_sink sink; /* First, so that `grow` finds the rest. */
    graze_pair *pairs;
    bool failed;
} gz_pair_list;

graze_status gz_pair_list_open(gz_pair_list *list);
void gz_pair_list_close(gz_pair_list *list);
/* Makes room for `extra` pairs after those that it holds. */
bool gz_pair_list_reserve(gz_pair_list *list, size_t extra);
/* Gives back the room that it does not use. */
void gz_pair_list_trim(gz_pair_list *list);

static inline size_t gz_pair_list_count(const gz_pair_list *list) {
    return (size_t)(list->sink.next - list->pairs);
}

static inline void gz_pair_list_cut(gz_pair_list *list, size_t count) {
    list->sink.next = list->pairs + count;
}
