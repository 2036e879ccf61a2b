/* Rough inverses from the diagonal of the system: Jacobi, block Jacobi and SSOR. */
#include "linear.h"

enum {
    JACOBI,
    BLOCK_JACOBI,
    SSOR
};

typedef struct preconditioner {
    inverter base;
    double omega;
    int method;
    gz_block_matrix matrix;
    GZ_ARRAY(gz_mat3) inverses;
    GZ_ARRAY(uint32_t) diagonals; /* Where each row's diagonal block is. */
} preconditioner;

static graze_status invert(inverter *base, gz_group *group) {
    preconditioner *self = (preconditioner *)base;
    const gz_block_matrix *matrix = &self->matrix;
    GZ_TRY(gz_assemble_system(group, &self->matrix));
    GZ_NEED(gz_array_resize(&self->inverses, matrix->rows) &&
            gz_array_resize(&self->diagonals, matrix->rows));
    for (uint32_t row = 0; row < matrix->rows; row++) {
        uint32_t at = matrix->starts[row];
        while (matrix->columns[at] != row) {
            at++;
        }
        const gz_mat3 block = matrix->blocks[at];
        const gz_vec3 reciprocals = {1 / block.row[0].x, 1 / block.row[1].y, 1 / block.row[2].z};
        self->diagonals.items[row] = at;
        self->inverses.items[row] =
            self->method == BLOCK_JACOBI ? gz_mat3_inverse(block) : gz_mat3_diagonal(reciprocals);
    }
    return GRAZE_OK;
}

static void apply_diagonal(inverter *base, const double *b, double *x) {
    const preconditioner *self = (preconditioner *)base;
    for (size_t row = 0; row < self->matrix.rows; row++) {
        gz_store3(x + 3 * row, gz_mat3_apply(self->inverses.items[row], gz_load3(b + 3 * row)));
    }
}

static gz_vec3 row_product(const gz_block_matrix *matrix, uint32_t first, uint32_t end,
                           const double *x) {
    gz_vec3 sum = {0};
    for (uint32_t e = first; e < end; e++) {
        const gz_vec3 value = gz_load3(x + 3 * (size_t)matrix->columns[e]);
        sum = gz_add(sum, gz_mat3_apply(matrix->blocks[e], value));
    }
    return sum;
}

/* A backward sweep through the rows, then a forward one. */
static void apply_ssor(inverter *base, const double *b, double *x) {
    const preconditioner *self = (preconditioner *)base;
    const gz_block_matrix *matrix = &self->matrix;
    const uint32_t *diagonals = self->diagonals.items;
    for (size_t row = matrix->rows; row-- > 0;) {
        const gz_vec3 *a = matrix->blocks[diagonals[row]].row, *d = self->inverses.items[row].row;
        gz_vec3 z = gz_sub(gz_load3(b + 3 * row),
                           row_product(matrix, diagonals[row] + 1, matrix->starts[row + 1], x));
        z.z *= self->omega * d[2].z;
        z.y = (z.y - a[1].z * z.z) * self->omega * d[1].y;
        z.x = (z.x - a[0].y * z.y - a[0].z * z.z) * self->omega * d[0].x;
        gz_store3(x + 3 * row, z);
    }
    for (size_t row = 0; row < matrix->rows; row++) {
        const gz_vec3 *a = matrix->blocks[diagonals[row]].row, *d = self->inverses.items[row].row;
        const gz_vec3 sum = row_product(matrix, matrix->starts[row], diagonals[row], x);
        double *z = x + 3 * row;
        z[0] -= sum.x * self->omega * d[0].x;
        z[1] -= (sum.y + a[1].x * z[0]) * self->omega * d[1].y;
        z[2] -= (sum.z + a[2].x * z[0] + a[2].y * z[1]) * self->omega * d[2].z;
    }
    for (size_t i = 0; i < 3 * (size_t)matrix->rows; i++) {
        x[i] *= 2 - self->omega;
    }
}

static graze_status build(void *instance, gz_component *component, gz_engine *engine) {
    (void)engine;
    preconditioner *self = component->product = instance;
    self->method = component->builder->variant;
    self->base = (inverter){
        {.solve = invert_and_apply}, invert, self->method == SSOR ? apply_ssor : apply_diagonal};
    return GRAZE_OK;
}

static void release(void *instance) {
    preconditioner *self = instance;
    gz_array_free(&self->inverses);
    gz_array_free(&self->diagonals);
}

static const graze_attribute attributes[] = {LINEAR_SYSTEM_ATTRIBUTES};

static const graze_attribute ssor_attributes[] = {
    GRAZE_ATTRIBUTE(preconditioner, omega, "omega", GRAZE_REAL, "1", "The over-relaxation.",
                    .flags = GRAZE_POSITIVE, .min = 0, .max = 2),
    LINEAR_SYSTEM_ATTRIBUTES,
};

GZ_COMPONENT(jacobi_preconditioner, preconditioner, "JacobiPreconditioner", "JacobiSolver",
             "Divides by the diagonal of the system.", attributes, .role = GZ_ROLE_LINEAR_SOLVER,
             .build = build, .release = release);

GZ_COMPONENT(block_jacobi_preconditioner, preconditioner, "BlockJacobiPreconditioner", NULL,
             "Inverts the 3x3 blocks on the diagonal of the system.", attributes,
             .role = GZ_ROLE_LINEAR_SOLVER, .build = build, .variant = BLOCK_JACOBI,
             .release = release);

GZ_COMPONENT(ssor_preconditioner, preconditioner, "SSORPreconditioner", "SSORSolver",
             "One pass of symmetric successive over-relaxation.", ssor_attributes,
             .role = GZ_ROLE_LINEAR_SOLVER, .build = build, .variant = SSOR, .release = release,
             .changeable = "omega");
