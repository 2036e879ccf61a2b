/* From a file's bytes to UTF-8: the one decoder of scenes, meshes and every other text. */
#pragma once

#include "base/file.h"

typedef struct gz_text {
    const char *data; /* Without a byte-order mark, and followed by a zero byte. */
    size_t size;
    char *
        owned; /* Null if `data` points into the bytes. Give it to gz_free, also after a failure. */
} gz_text;

/* `bytes` are followed by a zero byte. A byte-order mark outranks `declared`, the name of an
 * encoding. If that is null too, the bytes pass as they are, so binary data may follow a header. */
graze_status gz_decode_text(gz_report *report, const char *file, const char *bytes, size_t size,
                            const char *declared, gz_text *text);
/* gz_read_file and gz_decode_text. */
graze_status gz_read_text(gz_report *report, gz_place asked_from, const char *path, gz_text *text);
/* The line, from 1, that holds text[offset]. Lines end in LF, CRLF or CR. */
uint64_t gz_line_at(const char *text, size_t offset);
