/* The host's side of a broad phase: its services, and the exact, sorted pair list. */
#pragma once

#include "host/registry.h"

#define GZ_DEFAULT_BROAD_PHASE "AutoBroadPhase"

typedef struct gz_broad_driver gz_broad_driver;

bool gz_is_broad_phase(const gz_class *class);
/* Whether the class asks to be used on the elements of deforming meshes too. */
bool gz_broad_phase_takes_elements(const gz_class *class);

/* `attributes` is an instance with its attributes filled in, which is copied; null for defaults. */
graze_status gz_broad_driver_create(gz_runtime *runtime, const gz_class *class,
                                    const void *attributes, gz_broad_driver **driver);
void gz_broad_driver_free(gz_broad_driver *driver);

/* Every overlapping pair of ids but static with static, once, lower id first, sorted. The driver
 * finds out which boxes are new or unchanged. The pairs last until the next call. */
graze_status gz_broad_driver_find_pairs(gz_broad_driver *driver, const graze_box *boxes,
                                        size_t count, const graze_pair **pairs, size_t *pair_count);
