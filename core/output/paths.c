#include "output/paths.h"

#include "base/inputs.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PART_PATTERN ".graze-+([0-9])-+([0-9]).part"
#define STAGING_PATTERN ".graze-frames-??????"
#define FRAME_PATTERN "[0-9][0-9][0-9][0-9][0-9]+([0-9]).vtu"

enum {
    MOST_LINKS = 40 /* That Linux follows. */
};

static bool matches(const char *pattern, const char *name) {
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

static const char *folder_of(const char *path, char folder[PATH_MAX]) {
    snprintf(folder, PATH_MAX, "%.*s.", (int)gz_folder_length(path), path);
    return folder;
}

/* The one spelling of where a write to `path` goes. Unlike realpath, the file need not exist. */
static void resolve(const char *path, char resolved[PATH_MAX]) {
    char at[PATH_MAX], target[PATH_MAX], folder[PATH_MAX];
    snprintf(at, sizeof at, "%s", path);
    ssize_t length;
    for (int i = 0; i < MOST_LINKS && (length = readlink(at, target, sizeof target)) > 0; i++) {
        const size_t kept = *target == '/' ? 0 : gz_folder_length(at);
        snprintf(at + kept, sizeof at - kept, "%.*s", (int)length, target);
    }
    if (realpath(at, resolved)) {
        return;
    }
    const bool found = realpath(folder_of(at, folder), resolved);
    const size_t used = found ? strlen(resolved) : 0;
    if (snprintf(resolved + used, PATH_MAX - used, "%s%s", found ? "/" : "",
                 at + (found ? gz_folder_length(at) : 0)) < 0) {
        resolved[0] = '\0';
    }
}

static bool have_one_name(const char *first, const char *second) {
    char a[PATH_MAX], b[PATH_MAX];
    resolve(first, a);
    resolve(second, b);
    return strcmp(a, b) == 0;
}

bool gz_is_same_file(const char *first, const char *second) {
    struct stat a, b;
    const bool has_first = stat(first, &a) == 0, has_second = stat(second, &b) == 0;
    if (!has_first || !has_second) {
        return has_first == has_second && have_one_name(first, second);
    }
    return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool gz_is_in_series(const char *pvd, const char *path) {
    char frames[PATH_MAX], resolved[PATH_MAX], folder[PATH_MAX];
    snprintf(frames, sizeof frames, "%.*s_frames", (int)(strrchr(pvd, '.') - pvd), pvd);
    resolve(path, resolved);
    return have_one_name(frames, path) ||
           (matches(FRAME_PATTERN, resolved + gz_folder_length(resolved)) &&
            have_one_name(frames, folder_of(resolved, folder)));
}

static int is_this_library(struct dl_phdr_info *library, size_t size, void *path) {
    (void)size;
    return *library->dlpi_name && gz_is_same_file(library->dlpi_name, path);
}

graze_status gz_spare_inputs(gz_report *report, const char *path) {
    const gz_place place = {path, 0};
    if (!gz_is_file(path)) {
        return GRAZE_OK;
    }
    const gz_input *input;
    for (size_t i = 0; (input = gz_input_at(i)); i++) {
        if (gz_is_same_file(path, input->path)) {
            return gz_error(report, place, "this output would overwrite the input \"%s\"",
                            input->path);
        }
    }
    return dl_iterate_phdr(is_this_library, (void *)path)
               ? gz_error(report, place, "this output would overwrite a library that is in use")
               : GRAZE_OK;
}

/* Where the file system has no locks, nobody can clear it either. */
bool gz_lock_temporary(int descriptor) {
    struct stat facts;
    return flock(descriptor, LOCK_EX) != 0 || fstat(descriptor, &facts) != 0 || facts.st_nlink > 0;
}

static void empty_staging(int descriptor) {
    const int copy = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    DIR *folder = copy >= 0 ? fdopendir(copy) : NULL;
    if (!folder) {
        if (copy >= 0) {
            close(copy);
        }
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (matches(FRAME_PATTERN, entry->d_name) || matches(PART_PATTERN, entry->d_name)) {
            unlinkat(descriptor, entry->d_name, 0);
        }
    }
    closedir(folder);
}

static void clear_if_abandoned(int folder, const char *name, bool staging) {
    const int access = staging ? O_RDONLY | O_DIRECTORY : O_WRONLY | O_NONBLOCK;
    const int descriptor = openat(folder, name, access | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0) {
        return;
    }
    struct stat opened, named;
    /* Its writer may have renamed it meanwhile, and begun another of the same name. */
    if (flock(descriptor, LOCK_EX | LOCK_NB) == 0 && fstat(descriptor, &opened) == 0 &&
        fstatat(folder, name, &named, 0) == 0 && opened.st_ino == named.st_ino) {
        if (staging) {
            empty_staging(descriptor);
        }
        unlinkat(folder, name, staging ? AT_REMOVEDIR : 0);
    }
    close(descriptor);
}

void gz_clear_leftovers(const char *path) {
    char resolved[PATH_MAX], name[PATH_MAX];
    resolve(path, resolved);
    DIR *folder = opendir(folder_of(resolved, name));
    if (!folder) {
        return;
    }
    const int descriptor = dirfd(folder);
    for (const struct dirent *entry; descriptor >= 0 && (entry = readdir(folder));) {
        const bool staging = matches(STAGING_PATTERN, entry->d_name);
        if (staging || matches(PART_PATTERN, entry->d_name)) {
            clear_if_abandoned(descriptor, entry->d_name, staging);
        }
    }
    closedir(folder);
}
