/* A solid or a membrane as a component: from its attributes to a mesh of elements. */
#pragma once

#include "elements.h"
#include "material.h"

/* What SOFA's force field of the same tag does. */
enum {
    SOFA_SPLITS = 1,          /* It too splits hexahedra or quads. */
    SOFA_KEEPS_ELEMENTS = 2,  /* It follows no change of the topology. */
    SOFA_KEEPS_POINTS = 4,    /* It does not follow the numbers of points. */
    SOFA_KEEPS_LISTS = 8,     /* Values for each element stay at their old numbers. */
    SOFA_LACKS_MATRIX = 16,   /* It adds nothing to an assembled matrix, */
    SOFA_MISASSEMBLES = 32,   /* or something wrong. */
    SOFA_TURNS_BY_EDGES = 64, /* Its force depends on the order of a triangle's corners. */
};

typedef struct continuum {
    elements mesh;
    material material;
    const gz_topology *topology;
    gz_cell_kind kind;
    bool splits; /* Its elements are pieces of the topology's. */
    uint32_t in_sofa;
    size_t element_count; /* Without the padding. */
    const char *method;
    graze_reals local_factors;
    double thickness;
    bool plane_stress, plane_strain;
    const char *stress_method; /* A text, as release 0.1 took any. */
} continuum;

/* The caller has chosen the kernels, and set `in_sofa`. */
graze_status build_continuum(continuum *self, gz_component *component, gz_engine *engine,
                             gz_cell_kind kind);
graze_status derive_continuum(void *instance, gz_component *component, gz_engine *engine);
graze_status prepare_continuum(void *instance, gz_component *component, gz_engine *engine);
graze_status remesh_continuum(void *instance, gz_component *component, gz_engine *engine,
                              const gz_remesh *remesh);
graze_status find_stresses(const gz_force *force, gz_stresses *stresses);
/* The `build` of linear elements: of hexahedra, unless the tag has a variant. */
graze_status build_corotational(void *instance, gz_component *component, gz_engine *engine);

#define CONTINUUM_ATTRIBUTES                                                                       \
    MATERIAL_ATTRIBUTES(continuum, "5000", "0.45"), GZ_FORCE_ATTRIBUTES(continuum, mesh.force)

#define METHOD(fallback, help)                                                                     \
    GRAZE_ATTRIBUTE(continuum, method, "method", GRAZE_TEXT, fallback,                             \
                    "How an element's rotation is found: " help)

#define UPDATE_STIFFNESS                                                                           \
    GRAZE_ATTRIBUTE(continuum, mesh.gradients_follow_shape, "updateStiffnessMatrix", GRAZE_BOOL,   \
                    "false", "Take the stiffness anew from the deformed shape.")

#define HEXAHEDRON_ATTRIBUTES                                                                      \
    CONTINUUM_ATTRIBUTES, UPDATE_STIFFNESS,                                                        \
        METHOD("large", "large (from two mean edges), polar (from three) or small (none)."),       \
        GZ_LACKING("stiffnessMatrices", ""),                                                       \
        GZ_INERT("initialPoints gatherPt gatherBsize hexahedronInfo assembling")

#define CONTINUUM(symbol, name, aliases, summary, table, ...)                                                                                    \
    GZ_COMPONENT(                                                                                                                                \
        symbol, continuum, name, aliases, summary, table, .role = GZ_ROLE_FORCE,                                                                 \
        .build = build_corotational, .derive = derive_continuum, .prepare = prepare_continuum,                                                   \
        .remesh = remesh_continuum,                                                                                                              \
        .changeable =                                                                                                                            \
            "youngModulus poissonRatio thickness localStiffnessFactor plasticMaxThreshold plasticYieldThreshold plasticCreep rayleighStiffness", \
        .variant = __VA_ARGS__)
