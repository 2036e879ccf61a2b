/* Points that follow a formula of time: a sine, a parabola, or a straight way to an affine image.
 *
 * As in SOFA, the end of a step is placed by the time at its start. */
#include "base/elementary.h"
#include "common.h"
#include "dynamics/solver.h"

typedef struct path {
    held_points held;
    graze_reals waves;
    double through[3][3], begin, end, matrix[9], quaternion[4], shift[3];
    const double *starts;
} path;

/* A wave is an index, a mean position, an amplitude, a pulsation and a phase. */
static size_t wave_width(const gz_state *state) {
    return 3 + gz_position_width(state) + gz_velocity_width(state);
}

static void wave_velocities(const gz_projection *projection, double *v) {
    const path *self = (const path *)projection;
    const size_t width = gz_velocity_width(projection->state);
    for (size_t i = 0; i < self->held.indices.count; i++) {
        const double *timing = self->waves.values + (i + 1) * wave_width(projection->state) - 2;
        const double rate = timing[0] * gz_cos(timing[0] * self->held.world->time + timing[1]);
        for (size_t k = 0; k < width; k++) {
            held_motion(&self->held, i, v)[k] = (timing - width)[k] * rate;
        }
    }
}

static void wave_positions(const gz_projection *projection, double *x) {
    const path *self = (const path *)projection;
    const gz_state one = {.size = 1, .kind = projection->state->kind};
    for (size_t i = 0; i < self->held.indices.count; i++) {
        const double *wave = self->waves.values + i * wave_width(&one),
                     *timing = wave + wave_width(&one) - 2;
        gz_move_state(&one, wave + 1, wave + 1 + gz_position_width(&one),
                      gz_sin(timing[0] * self->held.world->time + timing[1]),
                      held_position(&self->held, i, x));
    }
}

static graze_status build_waves(void *instance, gz_component *component, gz_engine *engine) {
    path *self = instance;
    GZ_TRY(start_holding(&self->held, component, engine));
    const gz_state *state = self->held.projection.state;
    const size_t width = wave_width(state), count = self->waves.count / width;
    if (self->waves.count % width) {
        return gz_refuse(component, "\"oscillators\" needs %zu numbers for each point", width);
    }
    uint32_t *points = GZ_NEW(&engine->arena, uint32_t, count);
    GZ_NEED(points);
    for (size_t i = 0; i < count; i++) {
        const double index = self->waves.values[i * width];
        if (!(index >= 0 && index < state->size)) {
            return gz_refuse(component, "it moves point %g, but the state has %u points", index,
                             state->size);
        }
        points[i] = (uint32_t)index;
    }
    self->held.indices = (graze_indices){points, count};
    fix_held(&self->held, ALL_AXES);
    self->held.projection.project_velocity = wave_velocities;
    self->held.projection.project_position = wave_positions;
    self->held.projection.drives = true;
    return GRAZE_OK;
}

static graze_status remesh_waves(void *instance, gz_component *component, gz_engine *engine,
                                 const gz_remesh *remesh) {
    (void)component;
    path *self = instance;
    const gz_state *state = self->held.projection.state;
    gz_index_map places;
    warn_if_renumbered(&self->held, remesh, true);
    GZ_TRY(gz_remap_list(&engine->arena, gz_point_map(remesh, state), false, &self->held.indices,
                         &places));
    GZ_NEED(self->waves.values =
                gz_remap_array(&engine->arena, &places, self->waves.values, places.old_count,
                               wave_width(state) * sizeof(double)));
    self->waves.count = places.count * wave_width(state);
    fix_held(&self->held, ALL_AXES);
    return GRAZE_OK;
}

static bool is_under_way(const path *self) {
    return self->held.world->time >= self->begin && self->held.world->time <= self->end;
}

/* How far along the chord the middle point lies, from 0 to 1. */
static double middle_fraction(const path *self) {
    const gz_vec3 start = gz_load3(self->through[0]),
                  chord = gz_sub(gz_load3(self->through[2]), start);
    return gz_dot(gz_sub(gz_load3(self->through[1]), start), chord) / gz_length_squared(chord);
}

static gz_vec3 on_parabola(const path *self, double time) {
    const gz_vec3 start = gz_load3(self->through[0]), finish = gz_load3(self->through[2]);
    const double middle = middle_fraction(self),
                 t = (time - self->begin) / (self->end - self->begin);
    const gz_vec3 bulge = gz_sub(gz_load3(self->through[1]), gz_lerp(start, finish, middle));
    return gz_add_scaled(gz_lerp(start, finish, t), bulge, t * (1 - t) / (middle * (1 - middle)));
}

static void parabola_changes(const gz_projection *projection, double *vector) {
    if (is_under_way((const path *)projection)) {
        clear_held((const held_points *)projection, ALL_AXES, vector);
    }
}

static void parabola_velocities(const gz_projection *projection, double *v) {
    const path *self = (const path *)projection;
    const double time = self->held.world->time, h = self->held.world->dt;
    for (size_t i = 0; is_under_way(self) && i < self->held.indices.count; i++) {
        gz_store3(held_motion(&self->held, i, v),
                  gz_scale(gz_sub(on_parabola(self, time + h), on_parabola(self, time)), 1 / h));
    }
}

