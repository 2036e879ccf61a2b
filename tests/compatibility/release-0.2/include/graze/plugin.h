/* What every plugin is made of: one exported symbol, and a descriptor for each component.
 *
 * Structs begin with their size and arrays come with their stride. The host reads a missing tail as
 * zero, so a plugin built against this header loads in every later release. */
#ifndef GRAZE_PLUGIN_H
#define GRAZE_PLUGIN_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#define GRAZE_EXPORT extern "C" __attribute__((visibility("default")))
#else
#define GRAZE_EXPORT __attribute__((visibility("default")))
#endif

#define GRAZE_PLUGIN_VERSION 1

typedef int32_t graze_status;
enum {
    GRAZE_OK = 0,
    GRAZE_BAD_INPUT = 1, /* A scene, a file or an argument is wrong. */
    GRAZE_OUT_OF_MEMORY = 2,
    GRAZE_IO_ERROR = 3,
    GRAZE_DIVERGED = 4, /* A position or velocity is no longer finite. */
    GRAZE_PLUGIN_FAILED = 5,
};

typedef uint32_t graze_severity;
enum {
    GRAZE_ERROR = 0,
    GRAZE_WARNING = 1,
    GRAZE_NOTE = 2,
};

/* Each level includes those before it. */
typedef uint32_t graze_simd;
enum {
    GRAZE_SIMD_SCALAR = 0,
    GRAZE_SIMD_AVX2 = 1,
    GRAZE_SIMD_AVX512 = 2, /* F, VL, DQ and BW. */
};

/* `worker` is below the host's `threads`, and no two tasks that run at once share it. */
typedef void graze_task(void *context, size_t task, uint32_t worker);

/* The host's services to one instance, valid from before `create` until `destroy` returns. */
typedef struct graze_host graze_host;
struct graze_host {
    uint32_t size;
    uint32_t threads;
    graze_simd simd; /* The widest level that the plugin may use. */
    /* Not zeroed, aligned to 64 bytes, and null only on failure. Any thread. */
    void *(*allocate)(const graze_host *host, size_t count, size_t size);
    void (*release)(const graze_host *host, void *memory);
    /* As `allocate`, but the host takes it back: a broad phase's when its pass ends, and any
     * other's when the function that asked for it is next called. Not from inside a task. */
    void *(*scratch)(const graze_host *host, size_t count, size_t size);
    /* Passes `text` to the user under the component's name. But for a broad phase, what follows a
     * line break is a hint, and an error fails the call. Not from inside a task. */
    void (*report)(const graze_host *host, graze_severity severity, const char *text);
    /* Runs tasks 0 to `count` - 1 in any order, and returns when all are done. */
    void (*parallel_for)(const graze_host *host, size_t count, graze_task *task, void *context);

    /* Release 0.1 ends here, so a broad phase that is to run there checks `size` first. */

    /* The same bits on every processor, which those of <math.h> are not. Any thread. */
    double (*sine)(double radians);
    double (*cosine)(double radians);
    double (*exponential)(double x);
    double (*logarithm)(double x);
    /* In `create`: whether the scene wrote an attribute under just this name or alias. Null for a
     * broad phase. */
    bool (*was_written)(const graze_host *host, const char *name);
};

static inline void *graze_scratch(const graze_host *host, size_t count, size_t size) {
    return host->scratch(host, count, size);
}

/* Reports an error as printf would write it, and gives GRAZE_BAD_INPUT to return. */
__attribute__((format(printf, 2, 3))) static inline graze_status
graze_refuse(const graze_host *host, const char *format, ...) {
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    __builtin_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    host->report(host, GRAZE_ERROR, text);
    return GRAZE_BAD_INPUT;
}

/* Lists count single numbers, whatever their width. They and texts belong to the host, and last as
 * long as the instance. */
typedef struct graze_reals {
    const double *values;
    size_t count;
} graze_reals;

typedef struct graze_indices {
    const uint32_t *values;
    size_t count;
} graze_indices;

/* An attribute's type, with the C type of its field. */
enum {
    GRAZE_IGNORED = 0, /* No field: accepted, and of no effect. */
    GRAZE_BOOL = 1,    /* bool */
    GRAZE_INT = 2,     /* int32_t[width] */
    GRAZE_REAL = 3,    /* double[width] */
    GRAZE_REALS = 4,   /* graze_reals, a multiple of `width` long */
    GRAZE_INDICES = 5, /* graze_indices, a multiple of `width` long */
    GRAZE_TEXT = 6,    /* const char *, null if unset */
    GRAZE_FILE = 7,    /* const char *: the path at which the file was found, null if unset */
    GRAZE_CHOICE = 8,  /* int32_t: the index of the word in `choices` */
    /* A controller's alone. const graze_state_view *: the state that "@path" names, or if unset the
     * nearest at or above its node. */
    GRAZE_STATE = 9,
};

/* An attribute's flags. */
enum {
    GRAZE_NOT_NEGATIVE = 1,
    GRAZE_POSITIVE = 2,
    GRAZE_NOT_ALL_ZERO = 4,
    /* It may be set between steps. Not for a broad phase, a shape or a GRAZE_STATE. */
    GRAZE_CHANGEABLE = 8,
};

