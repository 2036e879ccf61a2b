#include "base/report.h"

#include <stdio.h>
#include <string.h>

/* On the stack, so that running out of memory can be reported too. */
enum {
    LONGEST_MESSAGE = 2048
};

/* Quoted input must neither break the line nor drive a terminal. */
static void blank_control_characters(char *text) {
    for (; *text; text++) {
        if ((unsigned char)*text < ' ' || *text == 0x7f) {
            *text = ' ';
        }
    }
}

void gz_vreport(gz_report *report, graze_severity severity, gz_place place, const char *subject,
                const char *format, va_list arguments) {
    report->errors += severity == GRAZE_ERROR;
    report->warnings += severity == GRAZE_WARNING;
    if (!report->callback) {
        return;
    }
    char text[LONGEST_MESSAGE];
    const size_t start = subject ? (size_t)snprintf(text, sizeof text, "%.512s: ", subject) : 0;
    vsnprintf(text + start, sizeof text - start, format, arguments);
    char *hint = strstr(format, GZ_HINT) ? strrchr(text, GZ_HINT[0]) : NULL;
    if (hint) {
        *hint++ = '\0';
        blank_control_characters(hint);
    }
    blank_control_characters(text);
    const graze_message message = {sizeof message, severity, place.file,
                                   place.line,     text,     hint && *hint ? hint : NULL};
    report->callback(report->user, &message);
}

void gz_say(gz_report *report, graze_severity severity, gz_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    gz_vreport(report, severity, place, NULL, format, arguments);
    va_end(arguments);
}

graze_status gz_conclude(gz_report *report, gz_place place, graze_status status) {
    if (status == GRAZE_OUT_OF_MEMORY) {
        gz_say(report, GRAZE_ERROR, place, "out of memory");
    }
    return status;
}
