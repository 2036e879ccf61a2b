/* Opening a plugin's shared library with libltdl, and reading its descriptors. */
#pragma once

#include "host/registry.h"

typedef struct gz_library {
    const char *path;
    const char *needs; /* For an optional one: what a build or a machine may lack. */
    bool bundled;
    void *handle; /* Null until opened. */
    gz_class *classes;
    size_t class_count;
} gz_library;

/* Does nothing if it is open, and leaves it closed if it fails. The classes are put in `arena`. */
graze_status gz_library_open(gz_library *library, gz_arena *arena, gz_report *report,
                             gz_place place);
void gz_library_close(gz_library *library);
