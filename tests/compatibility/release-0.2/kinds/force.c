/* Frozen_force: a force field for Graze. It starts as a string: a spring of no length between each
 * point and the next. */
#include <graze/force.h>

typedef struct state {
    double stiffness;
    const graze_host *host;
} state;

static graze_status create(void *self, const graze_host *host) {
    ((state *)self)->host = host;
    return GRAZE_OK;
}

/* Says which points are coupled. A force on each point by itself needs no `prepare`. */
static graze_status prepare(void *self, const graze_state_view *points, graze_stencil *stencil) {
    stencil->count = points->count ? points->count - 1 : 0;
    stencil->width = 2;
    uint32_t *ends = (uint32_t *)graze_scratch(((state *)self)->host, stencil->count, 2 * sizeof *ends);
    for (uint32_t i = 0; ends && i < 2 * stencil->count; i++) {
        ends[i] = (i + 1) / 2;
    }
    stencil->corners = ends;
    return ends ? GRAZE_OK : GRAZE_OUT_OF_MEMORY;
}

static void add_force(const void *self, const graze_state_view *points, double *f) {
    const double k = ((const state *)self)->stiffness;
    for (size_t i = 1; i < points->count; i++) {
        const graze_vec3 span =
            graze_minus(graze_position_of(points, i), graze_position_of(points, i - 1));
        graze_accumulate3(f + 3 * (i - 1), graze_scale(span, k));
        graze_accumulate3(f + 3 * i, graze_scale(span, -k));
    }
}

/* The derivative of that force, which lets an implicit solver take long steps. */
static void add_stiffness(const void *self, const graze_state_view *points,
                          const graze_blocks *matrix) {
    const double k = ((const state *)self)->stiffness;
    for (size_t spring = 0; spring + 1 < points->count; spring++) {
        for (size_t block = 0; block < 4; block++) {
            const size_t on = block / 2, by = block % 2;
            const double slope = on == by ? -k : k;
            graze_add_block(matrix, spring, on, by, graze_diagonal(graze_v3(slope, slope, slope)));
        }
    }
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(state, stiffness, "stiffness", GRAZE_REAL, "100", "Of each spring.",
                    .unit = "N/m", .flags = GRAZE_NOT_NEGATIVE | GRAZE_CHANGEABLE),
};

GRAZE_FORCE_FINDER(finder, .prepare = prepare, .add_force = add_force,
                   .add_stiffness = add_stiffness)
static GRAZE_COMPONENT(component, state, finder, .name = "Frozen_force",
                       .summary = "A force field of my own.", GRAZE_ATTRIBUTES(attributes),
                       .create = create);
GRAZE_PLUGIN(&component);
