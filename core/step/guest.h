/* What every adapter needs to run its guest (host/adoption.h). */
#pragma once

#include "collision/broad/services.h"
#include "graph/engine.h"
#include "graph/graph.h"
#include "host/adoption.h"

/* A member of the adapter's instance. */
typedef struct gz_guest {
    gz_broad_services services; /* First, so that a service finds the rest. */
    gz_component *source;
    gz_engine *engine;
    void *self;       /* Its own instance; null until it is created. */
    bool building;    /* Its scratch lies in the engine's arena. */
    gz_arena scratch; /* Its scratch at other times. */
    size_t errors;    /* That had been reported when the present call began. */
} gz_guest;

/* The guest's own part of a component's instance. */
static inline void *gz_guest_instance(const gz_component *component) {
    return (char *)component->instance + component->class->guest_offset;
}

/* Fills in a table of `size` bytes with the guest's interface. */
void gz_guest_table(const gz_class *class, const char *id, uint32_t version, void *table,
                    size_t size);
/* In the adapter's `build`. `lacking` names a function that it must have and does not, or is null.
 */
graze_status gz_create_guest(gz_guest *guest, gz_component *component, gz_engine *engine,
                             const char *lacking);
void gz_destroy_guest(gz_guest *guest);
void gz_archive_guest(gz_guest *guest, gz_archive *archive);

/* Around a call of a function that has the instance to itself: `building` from a `build`, `derive`
 * or `remesh`. The second names the function in an error, unless the guest has given a reason. */
void gz_enter_guest(gz_guest *guest, bool building);
graze_status gz_leave_guest(gz_guest *guest, const char *function, graze_status status);

/* As GZ_COMPONENT, for the adapter of the interface `id`. */
#define GZ_ADAPTER_COMPONENT(symbol, instance, id, table, ...)                                     \
    GZ_COMPONENT(symbol, instance, GZ_ADAPTER id, NULL, NULL, table, __VA_ARGS__)
