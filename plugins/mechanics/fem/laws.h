/* Material laws for large strains. */
#pragma once

#include "base/status.h"
#include "base/vec3.h"

/* In the order of their names in a scene. */
typedef enum hyperelastic_kind {
    ARRUDA_BOYCE,
    SAINT_VENANT_KIRCHHOFF,
    NEO_HOOKEAN,
    STABLE_NEO_HOOKEAN,
    MOONEY_RIVLIN,
    VERONDA_WESTMANN,
    OGDEN,
} hyperelastic_kind;

typedef struct hyperelastic_law {
    int32_t kind;
    graze_reals parameters;
} hyperelastic_law;

/* The derivatives of the energy in a unit of volume, by the invariants I1 and I2 of F'F and by
 * J = det F. Those that are missing here are zero in every law. */
enum {
    BY_I1,
    BY_I2,
    BY_J,
    BY_I1_I1,
    BY_I1_J,
    BY_I2_J,
    BY_J_J,
    ENERGY_DERIVATIVES,
};

/* Not finite for J <= 0, unless the law holds there too. */
void differentiate_energy(const hyperelastic_law *law, double i1, double i2, double j,
                          double derivatives[ENERGY_DERIVATIVES]);

/* For a law that is given in the principal stretches: the derivatives of its energy by F, between
 * the principal axes. */
typedef struct principal_response {
    gz_mat3 material, spatial; /* The axes, as rows: at rest, and now. */
    double stress[3];
    double stretching[3][3];               /* By Fii and Fjj. */
    double shearing[3][3], crossing[3][3]; /* By Fij twice, and by Fij and Fji. */
} principal_response;

principal_response respond_as_ogden(const hyperelastic_law *law, gz_mat3 f);
/* For a unit of volume, at corners whose shape functions have these gradients. */
gz_vec3 principal_force(const principal_response *response, gz_vec3 gradient);
gz_mat3 principal_hessian(const principal_response *response, gz_vec3 first, gz_vec3 second);

typedef enum edge_measure {
    DISPLACEMENTS, /* Linear elasticity. */
    LENGTHS,
    SQUARED_LENGTHS,
} edge_measure;

/* A membrane whose energy is a quadratic form in a measure of each triangle's edges. */
typedef struct edge_law {
    edge_measure measure;
    double young, poisson;
    bool angular;          /* The edges of a triangle are coupled. */
    bool resists_collapse; /* A further energy grows as a triangle loses its area. */
} edge_law;
