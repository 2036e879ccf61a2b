/* Output files, written under a temporary name and then renamed. */
#include "output/output.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/number.h"

#include <errno.h>
#include <fcntl.h>
#include <libxml/xmlstring.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TEMPORARY_NAME_SIZE = 64,
    NEW_FILE_MODE = 0666,
    PERMISSIONS = 0777
};

void gz_output_fail(gz_output *output, int error) {
    if (!output->error) {
        output->error = error ? error : EIO;
    }
}

/* A path such as /dev/stdout may lead to a plain file, which must not be replaced. */
static int standard_descriptor_of(const struct stat *file) {
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++) {
        struct stat stream;
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == file->st_dev &&
            stream.st_ino == file->st_ino) {
            return descriptor;
        }
    }
    return -1;
}

/* Beside the target, as a rename cannot cross file systems. */
static int create_temporary(gz_output *output, const char *target) {
    const size_t folder = gz_folder_length(target);
    char *name = gz_alloc(folder + TEMPORARY_NAME_SIZE, 1);
    output->target = gz_copy_text(target);
    if (!name || !output->target) {
        gz_free(name);
        errno = ENOMEM;
        return -1;
    }
    memcpy(name, target, folder);
    int descriptor = -1;
    unsigned attempt = 0;
    do {
        snprintf(name + folder, TEMPORARY_NAME_SIZE, GZ_PART_NAME, getpid(), attempt++);
        descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, NEW_FILE_MODE);
        if (descriptor >= 0 && !gz_lock_temporary(descriptor)) {
            close(descriptor);
            descriptor = -1;
            errno = EEXIST;
        }
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0) {
        gz_output_fail(output, errno);
        gz_free(name);
        return -1;
    }
    output->temporary = name;
    return descriptor;
}

/* Keeps the earlier file's permissions, and any symbolic link to it. */
static int create_replacement(gz_output *output, const struct stat *earlier) {
    char target[PATH_MAX];
    if (access(output->path, W_OK) != 0 || !realpath(output->path, target)) {
        return -1;
    }
    const int descriptor = create_temporary(output, target);
    if (descriptor >= 0) {
        fchmod(descriptor, earlier->st_mode & PERMISSIONS);
    }
    return descriptor;
}

static int open_descriptor(gz_output *output) {
    struct stat facts;
    if (lstat(output->path, &facts) != 0) {
        return errno == ENOENT && *output->path ? create_temporary(output, output->path) : -1;
    }
    if (stat(output->path, &facts) == 0) {
        const int standard = standard_descriptor_of(&facts);
        if (standard >= 0) {
            return fcntl(standard, F_DUPFD_CLOEXEC, 0);
        }
        if (S_ISREG(facts.st_mode)) {
            return create_replacement(output, &facts);
        }
    }
    return open(output->path, O_WRONLY | O_CREAT | O_CLOEXEC, NEW_FILE_MODE);
}

graze_status gz_output_open(gz_output *output, gz_report *report, const char *path) {
    *output = (gz_output){.report = report, .path = gz_copy_text(path)};
    GZ_NEED(output->path);
    GZ_TRY(gz_spare_inputs(report, path));
    const int descriptor = open_descriptor(output);
    if (descriptor < 0) {
        gz_output_fail(output, errno);
    } else if (!(output->stream = fdopen(descriptor, "wb"))) {
        gz_output_fail(output, errno);
        close(descriptor);
    }
    return gz_output_status(output);
}

graze_status gz_output_probe(gz_report *report, const char *path) {
    struct stat facts;
    if (stat(path, &facts) == 0 && S_ISFIFO(facts.st_mode)) {
        return GRAZE_OK; /* Closing it would end its reader. */
    }
    gz_clear_leftovers(path);
    gz_output output;
    const graze_status status = gz_output_open(&output, report, path);
    gz_output_close(&output, GRAZE_IO_ERROR);
    return status;
}

gz_output gz_standard_output(gz_report *report) {
    return (gz_output){.report = report, .stream = stdout};
}

void gz_output_bytes(gz_output *output, const void *bytes, size_t size) {
    if (!output->error && size > 0 && fwrite_unlocked(bytes, 1, size, output->stream) != size) {
        gz_output_fail(output, errno);
    }
}

void gz_output_text(gz_output *output, const char *text) {
    gz_output_bytes(output, text, text ? strlen(text) : 0);
}

void gz_output_xml(gz_output *output, const char *text) {
    const bool is_utf8 = xmlCheckUTF8((const xmlChar *)text);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (strchr("<>&\"\t\n\r", *c)) {
            gz_output_format(output, "&#%d;", *c);
        } else {
            gz_output_format(output, "%c", *c >= ' ' && (is_utf8 || *c < 0x80) ? *c : '?');
        }
    }
}

void gz_output_format(gz_output *output, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!output->error && vfprintf(output->stream, format, arguments) < 0) {
        gz_output_fail(output, errno);
    }
    va_end(arguments);
}

void gz_output_real(gz_output *output, double value) {
    char text[GZ_REAL_TEXT_SIZE];
    gz_output_text(output, gz_format_real(value, text));
}

graze_status gz_output_status(gz_output *output) {
    if (!output->error) {
        return GRAZE_OK;
    }
    GZ_NEED(output->error != ENOMEM);
    if (!output->reported) {
        output->reported = true;
        gz_say(output->report, GRAZE_ERROR, (gz_place){output->path, 0}, "cannot write %s: %s",
               output->path ? "this file" : "the standard output", strerror(output->error));
    }
    return GRAZE_IO_ERROR;
}

graze_status gz_output_flush(gz_output *output) {
    if (output->stream && (fflush(output->stream) != 0 || ferror(output->stream))) {
        gz_output_fail(output, errno);
    }
    return gz_output_status(output);
}

graze_status gz_output_sync(gz_output *output) {
    GZ_TRY(gz_output_flush(output));
    if (output->temporary && fsync(fileno(output->stream)) != 0) {
        gz_output_fail(output, errno);
    }
    return gz_output_status(output);
}

graze_status gz_output_close(gz_output *output, graze_status status) {
    if (status == GRAZE_OK) {
        status = gz_output_flush(output);
    }
    /* Keeps the lock until the file has its name. */
    const int lock = output->temporary && output->stream
                         ? fcntl(fileno(output->stream), F_DUPFD_CLOEXEC, 0)
                         : -1;
    if (output->path && output->stream && fclose(output->stream) != 0) {
        gz_output_fail(output, errno);
    }
    if (output->temporary) {
        const bool complete = status == GRAZE_OK && !output->error;
        if (!complete || rename(output->temporary, output->target) != 0) {
            gz_output_fail(output, errno);
            unlink(output->temporary);
        }
    }
    if (lock >= 0) {
        close(lock);
    }
    if (status == GRAZE_OK) {
        status = gz_output_status(output);
    }
    gz_free(output->path);
    gz_free(output->target);
    gz_free(output->temporary);
    *output = (gz_output){0};
    return status;
}
