/* The host's side of a broad phase: its services, and the exact, sorted pair list. */
#pragma once

#include "collision/broad/changes.h"
#include "collision/broad/counters.h"
#include "host/registry.h"

/* Ids size tables, so they must be below this. */
#define GZ_BOX_ID_LIMIT (UINT32_C(1) << 28)

typedef struct gz_broad_driver gz_broad_driver;

bool gz_is_broad_phase(const gz_class *class);
/* The GRAZE_BROAD_* bits; 0 for another kind of component. */
uint32_t gz_broad_phase_traits(const gz_class *class);
/* The region of GRAZE_BROAD_HAS_REGION (min xyz, max xyz); null if there is none, or it is off.
 * The pipeline applies it, so that it holds whichever broad phase runs. */
const double *gz_broad_phase_region(const gz_class *class, const void *attributes);

/* `attributes` is an instance with its attributes filled in, which is copied; null for defaults. */
graze_status gz_broad_driver_create(gz_runtime *runtime, const gz_class *class,
                                    const void *attributes, gz_broad_driver **driver);
/* The same by name or alias, with the default attributes. */
graze_status gz_broad_driver_create_named(gz_runtime *runtime, const char *name,
                                          gz_broad_driver **driver);
void gz_broad_driver_free(gz_broad_driver *self);

/* An error unless the box is finite, with min <= max. */
graze_status gz_check_box(gz_report *report, const graze_box *box);

/* Every overlapping pair of ids but static with static and those within a set, once, lower id
 * first, sorted. The driver finds out which boxes are new or unchanged, soonest if ids keep their
 * places. A repeated id, or a box that is inverted or not finite, is an error. The pairs last
 * until the next call. */
graze_status gz_broad_driver_find_pairs(gz_broad_driver *self, const graze_box *boxes, size_t count,
                                        const graze_pair **pairs, size_t *pair_count);

/* The two halves of that: the exact pairs, then their order. The boxes must last through both. */
graze_status gz_broad_driver_collect(gz_broad_driver *self, gz_given_boxes boxes);
graze_status gz_broad_driver_order(gz_broad_driver *self, const graze_pair **pairs,
                                   size_t *pair_count);

/* From now on, adds what the plugin counts and the pairs that it reports to `counters`. */
void gz_broad_driver_count(gz_broad_driver *self, gz_counters *counters);

/* One pass as the plugin saw and answered it. It lasts until the next call. */
typedef struct gz_raw_pass {
    const graze_broad_pass *pass;
    const graze_box *boxes;  /* With the flags that the plugin saw. */
    const graze_pair *pairs; /* As reported: not even their ids are checked. */
    size_t pair_count;
} gz_raw_pass;

/* For a verifier, on a driver that is used in no other way. Adds `batch` boxes at a time, each
 * batch from memory of its own; 0 adds all at once. */
graze_status gz_broad_driver_run_raw(gz_broad_driver *self, const graze_box *boxes, size_t count,
                                     size_t batch, gz_raw_pass *raw);
