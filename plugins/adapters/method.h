/* A guest with the interface of graze/intersection.h, as a gz_intersection. */
#pragma once

#include "collision/index.h"
#include "step/guest.h"
#include "step/views.h"

#include <stdatomic.h>

typedef struct hosted_method {
    gz_intersection stage;
    graze_intersection functions;
    GZ_ARRAY(gz_model_view) views; /* By slot. */
    gz_guest guest;
    atomic_bool misreported; /* A contact was dropped, as it made no sense. */
} hosted_method;

graze_status build_method(void *instance, gz_component *component, gz_engine *engine);
void release_method(void *instance);
