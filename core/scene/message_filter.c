#include "scene/message_filter.h"

#include "base/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    KEY_SIZE = 400
};

/* The place, and the text without its numbers and its node: what the rounds of a Repeat share. */
static size_t make_key(const graze_message *message, char key[KEY_SIZE]) {
    size_t length = (size_t)snprintf(key, KEY_SIZE, "%" PRIu64 " ", message->line);
    const char *node = strstr(message->text, " in /"), *node_end = node ? strstr(node, ": ") : NULL;
    for (const char *at = message->text; *at && length < KEY_SIZE; at++) {
        at = at == node && node_end ? node_end : at;
        if (!message->line || (!gz_is_digit(*at) && *at != '-' && *at != '.')) {
            key[length++] = *at;
        }
    }
    return length;
}

static void pass_if_new(void *user, const graze_message *message) {
    gz_message_filter *filter = user;
    if (filter->errors_only && message->severity == GRAZE_WARNING) {
        return;
    }
    char key[KEY_SIZE];
    const size_t length = make_key(message, key);
    if (gz_name_map_get(&filter->seen, message->file, key, length)) {
        return;
    }
    /* Without memory to note it, the message may come again, which does no harm. */
    char *kept = gz_arena_text(&filter->arena, key, length);
    if (kept) {
        gz_name_map_put(&filter->seen, message->file, kept, length, kept);
    }
    filter->callback(filter->user, message);
}

void gz_start_filtering(gz_message_filter *filter, gz_report *report) {
    *filter =
        (gz_message_filter){.report = report, .callback = report->callback, .user = report->user};
    report->callback = report->callback ? pass_if_new : NULL;
    report->user = filter;
}

void gz_stop_filtering(gz_message_filter *filter) {
    filter->report->callback = filter->callback;
    filter->report->user = filter->user;
    gz_name_map_free(&filter->seen);
    gz_arena_free(&filter->arena);
}
