/* A guest is a component with a public interface other than a broad phase's. A bundled adapter
 * stands between it and the engine: the guest's class takes over the adapter's builder and
 * attributes, and its instance becomes the adapter's followed by its own. */
#pragma once

#include "host/registry.h"

/* An adapter's name is this and the id of its interface, so that no tag can name it. */
#define GZ_ADAPTER "@"
/* Ends the name of the adapter for a method with GRAZE_INTERSECTION_LAST. */
#define GZ_LAST_IN_CHAIN ".last"

static inline bool gz_is_adapter_name(const char *name) {
    return *name == *GZ_ADAPTER;
}

/* Null unless it is a guest that has no adapter yet. */
const char *gz_adapter_for(const gz_class *class);
/* A failure leaves the class as it was. */
graze_status gz_adopt(gz_class *class, const gz_class *adapter, gz_arena *arena, gz_report *report);
