/* Points that follow displacements or velocities given at key times.
 *
 * As in SOFA, the end of a step is placed by the time at its start. */
#include "base/elementary.h"
#include "common.h"
#include "dynamics/keys.h"

#include <string.h>

typedef struct keyed {
    held_points held;
    graze_reals times, values;
    graze_indices axes;
    bool relative, outlasts, gives_velocities;
    uint32_t driven_axes;
    double *places; /* Where each point started, or with velocities where it was last put. */
} keyed;

static bool is_active(const keyed *self, gz_key_span *span) {
    *span = gz_find_key_span(self->times, self->held.world->time);
    /* As in SOFA, the time of the last key still belongs to a velocity, but not to a movement. */
    const bool at_last_velocity = span->ended && self->gives_velocities && self->times.count > 1 &&
                                  self->held.world->time == self->times.values[span->after];
    return span->begun && (!span->ended || self->outlasts || at_last_velocity);
}

static void clear_while_active(const gz_projection *projection, double *vector) {
    const keyed *self = (const keyed *)projection;
    gz_key_span span;
    if (is_active(self, &span)) {
        clear_held(&self->held, ALL_AXES, vector);
    }
}

static void value_now(const keyed *self, gz_key_span span, double value[6]) {
    const size_t width = gz_velocity_width(self->held.projection.state);
    for (size_t k = 0; k < 6; k++) {
        value[k] = k < width ? gz_between_keys(span, self->values, width, k) : 0;
    }
}

static void set_velocities(const keyed *self, const double *velocity, double *v) {
    for (size_t i = 0; i < self->held.indices.count; i++) {
        for (size_t k = 0; k < gz_velocity_width(self->held.projection.state); k++) {
            if (self->driven_axes >> k & 1) {
                held_motion(&self->held, i, v)[k] = velocity[k];
            }
        }
    }
}

static void follow_slope(const gz_projection *projection, double *v) {
    const keyed *self = (const keyed *)projection;
    const size_t width = gz_velocity_width(projection->state);
    gz_key_span span;
    double slope[6] = {0};
    if (is_active(self, &span)) {
        for (size_t k = 0; k < width; k++) {
            const double *from = self->values.values + span.before * width + k;
            slope[k] = (from[width] - from[0]) / span.duration;
        }
        set_velocities(self, slope, v);
    }
}

/* Between the two keys' orientations, which are Euler angles in radians. */
static gz_quat turn_now(const keyed *self, gz_key_span span) {
    const double *angles = self->values.values + 6 * span.before + 3, degrees = 180 / GZ_PI;
    const gz_quat from = gz_quat_from_degrees(gz_scale(gz_load3(angles), degrees));
    const gz_quat to = gz_quat_from_degrees(gz_scale(gz_load3(angles + 6), degrees));
    const gz_vec3 whole = gz_quat_rotation_vector(gz_quat_mul(gz_quat_inverse(from), to));
    return gz_quat_mul(from, gz_quat_from_rotation_vector(gz_scale(whole, span.fraction)));
}

static void follow_movement(const gz_projection *projection, double *x) {
    const keyed *self = (const keyed *)projection;
    gz_key_span span;
    double shift[6];
    if (!is_active(self, &span)) {
        return;
    }
    value_now(self, span, shift);
    for (size_t i = 0; i < self->held.indices.count; i++) {
        const double *start = self->places + i * gz_position_width(projection->state);
        double *place = held_position(&self->held, i, x);
        gz_store3(place, gz_add_scaled(gz_load3(shift), gz_load3(start), self->relative));
        if (projection->state->kind == GZ_RIGID3) {
            const gz_quat base = self->relative ? gz_load_pose(start).rotation : GZ_QUAT_IDENTITY;
            gz_store_pose(place,
                          (gz_pose){gz_load3(place), gz_quat_mul(base, turn_now(self, span))});
        }
    }
}

static void follow_velocity(const gz_projection *projection, double *v) {
    const keyed *self = (const keyed *)projection;
    gz_key_span span;
    double velocity[6];
    if (is_active(self, &span)) {
        value_now(self, span, velocity);
        set_velocities(self, velocity, v);
    }
}

static void integrate_velocity(const gz_projection *projection, double *x) {
    const keyed *self = (const keyed *)projection;
    const gz_state one = {.size = 1, .kind = projection->state->kind};
    const size_t width = gz_position_width(&one);
    gz_key_span span;
    double velocity[6];
    if (!is_active(self, &span)) {
        return;
    }
    value_now(self, span, velocity);
    for (size_t i = 0; i < self->held.indices.count; i++) {
        double *last = self->places + i * width, *place = held_position(&self->held, i, x);
        gz_move_state(&one, last, velocity, self->held.world->dt, last);
        for (size_t k = 0; k < width; k++) {
            place[k] =
                (k < 3 ? self->driven_axes >> k & 1 : self->driven_axes >> 3) ? last[k] : place[k];
        }
        memcpy(last, place, width * sizeof *last);
    }
}

