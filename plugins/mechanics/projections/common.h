/* What the projective constraints share: a state, and the points of it that they hold. */
#pragma once

#include "stages/projection.h"

typedef struct held_points {
    gz_projection projection;
    gz_component *state;
    const gz_world *world;
    graze_indices indices;
} held_points;

/* The instance begins with a held_points named `held`. */
#define HELD_ATTRIBUTES(instance, indices_default)                                                 \
    GRAZE_ATTRIBUTE(instance, held.indices, "indices", GRAZE_INDICES, indices_default,             \
                    "The points that it holds."),                                                  \
        GRAZE_ATTRIBUTE(instance, held.state, "mstate", GZ_LINK, NULL,                             \
                        "Without it: the nearest state.", .flags = GZ_LINK_TO(GZ_ROLE_STATE)),     \
        GZ_LACKING("endTime", "-1"), GZ_INERT("group topology")

/* Finds the state, checks the indices, and adds the projection, which may be filled in later. */
static inline graze_status start_holding(held_points *held, gz_component *component,
                                         gz_engine *engine) {
    held->projection.source = component;
    held->world = &engine->world;
    GZ_TRY(gz_require_state(component, held->state, &held->projection.state));
    GZ_TRY(gz_check_points(component, "indices", held->indices, held->projection.state));
    component->product = &held->projection;
    return gz_add_projection(engine, &held->projection);
}

static inline graze_status hold_all(held_points *held, gz_engine *engine) {
    const uint32_t size = held->projection.state->size;
    uint32_t *all = GZ_NEW(&engine->arena, uint32_t, size);
    GZ_NEED(all);
    for (uint32_t i = 0; i < size; i++) {
        all[i] = i;
    }
    held->indices = (graze_indices){all, size};
    return GRAZE_OK;
}

/* The numbers of the `nth` held point in a vector, or among all positions. */
static inline double *held_motion(const held_points *held, size_t nth, double *vector) {
    return vector + 3 * (size_t)gz_slot(held->projection.state, held->indices.values[nth]);
}

static inline double *held_position(const held_points *held, size_t nth, double *x) {
    const gz_state *state = held->projection.state;
    return x + gz_position_offset(held->world, state) +
           held->indices.values[nth] * gz_position_width(state);
}
