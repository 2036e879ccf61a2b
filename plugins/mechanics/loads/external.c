/* Forces that the scene gives outright: constant, or by key times. */
#include "common.h"
#include "dynamics/keys.h"

enum {
    CONSTANT,
    KEYED
};

typedef struct external_force {
    load_base base;
    graze_indices points;
    graze_reals forces, total, times;
    double scale;
    bool from_end;
} external_force;

static void add_constant(gz_force *force, double *f) {
    const external_force *self = (external_force *)force;
    const gz_state *state = force->state;
    const size_t width = gz_axis_count(state);
    const uint32_t count = self->points.count ? (uint32_t)self->points.count : state->size;
    const graze_reals list = self->forces.count ? self->forces : self->total;
    const double share = self->forces.count ? 1 : 1.0 / count;
    for (uint32_t i = 0; list.count && i < count; i++) {
        const uint32_t index = self->points.count ? self->points.values[i] : i;
        double *load = force_on(state, self->from_end ? state->size - 1 - index : index, f);
        const double *each = list.values + (list.count > width ? i * width : 0);
        for (size_t k = 0; k < gz_velocity_width(state); k++) {
            if (!state->axes || state->axes >> k & 1) {
                load[k] += *each++ * share;
            }
        }
    }
}

static graze_status check_constant(void *instance, gz_component *component, gz_engine *engine) {
    external_force *self = instance;
    (void)engine;
    const gz_state *state = self->base.force.state;
    const size_t width = gz_axis_count(state);
    const size_t count = self->points.count ? self->points.count : state->size;
    if (self->forces.count && self->forces.count != width && self->forces.count != width * count) {
        return gz_refuse(component, "\"forces\" has %zu numbers for %zu points of %zu each",
                         self->forces.count, count, width);
    }
    if (self->total.count && self->total.count != width) {
        return gz_refuse(component, "\"totalForce\" has %zu numbers, but the state needs %zu",
                         self->total.count, width);
    }
    if (!self->forces.count && !self->total.count) {
        gz_warn(component, "it gives neither \"forces\" nor \"totalForce\", and does nothing");
    }
    return gz_check_points(component, "indices", self->points, state);
}

/* After the last key its force stays, and SOFA no longer scales it. */
static void add_keyed(gz_force *force, double *f) {
    const external_force *self = (external_force *)force;
    const size_t width = gz_velocity_width(force->state);
    const gz_key_span span = gz_find_key_span(self->times, self->base.world->time);
    for (size_t i = 0; span.begun && i < self->points.count; i++) {
        for (size_t k = 0; k < width; k++) {
            force_on(force->state, self->points.values[i], f)[k] +=
                gz_between_keys(span, self->forces, width, k) * (span.ended ? 1 : self->scale);
        }
    }
}

static graze_status check_keyed(void *instance, gz_component *component, gz_engine *engine) {
    external_force *self = instance;
    (void)engine;
    const gz_state *state = self->base.force.state;
    GZ_TRY(gz_check_keys(component, self->times, "forces", self->forces, gz_velocity_width(state)));
    return gz_check_points(component, "points", self->points, state);
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    static const char *const retired[][2] = {{"points", "indices"}, {"force", "forces"}};
    for (size_t i = 0; component->builder->variant == CONSTANT && i < GZ_COUNT(retired); i++) {
        if (gz_written(component, retired[i][0])) {
            gz_warn(component, "\"%s\" is read as \"%s\"; SOFA 25.12 ignores it", retired[i][0],
                    retired[i][1]);
        }
    }
    return start_load(instance, component, engine,
                      component->builder->variant == KEYED ? add_keyed : add_constant);
}

/* Each point keeps its force, so a total loses the share of those that go. */
static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    external_force *self = instance;
    gz_arena *arena = &engine->arena;
    const gz_index_map *points = gz_point_map(remesh, self->base.force.state);
    const size_t width = gz_axis_count(self->base.force.state);
    if (!points || component->builder->variant == KEYED) {
        return gz_remap_list(arena, points, false, &self->points, NULL);
    }
    gz_index_map places = *points;
    for (size_t i = 0; self->from_end && i < self->points.count; i++) {
        ((uint32_t *)self->points.values)[i] = points->old_count - 1 - self->points.values[i];
    }
    self->from_end = false;
    if (self->points.count) {
        GZ_TRY(gz_remap_list(arena, points, false, &self->points, &places));
    }
    for (size_t k = 0; places.old_count && k < self->total.count; k++) {
        ((double *)self->total.values)[k] *= (double)places.count / places.old_count;
    }
    self->forces.count = places.count ? self->forces.count : 0;
    return gz_remap_values(arena, &places, width, 0, &self->forces);
}

#define ROW(...) GRAZE_ATTRIBUTE(external_force, __VA_ARGS__)
static const graze_attribute constant_attributes[] = {
    LOAD_ATTRIBUTES(external_force),
    ROW(points, "indices", GRAZE_INDICES, NULL, "The points that it pushes. Without it: all.",
        .aliases = "points"),
    ROW(from_end, "indexFromEnd", GRAZE_BOOL, "0", "Count the indices from the last point."),
    ROW(forces, "forces", GRAZE_REALS, NULL, "One force for each point, or one for all.",
        .aliases = "force", .unit = "N"),
    ROW(total, "totalForce", GRAZE_REALS, NULL, "Without \"forces\": shared equally.", .unit = "N"),
    GZ_INERT("topology arrowSizeCoef"),
};

static const graze_attribute keyed_attributes[] = {
    LOAD_ATTRIBUTES(external_force),
    ROW(points, "points", GRAZE_INDICES, NULL, "The points that it pushes."),
    ROW(times, "times", GRAZE_REALS, NULL, "The key times, rising.", .unit = "s"),
    ROW(forces, "forces", GRAZE_REALS, NULL, "The force at each key time.", .unit = "N"),
    ROW(scale, "force", GRAZE_REAL, "1", "Scales the forces until the last key time."),
    GZ_INERT("topology arrowSizeCoef"),
};

GZ_COMPONENT(constant_force, external_force, "ConstantForceField", NULL,
             "A constant force on some points.", constant_attributes, .role = GZ_ROLE_FORCE,
             .flags = GZ_ANY_TEMPLATE, .build = build, .derive = check_constant, .remesh = remesh,
             .changeable = "indices indexFromEnd forces totalForce");
GZ_COMPONENT(keyed_force, external_force, "LinearForceField", NULL,
             "A force on some points that changes linearly between key times.", keyed_attributes,
             .role = GZ_ROLE_FORCE, .variant = KEYED, .build = build, .derive = check_keyed,
             .remesh = remesh, .changeable = "points times forces force");
