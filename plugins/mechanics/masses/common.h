/* What the masses share: their settings, and the file that describes a rigid body's mass. */
#pragma once

#include "dynamics/mass.h"
#include "dynamics/solver.h"

typedef struct mass_settings {
    gz_mass mass;
    gz_component *state;
    graze_reals vertex_mass;
    double total_mass;
} mass_settings;

#define MASS_ROW(instance, field, ...) GRAZE_ATTRIBUTE(instance, settings.field, __VA_ARGS__)
/* The instance begins with a mass_settings named `settings`. */
#define MASS_ATTRIBUTES(instance, vertex_help)                                                     \
    MASS_ROW(instance, total_mass, "totalMass", GRAZE_REAL, "1", "The mass of all its points.",    \
             .aliases = "totalmass", .unit = "kg", .flags = GRAZE_NOT_NEGATIVE),                   \
        MASS_ROW(instance, vertex_mass, "vertexMass", GRAZE_REALS, NULL, vertex_help,              \
                 .aliases = "mass", .unit = "kg"),                                                 \
        MASS_ROW(instance, mass.rayleigh_mass, "rayleighMass", GRAZE_REAL, "0",                    \
                 "Damping in proportion to this mass, beside the solver's.", .unit = "1/s"),       \
        MASS_ROW(instance, mass.separate_gravity, "separateGravity", GRAZE_BOOL, "0",              \
                 "Add gravity to the velocity, outside the solve."),                               \
        GZ_STATE_LINK(instance, settings.state), GZ_INERT("rayleighStiffness isCompliance")

#define MASS_CHANGEABLE "totalMass vertexMass rayleighMass separateGravity "

/* The `build` of every mass. */
static inline graze_status build_mass(void *instance, gz_component *component, gz_engine *engine) {
    mass_settings *settings = instance;
    settings->mass.source = component;
    if (gz_written(component, "mass") || gz_written(component, "totalmass")) {
        gz_warn(
            component,
            "\"mass\" and \"totalmass\" are read as \"vertexMass\" and \"totalMass\"; SOFA 25.12 ignores them");
    }
    GZ_TRY(gz_require_state(component, settings->state, &settings->mass.state));
    return gz_add_mass(engine, &settings->mass);
}

/* The `prepare` of every mass. To divide by a mass, or for its separate gravity, SOFA takes the
 * last. */
static inline graze_status prepare_mass(void *instance, gz_component *component,
                                        gz_engine *engine) {
    (void)engine;
    const gz_mass *mass = instance;
    const gz_component *peer = gz_peek(mass->state->source->node, GZ_ROLE_MASS, GZ_IN_NODE);
    const gz_mass *first = peer ? peer->product : NULL;
    const gz_group *group = mass->state->group;
    if (!group || !first || first == mass || first->state != mass->state) {
        return GRAZE_OK;
    }
    if (!group->ode_solver->implicit && !mass->state->mapped && !mass->edges.count) {
        gz_warn_once(component, "it adds to the other mass of its state; under an explicit solver "
                                "SOFA divides by the last alone");
    } else if (first->separate_gravity && peer->node == component->node) {
        gz_warn_once(component, "the mass before it has \"separateGravity\"; SOFA applies that for "
                                "a node's last mass alone");
    }
    return GRAZE_OK;
}

typedef struct rigid_mass {
    double mass; /* Negative if the file gives none. */
    gz_mat3 inertia;
} rigid_mass;

/* Sets what a .rigid file gives. */
graze_status read_rigid_file(const gz_component *asker, gz_engine *engine, const char *path,
                             rigid_mass *result);
