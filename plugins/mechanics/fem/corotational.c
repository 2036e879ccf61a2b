/* The force fields of linear elements in frames that turn with them. */
#include "base/words.h"
#include "continuum.h"

/* The tags' variants. */
enum {
    HEXAHEDRA,
    TETRAHEDRA,
    FAST_TETRAHEDRA,
    LINEAR_TETRAHEDRA,
    TRIANGLES,
    REST_TRIANGLES
};

typedef struct method_name {
    const char *name;
    corotation method;
} method_name;

/* For each variant. The first method is the default, and one with no name ends them. */
static const struct family {
    gz_cell_kind kind;
    method_name methods[8];
} families[] = {
    [HEXAHEDRA] = {GZ_HEXAHEDRA, {{"large", LARGE}, {"polar", POLAR}, {"small", SMALL}}},
    [TETRAHEDRA] = {GZ_TETRAHEDRA,
                    {{"large", LARGE}, {"polar", POLAR}, {"small", SMALL}, {"svd", SVD}}},
    [FAST_TETRAHEDRA] = {GZ_TETRAHEDRA,
                         {{"qr", LARGE},
                          {"large", LARGE},
                          {"polar", POLAR_OF_GRADIENT},
                          {"polar2", POLAR},
                          {"none", SMALL},
                          {"linear", SMALL},
                          {"small", SMALL}}},
    [LINEAR_TETRAHEDRA] = {GZ_TETRAHEDRA, {{"small", SMALL}}},
    [TRIANGLES] = {GZ_TRIANGLES, {{"large", LARGE}, {"small", SMALL}}},
    [REST_TRIANGLES] = {GZ_TRIANGLES, {{"large", LARGE}, {"small", SMALL}}},
};

static corotation choose_method(const char *text, const gz_component *component,
                                const method_name *names) {
    for (const method_name *known = names; text && known->name; known++) {
        if (gz_word_index(text, known->name) == 0) {
            return known->method;
        }
    }
    if (text) {
        gz_warn(component, "it has no \"method\" called \"%s\", so \"%s\" is used", text,
                names[0].name);
    }
    return names[0].method;
}

static bool has_only_cubes(const elements *mesh) {
    const double *rest = mesh->force.state->rest, alike = 1e-3;
    for (const uint32_t *at = mesh->corners; at < mesh->corners + 8 * (size_t)mesh->count;
         at += 8) {
        const gz_vec3 origin = gz_load3(rest + 3 * (size_t)at[0]);
        const double side = gz_length(gz_sub(gz_load3(rest + 3 * (size_t)at[1]), origin));
        for (int k = 3; k <= 4; k++) {
            if (fabs(gz_length(gz_sub(gz_load3(rest + 3 * (size_t)at[k]), origin)) - side) >
                alike * side) {
                return false;
            }
        }
    }
    return true;
}

static void warn_of_differences(const continuum *self, const gz_component *component) {
    const int variant = component->builder->variant;
    if (gz_starts_with(component->tag, "HexahedralFEM") && !has_only_cubes(&self->mesh)) {
        gz_warn(component,
                "its cells are not cubes, for which SOFA's element has a wrong stiffness; "
                "this one is that of HexahedronFEMForceField");
    }
    const bool corotational = gz_starts_with(component->tag, "TetrahedralCorotational");
    if (self->mesh.gradients_follow_shape && variant == TETRAHEDRA &&
        (self->mesh.method == SMALL || (self->mesh.method == LARGE && !corotational))) {
        gz_warn(component,
                "\"updateStiffnessMatrix\" updates all terms; with this method SOFA does not");
    }
    if (corotational && self->mesh.method == SVD) {
        gz_warn(component, "it uses \"svd\", which SOFA lacks on this tag");
    }
    if (self->mesh.method == SMALL && gz_starts_with(component->tag, "TriangleFEM")) {
        gz_warn(component, "its triangles may lie in any way in the xy plane; with \"small\" SOFA "
                           "takes each one's first edge to lie along x");
    }
    if (variant == LINEAR_TETRAHEDRA &&
        (self->material.young.count > 1 || self->material.poisson.count > 1)) {
        gz_warn(component, "each element has its own material; SOFA takes the first for all");
    }
}

