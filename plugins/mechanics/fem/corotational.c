/* The force fields of linear elements in frames that turn with them. */
#include "base/words.h"
#include "continuum.h"

typedef struct method_name {
    const char *name;
    corotation method;
} method_name;

/* The first of `names` is the default, and one with no name ends them. */
static void choose_method(continuum *self, const gz_component *component,
                          const method_name *names) {
    self->mesh.method = names[0].method;
    for (const method_name *known = names; self->method && known->name; known++) {
        if (gz_word_index(self->method, known->name) == 0) {
            self->mesh.method = known->method;
            return;
        }
    }
    if (self->method) {
        gz_warn(component, "it has no \"method\" called \"%s\", so \"%s\" is used", self->method,
                names[0].name);
    }
}

static graze_status build_tetrahedra_by(const method_name *names, continuum *self,
                                        gz_component *component, gz_engine *engine) {
    choose_method(self, component, names);
    self->mesh.kernels = GZ_KERNEL_FOR(engine->runtime.simd, tetrahedron_kernels)();
    return build_continuum(self, component, engine, GZ_TETRAHEDRA);
}

static graze_status build_tetrahedra(void *self, gz_component *component, gz_engine *engine) {
    static const method_name names[] = {
        {"large", LARGE}, {"polar", POLAR}, {"small", SMALL}, {"svd", SVD}, {0}};
    return build_tetrahedra_by(names, self, component, engine);
}

static graze_status build_fast_tetrahedra(void *self, gz_component *component, gz_engine *engine) {
    static const method_name names[] = {{"qr", LARGE},
                                        {"large", LARGE},
                                        {"polar", POLAR_OF_GRADIENT},
                                        {"polar2", POLAR},
                                        {"none", SMALL},
                                        {"linear", SMALL},
                                        {"small", SMALL},
                                        {0}};
    return build_tetrahedra_by(names, self, component, engine);
}

static graze_status build_linear_tetrahedra(void *self, gz_component *component,
                                            gz_engine *engine) {
    static const method_name names[] = {{"small", SMALL}, {0}};
    return build_tetrahedra_by(names, self, component, engine);
}

graze_status build_hexahedra(void *instance, gz_component *component, gz_engine *engine) {
    static const method_name names[] = {{"large", LARGE}, {"polar", POLAR}, {"small", SMALL}, {0}};
    continuum *self = instance;
    choose_method(self, component, names);
    self->mesh.kernels = GZ_KERNEL_FOR(engine->runtime.simd, hexahedron_kernels)();
    return build_continuum(self, component, engine, GZ_HEXAHEDRA);
}

static graze_status build_rest_triangles(void *instance, gz_component *component,
                                         gz_engine *engine) {
    static const method_name names[] = {{"large", LARGE}, {"small", SMALL}, {0}};
    continuum *self = instance;
    choose_method(self, component, names);
    self->plane_stress = !self->plane_strain;
    self->mesh.kernels = GZ_KERNEL_FOR(engine->runtime.simd, triangle_kernels)();
    return build_continuum(self, component, engine, GZ_TRIANGLES);
}

static graze_status build_triangles(void *instance, gz_component *component, gz_engine *engine) {
    ((continuum *)instance)->mesh.gradients_follow_shape = true;
    return build_rest_triangles(instance, component, engine);
}

static void archive(void *instance, gz_archive *archive) {
    const elements *mesh = instance;
    if (mesh->plastic.strains) {
        gz_archive_bytes(archive, mesh->plastic.strains, 6 * sizeof(double) * mesh->count);
    }
}

#define TETRAHEDRON_ATTRIBUTES                                                                     \
    CONTINUUM_ATTRIBUTES, UPDATE_STIFFNESS,                                                        \
        METHOD("large", "large (from two edges), polar (from three), svd (polar, and recovers "    \
                        "from inversion) or small (none)."),                                       \
        GRAZE_ATTRIBUTE(continuum, local_factors, "localStiffnessFactor", GRAZE_REALS, NULL,       \
                        "Factors on the stiffness, each for an equal run of elements.",            \
                        .flags = GRAZE_NOT_NEGATIVE),                                              \
        GZ_INERT(                                                                                  \
            "computeGlobalMatrix assembling initialPoints gatherPt gatherBsize tetrahedronInfo "   \
            "computeVonMisesStress vonMisesPerElement vonMisesPerNode vonMisesStressColors "       \
            "updateStiffness")

