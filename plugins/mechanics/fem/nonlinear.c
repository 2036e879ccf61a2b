/* The force fields whose elements follow a law of laws.h. */
#include "continuum.h"
#include "dynamics/solver.h"
#include "laws.h"

typedef struct nonlinear {
    continuum continuum;
    hyperelastic_law solid;
    edge_law membrane;
} nonlinear;

/* The variant of a membrane is its edge_measure. */
enum {
    SOLID = -1
};

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    /* A shear modulus of 1, which gives each element that weight. */
    static const double young = 2, poisson = 0;
    nonlinear *self = instance;
    elements *mesh = &self->continuum.mesh;
    self->continuum.material.young = (graze_reals){&young, 1};
    self->continuum.material.poisson = (graze_reals){&poisson, 1};
    if (component->builder->variant == SOLID) {
        if (self->solid.kind == OGDEN) {
            gz_warn(component,
                    "near its rest shape SOFA's Ogden material has a false stress, which "
                    "this one lacks, so the first motion differs a little");
        }
        mesh->law = &self->solid;
        mesh->kernels = GZ_KERNEL_FOR(engine->runtime.simd, hyperelastic_kernels)();
        return build_continuum(&self->continuum, component, engine, GZ_TETRAHEDRA);
    }
    self->membrane.measure = (edge_measure)component->builder->variant;
    self->continuum.in_sofa =
        SOFA_LACKS_MATRIX | (self->membrane.measure == DISPLACEMENTS ? SOFA_KEEPS_POINTS : 0);
    mesh->law = &self->membrane;
    mesh->kernels = GZ_KERNEL_FOR(engine->runtime.simd, edge_law_kernels)();
    return build_continuum(&self->continuum, component, engine, GZ_TRIANGLES);
}

static graze_status derive(void *instance, gz_component *component, gz_engine *engine) {
    const nonlinear *self = instance;
    const size_t needed = self->solid.kind >= MOONEY_RIVLIN ? 3 : 2;
    if (component->builder->variant == SOLID && self->solid.parameters.count < needed) {
        return gz_refuse(component, "\"ParameterSet\" has %zu numbers, but this material takes %zu",
                         self->solid.parameters.count, needed);
    }
    if (self->solid.kind == OGDEN && self->solid.parameters.values[1] == 0) {
        return gz_refuse(component,
                         "Ogden's alpha, the second of \"ParameterSet\", must not be zero");
    }
    if (fabs(self->membrane.poisson) >= 1) {
        return gz_refuse(component, "\"poissonRatio\" must be between -1 and 1");
    }
    return derive_continuum(instance, component, engine);
}

static graze_status prepare_springs(void *instance, gz_component *component, gz_engine *engine) {
    const nonlinear *self = instance;
    const edge_law *law = &self->membrane;
    const gz_group *group = self->continuum.mesh.force.state->group;
    if (group && law->resists_collapse && law->angular) {
        gz_warn_once(component, "with \"compressible\", SOFA gives a squeezed triangle another "
                                "stiffness, and pushes a flipped one back");
    } else if (group && group->ode_solver->implicit && !gz_sofa_assembles(group) &&
               law->angular == (law->measure == LENGTHS)) {
        gz_warn_once(component, "its stiffness is exact; %s \"useAngularSprings\" SOFA's is not",
                     law->angular ? "with" : "without");
    }
    return prepare_continuum(instance, component, engine);
}

#define NONLINEAR_ATTRIBUTES                                                                       \
    BODY_ATTRIBUTES(continuum), GZ_FORCE_ATTRIBUTES(continuum, mesh.force),                        \
        GZ_INERT("tetrahedronInfo triangleInfo edgeInfo initialPoints")

