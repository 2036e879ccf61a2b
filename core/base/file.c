#include "base/file.h"

#include "base/inputs.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Sets `problem` when it returns GRAZE_BAD_INPUT. */
static graze_status read_all(int descriptor, gz_bytes *bytes, const char **problem) {
    struct stat facts;
    if (descriptor < 0 || fstat(descriptor, &facts) != 0) {
        *problem = strerror(errno);
        return GRAZE_BAD_INPUT;
    }
    if (!S_ISREG(facts.st_mode) || facts.st_size >= (off_t)1 << 31) {
        *problem = S_ISREG(facts.st_mode) ? "it is past the limit of 2 GiB for a file"
                                          : "it is not a regular file";
        return GRAZE_BAD_INPUT;
    }
    if (gz_is_changed_since_held(&facts.st_ctim)) {
        *problem = "it has changed since this command began";
        return GRAZE_BAD_INPUT;
    }
    const size_t size = (size_t)facts.st_size;
    GZ_NEED(bytes->data = gz_alloc(size + 1, 1));
    while (bytes->size < size) {
        const ssize_t got = read(descriptor, bytes->data + bytes->size, size - bytes->size);
        if (got == 0) {
            break;
        }
        if (got < 0 && errno != EINTR) {
            *problem = strerror(errno);
            return GRAZE_BAD_INPUT;
        }
        bytes->size += got < 0 ? 0 : (size_t)got;
    }
    return GRAZE_OK;
}

graze_status gz_read_file(gz_report *report, gz_place asked_from, const char *path,
                          gz_bytes *bytes) {
    *bytes = (gz_bytes){0};
    const gz_bytes *held = gz_reread_input(path);
    if (held) {
        GZ_NEED(bytes->data = gz_alloc(held->size + 1, 1));
        memcpy(bytes->data, held->data, bytes->size = held->size);
        return GRAZE_OK;
    }
    const char *problem = NULL;
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    graze_status status = read_all(descriptor, bytes, &problem);
    status = status == GRAZE_OK ? gz_note_input(path, *bytes) : status;
    if (descriptor >= 0) {
        close(descriptor);
    }
    if (status != GRAZE_OK) {
        gz_free(bytes->data);
        *bytes = (gz_bytes){0};
    }
    if (problem) {
        const gz_place place = asked_from.file ? asked_from : (gz_place){path, 0};
        return gz_error(report, place, "cannot read \"%s\": %s", path, problem);
    }
    return status;
}

bool gz_is_file(const char *path) {
    struct stat facts;
    const gz_input *input = gz_find_input(path);
    return (input && input->held.data) || (stat(path, &facts) == 0 && !S_ISDIR(facts.st_mode));
}

size_t gz_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}
