#include "base/archive.h"

#include <string.h>

void gz_archive_require(gz_archive *archive, bool holds) {
    if (!holds && archive->status == GRAZE_OK) {
        archive->status = GRAZE_BAD_INPUT;
    }
}

void gz_archive_bytes(gz_archive *archive, void *bytes, size_t size) {
    if (archive->restoring) {
        gz_archive_require(archive, size <= (size_t)(archive->end - archive->unread));
    }
    if (archive->status != GRAZE_OK || size == 0) {
        return;
    }
    if (archive->restoring) {
        memcpy(bytes, archive->unread, size);
        archive->unread += size;
    } else if (gz_array_resize(&archive->saved, archive->saved.count + size)) {
        memcpy(archive->saved.items + archive->saved.count - size, bytes, size);
    } else {
        archive->status = GRAZE_OUT_OF_MEMORY;
    }
}

size_t gz_archive_count(gz_archive *archive, size_t count, size_t item_size) {
    uint64_t stored = count;
    gz_archive_field(archive, stored);
    if (!archive->restoring) {
        return count;
    }
    gz_archive_require(archive, stored <= (size_t)(archive->end - archive->unread) / item_size);
    return archive->status == GRAZE_OK ? stored : 0;
}
