#include "host/registry.h"

#include "base/file.h"
#include "base/name_map.h"
#include "base/words.h"
#include "host/adoption.h"
#include "host/library.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct gz_registry {
    pthread_mutex_t lock;
    gz_arena arena;
    /* Each line is a bundled library's file name, +NEEDS if it is optional, and its names. */
    gz_bytes manifest;
    gz_name_map library_by_name;
    GZ_ARRAY(gz_library *) libraries;
};

static char install_prefix[PATH_MAX];

static void find_install_prefix(void) {
    Dl_info core;
    if (dladdr(install_prefix, &core) && realpath(core.dli_fname, install_prefix)) {
        /* PREFIX/lib/graze/libgraze-core.so */
        for (int part = 0; part < 3 && strchr(install_prefix, '/'); part++) {
            *strrchr(install_prefix, '/') = '\0';
        }
    }
}

const char *gz_install_prefix(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_install_prefix);
    return install_prefix;
}

gz_registry *gz_registry_create(void) {
    gz_registry *registry = gz_alloc(1, sizeof *registry);
    if (registry) {
        pthread_mutex_init(&registry->lock, NULL);
        gz_install_prefix(); /* Now, before the caller can change the working folder. */
    }
    return registry;
}

void gz_registry_free(gz_registry *registry) {
    if (!registry) {
        return;
    }
    for (size_t i = 0; i < registry->libraries.count; i++) {
        gz_library_close(registry->libraries.items[i]);
    }
    gz_array_free(&registry->libraries);
    gz_name_map_free(&registry->library_by_name);
    gz_free(registry->manifest.data);
    gz_arena_free(&registry->arena);
    pthread_mutex_destroy(&registry->lock);
    gz_free(registry);
}

static gz_library *add_library(gz_registry *registry, const char *path, bool bundled) {
    gz_library *library = GZ_NEW(&registry->arena, gz_library, 1);
    if (!path || !library || !gz_array_push(&registry->libraries, library)) {
        return NULL;
    }
    *library = (gz_library){.path = path, .bundled = bundled};
    return library;
}

static gz_library *library_with(const gz_registry *registry, gz_word name) {
    return gz_name_map_get(&registry->library_by_name, NULL, name.text, name.length);
}

/* A user's component hides a bundled one, so that a name added later breaks no plugin. */
static graze_status claim_names(gz_registry *registry, gz_library *library, const char *names,
                                gz_report *report, gz_place place) {
    for (gz_word name; gz_next_word(&names, &name);) {
        const gz_library *holder = library_with(registry, name);
        if (holder && !holder->bundled && !library->bundled && holder != library) {
            return gz_error(report, place, "both \"%s\" and \"%s\" have a component named %.*s",
                            holder->path, library->path, (int)name.length, name.text);
        }
        if (!holder || holder->bundled) {
            GZ_NEED(
                gz_name_map_put(&registry->library_by_name, NULL, name.text, name.length, library));
        }
    }
    return GRAZE_OK;
}

static graze_status list_bundled(gz_registry *registry, gz_report *report, const char *lines) {
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        const char *names = gz_arena_text(&registry->arena, lines, (size_t)(end - lines));
        gz_word file;
        GZ_NEED(names);
        if (gz_next_word(&names, &file)) {
            const char *path = gz_arena_format(&registry->arena, "%s/lib/graze/plugins/%.*s",
                                               gz_install_prefix(), (int)file.length, file.text);
            gz_library *library = add_library(registry, path, true);
            GZ_NEED(library);
            gz_word needs;
            if (gz_starts_with(names, " +") && gz_next_word(&names, &needs)) {
                library->needs = gz_arena_text(&registry->arena, needs.text + 1, needs.length - 1);
                GZ_NEED(library->needs);
            }
            GZ_TRY(claim_names(registry, library, names, report, GZ_NOWHERE));
        }
    }
    return GRAZE_OK;
}

static graze_status read_manifest(gz_registry *registry, gz_report *report) {
    if (registry->manifest.data) {
        return GRAZE_OK;
    }
    const char *path =
        gz_arena_format(&registry->arena, "%s/lib/graze/manifest", gz_install_prefix());
    GZ_NEED(path);
    gz_bytes manifest;
    GZ_TRY(gz_read_file(report, GZ_NOWHERE, path, &manifest));
    const graze_status status = list_bundled(registry, report, manifest.data);
    if (status == GRAZE_OK) {
        registry->manifest = manifest;
    } else {
        gz_free(manifest.data);
    }
    return status;
}

/* An optional library that cannot be opened has no classes, and is no error until it is used. */
static graze_status open_library(gz_registry *registry, gz_report *report, gz_library *library) {
    gz_report unheard = {0};
    const graze_status status =
        gz_library_open(library, &registry->arena, library->needs ? &unheard : report, GZ_NOWHERE);
    return library->needs && status != GRAZE_OUT_OF_MEMORY ? GRAZE_OK : status;
}

static graze_status find_as_written(gz_registry *registry, gz_report *report, const char *name,
                                    gz_class **found) {
    GZ_TRY(read_manifest(registry, report));
    gz_library *library = library_with(registry, (gz_word){name, strlen(name)});
    if (!library) {
        return GRAZE_OK;
    }
    GZ_TRY(open_library(registry, report, library));
    for (size_t i = 0; i < library->class_count && !*found; i++) {
        const graze_component *about = &library->classes[i].about;
        if (strcmp(about->name, name) == 0 || gz_word_index(about->aliases, name) >= 0 ||
            gz_word_index(library->classes[i].extensions, name) >= 0) {
            *found = &library->classes[i];
        }
    }
    return GRAZE_OK;
}

