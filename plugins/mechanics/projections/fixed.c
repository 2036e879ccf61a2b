/* Points and frames that do not accelerate, or do not turn: at all, or along some axes. */
#include "common.h"

typedef struct fixed {
    held_points held;
    graze_indices listed;
    graze_reals directions;
    bool all, stops, locked[3];
    const double *start;
} fixed;

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    return start_holding(instance, component, engine);
}

static graze_status build_partial(void *instance, gz_component *component, gz_engine *engine) {
    if (((const fixed *)instance)->stops && !gz_written(component, "projectVelocity")) {
        gz_warn(component, "\"activate_projectVelocity\" stops its points; in SOFA this tag heeds "
                           "only \"projectVelocity\"");
    }
    return build(instance, component, engine);
}

static graze_status build_translation(void *instance, gz_component *component, gz_engine *engine) {
    const held_points *held = instance;
    GZ_TRY(build(instance, component, engine));
    gz_warn(component, "%s",
            held->projection.state->kind == GZ_RIGID3
                ? "its frames are free to turn; SOFA holds their turning too"
                : "it holds points; SOFA leaves it out on a state without frames");
    return GRAZE_OK;
}

/* The variant is the axes that it can hold. */
static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    fixed *self = instance;
    uint32_t axes = (uint32_t)component->builder->variant;
    GZ_TRY(gz_check_points(component, "indices", self->listed, self->held.projection.state));
    self->held.indices = self->listed;
    self->held.projection.started = false;
    if (self->all) {
        GZ_TRY(hold_all(&self->held, engine));
    }
    const size_t width = gz_velocity_width(self->held.projection.state);
    if (self->directions.count && self->directions.count < width) {
        return gz_refuse(component, "\"fixedDirections\" has %zu numbers, but the state needs %zu",
                         self->directions.count, width);
    }
    for (size_t axis = 0; self->directions.count && axis < width; axis++) {
        axes &= ~((uint32_t)(self->directions.values[axis] == 0) << axis);
    }
    fix_held(&self->held, axes);
    self->held.projection.project_velocity = self->stops ? stop_fixed : NULL;
    return GRAZE_OK;
}

/* Splits q into swing * twist about an axis. Leaves the swing in q, and returns the twist. */
static gz_quat take_twist(gz_quat *q, int axis) {
    gz_quat twist = {axis == 0 ? q->x : 0, axis == 1 ? q->y : 0, axis == 2 ? q->z : 0, q->w};
    twist =
        twist.x + twist.y + twist.z == 0 && twist.w == 0 ? GZ_QUAT_IDENTITY : gz_quat_unit(twist);
    *q = gz_quat_unit(gz_quat_mul(*q, gz_quat_inverse(twist)));
    return twist;
}

static void keep_twists(const gz_projection *projection, double *x) {
    const fixed *self = (const fixed *)projection;
    for (size_t i = 0; i < self->held.indices.count; i++) {
        gz_pose pose = gz_load_pose(held_position(&self->held, i, x));
        gz_quat start = gz_load_pose(self->start + 7 * i).rotation, kept = GZ_QUAT_IDENTITY;
        for (int axis = 0; axis < 3; axis++) {
            if (self->locked[axis]) {
                take_twist(&pose.rotation, axis);
                kept = gz_quat_mul(take_twist(&start, axis), kept);
            }
        }
        pose.rotation = gz_quat_mul(pose.rotation, kept);
        gz_store_pose(held_position(&self->held, i, x), pose);
    }
}

static graze_status build_rotation(void *instance, gz_component *component, gz_engine *engine) {
    fixed *self = instance;
    GZ_TRY(
        gz_require_state_of(component, self->held.state, GZ_RIGID3, &self->held.projection.state));
    GZ_TRY(start_holding(&self->held, component, engine));
    if (!self->held.indices.count) {
        GZ_TRY(hold_all(&self->held, engine));
    }
    GZ_NEED(self->start = copy_held_positions(&self->held, engine));
    self->held.projection.project_position = keep_twists;
    return GRAZE_OK;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)component;
    fixed *self = instance;
    const gz_index_map *points = gz_point_map(remesh, self->held.projection.state);
    return self->start ? remesh_held(&self->held, engine, remesh, &self->start)
                       : gz_remap_list(&engine->arena, points, false, &self->listed, NULL);
}

#define ROW(...) GRAZE_ATTRIBUTE(fixed, __VA_ARGS__)
#define FIXED_ATTRIBUTES                                                                           \
    ROW(listed, "indices", GRAZE_INDICES, "0", "The points that it holds."), HELD_STATE(fixed),    \
        ROW(all, "fixAll", GRAZE_BOOL, "0", "Hold every point."),                                  \
        ROW(stops, "activate_projectVelocity", GRAZE_BOOL, "0",                                    \
            "Zero the velocity too; otherwise a first velocity lasts.",                            \
            .aliases = "projectVelocity")

static const graze_attribute fixed_attributes[] = {FIXED_ATTRIBUTES, GZ_INERT("coordinates")};

static const graze_attribute partial_attributes[] = {
    FIXED_ATTRIBUTES,
    ROW(directions, "fixedDirections", GRAZE_REALS, NULL,
        "1 for each axis that is held: three for a point, six for a frame. Without it: all."),
};

static const graze_attribute rotation_attributes[] = {
    HELD_ATTRIBUTES(fixed, NULL),
    ROW(locked[0], "FixedXRotation", GRAZE_BOOL, "0", "Keep the first twist about x."),
    ROW(locked[1], "FixedYRotation", GRAZE_BOOL, "0", "Keep the first twist about y."),
    ROW(locked[2], "FixedZRotation", GRAZE_BOOL, "0", "Keep the first twist about z."),
};

#define FIXED_CHANGEABLE "indices fixAll activate_projectVelocity"

PROJECTION(fixed_points, fixed, "Fixed", "Keeps points from accelerating.", fixed_attributes,
           .flags = GZ_ANY_TEMPLATE, .build = build, .derive = derive, .remesh = remesh,
           .variant = ALL_AXES, .changeable = FIXED_CHANGEABLE);
PROJECTION(partly_fixed_points, fixed, "PartialFixed",
           "Keeps points from accelerating along some axes.", partial_attributes,
           .build = build_partial, .derive = derive, .remesh = remesh, .variant = ALL_AXES,
           .changeable = FIXED_CHANGEABLE " fixedDirections");
PROJECTION(fixed_translation, fixed, "FixedTranslation",
           "Keeps the centres of frames from accelerating.", fixed_attributes,
           .build = build_translation, .derive = derive, .remesh = remesh, .variant = LINEAR_AXES,
           .changeable = FIXED_CHANGEABLE);
PROJECTION(fixed_rotation, fixed, "FixedRotation",
           "Keeps frames from turning about some axes; without indices, all of them.",
           rotation_attributes, .build = build_rotation, .remesh = remesh);