static const graze_attribute tetrahedron_attributes[] = {
    TETRAHEDRON_ATTRIBUTES,
    GRAZE_ATTRIBUTE(
        continuum, mesh.plastic.most, "plasticMaxThreshold", GRAZE_REAL, "0",
        "If positive, the greatest lasting strain, times six times the element's volume."),
    GRAZE_ATTRIBUTE(continuum, mesh.plastic.yield, "plasticYieldThreshold", GRAZE_REAL, "0.0001",
                    "The elastic strain above which it yields, on the same scale."),
    GRAZE_ATTRIBUTE(continuum, mesh.plastic.creep, "plasticCreep", GRAZE_REAL, "0.9",
                    "The share of the elastic strain that then becomes lasting, each step."),
};

static const graze_attribute corotational_attributes[] = {TETRAHEDRON_ATTRIBUTES};

static const graze_attribute fast_attributes[] = {
    CONTINUUM_ATTRIBUTES,
    METHOD("qr", "qr or large (from two edges), polar (from the deformation gradient), polar2 "
                 "(from three edges) or none."),
    GZ_INERT("pointInfo edgeInfo tetrahedronInfo"),
};

static const graze_attribute linear_attributes[] = {
    MATERIAL_ATTRIBUTES(continuum, "1000", "0.3"),
    GZ_FORCE_ATTRIBUTES(continuum, mesh.force),
    GZ_INERT("edgeInfo"),
};

static const graze_attribute hexahedron_attributes[] = {HEXAHEDRON_ATTRIBUTES};

#define TRIANGLE_METHOD METHOD("large", "large (from two edges) or small (none: the xy plane).")

static const graze_attribute triangle_attributes[] = {
    CONTINUUM_ATTRIBUTES,
    TRIANGLE_METHOD,
    GRAZE_ATTRIBUTE(continuum, thickness, "thickness", GRAZE_REAL, "1", "Of the membrane.",
                    .unit = "m", .flags = GRAZE_NOT_NEGATIVE),
    GRAZE_ATTRIBUTE(continuum, plane_strain, "planeStrain", GRAZE_BOOL, "false",
                    "Plane strain in place of plane stress."),
    GZ_INERT("initialPoints"),
};

static const graze_attribute triangular_attributes[] = {
    CONTINUUM_ATTRIBUTES,
    TRIANGLE_METHOD,
    GZ_LACKING("rotatedInitialElements", ""),
    GZ_LACKING("initialTransformation", ""),
    GZ_INERT(
        "triangleInfo vertexInfo edgeInfo hosfordExponant criteriaValue computePrincipalStress "
        "fracturable id graphMaxStress graphCriteria graphOrientation damping"),
};

static const graze_attribute rest_triangle_attributes[] = {
    CONTINUUM_ATTRIBUTES,
    GRAZE_ATTRIBUTE(continuum, mesh.rest_scale, "restScale", GRAZE_REAL, "1",
                    "A factor on the rest shape.", .flags = GRAZE_POSITIVE),
    GZ_INERT("triangleInfo triangleState computePrincipalStress stressMaxValue method damping"),
};

CONTINUUM(tetrahedron_fem, "TetrahedronFEMForceField", "ParallelTetrahedronFEMForceField",
          "An elastic or plastic solid of corotational tetrahedra.", tetrahedron_attributes,
          build_tetrahedra, .archive = archive, .archive_version = 1);
CONTINUUM(corotational_fem, "TetrahedralCorotationalFEMForceField", NULL,
          "An elastic solid of corotational tetrahedra.", corotational_attributes,
          build_tetrahedra);
CONTINUUM(fast_corotational_fem, "FastTetrahedralCorotationalForceField", NULL,
          "An elastic solid of corotational tetrahedra.", fast_attributes, build_fast_tetrahedra);
CONTINUUM(tensor_mass_fem, "TetrahedralTensorMassForceField", NULL,
          "An elastic solid of linear tetrahedra, for small motions.", linear_attributes,
          build_linear_tetrahedra);
CONTINUUM(hexahedron_fem, "HexahedronFEMForceField",
          "HexahedralFEMForceField ParallelHexahedronFEMForceField",
          "An elastic solid of corotational hexahedra.", hexahedron_attributes, build_hexahedra);
CONTINUUM(triangle_fem, "TriangleFEMForceField", NULL,
          "An elastic membrane of corotational triangles.", triangle_attributes, build_triangles);
CONTINUUM(triangular_fem, "TriangularFEMForceField", NULL,
          "An elastic membrane of corotational triangles, of unit thickness.",
          triangular_attributes, build_triangles);
CONTINUUM(rest_triangle_fem, "TriangularFEMForceFieldOptim", NULL,
          "An elastic membrane whose strain is measured on the rest shape.",
          rest_triangle_attributes, build_rest_triangles);