static void warn_once_free(gz_projection *projection) {
    gz_key_span span;
    if (!is_active((keyed *)projection, &span)) {
        gz_warn_once(projection->source,
                     "in step %llu its points are free, as it is outside its \"keyTimes\"; with an "
                     "assembled matrix SOFA does not let them go",
                     (unsigned long long)((keyed *)projection)->held.world->step + 1);
        projection->after_step = NULL;
    }
}

static graze_status start(keyed *self, gz_component *component, gz_engine *engine,
                          const char *name) {
    GZ_TRY(start_holding(&self->held, component, engine));
    const size_t width = gz_velocity_width(self->held.projection.state);
    GZ_TRY(gz_check_keys(component, self->times, name, self->values, width));
    self->driven_axes = self->axes.count ? 0 : ALL_AXES;
    for (size_t i = 0; i < self->axes.count; i++) {
        if (self->axes.values[i] >= width) {
            return gz_refuse(component, "\"coordinates\" holds %u, but a point has %zu",
                             self->axes.values[i], width);
        }
        self->driven_axes |= 1U << self->axes.values[i];
    }
    GZ_NEED(self->places = copy_held_positions(&self->held, engine));
    self->held.projection.project_change = clear_while_active;
    return GRAZE_OK;
}

static graze_status build_movement(void *instance, gz_component *component, gz_engine *engine) {
    keyed *self = instance;
    self->held.projection.project_velocity = follow_slope;
    self->held.projection.project_position = follow_movement;
    self->held.projection.drives = true;
    return start(self, component, engine, "movements");
}

static graze_status prepare_movement(void *instance, gz_component *component, gz_engine *engine) {
    (void)component, (void)engine;
    held_points *held = instance;
    if (is_held_in_matrix(held)) {
        held->projection.after_step = warn_once_free;
    }
    return GRAZE_OK;
}

static graze_status build_velocity(void *instance, gz_component *component, gz_engine *engine) {
    keyed *self = instance;
    self->held.projection.project_velocity = follow_velocity;
    self->held.projection.project_position = integrate_velocity;
    self->gives_velocities = true;
    self->held.projection.drives = true;
    return start(self, component, engine, "velocities");
}

static void archive(void *instance, gz_archive *archive) {
    keyed *self = instance;
    const size_t count = self->held.indices.count * gz_position_width(self->held.projection.state);
    gz_archive_bytes(archive, self->places, count * sizeof *self->places);
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)component;
    keyed *self = instance;
    const double *places = self->places;
    warn_if_renumbered(&self->held, remesh, false);
    GZ_TRY(remesh_held(&self->held, engine, remesh, &places));
    self->places = (double *)places;
    return GRAZE_OK;
}

#define ROW(...) GRAZE_ATTRIBUTE(keyed, __VA_ARGS__)
#define KEYED_ATTRIBUTES                                                                           \
    HELD_ATTRIBUTES(keyed, "0"), ROW(times, "keyTimes", GRAZE_REALS, NULL,                         \
                                     "Rising. Outside them the points are free.", .unit = "s")

static const graze_attribute movement_attributes[] = {
    KEYED_ATTRIBUTES,
    ROW(values, "movements", GRAZE_REALS, NULL,
        "The displacement at each key time; a frame adds three angles in radians.", .unit = "m"),
    ROW(relative, "relativeMovements", GRAZE_BOOL, "1",
        "Measure from the first position, not the origin."),
};

static const graze_attribute velocity_attributes[] = {
    KEYED_ATTRIBUTES,
    ROW(values, "velocities", GRAZE_REALS, NULL, "The velocity at each key time.", .unit = "m/s"),
    ROW(axes, "coordinates", GRAZE_INDICES, NULL, "The axes that it drives. Without it: all."),
    ROW(outlasts, "continueAfterEnd", GRAZE_BOOL, "0", "Keep the last velocity for ever."),
};

PROJECTION(keyed_movement, keyed, "LinearMovement",
           "Moves points through displacements at key times.", movement_attributes,
           .build = build_movement, .prepare = prepare_movement, .remesh = remesh);
PROJECTION(keyed_velocity, keyed, "LinearVelocity", "Drives points by velocities at key times.",
           velocity_attributes, .build = build_velocity, .remesh = remesh, .archive = archive,
           .archive_version = 1);
