/* A component's attribute table, for people and for programs. */
#pragma once

#include "host/registry.h"

#include <jansson.h>

/* A component, or one of the loader's own tags; else an error with a suggestion. */
graze_status gz_require_tag(gz_registry *registry, gz_report *report, const char *name,
                            const gz_class **found);

/* To the standard output. */
void gz_print_class(const gz_class *class);
/* Calls `heading` for each kind that has classes, and then `entry` for each of those. */
void gz_print_by_kind(const gz_classes *classes, void (*heading)(const char *kind),
                      void (*entry)(const gz_class *class));
/* Every tag, by kind, as docs/components.md has it. */
void gz_print_reference(const gz_classes *classes);
/* Null if memory runs out. */
json_t *gz_class_json(const gz_class *class);
