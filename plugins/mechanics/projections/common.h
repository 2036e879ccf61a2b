/* What the projective constraints share: a state, and the points of it that they hold. */
#pragma once

#include "base/buckets.h"
#include "dynamics/projection.h"
#include "dynamics/solver.h"

enum {
    LINEAR_AXES = 7,
    ALL_AXES = 63
};

typedef struct held_points {
    gz_projection projection;
    gz_component *state;
    const gz_world *world;
    graze_indices indices;
} held_points;

/* The instance begins with a held_points named `held`. */
#define HELD_STATE(instance)                                                                       \
    GZ_STATE_LINK(instance, held.state), GZ_LACKING("endTime", "-1"), GZ_INERT("group topology")
#define HELD_ATTRIBUTES(instance, indices_default)                                                 \
    GRAZE_ATTRIBUTE(instance, held.indices, "indices", GRAZE_INDICES, indices_default,             \
                    "The points that it holds."),                                                  \
        HELD_STATE(instance)

/* Finds the state, checks the indices, and adds the projection, which may be filled in later. */
static inline graze_status start_holding(held_points *held, gz_component *component,
                                         gz_engine *engine) {
    held->projection.source = component;
    held->projection.held = &held->indices;
    held->world = &engine->world;
    GZ_TRY(gz_require_state(component, held->state, &held->projection.state));
    GZ_TRY(gz_check_points(component, "indices", held->indices, held->projection.state));
    return gz_add_projection(engine, &held->projection);
}

/* In `prepare`: whether SOFA would have to hold these points in an assembled matrix. */
static inline bool is_held_in_matrix(const held_points *held) {
    const gz_group *group = held->projection.state->group;
    return held->indices.count && gz_sofa_assembles(group) && group->ode_solver->implicit;
}

/* The `prepare` of those that SOFA cannot hold there. */
static inline graze_status warn_if_assembled(void *held, gz_component *component,
                                             gz_engine *engine) {
    (void)engine;
    if (is_held_in_matrix(held)) {
        gz_warn_once(component,
                     "it holds its points in the solve too; with an assembled matrix SOFA "
                     "reports an error, and solves as if they were free");
    }
    return GRAZE_OK;
}

static inline graze_status hold_all(held_points *held, gz_engine *engine) {
    const uint32_t size = held->projection.state->size;
    held->indices = (graze_indices){gz_index_range(&engine->arena, 0, size), size};
    GZ_NEED(held->indices.values);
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

/* Zeroes the held points' part of a vector, along these axes. */
static inline void clear_held(const held_points *held, uint32_t axes, double *vector) {
    for (size_t i = 0; i < held->indices.count; i++) {
        for (size_t axis = 0; axis < gz_velocity_width(held->projection.state); axis++) {
            if (axes >> axis & 1) {
                held_motion(held, i, vector)[axis] = 0;
            }
        }
    }
}

static inline void stop_fixed(const gz_projection *projection, double *v) {
    clear_held((const held_points *)projection, projection->fixed_axes, v);
}

static inline void fix_held(held_points *held, uint32_t axes) {
    held->projection.fixed = held->indices;
    held->projection.fixed_axes = axes;
}

/* A copy of the held points' present positions, one after another; null if memory runs out. */
static inline double *copy_held_positions(const held_points *held, gz_engine *engine) {
    const gz_state *state = held->projection.state;
    const size_t width = gz_position_width(state);
    double *copy = GZ_NEW(&engine->arena, double, held->indices.count *width);
    for (size_t i = 0; copy && i < held->indices.count * width; i++) {
        copy[i] = state->x[held->indices.values[i / width] * width + i % width];
    }
    return copy;
}

/* Before remesh_held. */
static inline void warn_if_renumbered(const held_points *held, const gz_remesh *remesh,
                                      bool or_removed) {
    gz_warn_if_renumbered(remesh, held->projection.source, held->projection.state, held->indices,
                          or_removed);
}

/* In a remesh: drops the points that are gone. `starts`, unless it or its target is null, has a
 * position for each held point. */
static inline graze_status remesh_held(held_points *held, gz_engine *engine,
                                       const gz_remesh *remesh, const double **starts) {
    const gz_state *state = held->projection.state;
    gz_index_map places;
    GZ_TRY(
        gz_remap_list(&engine->arena, gz_point_map(remesh, state), false, &held->indices, &places));
    held->projection.fixed = held->projection.fixed_axes ? held->indices : (graze_indices){0};
    GZ_NEED(!starts || !*starts ||
            (*starts = gz_remap_array(&engine->arena, &places, *starts, places.old_count,
                                      gz_position_width(state) * sizeof(double))));
    return GRAZE_OK;
}

/* The tag is `stem` and "ProjectiveConstraint"; its old name is `stem` and "Constraint". */
#define PROJECTION(symbol, instance, stem, ...)                                                    \
    GZ_COMPONENT(symbol, instance, stem "ProjectiveConstraint", stem "Constraint", __VA_ARGS__,    \
                 .role = GZ_ROLE_PROJECTION)
