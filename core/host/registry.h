/* Every component by name. A bundled library is opened when one of its names is first asked for.
 * These may be called from any thread. */
#pragma once

#include "host/context.h"

/* A component's descriptor and attribute table, brought to this build's struct sizes. */
typedef struct gz_class {
    graze_component about;
    const char *library;    /* Its path. */
    const char *extensions; /* Of the files that it reads, such as ".obj"; or null. */
    bool bundled;
    const void *defaults; /* An instance that holds the default of every attribute. */
    /* For a guest: see adoption.h. Where its own instance starts, and its own `find_interface`. */
    size_t guest_offset;
    const void *(*guest_interface)(const char *id, uint32_t version);
} gz_class;

/* The interface that is a bundled class's `extensions`, in lower case and separated by spaces. */
#define GZ_EXTENSIONS_ID "graze.extensions"

/* The folder above lib/ and share/, wherever the build or the install now stands. */
const char *gz_install_prefix(void);

gz_registry *gz_registry_create(void);
void gz_registry_free(gz_registry *registry);

/* By name, alias or extension. Succeeds with a null `found` if there is no such component. */
graze_status gz_find_class(gz_registry *registry, gz_report *report, const char *name,
                           const gz_class **found);
/* As gz_find_class, but an unknown name is an error at `place`, with a suggestion. */
graze_status gz_require_class(gz_registry *registry, gz_report *report, gz_place place,
                              const char *name, const gz_class **found);

typedef GZ_ARRAY(const gz_class *) gz_classes;

/* Opens a user's library. `added`, if not null, gains its components. */
graze_status gz_load_library(gz_registry *registry, gz_report *report, gz_place place,
                             const char *path, gz_classes *added);
/* Opens every bundled library, and fills `all` in the order of the names. */
graze_status gz_all_classes(gz_registry *registry, gz_report *report, gz_classes *all);

static inline const void *gz_class_interface(const gz_class *class, const char *id,
                                             uint32_t version) {
    return class->about.find_interface ? class->about.find_interface(id, version) : NULL;
}
