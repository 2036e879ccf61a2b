/* Saving and restoring through one function: each call writes a field, or reads it back. */
#pragma once

#include "base/array.h"
#include "base/status.h"

typedef struct gz_archive {
    bool restoring;
    graze_status status;      /* The first failure; later calls do nothing. */
    GZ_ARRAY(char) saved;     /* While saving. */
    const char *unread, *end; /* While restoring. */
} gz_archive;

/* The bytes must hold no pointer and no uninitialised padding. */
void gz_archive_bytes(gz_archive *archive, void *bytes, size_t size);
/* Returns the count saved, or on restoring 0 and a failure if that many items cannot follow. */
size_t gz_archive_count(gz_archive *archive, size_t count, size_t item_size);
/* Fails the archive as damaged unless `holds`: for restored indices and counts. */
void gz_archive_require(gz_archive *archive, bool holds);

#define gz_archive_field(archive, field) gz_archive_bytes(archive, &(field), sizeof(field))

/* A GZ_ARRAY with its count. */
#define gz_archive_array(archive, array)                                                           \
    do {                                                                                           \
        const size_t gz_items = gz_archive_count(archive, (array)->count, sizeof *(array)->items); \
        if (gz_array_resize(array, gz_items)) {                                                    \
            gz_archive_bytes(archive, (array)->items, gz_items * sizeof *(array)->items);          \
        } else {                                                                                   \
            (archive)->status = GRAZE_OUT_OF_MEMORY;                                               \
        }                                                                                          \
    } while (0)