graze_status build_corotational(void *instance, gz_component *component, gz_engine *engine) {
    continuum *self = instance;
    const struct family *family = &families[component->builder->variant];
    const graze_simd simd = engine->runtime.simd;
    self->mesh.method = choose_method(self->method, component, family->methods);
    self->mesh.gradients_follow_shape |= component->builder->variant == TRIANGLES;
    self->plane_stress = family->kind == GZ_TRIANGLES && !self->plane_strain;
    self->mesh.kernels = family->kind == GZ_TRIANGLES ? GZ_KERNEL_FOR(simd, triangle_kernels)()
                         : family->kind == GZ_TETRAHEDRA
                             ? GZ_KERNEL_FOR(simd, tetrahedron_kernels)()
                             : GZ_KERNEL_FOR(simd, hexahedron_kernels)();
    GZ_TRY(build_continuum(self, component, engine, family->kind));
    warn_of_differences(self, component);
    return GRAZE_OK;
}

static void archive(void *instance, gz_archive *archive) {
    const elements *mesh = instance;
    if (mesh->plastic.strains) {
        gz_archive_bytes(archive, mesh->plastic.strains, 6 * sizeof(double) * mesh->count);
    }
}

#define TETRAHEDRON_ATTRIBUTES                                                                      \
    CONTINUUM_ATTRIBUTES, UPDATE_STIFFNESS,                                                         \
        METHOD("large", "large (from two edges), polar (from three), svd (polar, and recovers "     \
                        "from inversion) or small (none)."),                                        \
        GRAZE_ATTRIBUTE(continuum, local_factors, "localStiffnessFactor", GRAZE_REALS, NULL,        \
                        "Factors on the stiffness, each for an equal run of elements.",             \
                        .flags = GRAZE_NOT_NEGATIVE),                                               \
        GRAZE_ATTRIBUTE(                                                                            \
            continuum, stress_method, "computeVonMisesStress", GRAZE_TEXT, "0",                     \
            "With 2, outputs take the stress from Green's strain; else from the element's forces.", \
            .flags = GZ_ADDED_LATER | GZ_AS_WRITTEN),                                               \
        GZ_INERT(                                                                                   \
            "computeGlobalMatrix assembling initialPoints gatherPt gatherBsize tetrahedronInfo "    \
            "vonMisesPerElement vonMisesPerNode vonMisesStressColors "                              \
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
          TETRAHEDRA, .archive = archive, .archive_version = 1);
CONTINUUM(corotational_fem, "TetrahedralCorotationalFEMForceField", NULL,
          "An elastic solid of corotational tetrahedra.", corotational_attributes, TETRAHEDRA);
CONTINUUM(fast_corotational_fem, "FastTetrahedralCorotationalForceField", NULL,
          "An elastic solid of corotational tetrahedra.", fast_attributes, FAST_TETRAHEDRA);
CONTINUUM(tensor_mass_fem, "TetrahedralTensorMassForceField", NULL,
          "An elastic solid of linear tetrahedra, for small motions.", linear_attributes,
          LINEAR_TETRAHEDRA);
CONTINUUM(hexahedron_fem, "HexahedronFEMForceField",
          "HexahedralFEMForceField ParallelHexahedronFEMForceField",
          "An elastic solid of corotational hexahedra.", hexahedron_attributes, HEXAHEDRA);
CONTINUUM(triangle_fem, "TriangleFEMForceField", NULL,
          "An elastic membrane of corotational triangles.", triangle_attributes, TRIANGLES);
CONTINUUM(triangular_fem, "TriangularFEMForceField", NULL,
          "An elastic membrane of corotational triangles, of unit thickness.",
          triangular_attributes, TRIANGLES);
CONTINUUM(rest_triangle_fem, "TriangularFEMForceFieldOptim", NULL,
          "An elastic membrane whose strain is measured on the rest shape.",
          rest_triangle_attributes, REST_TRIANGLES);