static void parabola_positions(const gz_projection *projection, double *x) {
    const path *self = (const path *)projection;
    for (size_t i = 0; is_under_way(self) && i < self->held.indices.count; i++) {
        gz_store3(held_position(&self->held, i, x), on_parabola(self, self->held.world->time));
    }
}

static graze_status build_parabola(void *instance, gz_component *component, gz_engine *engine) {
    path *self = instance;
    const double middle = middle_fraction(self);
    if (!(self->end > self->begin) || !isfinite(middle) || middle == 0 || middle == 1) {
        return gz_refuse(component,
                         "it needs three distinct points, and an EndTime after its BeginTime");
    }
    self->held.projection.project_change = parabola_changes;
    self->held.projection.project_velocity = parabola_velocities;
    self->held.projection.project_position = parabola_positions;
    self->held.projection.drives = true;
    return start_holding(&self->held, component, engine);
}

static void affine_positions(const gz_projection *projection, double *x) {
    const path *self = (const path *)projection;
    const double time = self->held.world->time, *m = self->matrix, *q = self->quaternion;
    const bool frames = projection->state->kind == GZ_RIGID3, done = time > self->end;
    const gz_quat turn = gz_quat_unit((gz_quat){q[0], q[1], q[2], q[3]});
    const gz_mat3 map =
        frames ? gz_quat_matrix(turn) : (gz_mat3){{gz_load3(m), gz_load3(m + 3), gz_load3(m + 6)}};
    for (size_t i = 0; (done || time > self->begin) && i < self->held.indices.count; i++) {
        const double *start = self->starts + i * gz_position_width(projection->state);
        const gz_vec3 goal = gz_add(gz_mat3_apply(map, gz_load3(start)), gz_load3(self->shift));
        double *place = held_position(&self->held, i, x);
        gz_store3(place, gz_lerp(gz_load3(start), goal,
                                 done ? 1 : (time - self->begin) / (self->end - self->begin)));
        if (frames && done) {
            gz_store_pose(place, (gz_pose){goal, gz_quat_mul(turn, gz_load_pose(start).rotation)});
        }
    }
}

static graze_status build_affine(void *instance, gz_component *component, gz_engine *engine) {
    path *self = instance;
    GZ_TRY(start_holding(&self->held, component, engine));
    GZ_NEED(self->starts = copy_held_positions(&self->held, engine));
    fix_held(&self->held, ALL_AXES);
    self->held.projection.project_velocity = stop_fixed;
    self->held.projection.project_position = affine_positions;
    self->held.projection.drives = true;
    return GRAZE_OK;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    (void)component;
    path *self = instance;
    if (self->starts) {
        warn_if_renumbered(&self->held, remesh, false);
    }
    return remesh_held(&self->held, engine, remesh, &self->starts);
}

#define ROW(...) GRAZE_ATTRIBUTE(path, __VA_ARGS__)
static const graze_attribute wave_attributes[] = {
    HELD_STATE(path),
    ROW(waves, "oscillators", GRAZE_REALS, NULL,
        "For each: its index, mean position, amplitude, pulsation and phase."),
};

static const graze_attribute parabola_attributes[] = {
    HELD_ATTRIBUTES(path, NULL),
    ROW(through[0], "P1", GRAZE_REAL, "0 0 0", "Where it starts.", .width = 3, .unit = "m"),
    ROW(through[1], "P2", GRAZE_REAL, "0 0 0", "A place on the way.", .width = 3, .unit = "m"),
    ROW(through[2], "P3", GRAZE_REAL, "0 0 0", "Where it ends.", .width = 3, .unit = "m"),
    ROW(begin, "BeginTime", GRAZE_REAL, "0", "When it starts.", .unit = "s"),
    ROW(end, "EndTime", GRAZE_REAL, "0", "When it ends.", .unit = "s"),
};

static const graze_attribute affine_attributes[] = {
    HELD_ATTRIBUTES(path, NULL),
    ROW(matrix, "rotation", GRAZE_REAL, "0 0 0 0 0 0 0 0 0", "For points: a matrix, by rows.",
        .width = 9),
    ROW(quaternion, "quaternion", GRAZE_REAL, "0 0 0 1", "For frames: x y z w.", .width = 4,
        .flags = GRAZE_NOT_ALL_ZERO),
    ROW(shift, "translation", GRAZE_REAL, "0 0 0", "Added after that.", .width = 3, .unit = "m"),
    ROW(begin, "beginConstraintTime", GRAZE_REAL, "0", "When it starts.", .unit = "s"),
    ROW(end, "endConstraintTime", GRAZE_REAL, "20", "When it arrives.", .unit = "s"),
    GZ_INERT("meshIndices"),
};

PROJECTION(oscillator, path, "Oscillator", "Moves points along sines.", wave_attributes,
           .build = build_waves, .prepare = warn_if_assembled, .remesh = remesh_waves);
PROJECTION(parabola, path, "Parabolic", "Moves points along the parabola through three places.",
           parabola_attributes, .build = build_parabola, .prepare = warn_if_assembled,
           .remesh = remesh);
PROJECTION(affine_movement, path, "AffineMovement", "Moves points steadily to their affine images.",
           affine_attributes, .build = build_affine, .prepare = warn_if_assembled,
           .remesh = remesh);
