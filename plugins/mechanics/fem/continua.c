/* The force fields of solids and membranes: from their attributes to a mesh of elements. */
#include "base/words.h"
#include "elements.h"
#include "material.h"
#include "world/mesh_parts.h"

typedef struct continuum {
    elements mesh;
    material material;
    const char *method;
    graze_reals local_factors;
    double thickness;
    bool plane_stress, plane_strain;
} continuum;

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

static bool all_congruent(const elements *mesh) {
    const double *rest = mesh->force.state->rest;
    const uint32_t *model = mesh->corners;
    for (size_t i = 0; i < (size_t)mesh->count * mesh->width; i++) {
        const size_t corner = i % mesh->width;
        const gz_vec3 wanted = gz_sub(gz_load3(rest + 3 * (size_t)model[corner]),
                                      gz_load3(rest + 3 * (size_t)model[0]));
        const gz_vec3 edge = gz_sub(gz_load3(rest + 3 * (size_t)mesh->corners[i]),
                                    gz_load3(rest + 3 * (size_t)mesh->corners[i - corner]));
        if (gz_length_squared(gz_sub(edge, wanted)) > 1e-24 * gz_length_squared(wanted) ||
            mesh->ratio[i / mesh->width] != mesh->ratio[0]) {
            return false;
        }
    }
    return true;
}

/* `factors`, if not null, has one for each of the `given` elements. */
static graze_status set_materials(continuum *self, size_t given, const double *factors,
                                  gz_arena *arena) {
    elements *mesh = &self->mesh;
    GZ_NEED(mesh->shear = GZ_NEW(arena, double, mesh->count));
    GZ_NEED(mesh->ratio = GZ_NEW(arena, double, mesh->count));
    const graze_reals local = self->local_factors;
    for (size_t i = 0; i < mesh->count; i++) {
        const size_t origin = mesh->origins[i];
        const double poisson = poisson_ratio_of(&self->material, origin);
        const double factor = (factors ? factors[origin] : 1) * self->thickness *
                              (local.count ? local.values[origin * local.count / given] : 1);
        mesh->ratio[i] = 2 * poisson / (self->plane_stress ? 1 - poisson : 1 - 2 * poisson);
        mesh->shear[i] = i < given ? factor * shear_modulus_of(&self->material, origin) : 0;
    }
    mesh->congruent = all_congruent(mesh);
    return GRAZE_OK;
}

/* Where the topology has none of this kind, its hexahedra or quads are split. */
static graze_status take_elements(const gz_topology *topology, gz_cell_kind kind, gz_arena *arena,
                                  graze_indices *corners) {
    *corners = topology->mesh.cells[kind];
    if (corners->count || kind == GZ_HEXAHEDRA) {
        return GRAZE_OK;
    }
    if (kind == GZ_TRIANGLES) {
        return gz_list_parts(arena, &topology->mesh,
                             (gz_parts){GZ_QUADS, GZ_TRIANGLES, GZ_QUAD_HALVES, false}, corners);
    }
    return gz_split_hexahedra(arena, topology->mesh.hexahedra, topology->columns, topology->rows,
                              GZ_SPLIT_MIRRORED, corners);
}

static graze_status build_continuum(continuum *self, gz_component *component, gz_engine *engine,
                                    gz_cell_kind kind) {
    elements *mesh = &self->mesh;
    const gz_topology *topology;
    graze_indices corners;
    GZ_TRY(find_body(&self->material, component, GZ_VEC3, &mesh->force, &topology));
    GZ_TRY(take_elements(topology, kind, &engine->arena, &corners));
    if (!corners.count) {
        return gz_refuse(component, "its topology has no %s", gz_cells_name(kind));
    }
    GZ_TRY(gz_check_points(component, gz_cells_name(kind), corners, mesh->force.state));
    self->thickness = gz_given(component, "thickness") ? self->thickness : 1;
    mesh->rest_scale = gz_given(component, "restScale") ? mesh->rest_scale : 1;
    mesh->width = gz_corner_count(kind);
    GZ_TRY(lay_out_elements(mesh, corners, &engine->arena));
    const bool weighted = kind == GZ_HEXAHEDRA && topology->grid;
    GZ_TRY(set_materials(self, corners.count / mesh->width,
                         weighted ? topology->grid->stiffness_factors : NULL, &engine->arena));
    if (mesh->plastic.most > 0) {
        GZ_NEED(mesh->plastic.strains = GZ_NEW(&engine->arena, double, 6 * (size_t)mesh->count));
    }
    return start_elements(mesh, engine);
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

static graze_status build_hexahedra(void *instance, gz_component *component, gz_engine *engine) {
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

#define CONTINUUM_ATTRIBUTES                                                                       \
    MATERIAL_ATTRIBUTES(continuum, "5000", "0.45"), GZ_FORCE_ATTRIBUTES(continuum, mesh.force)

#define METHOD(fallback, help)                                                                     \
    GRAZE_ATTRIBUTE(continuum, method, "method", GRAZE_TEXT, fallback,                             \
                    "How an element's rotation is found: " help)

#define UPDATE_STIFFNESS                                                                           \
    GRAZE_ATTRIBUTE(continuum, mesh.gradients_follow_shape, "updateStiffnessMatrix", GRAZE_BOOL,   \
                    "false", "Take the stiffness anew from the deformed shape.")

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

static const graze_attribute hexahedron_attributes[] = {
    CONTINUUM_ATTRIBUTES,
    UPDATE_STIFFNESS,
    METHOD("large", "large (from two mean edges), polar (from three) or small (none)."),
    GZ_LACKING("stiffnessMatrices", ""),
    GZ_INERT("initialPoints gatherPt gatherBsize hexahedronInfo assembling"),
};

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

#define CONTINUUM(symbol, name, aliases, summary, table, ...)                                      \
    GZ_COMPONENT(symbol, continuum, name, aliases, summary, table, .role = GZ_ROLE_FORCE,          \
                 .build = __VA_ARGS__)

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
