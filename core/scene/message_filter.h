/* Keeps a fault inside a Repeat, or in a file included often, from being reported each time. */
#pragma once

#include "base/arena.h"
#include "base/name_map.h"
#include "base/report.h"

typedef struct gz_message_filter {
    gz_report *report;
    graze_message_callback *callback;
    void *user;
    gz_arena arena;
    gz_name_map seen;
    bool errors_only; /* For what has been read once before. */
} gz_message_filter;

/* Between these calls, the filter stands between `report` and its callback. */
void gz_start_filtering(gz_message_filter *filter, gz_report *report);
void gz_stop_filtering(gz_message_filter *filter);