#define MEMBRANE_ATTRIBUTES                                                                        \
    GRAZE_ATTRIBUTE(nonlinear, membrane.young, "youngModulus", GRAZE_REAL, "1000",                 \
                    "Times the thickness.", .unit = "N/m", .flags = GRAZE_NOT_NEGATIVE),           \
        GRAZE_ATTRIBUTE(nonlinear, membrane.poisson, "poissonRatio", GRAZE_REAL, "0.3",            \
                        "In the plane; below 1."),                                                 \
        NONLINEAR_ATTRIBUTES

#define SPRING_ATTRIBUTES                                                                          \
    MEMBRANE_ATTRIBUTES, GZ_LACKING("dampingRatio", "0"),                                          \
        GRAZE_ATTRIBUTE(nonlinear, membrane.angular, "useAngularSprings", GRAZE_BOOL, "true",      \
                        "Couple the edges of each triangle.")

static const graze_attribute solid_attributes[] = {
    GRAZE_ATTRIBUTE(nonlinear, solid.kind, "materialName", GRAZE_CHOICE, "ArrudaBoyce", "The law.",
                    .choices = "ArrudaBoyce StVenantKirchhoff NeoHookean StableNeoHookean "
                               "MooneyRivlin VerondaWestman Ogden"),
    GRAZE_ATTRIBUTE(
        nonlinear, solid.parameters, "ParameterSet", GRAZE_REALS, NULL,
        "ArrudaBoyce: the shear and bulk moduli. MooneyRivlin and VerondaWestman: c1, c2 "
        "and the bulk modulus. Ogden: mu, alpha and the bulk modulus. The others: Lame's mu and lambda."),
    NONLINEAR_ATTRIBUTES,
    GZ_LACKING("matrixRegularization", "false"),
    GZ_INERT("AnisotropyDirections ParameterFile"),
};

static const graze_attribute linear_attributes[] = {MEMBRANE_ATTRIBUTES};

static const graze_attribute quadratic_attributes[] = {SPRING_ATTRIBUTES};

static const graze_attribute biquadratic_attributes[] = {
    SPRING_ATTRIBUTES,
    GRAZE_ATTRIBUTE(nonlinear, membrane.resists_collapse, "compressible", GRAZE_BOOL, "true",
                    "Add a force against the loss of a triangle's area."),
    GZ_INERT("matrixRegularization"),
};

GZ_COMPONENT(hyperelastic_fem, nonlinear, "TetrahedronHyperelasticityFEMForceField",
             "StandardTetrahedralFEMForceField", "A hyperelastic solid of tetrahedra.",
             solid_attributes, .role = GZ_ROLE_FORCE, .build = build, .derive = derive,
             .remesh = remesh_continuum, .variant = SOLID,
             .changeable = "ParameterSet rayleighStiffness");
GZ_COMPONENT(linear_membrane, nonlinear, "TriangularTensorMassForceField", NULL,
             "A membrane of linear triangles, for small motions.", linear_attributes,
             .role = GZ_ROLE_FORCE, .build = build, .derive = derive, .remesh = remesh_continuum,
             .prepare = prepare_continuum, .variant = DISPLACEMENTS,
             .changeable = "youngModulus poissonRatio rayleighStiffness");
GZ_COMPONENT(quadratic_membrane, nonlinear, "TriangularQuadraticSpringsForceField", NULL,
             "A membrane of coupled springs on the lengths of edges.", quadratic_attributes,
             .role = GZ_ROLE_FORCE, .build = build, .derive = derive, .remesh = remesh_continuum,
             .prepare = prepare_springs, .variant = LENGTHS,
             .changeable = "youngModulus poissonRatio rayleighStiffness");
GZ_COMPONENT(biquadratic_membrane, nonlinear, "TriangularBiquadraticSpringsForceField", NULL,
             "A Saint Venant-Kirchhoff membrane of triangles.", biquadratic_attributes,
             .role = GZ_ROLE_FORCE, .build = build, .derive = derive, .remesh = remesh_continuum,
             .prepare = prepare_springs, .variant = SQUARED_LENGTHS,
             .changeable = "youngModulus poissonRatio rayleighStiffness");