/* Gives a guest its adapter, once. */
static graze_status adopt(gz_registry *registry, gz_report *report, gz_class *class) {
    const char *name = gz_adapter_for(class);
    gz_class *adapter = NULL;
    GZ_TRY(name ? find_as_written(registry, report, name, &adapter) : GRAZE_OK);
    return adapter ? gz_adopt(class, adapter, &registry->arena, report) : GRAZE_OK;
}

static graze_status find_class(gz_registry *registry, gz_report *report, const char *name,
                               const gz_class **found) {
    gz_class *class = NULL;
    GZ_TRY(gz_is_adapter_name(name) ? GRAZE_OK : find_as_written(registry, report, name, &class));
    GZ_TRY(class ? adopt(registry, report, class) : GRAZE_OK);
    *found = class;
    return GRAZE_OK;
}

graze_status gz_find_class(gz_registry *registry, gz_report *report, const char *name,
                           const gz_class **found) {
    *found = NULL;
    pthread_mutex_lock(&registry->lock);
    const graze_status status = find_class(registry, report, name, found);
    pthread_mutex_unlock(&registry->lock);
    return status;
}

graze_status gz_require_class(gz_registry *registry, gz_report *report, gz_place place,
                              const char *name, const gz_class **found) {
    GZ_TRY(gz_find_class(registry, report, name, found));
    if (*found) {
        return GRAZE_OK;
    }
    gz_suggestion suggestion = {.wanted = name};
    pthread_mutex_lock(&registry->lock);
    const gz_library *closed = library_with(registry, (gz_word){name, strlen(name)});
    gz_suggest(&suggestion, registry->manifest.data);
    for (size_t i = 0; i < registry->libraries.count; i++) {
        const gz_library *library = registry->libraries.items[i];
        for (size_t k = 0; k < library->class_count; k++) {
            gz_suggest(&suggestion, library->classes[k].about.name);
        }
    }
    pthread_mutex_unlock(&registry->lock);
    if (closed && closed->needs) {
        return gz_error(report, place,
                        "%s needs %s, which is not installed, or was not when Graze was built",
                        name, closed->needs);
    }
    char hint[GZ_HINT_SIZE];
    return gz_error(report, place, "unknown component \"%s\"" GZ_HINT "%s", name,
                    suggestion.best[0] ? gz_suggestion_hint(&suggestion, hint)
                                       : "`graze list` shows the components that there are");
}

static graze_status load_library(gz_registry *registry, gz_report *report, gz_place place,
                                 const char *path, gz_classes *added) {
    gz_library *library = NULL;
    for (size_t i = 0; i < registry->libraries.count; i++) {
        gz_library *known = registry->libraries.items[i];
        library = !known->bundled && strcmp(known->path, path) == 0 ? known : library;
    }
    if (!library) {
        const char *kept = gz_arena_text(&registry->arena, path, strlen(path));
        GZ_NEED(library = add_library(registry, kept, false));
    }
    GZ_TRY(gz_library_open(library, &registry->arena, report, place));
    for (size_t i = 0; i < library->class_count; i++) {
        const gz_class *class = &library->classes[i];
        GZ_TRY(claim_names(registry, library, class->about.name, report, place));
        GZ_TRY(claim_names(registry, library, class->about.aliases, report, place));
        GZ_NEED(!added || gz_array_push(added, class));
    }
    return GRAZE_OK;
}

graze_status gz_load_library(gz_registry *registry, gz_report *report, gz_place place,
                             const char *path, gz_classes *added) {
    char whole_path[PATH_MAX];
    if (!realpath(path, whole_path)) {
        return gz_error(report, place, "cannot load the plugin \"%s\": %s", path, strerror(errno));
    }
    pthread_mutex_lock(&registry->lock);
    const graze_status status = load_library(registry, report, place, whole_path, added);
    pthread_mutex_unlock(&registry->lock);
    return status;
}

static graze_status all_classes(gz_registry *registry, gz_report *report, gz_classes *all) {
    GZ_TRY(read_manifest(registry, report));
    for (size_t i = 0; i < registry->libraries.count; i++) {
        gz_library *library = registry->libraries.items[i];
        if (library->bundled) {
            GZ_TRY(open_library(registry, report, library));
        }
        for (size_t k = 0; k < library->class_count; k++) {
            const char *name = library->classes[k].about.name;
            if (library_with(registry, (gz_word){name, strlen(name)}) == library &&
                !gz_is_adapter_name(name)) {
                GZ_TRY(adopt(registry, report, &library->classes[k]));
                GZ_NEED(gz_array_push(all, &library->classes[k]));
            }
        }
    }
    return GRAZE_OK;
}

static int by_name(const void *a, const void *b) {
    const gz_class *const *first = a, *const *second = b;
    return strcmp((*first)->about.name, (*second)->about.name);
}

graze_status gz_all_classes(gz_registry *registry, gz_report *report, gz_classes *all) {
    pthread_mutex_lock(&registry->lock);
    const graze_status status = all_classes(registry, report, all);
    pthread_mutex_unlock(&registry->lock);
    if (all->count) {
        qsort((void *)all->items, all->count, sizeof *all->items, by_name);
    }
    return status;
}
