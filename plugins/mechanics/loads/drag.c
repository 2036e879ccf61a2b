/* Drag in proportion to velocity: the same everywhere, or by point and axis. */
#include "common.h"

typedef struct drag {
    const graze_host *host;
    double uniform;
    graze_reals coefficients;
    bool implicit, warned;
} drag;

/* For a slot of a state with `slots` to a point. The last point's coefficients repeat. */
static graze_vec3 minus_coefficient(const drag *self, size_t slot, size_t slots) {
    const size_t given = self->coefficients.count / 3;
    if (!given) {
        return graze_v3(-self->uniform, -self->uniform, -self->uniform);
    }
    const size_t listed = slot < given ? slot : given - slots + slot % slots;
    return graze_scale(graze_load3(self->coefficients.values + 3 * listed), -1);
}

static void add_force(const void *self, const graze_state_view *state, double *f) {
    const size_t slots = state->velocity_width / 3;
    for (size_t slot = 0; slot < state->count * slots; slot++) {
        graze_accumulate3(f + 3 * slot, times_each(minus_coefficient(self, slot, slots),
                                                   graze_load3(state->velocities + 3 * slot)));
    }
}

static void add_damping(const void *self, const graze_state_view *state,
                        const graze_blocks *matrix) {
    const size_t slots = matrix->slots;
    for (size_t point = 0; point < state->count; point++) {
        for (size_t k = 0; k < slots; k++) {
            graze_add_block(matrix, point, k, k,
                            graze_diagonal(minus_coefficient(self, point * slots + k, slots)));
        }
    }
}

static graze_status prepare(void *instance, const graze_state_view *state, graze_stencil *stencil) {
    const drag *self = instance;
    if (self->coefficients.count % state->velocity_width) {
        return graze_refuse(self->host, "\"dampingCoefficient\" needs %u numbers for each point",
                            state->velocity_width);
    }
    stencil->undamped = !self->implicit && !self->coefficients.count;
    return GRAZE_OK;
}

static graze_status renumber(void *instance, const graze_state_view *state,
                             const graze_renumbering *points) {
    drag *self = instance;
    const size_t width = state->velocity_width;
    for (uint32_t i = 0; i < points->count && i + 1 < self->coefficients.count / width; i++) {
        if (points->before[i] != i) {
            warn_once(self->host, &self->warned,
                      "each point keeps its coefficients; in SOFA they stay at their old numbers");
        }
    }
    return move_values(self->host, points->before, points->count, width,
                       self->coefficients.count / width - 1, &self->coefficients);
}

#define ROW(...) GRAZE_ATTRIBUTE(drag, __VA_ARGS__, .flags = GRAZE_CHANGEABLE)
static const graze_attribute uniform_attributes[] = {
    ROW(uniform, "dampingCoefficient", GRAZE_REAL, "0.1", "Force for each unit of velocity.",
        .aliases = "damping", .unit = "N s/m"),
    ROW(implicit, "implicit", GRAZE_BOOL, "0", "Take the drag at the new velocity."),
};

static const graze_attribute diagonal_attributes[] = {
    ROW(coefficients, "dampingCoefficient", GRAZE_REALS, NULL,
        "For each axis of each point. The last point's repeat.", .unit = "N s/m"),
};

GRAZE_FORCE_FINDER(uniform_finder, .traits = GRAZE_FORCE_ON_FRAMES | GRAZE_FORCE_ON_ANY_AXES,
                   .prepare = prepare, .add_force = add_force, .add_damping = add_damping)
GRAZE_FORCE_FINDER(diagonal_finder, .traits = GRAZE_FORCE_ON_FRAMES, .prepare = prepare,
                   .add_force = add_force, .add_damping = add_damping, .renumber = renumber)

LOAD_COMPONENT(uniform_damping, drag, uniform_finder, "UniformVelocityDampingForceField",
               "The same drag on every point.", uniform_attributes, keep_host);
LOAD_COMPONENT(diagonal_damping, drag, diagonal_finder, "DiagonalVelocityDampingForceField",
               "Implicit drag, by point and axis.", diagonal_attributes, keep_host);
