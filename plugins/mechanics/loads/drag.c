/* Drag in proportion to velocity: the same everywhere, or by point and axis. */
#include "common.h"

typedef struct drag {
    load_base base;
    double uniform;
    graze_reals coefficients;
    bool implicit;
} drag;

/* For a slot of the state. The last point's coefficients repeat. */
static gz_vec3 coefficient(const drag *self, size_t slot) {
    const size_t slots = gz_slots_per_point(self->base.force.state),
                 given = self->coefficients.count / 3;
    if (!given) {
        return gz_v3(self->uniform, self->uniform, self->uniform);
    }
    return gz_load3(self->coefficients.values +
                    3 * (slot < given ? slot : given - slots + slot % slots));
}

static void add_force(gz_force *force, double *f) {
    const gz_state *state = force->state;
    for (size_t slot = 0; slot < (size_t)state->size * gz_slots_per_point(state); slot++) {
        gz_accumulate3(
            f + state->offset + 3 * slot,
            gz_mul_each(coefficient((drag *)force, slot), gz_neg(gz_load3(state->v + 3 * slot))));
    }
}

static void add_damping(gz_force *force, gz_mat3 *blocks, double factor) {
    const size_t slots = gz_slots_per_point(force->state);
    for (size_t slot = 0; slot < force->state->size * slots; slot++) {
        gz_add_diagonal(blocks + force->stencil.places[slot * slots + slot % slots],
                        gz_scale(coefficient((drag *)force, slot), -factor));
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    return start_load(instance, component, engine, add_force);
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    drag *self = instance;
    const size_t width = gz_velocity_width(self->base.force.state);
    if (self->coefficients.count % width) {
        return gz_refuse(component, "\"dampingCoefficient\" needs %zu numbers for each point",
                         width);
    }
    self->base.force.add_damping = self->implicit || self->coefficients.count ? add_damping : NULL;
    return GRAZE_OK;
}

static graze_status remesh(void *instance, gz_component *component, gz_engine *engine,
                           const gz_remesh *remesh) {
    drag *self = instance;
    const gz_state *state = self->base.force.state;
    GZ_TRY(gz_remap_values(&engine->arena, gz_point_map(remesh, state), gz_velocity_width(state),
                           SIZE_MAX, &self->coefficients));
    return build(instance, component, engine);
}

#define ROW(...) GRAZE_ATTRIBUTE(drag, __VA_ARGS__)
static const graze_attribute uniform_attributes[] = {
    LOAD_ATTRIBUTES(drag),
    ROW(uniform, "dampingCoefficient", GRAZE_REAL, "0.1", "Force for each unit of velocity.",
        .aliases = "damping", .unit = "N s/m"),
    ROW(implicit, "implicit", GRAZE_BOOL, "0", "Take the drag at the new velocity."),
};

static const graze_attribute diagonal_attributes[] = {
    LOAD_ATTRIBUTES(drag),
    ROW(coefficients, "dampingCoefficient", GRAZE_REALS, NULL,
        "For each axis of each point. The last point's repeat.", .unit = "N s/m"),
};

GZ_COMPONENT(uniform_damping, drag, "UniformVelocityDampingForceField", NULL,
             "The same drag on every point.", uniform_attributes, .role = GZ_ROLE_FORCE,
             .flags = GZ_ANY_TEMPLATE, .build = build, .derive = derive, .remesh = remesh,
             .changeable = "dampingCoefficient implicit rayleighStiffness");
GZ_COMPONENT(diagonal_damping, drag, "DiagonalVelocityDampingForceField", NULL,
             "Implicit drag, by point and axis.", diagonal_attributes, .role = GZ_ROLE_FORCE,
             .build = build, .derive = derive, .remesh = remesh,
             .changeable = "dampingCoefficient rayleighStiffness");
