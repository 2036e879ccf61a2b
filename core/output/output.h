/* A file being written. It takes its name only when complete, so a failure leaves an earlier file
 * whole. Devices and pipes are written directly. */
#pragma once

#include "output/paths.h"

#include <stdio.h>

/* Writes do nothing after a failure, which the next call that returns a status reports. */
typedef struct gz_output {
    gz_report *report;
    FILE *stream;
    char *path;               /* As given, for messages. Null for a borrowed stream. */
    char *target, *temporary; /* Null if it is written directly. */
    int error;                /* The first errno. */
    bool reported;
} gz_output;

/* Refuses to replace an input. End with gz_output_close, even if this fails. */
graze_status gz_output_open(gz_output *output, gz_report *report, const char *path);
/* Refuses a path that cannot be written, and leaves no trace, even of killed runs. */
graze_status gz_output_probe(gz_report *report, const char *path);
/* The standard output, which closing leaves open. */
gz_output gz_standard_output(gz_report *report);

void gz_output_bytes(gz_output *output, const void *bytes, size_t size);
/* Null is empty. */
void gz_output_text(gz_output *output, const char *text);
/* Escaped for XML content or a quoted attribute. What XML cannot hold becomes "?". */
void gz_output_xml(gz_output *output, const char *text);
/* Not for reals in a data file, as it follows the locale. */
void gz_output_format(gz_output *output, const char *format, ...) GZ_PRINTF(2);
/* The shortest usual text that reads back as the same double. */
void gz_output_real(gz_output *output, double value);
void gz_output_fail(gz_output *output, int error);

/* GRAZE_IO_ERROR or GRAZE_OUT_OF_MEMORY if a write has failed so far. */
graze_status gz_output_status(gz_output *output);
/* Writes out what is buffered. Flush every file of a set before closing any, so that a full disk
 * replaces none of them. */
graze_status gz_output_flush(gz_output *output);
/* Flushes, and waits until a file is on the disk. */
graze_status gz_output_sync(gz_output *output);
/* Gives the file its name if `status` is GRAZE_OK, and else drops it. Returns the first failure.
 * Harmless on a zeroed or closed output. */
graze_status gz_output_close(gz_output *output, graze_status status);
