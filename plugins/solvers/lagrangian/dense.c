/* The few uses of the whole matrix W, which they get a column at a time. */
#include "block.h"
#include "solver.h"

#include "base/singular_values.h"

graze_status assemble_blocks(problem *self) {
    for (solver_block *at = self->blocks; at < self->blocks + self->block_count; at++) {
        if (!at->assembled && !assemble_block(self, at)) {
            break;
        }
    }
    return self->status;
}

void save_impulses(const problem *self, gz_four *saved) {
    for (uint32_t i = 0; i < self->block_count; i++) {
        saved[i] = self->blocks[i].impulse;
    }
}

void clear_impulses(problem *self) {
    for (uint32_t i = 0; i < self->block_count; i++) {
        self->blocks[i].impulse = (gz_four){0};
    }
    memset(self->motion, 0, self->motion_count * sizeof(double));
}

void find_column(problem *self, solver_block *at, int row, gz_four *column) {
    gz_four unit = {0};
    unit[row] = 1;
    clear_impulses(self);
    set_impulse(self, at, unit);
    for (size_t i = 0; i < self->block_count; i++) {
        column[i] = add_displacement(self, &self->blocks[i], (gz_four){0});
    }
}

static void find_matrix(problem *self, gz_four *column, double *entry) {
    for (solver_block *at = self->blocks; at < self->blocks + self->block_count; at++) {
        for (int row = 0; row < at->rows; row++) {
            find_column(self, at, row, column);
            for (size_t i = 0; i < self->block_count; i++) {
                memcpy(entry, &column[i], self->blocks[i].rows * sizeof *entry);
                entry += self->blocks[i].rows;
            }
        }
    }
    clear_impulses(self);
}

graze_status regularise_redundant_rows(const constraint_solver *solver, problem *self) {
    const size_t n = self->row_count;
    gz_four *column = reserve_scratch(&self->vectors, self->block_count * sizeof(gz_four) +
                                                          (2 * n + 1) * n * sizeof(double));
    GZ_NEED(column);
    GZ_TRY(assemble_blocks(self));
    double *rows = (double *)(column + self->block_count), *basis = rows + n * n,
           *values = basis + n * n;
    find_matrix(self, column, rows);
    gz_orthogonalise_rows(rows, basis, n);
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        values[i] = sqrt(gz_dense_dot(rows + i * n, rows + i * n, n));
        largest = gz_max(largest, values[i]);
    }
    size_t j = 0;
    for (solver_block *at = self->blocks; at < self->blocks + self->block_count; at++) {
        at->assembled = false;
        for (int row = 0; row < at->rows; row++, j++) {
            bool redundant = false;
            for (size_t i = 0; i < n; i++) {
                redundant |= values[i] < solver->null_value * largest &&
                             fabs(basis[i * n + j]) > solver->null_entry;
            }
            at->regularization[row] += redundant ? solver->regularization : 0;
        }
    }
    return GRAZE_OK;
}
