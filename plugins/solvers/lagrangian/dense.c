/* The few uses of the whole matrix W, which they get a column at a time. */
#include "cell.h"
#include "solver.h"

#include "base/singular_values.h"

#include <string.h>

graze_status learn_cells(problem *self) {
    for (cell *at = self->cells; at < self->cells + self->cell_count; at++) {
        if (!at->known && !learn_cell(self, at)) {
            break;
        }
    }
    return self->status;
}

void clear_impulses(problem *self) {
    for (uint32_t i = 0; i < self->cell_count; i++) {
        self->cells[i].impulse = (quad){0};
    }
    memset(self->motion, 0, self->motion_count * sizeof(double));
}

void find_column(problem *self, cell *at, int row, quad *column) {
    quad unit = {0};
    unit[row] = 1;
    clear_impulses(self);
    set_impulse(self, at, unit);
    for (size_t i = 0; i < self->cell_count; i++) {
        column[i] = add_displacement(self, &self->cells[i], (quad){0});
    }
}

static void find_matrix(problem *self, quad *column, double *entry) {
    for (cell *at = self->cells; at < self->cells + self->cell_count; at++) {
        for (int row = 0; row < at->rows; row++) {
            find_column(self, at, row, column);
            for (size_t i = 0; i < self->cell_count; i++) {
                memcpy(entry, &column[i], self->cells[i].rows * sizeof *entry);
                entry += self->cells[i].rows;
            }
        }
    }
    clear_impulses(self);
}

graze_status regularise_redundant_rows(const constraint_solver *solver, problem *self) {
    const size_t n = self->row_count;
    quad *column = reserve_scratch(&self->vectors, self->cell_count * sizeof(quad) +
                                                       (2 * n + 1) * n * sizeof(double));
    GZ_NEED(column);
    GZ_TRY(learn_cells(self));
    double *rows = (double *)(column + self->cell_count), *basis = rows + n * n,
           *values = basis + n * n;
    find_matrix(self, column, rows);
    gz_orthogonalise_rows(rows, basis, n);
    double largest = 0;
    for (size_t i = 0; i < n; i++) {
        values[i] = sqrt(gz_dense_dot(rows + i * n, rows + i * n, n));
        largest = gz_max(largest, values[i]);
    }
    size_t j = 0;
    for (cell *at = self->cells; at < self->cells + self->cell_count; at++) {
        at->known = false;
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
