/* Points that do not accelerate, at all or along some axes. */
#include "common.h"

typedef struct fixed {
    held_points held;
    graze_reals directions;
    bool all, stops;
} fixed;

static void stop(const gz_projection *projection, double *v) {
    const held_points *held = (const held_points *)projection;
    for (size_t i = 0; i < held->indices.count; i++) {
        for (size_t axis = 0; axis < gz_velocity_width(projection->state); axis++) {
            if (projection->fixed_axes >> axis & 1) {
                held_motion(held, i, v)[axis] = 0;
            }
        }
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    fixed *self = instance;
    gz_projection *projection = &self->held.projection;
    GZ_TRY(start_holding(&self->held, component, engine));
    if (self->all) {
        GZ_TRY(hold_all(&self->held, engine));
    }
    const size_t width = gz_velocity_width(projection->state), given = self->directions.count;
    if (given && given < width) {
        return gz_refuse(component, "\"fixedDirections\" has %zu numbers, but the state needs %zu",
                         given, width);
    }
    for (size_t axis = 0; axis < width; axis++) {
        projection->fixed_axes |= (uint32_t)(!given || self->directions.values[axis] != 0) << axis;
    }
    projection->fixed = self->held.indices;
    projection->project_velocity = self->stops ? stop : NULL;
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(fixed, __VA_ARGS__)
#define FIXED_ATTRIBUTES                                                                           \
    HELD_ATTRIBUTES(fixed, "0"), ROW(all, "fixAll", GRAZE_BOOL, "0", "Hold every point."),         \
        ROW(stops, "activate_projectVelocity", GRAZE_BOOL, "0",                                    \
            "Zero the velocity too; otherwise a first velocity lasts.")

static const graze_attribute fixed_attributes[] = {FIXED_ATTRIBUTES};

static const graze_attribute partial_attributes[] = {
    FIXED_ATTRIBUTES,
    ROW(directions, "fixedDirections", GRAZE_REALS, NULL,
        "1 for each axis that is held: three for a point, six for a frame. Without it: all."),
};

GZ_COMPONENT(fixed_points, fixed, "FixedProjectiveConstraint", "FixedConstraint",
             "Keeps points from accelerating.", fixed_attributes, .role = GZ_ROLE_PROJECTION,
             .build = build);
GZ_COMPONENT(partly_fixed_points, fixed, "PartialFixedProjectiveConstraint",
             "PartialFixedConstraint", "Keeps points from accelerating along some axes.",
             partial_attributes, .role = GZ_ROLE_PROJECTION, .build = build);
