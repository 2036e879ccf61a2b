/* Elastic hexahedra that bring their own mass. */
#include "continuum.h"
#include "dynamics/mass.h"
#include "world/element_size.h"

typedef struct solid_with_mass {
    continuum continuum;
    gz_mass mass;
    double density;
    bool lumped;
} solid_with_mass;

static double mass_of(const solid_with_mass *self, size_t element) {
    const gz_topology *topology = self->continuum.topology;
    const uint32_t *corners = topology->mesh.hexahedra.values + 8 * element;
    const double *factors = topology->grid ? topology->grid->stiffness_factors : NULL;
    return self->density * (factors ? factors[element] : 1) *
           gz_element_size(GZ_HEXAHEDRA, corners, self->mass.state->rest, 3);
}

/* The integral of two corners' shape functions over a box of unit volume. */
static double overlap(uint32_t a, uint32_t b) {
    const uint32_t apart = a ^ b, axes_apart = apart ^ (apart >> 1 & 1);
    return (8 >> __builtin_popcount(axes_apart)) / 216.0;
}

static graze_status couple_corners(solid_with_mass *self, gz_arena *arena) {
    const graze_indices corners = self->continuum.topology->mesh.hexahedra;
    const size_t pairs = corners.count / 8 * pairs_of(8);
    uint32_t *ends = GZ_NEW(arena, uint32_t, 2 * pairs);
    double *shared = GZ_NEW(arena, double, pairs);
    double *diagonal = GZ_NEW(arena, double, self->mass.state->size);
    GZ_NEED(ends && shared && diagonal);
    self->mass.edges = (graze_indices){ends, 2 * pairs};
    self->mass.edge_masses = shared;
    self->mass.diagonal = diagonal;
    for (size_t first = 0; first < corners.count; first += 8) {
        const double mass = mass_of(self, first / 8);
        for (uint32_t a = 0; a < 8; a++) {
            diagonal[corners.values[first + a]] += mass * overlap(a, a);
            for (uint32_t b = a + 1; b < 8; b++) {
                *ends++ = corners.values[first + a];
                *ends++ = corners.values[first + b];
                *shared++ = mass * overlap(a, b);
            }
        }
    }
    return GRAZE_OK;
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    solid_with_mass *self = instance;
    GZ_TRY(build_corotational(instance, component, engine));
    if (!component->remeshed) {
        gz_warn(component,
                "it has the mass that its density gives; SOFA's is 19 times too heavy, so there "
                "the body falls at g / 19");
    }
    self->mass.source = component;
    self->mass.state = self->continuum.mesh.force.state;
    return gz_add_mass(engine, &self->mass);
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    solid_with_mass *self = instance;
    GZ_TRY(derive_continuum(instance, component, engine));
    double *lumped = GZ_NEW(&engine->arena, double, self->mass.state->size);
    GZ_NEED(self->mass.lumped = lumped);
    const graze_indices corners = self->continuum.topology->mesh.hexahedra;
    for (size_t first = 0; first < corners.count; first += 8) {
        const double share = mass_of(self, first / 8) / 8;
        for (size_t i = first; i < first + 8; i++) {
            lumped[corners.values[i]] += share;
        }
    }
    return self->lumped ? GRAZE_OK : couple_corners(self, &engine->arena);
}

static const graze_attribute attributes[] = {
    HEXAHEDRON_ATTRIBUTES,
    GRAZE_ATTRIBUTE(solid_with_mass, density, "density", GRAZE_REAL, "1",
                    "Mass to a unit of volume.", .unit = "kg/m^3", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(solid_with_mass, lumped, "lumpedMass", GRAZE_BOOL, "false",
                    "Put the mass on the points, and couple none."),
    GRAZE_ATTRIBUTE(solid_with_mass, mass.rayleigh_mass, "rayleighMass", GRAZE_REAL, "0",
                    "Damping in proportion to this mass, beside the solver's.", .unit = "1/s"),
    GRAZE_ATTRIBUTE(solid_with_mass, mass.separate_gravity, "separateGravity", GRAZE_BOOL, "false",
                    "Add gravity to the velocity after the solve."),
    GZ_LACKING("massMatrices", ""),
    GZ_INERT("totalMass particleMasses lumpedMasses"),
};

GZ_COMPONENT(massive_hexahedra, solid_with_mass, "HexahedronFEMForceFieldAndMass",
             "HexahedralFEMForceFieldAndMass", "An elastic solid of hexahedra, and its mass.",
             attributes, .role = GZ_ROLE_MASS, .build = build, .derive = derive,
             .prepare = prepare_continuum, .remesh = remesh_continuum,
             .changeable = "youngModulus poissonRatio density rayleighMass rayleighStiffness");
