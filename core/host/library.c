#include "host/library.h"

#include "base/cpu.h"
#include "host/attribute.h"

#include <dlfcn.h>
#include <graze/controller.h>
#include <ltdl.h>
#include <pthread.h>
#include <string.h>

/* libltdl has global state and no locks. */
static pthread_mutex_t ltdl_lock = PTHREAD_MUTEX_INITIALIZER;

static graze_status open_handle(gz_library *library, gz_report *report, gz_place place) {
    /* libltdl binds lazily and calls every failure "file not found". Asking the dynamic linker
     * first gives the true cause, and finds a missing symbol now rather than in mid-step. */
    void *probe = dlopen(library->path, RTLD_NOW | RTLD_LOCAL);
    if (!probe) {
        const char *cause = dlerror();
        const bool foreign = strstr(cause, "ELF header") || strstr(cause, "too short");
        return gz_error(report, place, "cannot load the plugin: %s%s", cause,
                        foreign ? " (it is not a shared library)" : "");
    }
    pthread_mutex_lock(&ltdl_lock);
    if (lt_dlinit() == 0) {
        library->handle = lt_dlopen(library->path);
        if (!library->handle) {
            lt_dlexit();
        }
    }
    pthread_mutex_unlock(&ltdl_lock);
    dlclose(probe);
    return library->handle
               ? GRAZE_OK
               : gz_error(report, place, "libltdl cannot load the plugin \"%s\"", library->path);
}

void gz_library_close(gz_library *library) {
    if (library->handle) {
        pthread_mutex_lock(&ltdl_lock);
        lt_dlclose(library->handle);
        lt_dlexit();
        pthread_mutex_unlock(&ltdl_lock);
    }
    library->handle = NULL;
    library->class_count = 0;
}

/* The destination is zeroed, so a tail that an older plugin lacks reads as zero. */
static void copy_sized(void *ours, size_t our_size, const void *theirs, size_t their_size) {
    memcpy(ours, theirs, their_size < our_size ? their_size : our_size);
}

static graze_status read_attribute(gz_class *class, graze_attribute *row, void *defaults,
                                   gz_parsing *parsing) {
    if (row->type == GRAZE_STATE &&
        gz_class_interface(class, GRAZE_CONTROLLER_ID, GRAZE_CONTROLLER_VERSION)) {
        row->type = GZ_LINK;
        row->flags = GZ_TO_STATE;
    }
    const bool known =
        row->type <= GRAZE_CHOICE || row->type == GZ_LINK || row->type == GZ_UNSUPPORTED;
    const size_t size = gz_field_size(row), room = class->about.instance_size;
    if (!row->name || !known || (size && (row->offset > room || size > room - row->offset))) {
        strcpy(parsing->problem, "has no name, an unknown type, or a field outside the instance");
        return GRAZE_BAD_INPUT;
    }
    row->width = row->width ? row->width : 1;
    const bool parsed = row->fallback && size && row->type != GZ_LINK;
    return parsed ? gz_parse_attribute(row, row->fallback, defaults, parsing) : GRAZE_OK;
}

static graze_status read_class(gz_class *class, const graze_component *theirs, gz_arena *arena,
                               gz_report *report, gz_place place) {
    graze_component *about = &class->about;
    if (theirs) {
        copy_sized(about, sizeof *about, theirs, theirs->size);
    }
    if (!about->name || !*about->name || about->attribute_count > GZ_MOST_ATTRIBUTES ||
        (about->attribute_count && !about->attributes)) {
        return gz_error(report, place,
                        "a component of \"%s\" has no size, no name, or over %d attributes",
                        class->library, GZ_MOST_ATTRIBUTES);
    }
    graze_attribute *table = GZ_NEW(arena, graze_attribute, about->attribute_count);
    void *defaults = gz_arena_alloc(arena, 1, about->instance_size);
    GZ_NEED(table && defaults);
    for (size_t i = 0; i < about->attribute_count; i++) {
        const char *row = (const char *)about->attributes + i * about->attribute_stride;
        copy_sized(&table[i], sizeof table[i], row, about->attribute_stride);
        gz_parsing parsing = {.arena = arena};
        const graze_status status = read_attribute(class, &table[i], defaults, &parsing);
        if (status == GRAZE_BAD_INPUT) {
            return gz_error(report, place, "in \"%s\", attribute %zu (%s) of %s %s", class->library,
                            i, table[i].name ? table[i].name : "", about->name, parsing.problem);
        }
        GZ_TRY(status);
    }
    about->summary = about->summary ? about->summary : "";
    about->attributes = table;
    about->attribute_stride = sizeof *table;
    class->defaults = defaults;
    class->extensions = gz_class_interface(class, GZ_EXTENSIONS_ID, GZ_INTERNAL_VERSION);
    return GRAZE_OK;
}

static graze_status read_entry(gz_library *library, gz_arena *arena, gz_report *report,
                               gz_place place) {
    pthread_mutex_lock(&ltdl_lock);
    const graze_plugin *theirs = lt_dlsym(library->handle, "graze_plugin_entry");
    pthread_mutex_unlock(&ltdl_lock);
    if (!theirs) {
        return gz_error(
            report, place,
            "\"%s\" is no Graze plugin: the symbol graze_plugin_entry is missing" GZ_HINT
            "GRAZE_BROAD_PHASE_PLUGIN or GRAZE_PLUGIN defines it",
            library->path);
    }
    graze_plugin entry = {0};
    copy_sized(&entry, sizeof entry, theirs, theirs->size);
    if (entry.version > GRAZE_PLUGIN_VERSION) {
        return gz_error(report, place,
                        "\"%s\" needs version %u of the plugin interface, which is newer than this "
                        "Graze's version %d" GZ_HINT "rebuild the plugin, or upgrade Graze",
                        library->path, entry.version, GRAZE_PLUGIN_VERSION);
    }
    if (!entry.version || !entry.components || !entry.component_count) {
        return gz_error(report, place, "the entry of \"%s\" has no version or no components",
                        library->path);
    }
    GZ_NEED(library->classes = GZ_NEW(arena, gz_class, entry.component_count));
    for (size_t i = 0; i < entry.component_count; i++) {
        library->classes[i] = (gz_class){.library = library->path, .bundled = library->bundled};
        GZ_TRY(read_class(&library->classes[i], entry.components[i], arena, report, place));
    }
    library->class_count = entry.component_count;
    return GRAZE_OK;
}

graze_status gz_library_open(gz_library *library, gz_arena *arena, gz_report *report,
                             gz_place place) {
    if (library->handle) {
        return GRAZE_OK;
    }
    /* Loading a library built with -ffast-math turns on flush-to-zero. */
    const uint64_t mode = gz_enter_float_mode();
    graze_status status = open_handle(library, report, place);
    gz_enter_float_mode();
    if (status == GRAZE_OK) {
        status = read_entry(library, arena, report, place);
    }
    if (status != GRAZE_OK) {
        gz_library_close(library);
    }
    gz_restore_float_mode(mode);
    return status;
}
