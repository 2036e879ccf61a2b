/* Reading a whole input file. */
#pragma once

#include "base/report.h"

typedef struct gz_bytes {
    char *data; /* Followed by a zero byte. Release with gz_free. */
    size_t size;
} gz_bytes;

/* Refuses what is no regular file, or is 2 GiB or more. An error is placed at `asked_from`, or at
 * the file itself if that is nowhere. */
graze_status gz_read_file(gz_report *report, gz_place asked_from, const char *path,
                          gz_bytes *bytes);
bool gz_is_file(const char *path);
/* The length of the folder part of `path`, with its last slash. */
size_t gz_folder_length(const char *path);
