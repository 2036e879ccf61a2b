/* A dense pseudo-inverse, for small systems that may be singular. One that is not has its plain
 * inverse for that, and a sparse factorisation finds it thousands of times sooner. */
#include "linear.h"

#include "base/singular_values.h"
#include "dynamics/force.h"

#include <string.h>

enum {
    MOST_UNKNOWNS = 3000
};

typedef struct svd {
    inverter base;
    double least_value;
    size_t size;
    double *turned, *basis, *weights;
    factor factor;
    GZ_ARRAY(gz_mat3) shifted;
    bool regular; /* The factor serves. */
} svd;

static double largest_entry(gz_mat3 m) {
    const gz_vec3 most = gz_max_each(gz_max_each(gz_abs_each(m.row[0]), gz_abs_each(m.row[1])),
                                     gz_abs_each(m.row[2]));
    return gz_max(most.x, gz_max(most.y, most.z));
}

/* To within rounding. */
static bool is_symmetric(const gz_block_matrix *matrix) {
    double largest = 0, mismatch = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++) {
            const uint32_t column = matrix->columns[e];
            gz_mat3 difference = matrix->blocks[e];
            for (size_t k = matrix->starts[column]; k < matrix->starts[column + 1]; k++) {
                if (matrix->columns[k] == row) {
                    gz_add_block(&difference,
                                 gz_mat3_scale(gz_mat3_transpose(matrix->blocks[k]), -1));
                }
            }
            largest = gz_max(largest, largest_entry(matrix->blocks[e]));
            mismatch = gz_max(mismatch, largest_entry(difference));
        }
    }
    return mismatch <= 1e-14 * largest;
}

/* By Sylvester's law of inertia, every singular value is above the least if the matrix less that
 * much on its diagonal has only positive pivots. */
static graze_status try_factorising(svd *self, const gz_block_matrix *matrix) {
    self->regular = false;
    if (!is_symmetric(matrix)) {
        return GRAZE_OK;
    }
    GZ_NEED(gz_array_resize(&self->shifted, matrix->starts[matrix->rows]));
    for (size_t row = 0; row < matrix->rows; row++) {
        for (size_t e = matrix->starts[row]; e < matrix->starts[row + 1]; e++) {
            const double shift = matrix->columns[e] == row ? -self->least_value : 0;
            self->shifted.items[e] =
                gz_mat3_add(matrix->blocks[e], gz_mat3_scale(GZ_MAT3_IDENTITY, shift));
        }
    }
    gz_block_matrix shifted = *matrix;
    shifted.blocks = self->shifted.items;
    const graze_status status = factorise(&self->factor, &shifted);
    GZ_NEED(status != GRAZE_OUT_OF_MEMORY);
    self->regular = status == GRAZE_OK;
    for (size_t i = 0; self->regular && i < self->size; i++) {
        self->regular = self->factor.inverse_pivots[i] > 0;
    }
    return self->regular ? factorise(&self->factor, matrix) : GRAZE_OK;
}

static graze_status invert(inverter *base, gz_group *group) {
    svd *self = (svd *)base;
    gz_block_matrix matrix;
    GZ_TRY(gz_assemble_system(group, &matrix));
    GZ_TRY(try_factorising(self, &matrix));
    if (self->regular) {
        return GRAZE_OK;
    }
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
    if (self->regular) {
        solve_factorised(&self->factor, b, x);
        return;
    }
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
    svd *self = component->product = instance;
    self->factor = (factor){.pool = engine->runtime.pool, .simd = engine->runtime.simd};
    self->base = (inverter){{.solve = invert_and_apply, .direct = true}, invert, apply};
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

static void release(void *instance) {
    svd *self = instance;
    gz_arena_free(&self->factor.arena);
    gz_array_free(&self->shifted);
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
             .release = release, .changeable = "minSingularValue");
