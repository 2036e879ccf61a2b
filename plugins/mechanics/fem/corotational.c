/* The force fields of linear elements in frames that turn with them. */
#include "base/words.h"
#include "continuum.h"

/* The tags' variants. */
enum {
    HEXAHEDRA,
    TETRAHEDRA,
    COROTATIONAL_TETRAHEDRA,
    FAST_TETRAHEDRA,
    LINEAR_TETRAHEDRA,
    TRIANGLES,
    UNIT_TRIANGLES,
    REST_TRIANGLES
};

typedef struct method_name {
    const char *name;
    corotation method;
} method_name;

/* For each variant. The first method is the default, and one with no name ends them. */
static const struct family {
    gz_cell_kind kind;
    uint32_t in_sofa;
    method_name methods[8];
} families[] = {
    [HEXAHEDRA] = {GZ_HEXAHEDRA,
                   SOFA_KEEPS_LISTS,
                   {{"large", LARGE}, {"polar", POLAR}, {"small", SMALL}}},
    [TETRAHEDRA] = {GZ_TETRAHEDRA,
                    SOFA_SPLITS | SOFA_KEEPS_LISTS,
                    {{"large", LARGE}, {"polar", POLAR}, {"small", SMALL}, {"svd", SVD}}},
    [COROTATIONAL_TETRAHEDRA] =
        {GZ_TETRAHEDRA, 0, {{"large", LARGE}, {"polar", POLAR}, {"small", SMALL}, {"svd", SVD}}},
    [FAST_TETRAHEDRA] = {GZ_TETRAHEDRA,
                         SOFA_MISASSEMBLES,
                         {{"qr", LARGE},
                          {"large", LARGE},
                          {"polar", POLAR_OF_GRADIENT},
                          {"polar2", POLAR},
                          {"none", SMALL},
                          {"linear", SMALL},
                          {"small", SMALL}}},
    [LINEAR_TETRAHEDRA] = {GZ_TETRAHEDRA, SOFA_KEEPS_POINTS, {{"small", SMALL}}},
    [TRIANGLES] = {GZ_TRIANGLES,
                   SOFA_SPLITS | SOFA_KEEPS_ELEMENTS,
                   {{"large", LARGE}, {"small", SMALL}}},
    [UNIT_TRIANGLES] = {GZ_TRIANGLES, SOFA_TURNS_BY_EDGES, {{"large", LARGE}, {"small", SMALL}}},
    [REST_TRIANGLES] = {GZ_TRIANGLES,
                        SOFA_KEEPS_LISTS | SOFA_TURNS_BY_EDGES,
                        {{"large", LARGE}, {"small", SMALL}}},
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

static gz_vec3 rest_edge(const elements *mesh, size_t hexahedron, size_t corner) {
    const uint32_t *corners = mesh->corners + 8 * hexahedron;
    const double *rest = mesh->force.state->rest;
    return gz_sub(gz_load3(rest + 3 * (size_t)corners[corner]),
                  gz_load3(rest + 3 * (size_t)corners[0]));
}

static bool has_only_upright_cubes(const elements *mesh) {
    const double alike = 1e-3;
    for (size_t i = 0; i < mesh->count; i++) {
        const double side = gz_length(rest_edge(mesh, i, 1));
        if (gz_length(gz_sub(rest_edge(mesh, i, 6), gz_v3(side, side, side))) > alike * side) {
            return false;
        }
    }
    return true;
}

static bool has_left_handed_cell(const elements *mesh) {
    for (size_t i = 0; i < mesh->count; i++) {
        if (gz_dot(gz_cross(rest_edge(mesh, i, 1), rest_edge(mesh, i, 3)), rest_edge(mesh, i, 4)) <
            0) {
            return true;
        }
    }
    return false;
}

static void compare_hexahedra(continuum *self, const gz_component *component) {
    const elements *mesh = &self->mesh;
    /* An alias here is another element in SOFA, and only its tag tells. */
    if (!gz_starts_with(component->tag, "HexahedralFEM")) {
        if (mesh->method != POLAR && has_left_handed_cell(mesh)) {
            gz_warn(component,
                    "its left-handed hexahedra have a positive stiffness; in SOFA it is negative");
        }
    } else if (!has_only_upright_cubes(mesh)) {
        gz_warn(
            component,
            "its cells are not cubes along x, y and z, so SOFA's element has a wrong stiffness; "
            "this one is that of HexahedronFEMForceField");
    } else if (mesh->method == SMALL || mesh->gradients_follow_shape) {
        gz_warn(component, "it uses \"%s\", which SOFA lacks on this tag",
                mesh->method == SMALL ? "small" : "updateStiffnessMatrix");
    } else {
        self->in_sofa = SOFA_MISASSEMBLES;
    }
}

static void warn_once_crushed(gz_force *force) {
    if (((const elements *)force)->crushed) {
        gz_warn_once(force->source,
                     "an element is inverted, and takes its rotation from its deformation "
                     "gradient; SOFA's \"svd\" takes it from another matrix");
    }
}

static void warn_of_differences(continuum *self, const gz_component *component) {
    const int variant = component->builder->variant;
    if (variant == HEXAHEDRA) {
        compare_hexahedra(self, component);
    }
    const bool corotational = variant == COROTATIONAL_TETRAHEDRA;
    if (self->mesh.gradients_follow_shape && self->kind == GZ_TETRAHEDRA &&
        (self->mesh.method == SMALL || (self->mesh.method == LARGE && !corotational))) {
        gz_warn(component,
                "\"updateStiffnessMatrix\" updates all terms; with this method SOFA does not");
    }
    if (corotational && self->mesh.method == SVD) {
        gz_warn(component, "it uses \"svd\", which SOFA lacks on this tag");
    } else if (self->mesh.method == SVD) {
        self->mesh.force.after_step = warn_once_crushed;
    }
    if (self->mesh.method == SMALL && variant == TRIANGLES) {
        gz_warn(component, "its triangles may lie in any way in the xy plane; with \"small\" SOFA "
                           "takes each one's first edge to lie along x");
    }
    if (self->mesh.method == SMALL && variant == UNIT_TRIANGLES) {
        self->in_sofa = SOFA_LACKS_MATRIX;
    }
    if (variant == LINEAR_TETRAHEDRA &&
        (self->material.young.count > 1 || self->material.poisson.count > 1)) {
        gz_warn(component, "each element has its own material; SOFA takes the first for all");
    }
}

graze_status build_corotational(void *instance, gz_component *component, gz_engine *engine) {
    continuum *self = instance;
    const int variant = component->builder->variant;
    const struct family *family = &families[variant];
    const graze_simd simd = engine->runtime.simd;
    self->mesh.method = choose_method(self->method, component, family->methods);
    self->mesh.gradients_follow_shape |= variant == TRIANGLES || variant == UNIT_TRIANGLES;
    self->in_sofa = family->in_sofa;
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
          "An elastic solid of corotational tetrahedra.", corotational_attributes,
          COROTATIONAL_TETRAHEDRA);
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
          triangular_attributes, UNIT_TRIANGLES);
CONTINUUM(rest_triangle_fem, "TriangularFEMForceFieldOptim", NULL,
          "An elastic membrane whose strain is measured on the rest shape.",
          rest_triangle_attributes, REST_TRIANGLES);