/* The one source for parsing, validation, `graze describe`, the schema and the reference. */
typedef struct graze_attribute {
    const char *name;
    const char *aliases;  /* Separated by spaces. */
    const char *fallback; /* The default, as a scene would write it; null leaves the field zero. */
    const char *help;
    const char *unit;
    const char *choices; /* Separated by spaces. */
    size_t offset;       /* Of the field in the instance. */
    double min, max;     /* A closed range, if min < max. */
    uint32_t type;
    uint32_t width; /* Numbers to an item; 0 means 1. */
    uint32_t flags;
} graze_attribute;

/* The value of a struct with these fields, given by designator in any order, and the rest zero.
 * C++ takes designators only in order, so there up to 16 are assigned one by one. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are parts of a statement. */
#ifdef __cplusplus
#define GRAZE_FIELDS(type, ...)                                                                    \
    []() -> type {                                                                                 \
        type graze_made = {};                                                                      \
        return GRAZE_ASSIGN(graze_made, __VA_ARGS__, , , , , , , , , , , , , , , , ), graze_made;  \
    }()
#define GRAZE_ASSIGN(to, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, ...)                      \
    (void)(to a), (void)(to b), (void)(to c), (void)(to d), (void)(to e), (void)(to f),            \
        (void)(to g), (void)(to h), (void)(to i), (void)(to j), (void)(to k), (void)(to l),        \
        (void)(to m), (void)(to n), (void)(to o), (void)(to p)
#else
#define GRAZE_FIELDS(type, ...)                                                                    \
    { __VA_ARGS__ }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* A row of an attribute table. The help text comes next, then any other fields by designator. */
#define GRAZE_ATTRIBUTE(instance, field, name_, type_, fallback_, ...)                             \
    GRAZE_FIELDS(graze_attribute, .name = (name_), .type = (type_),                                \
                 .offset = offsetof(instance, field), .fallback = (fallback_),                     \
                 .help = __VA_ARGS__)

/* A row for attributes that are accepted and have no effect. `names` has spaces between them. */
#define GRAZE_IGNORE(names) GRAZE_FIELDS(graze_attribute, .name = "", .aliases = (names))

/* The fields of a graze_component that name its attribute table. */
#define GRAZE_ATTRIBUTES(table)                                                                    \
    .attributes = (table), .attribute_count = sizeof(table) / sizeof *(table),                     \
    .attribute_stride = sizeof *(table)

/* A component's part of a checkpoint. One sequence of calls serves to save and to restore. */
typedef struct graze_archive graze_archive;
struct graze_archive {
    uint32_t size;
    uint32_t restoring;
    /* Saves these bytes, or fills them in. They must hold no pointer. False if the checkpoint has
     * run out or memory has; the host then fails the call. */
    bool (*bytes)(graze_archive *archive, void *bytes, size_t size);
};

/* A component's flags. */
enum {
    /* It stands for a tag of SOFA's, so an unknown attribute is a warning and not an error. */
    GRAZE_SOFA_TAG = 1,
};

/* The host zeroes `instance_size` bytes, fills in the attributes and calls `create`. It calls
 * `destroy` even if that fails. Both may be null. Functions whose `self` is const may run on many
 * threads at once, and call only those services that allow any thread. The others have the
 * instance to themselves, but two instances may run at once. */
typedef struct graze_component {
    uint32_t size;
    const char *name;    /* The tag in a scene. */
    const char *aliases; /* Separated by spaces. */
    const char *summary;
    const graze_attribute *attributes;
    size_t attribute_count;
    size_t attribute_stride;
    size_t instance_size;
    graze_status (*create)(void *self, const graze_host *host);
    void (*destroy)(void *self);
    /* The table of functions with this id and version, or null. */
    const void *(*find_interface)(const char *id, uint32_t version);

    /* Release 0.1 ends here. */

    /* All that a controller carries from step to step. No other kind carries anything that changes
     * a result, but in a response's `memory`. May be null. */
    void (*archive)(void *self, graze_archive *archive);
    uint32_t flags;
} graze_component;

/* Defines the graze_component `symbol`. Its name, summary and other fields follow by designator. */
#define GRAZE_COMPONENT(symbol, instance, finder, ...)                                             \
    const graze_component symbol =                                                                 \
        GRAZE_FIELDS(graze_component, .size = sizeof(graze_component),                             \
                     .instance_size = sizeof(instance), .find_interface = (finder), __VA_ARGS__)

/* Defines `finder`, the find_interface of a component with one interface. Each header has its own
 * form, such as GRAZE_FORCE_FINDER(finder, .add_force = ...), which takes the interface's fields.
 */
#define GRAZE_FINDER(finder, type, id_, version_, ...)                                             \
    static const void *finder(const char *id, uint32_t version) {                                  \
        static const type table = GRAZE_FIELDS(type, .size = sizeof(type), __VA_ARGS__);           \
        return version == (version_) && strcmp(id, id_) == 0 ? &table : NULL;                      \
    }

typedef struct graze_plugin {
    uint32_t size;
    uint32_t version; /* GRAZE_PLUGIN_VERSION */
    const graze_component *const *components;
    size_t component_count;
} graze_plugin;

/* Writes the entry symbol, given the address of each component in the library. */
#define GRAZE_PLUGIN(...)                                                                          \
    static const graze_component *const graze_plugin_components[] = {__VA_ARGS__};                 \
    GRAZE_EXPORT const graze_plugin graze_plugin_entry = {                                         \
        sizeof(graze_plugin), GRAZE_PLUGIN_VERSION, graze_plugin_components,                       \
        sizeof graze_plugin_components / sizeof(const graze_component *)}

#ifdef __cplusplus
}
#endif
#endif
