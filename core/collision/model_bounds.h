/* The box of every collision model, kept up to date from pass to pass. */
#pragma once

#include "collision/stages.h"

typedef struct gz_bounds_plan gz_bounds_plan;

typedef struct gz_model_bounds {
    gz_engine *engine;
    gz_bounds_plan *plans; /* By model. */
    bool *still;           /* By model: it is exactly as it was in the pass before. */
    GZ_ARRAY(gz_aabb) mesh_boxes;
    /* The world's boxes without the empty ones, for the broad phase. */
    graze_box *given;
    size_t given_count;
    bool packed; /* `given` is a copy, not a part of the world's array. */
} gz_model_bounds;

/* Allocates the world's `boxes`. Free it even if this fails. */
graze_status gz_model_bounds_create(gz_model_bounds *bounds, gz_engine *engine);
void gz_model_bounds_free(gz_model_bounds *bounds);
/* False if every model is still. */
bool gz_model_bounds_update(gz_model_bounds *bounds);

/* How far a model's box reaches beyond its elements. */
static inline double gz_box_margin(const gz_engine *engine, const gz_model *model) {
    const double alarm = engine->intersection ? engine->intersection->alarm_distance : 0;
    return model->contact_distance + alarm / 2 + model->speculative;
}

static inline bool gz_box_is_empty(const graze_box *box) {
    return box->min[0] > box->max[0];
}
