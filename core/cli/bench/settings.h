/* Attributes of a broad phase that come from the command line, with no scene. */
#pragma once

#include "host/registry.h"

/* The broad phase that "Class.attribute" names. An error unless it has that attribute. */
graze_status gz_class_of_key(gz_report *report, const graze_context *context, gz_arena *arena,
                             const char *key, const gz_class **class);
/* Sets that attribute in an instance of its class. */
graze_status gz_apply_setting(gz_report *report, gz_arena *arena, const gz_class *class,
                              gz_override setting, void *instance);
/* The defaults of `class`, with those of the context's overrides that are for it. */
graze_status gz_configure(gz_report *report, const graze_context *context, gz_arena *arena,
                          const gz_class *class, void **instance);
