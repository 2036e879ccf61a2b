#include "base/inputs.h"

#include "base/arena.h"
#include "base/array.h"
#include "base/name_map.h"

#include <string.h>
#include <time.h>
#include <xxhash.h>

enum {
    MOST_HELD_BYTES = 1 << 30 /* Each rank of a batch holds its own copy. */
};

static struct {
    bool noting, holding;
    struct timespec held_since;
    size_t held_bytes;
    uint64_t reads;
    gz_arena arena;
    gz_name_map by_path;
    GZ_ARRAY(gz_input *) list;
} inputs;

void gz_start_noting_inputs(void) {
    inputs.noting = true;
}

void gz_hold_inputs(void) {
    inputs.noting = inputs.holding = true;
    clock_gettime(CLOCK_REALTIME, &inputs.held_since);
}

void gz_stop_noting_inputs(void) {
    gz_arena_free(&inputs.arena);
    gz_name_map_free(&inputs.by_path);
    gz_array_free(&inputs.list);
    memset(&inputs, 0, sizeof inputs);
}

const gz_input *gz_input_at(size_t index) {
    return index < inputs.list.count ? inputs.list.items[index] : NULL;
}

static gz_input *find(const char *path) {
    return inputs.noting ? gz_name_map_get(&inputs.by_path, NULL, path, strlen(path)) : NULL;
}

const gz_input *gz_find_input(const char *path) {
    return find(path);
}

uint64_t gz_input_reads(void) {
    return inputs.reads;
}

void gz_forget_input(const char *path) {
    gz_input *input = find(path);
    if (input) {
        gz_name_map_remove(&inputs.by_path, NULL, path, strlen(path), input);
        *input = (gz_input){.path = ""};
    }
}

graze_status gz_note_input(const char *path, gz_bytes bytes) {
    if (!inputs.noting) {
        return GRAZE_OK;
    }
    gz_input *input = find(path);
    if (!input) {
        const size_t length = strlen(path);
        GZ_NEED(input = GZ_NEW(&inputs.arena, gz_input, 1));
        GZ_NEED(input->path = gz_arena_text(&inputs.arena, path, length));
        GZ_NEED(gz_array_push(&inputs.list, input));
        GZ_NEED(gz_name_map_put(&inputs.by_path, NULL, input->path, length, input));
    }
    input->read_at = ++inputs.reads;
    input->hash = inputs.holding ? XXH3_64bits(bytes.data, bytes.size) : 0;
    if (inputs.holding && bytes.size <= MOST_HELD_BYTES - inputs.held_bytes) {
        GZ_NEED(input->held.data = gz_arena_text(&inputs.arena, bytes.data, bytes.size));
        inputs.held_bytes += input->held.size = bytes.size;
    }
    return GRAZE_OK;
}

const gz_bytes *gz_reread_input(const char *path) {
    gz_input *input = find(path);
    if (!input || !input->held.data) {
        return NULL;
    }
    input->read_at = ++inputs.reads;
    return &input->held;
}

bool gz_is_changed_since_held(const struct timespec *changed) {
    const struct timespec *since = &inputs.held_since;
    return inputs.holding && (changed->tv_sec != since->tv_sec ? changed->tv_sec > since->tv_sec
                                                               : changed->tv_nsec > since->tv_nsec);
}
