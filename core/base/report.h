/* Messages on their way to the caller's callback. Not for use inside a parallel task. */
#pragma once

#include "base/status.h"

#include <graze/graze.h>
#include <stdarg.h>

#define GZ_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

typedef struct gz_place {
    const char *file; /* Null if there is none. */
    uint64_t line;    /* 0 for the whole file. */
} gz_place;

#define GZ_NOWHERE ((gz_place){0})

typedef struct gz_report {
    graze_message_callback *callback;
    void *user;
    size_t errors, warnings;
} gz_report;

/* In every format, what follows GZ_HINT is the hint: "%s is missing" GZ_HINT "try %s". */
#define GZ_HINT "\v"

/* `subject`, if not null, opens the text. */
void gz_vreport(gz_report *report, graze_severity severity, gz_place place, const char *subject,
                const char *format, va_list arguments);
void gz_say(gz_report *report, graze_severity severity, gz_place place, const char *format, ...)
    GZ_PRINTF(4);

/* Has the value GRAZE_BAD_INPUT, to be returned. */
#define gz_error(report, place, ...)                                                               \
    __extension__({                                                                                \
        gz_say(report, GRAZE_ERROR, place, __VA_ARGS__);                                           \
        GRAZE_BAD_INPUT;                                                                           \
    })
#define gz_warning(report, place, ...) gz_say(report, GRAZE_WARNING, place, __VA_ARGS__)

/* For the top of a call: says so if `status` is that memory ran out, and returns `status`. */
graze_status gz_conclude(gz_report *report, gz_place place, graze_status status);
