/* A dense pseudo-inverse, for small systems that may be singular. */
#include "linear.h"

#include "base/singular_values.h"

#include <string.h>

enum {
    MOST_UNKNOWNS = 3000
};

typedef struct svd {
    inverter base;
    double least_value;
    size_t size;
    double *turned, *basis, *weights;
} svd;

static graze_status invert(inverter *base, gz_group *group) {
    svd *self = (svd *)base;
    gz_block_matrix matrix;
    GZ_TRY(gz_assemble_system(group, &matrix));
    const size_t n = self->size;
    memset(self->turned, 0, n * n * sizeof(double));
    for (size_t row = 0; row < n; row++) {
        for (size_t e = matrix.starts[row / 3]; e < matrix.starts[row / 3 + 1]; e++) {
            gz_store3(self->turned + row * n + 3 * (size_t)matrix.columns[e],
                      matrix.blocks[e].row[row % 3]);
        }
    }
    gz_orthogonalise_rows(self->turned, self->basis, n);
    return GRAZE_OK;
}

static void apply(inverter *base, const double *b, double *x) {
    svd *self = (svd *)base;
    const size_t n = self->size;
    for (size_t i = 0; i < n; i++) {
        const double *row = self->turned + i * n, squared = gz_dense_dot(row, row, n);
        self->weights[i] =
            sqrt(squared) > self->least_value ? gz_dense_dot(row, b, n) / squared : 0;
    }
    memset(x, 0, n * sizeof *x);
    for (size_t i = 0; i < n; i++) {
        for (size_t j = 0; j < n; j++) {
            x[j] += self->weights[i] * self->basis[i * n + j];
        }
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    svd *self = component->product = instance;
    self->base = (inverter){{.solve = invert_and_apply}, invert, apply};
    return GRAZE_OK;
}

static graze_status prepare(void *instance, gz_component *component, gz_engine *engine) {
    svd *self = instance;
    const gz_group *group = gz_group_at(engine, component->node);
    const size_t n = self->size = group ? group->count : 0;
    if (n > MOST_UNKNOWNS) {
        return gz_refuse(component,
                         "the system has %zu unknowns, and the limit is %d" GZ_HINT
                         "use SparseLDLSolver",
                         n, MOST_UNKNOWNS);
    }
    GZ_NEED(self->turned = GZ_NEW(gz_derived_arena(engine), double, (2 * n + 1) * n));
    self->basis = self->turned + n * n;
    self->weights = self->basis + n * n;
    return GRAZE_OK;
}

static const graze_attribute attributes[] = {
    GRAZE_ATTRIBUTE(svd, least_value, "minSingularValue", GRAZE_REAL, "1e-6",
                    "Singular values up to this count as zero.", .flags = GRAZE_NOT_NEGATIVE),
    GZ_INERT("conditionNumber"),
    LINEAR_SYSTEM_ATTRIBUTES,
};

GZ_COMPONENT(svd_solver, svd, "SVDLinearSolver", "SVDLinear",
             "Solves a small system, even a singular one, by singular value decomposition.",
             attributes, .role = GZ_ROLE_LINEAR_SOLVER, .build = build, .prepare = prepare,
             .changeable = "minSingularValue");
