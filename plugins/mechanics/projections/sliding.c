/* Points that may move only within a plane or along a line, or not at all. */
#include "common.h"

/* What a point is confined to. A line without a direction is a point. */
enum {
    LINE,
    OWN_LINE,
    PLANE
};

typedef struct sliding {
    held_points held;
    double direction[3], origin[3], low, high;
    bool all;
    gz_mat3 keep;
    const double *starts; /* Each point's own origin, or null. */
} sliding;

static void filter(const gz_projection *projection, double *vector) {
    const sliding *self = (const sliding *)projection;
    for (size_t i = 0; i < self->held.indices.count; i++) {
        double *motion = held_motion(&self->held, i, vector);
        gz_store3(motion, gz_mat3_apply(self->keep, gz_load3(motion)));
    }
}

static void put_back(const gz_projection *projection, double *x) {
    const sliding *self = (const sliding *)projection;
    const size_t width = gz_position_width(projection->state);
    for (size_t i = 0; i < self->held.indices.count; i++) {
        double *point = held_position(&self->held, i, x);
        const gz_vec3 origin = gz_load3(self->starts ? self->starts + i * width : self->origin);
        gz_store3(point,
                  gz_add(origin, gz_mat3_apply(self->keep, gz_sub(gz_load3(point), origin))));
    }
}

static gz_mat3 across(gz_vec3 direction) {
    return gz_mat3_add(GZ_MAT3_IDENTITY, gz_outer(gz_neg(direction), direction));
}

static graze_status add_points_in_slab(sliding *self, gz_engine *engine) {
    const gz_state *state = self->held.projection.state;
    const graze_indices listed = self->held.indices;
    uint32_t *points = GZ_NEW(&engine->arena, uint32_t, listed.count + state->size);
    GZ_NEED(points);
    size_t count = 0;
    for (; count < listed.count; count++) {
        points[count] = listed.values[count];
    }
    for (uint32_t i = 0; i < state->size; i++) {
        const double height = gz_dot(gz_state_point(state, i), gz_load3(self->direction));
        if (height > self->low && height < self->high) {
            points[count++] = i;
        }
    }
    self->held.indices = (graze_indices){points, count};
    return GRAZE_OK;
}

static graze_status build_fixed_plane(void *instance, gz_component *component, gz_engine *engine) {
    sliding *self = instance;
    GZ_TRY(start_holding(&self->held, component, engine));
    GZ_TRY(add_points_in_slab(self, engine));
    self->keep = across(gz_load3(self->direction));
    self->held.projection.project_change = filter;
    return GRAZE_OK;
}

static graze_status prepare_fixed_plane(void *instance, gz_component *component,
                                        gz_engine *engine) {
    (void)engine;
    const sliding *self = instance;
    const int axes =
        (self->direction[0] != 0) + (self->direction[1] != 0) + (self->direction[2] != 0);
    const bool along_axis =
        !axes || (axes == 1 && gz_length_squared(gz_load3(self->direction)) == 1);
    if (!along_axis && is_held_in_matrix(&self->held)) {
        gz_warn_once(
            component,
            "it takes \"direction\" as given; with an assembled matrix SOFA fixes its points "
            "along each axis that this has a part in");
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    sliding *self = instance;
    const int guide = component->builder->variant;
    const gz_vec3 unit = gz_unit_or(gz_load3(self->direction), (gz_vec3){0});
    self->keep = guide == PLANE ? across(unit) : gz_outer(unit, unit);
    self->held.projection.project_change = self->held.projection.project_velocity = filter;
    self->held.projection.project_position = put_back;
    GZ_TRY(start_holding(&self->held, component, engine));
    GZ_NEED(guide != OWN_LINE || (self->starts = copy_held_positions(&self->held, engine)));
    if (guide == OWN_LINE && gz_has_remesher(component)) {
        gz_warn(component, "each point keeps its line when the topology changes; in SOFA, once a "
                           "held point is removed, others jump to lines that are not theirs");
    }
    return self->all ? hold_all(&self->held, engine) : GRAZE_OK;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    sliding *self = instance;
    if (component->builder->variant == PLANE) {
        warn_if_renumbered(&self->held, remesh, true);
    }
    return remesh_held(&self->held, engine, remesh, &self->starts);
}

#define ROW(...) GRAZE_ATTRIBUTE(sliding, __VA_ARGS__)
#define DIRECTION(name, help) ROW(direction, name, GRAZE_REAL, "0 0 0", help, .width = 3)
#define ORIGIN(name)                                                                               \
    ROW(origin, name, GRAZE_REAL, "0 0 0", "A place that it allows.", .width = 3, .unit = "m")

static const graze_attribute fixed_plane_attributes[] = {
    HELD_ATTRIBUTES(sliding, NULL),
    DIRECTION("direction", "What it takes out of each change of velocity; used as given."),
    ROW(low, "dmin", GRAZE_REAL, "0", "It also holds the points with dmin < x . direction < dmax.",
        .unit = "m"),
    ROW(high, "dmax", GRAZE_REAL, "0", "See dmin.", .unit = "m"),
};
static const graze_attribute plane_attributes[] = {HELD_ATTRIBUTES(sliding, "0"), ORIGIN("origin"),
                                                   DIRECTION("normal", "Of the plane.")};
static const graze_attribute line_attributes[] = {HELD_ATTRIBUTES(sliding, "0"), ORIGIN("origin"),
                                                  DIRECTION("direction", "Of the line.")};
static const graze_attribute direction_attributes[] = {HELD_ATTRIBUTES(sliding, "0"),
                                                       DIRECTION("direction", "Of the lines.")};
static const graze_attribute point_attributes[] = {
    HELD_ATTRIBUTES(sliding, "0"), ORIGIN("point"),
    ROW(all, "fixAll", GRAZE_BOOL, "0", "Hold every point.")};

PROJECTION(fixed_plane, sliding, "FixedPlane", "Keeps points from accelerating along a direction.",
           fixed_plane_attributes, .remesh = remesh, .build = build_fixed_plane,
           .prepare = prepare_fixed_plane);
GZ_COMPONENT(on_plane, sliding, "PlaneProjectiveConstraint", "ProjectToPlaneConstraint",
             "Keeps points on a plane.", plane_attributes, .role = GZ_ROLE_PROJECTION,
             .remesh = remesh, .build = build, .prepare = warn_if_assembled, .variant = PLANE);
GZ_COMPONENT(on_line, sliding, "LineProjectiveConstraint", "ProjectToLineConstraint",
             "Keeps points on a line.", line_attributes, .role = GZ_ROLE_PROJECTION,
             .remesh = remesh, .build = build, .prepare = warn_if_assembled);
GZ_COMPONENT(on_direction, sliding, "DirectionProjectiveConstraint", "ProjectDirectionConstraint",
             "Keeps each point on a line through its first position.", direction_attributes,
             .role = GZ_ROLE_PROJECTION, .remesh = remesh, .build = build,
             .prepare = warn_if_assembled, .variant = OWN_LINE);
GZ_COMPONENT(on_point, sliding, "PointProjectiveConstraint", "ProjectToPointConstraint",
             "Keeps points at one place.", point_attributes, .role = GZ_ROLE_PROJECTION,
             .remesh = remesh, .build = build);
