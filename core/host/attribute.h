/* From an attribute's text to its field, by the component's table. */
#pragma once

#include "base/arena.h"
#include "base/report.h"

/* Types that only bundled components have. */
enum {
    GZ_LINK = 64, /* gz_component *: "@path" names a component, or a node's; see `roles`. */
    GZ_UNSUPPORTED =
        65, /* No field: changes the physics, so any value but the default is an error. */
};

/* Flags that only bundled components have. */
enum {
    GZ_OUTPUT = 1 << 8,         /* Filled by `build`, for links from other components. */
    GZ_NOT_BY_SRC = 1 << 9,     /* `src` does not link it. */
    GZ_AS_FLOAT = 1 << 10,      /* Rounded to single precision, as SOFA reads its shorthands. */
    GZ_OPTIONAL_FILE = 1 << 11, /* A GRAZE_FILE that need not exist: null then. */
    GZ_AS_WRITTEN = 1 << 12,    /* A text that is no link even if it starts with @. */
    /* Newer than the first release, so a near miss of its name stays a warning. */
    GZ_ADDED_LATER = 1 << 13,
    GZ_READ_ONCE = 1 << 15, /* As in SOFA, a link gives it its first value, and no later one. */
    GZ_IN_STATE = 1 << 14,  /* A position or velocity: checkpoints need no record of its change. */
    GZ_TO_STATE = 1 << 20,  /* A GZ_LINK that a guest declared as a GRAZE_STATE. */
};
/* In the flags of a GZ_LINK: the role that its target must have. */
#define GZ_LINK_TO(role) ((uint32_t)(role) << 24)

/* Rows for attributes without a field. `names` may list several. */
#define GZ_INERT(names)                                                                            \
    { .name = "", .aliases = (names), .type = GRAZE_IGNORED }
#define GZ_LACKING(name_, fallback_)                                                               \
    { .name = (name_), .fallback = (fallback_), .type = GZ_UNSUPPORTED }

enum {
    GZ_PROBLEM_SIZE = 256,
    GZ_MOST_ATTRIBUTES = 128
};

typedef struct gz_parsing {
    gz_arena *arena;               /* Takes lists and texts. */
    char problem[GZ_PROBLEM_SIZE]; /* What is wrong, to follow the attribute's name. */
    bool surplus;                  /* There were more numbers than the field takes. */
    bool dropped; /* And so none was taken, which is what SOFA does with its shorthands. */
} gz_parsing;

/* The row with this name or alias, or null. */
const graze_attribute *gz_find_attribute(const graze_component *about, const char *name);
size_t gz_field_size(const graze_attribute *attribute);
/* Reports nothing: GRAZE_BAD_INPUT comes with a `problem`. A file's path is stored as written. */
graze_status gz_parse_attribute(const graze_attribute *attribute, const char *text, void *instance,
                                gz_parsing *parsing);
/* Takes the value of another instance's attribute, converting where that loses nothing. */
graze_status gz_copy_attribute(const graze_attribute *attribute, void *instance,
                               const graze_attribute *source, const void *source_instance,
                               gz_parsing *parsing);
/* Points a list or a text at a copy in this arena. */
graze_status gz_own_value(const graze_attribute *attribute, void *instance, gz_arena *arena);
/* Such as "number", "3 numbers" or "list of indices". Returns `text`. */
const char *gz_describe_type(const graze_attribute *attribute, char text[GZ_PROBLEM_SIZE]);
