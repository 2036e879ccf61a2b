/* Growing pair lists. */
#include "collision/broad/pairs.h"

enum {
    LEAST_SPARE = 8 * GRAZE_PAIR_SINK_ROOM,
    SPARE_SHARE = 12, /* One pair in this many. */
};

/* A large block grows or shrinks where it is, so a list needs little room to spare. */
static bool resize(gz_pair_list *list, size_t capacity) {
    const size_t count = gz_pair_list_count(list);
    graze_pair *pairs = gz_resize(list->pairs, capacity, sizeof *pairs);
    if (pairs) {
        list->pairs = pairs;
        list->sink.next = pairs + count;
        list->sink.limit = pairs + capacity;
    }
    return pairs;
}

bool gz_pair_list_reserve(gz_pair_list *list, size_t extra) {
    const size_t wanted = gz_pair_list_count(list) + extra;
    return extra <= (size_t)(list->sink.limit - list->sink.next) ||
           resize(list, wanted + wanted / SPARE_SHARE + LEAST_SPARE);
}

void gz_pair_list_trim(gz_pair_list *list) {
    resize(list, gz_pair_list_count(list) + GRAZE_PAIR_SINK_ROOM);
}

static void grow(graze_pair_sink *sink) {
    gz_pair_list *list = (gz_pair_list *)sink;
    if (sink->limit - sink->next >= GRAZE_PAIR_SINK_ROOM) {
        return;
    }
    if (list->failed || !gz_pair_list_reserve(list, GRAZE_PAIR_SINK_ROOM)) {
        list->failed = true;
        gz_pair_list_cut(list, 0);
    }
}

graze_status gz_pair_list_open(gz_pair_list *list) {
    *list = (gz_pair_list){.sink.grow = grow};
    GZ_NEED(resize(list, LEAST_SPARE));
    return GRAZE_OK;
}

void gz_pair_list_close(gz_pair_list *list) {
    gz_free(list->pairs);
}
