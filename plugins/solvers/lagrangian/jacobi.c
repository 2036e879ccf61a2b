/* The projected Jacobi iteration, in which every cell sees the last iteration's impulses. */
#include "cell.h"
#include "solver.h"

#include <string.h>

enum {
    POWER_ITERATIONS = 50
};

typedef struct jacobi {
    problem *posed;
    size_t count;
    quad *violations, *changes, *saved;
    quad *
        weights; /* For two cells: the squares in their block of W, summed over the first's rows. */
} jacobi;

static void find_weights(const jacobi *self) {
    problem *posed = self->posed;
    memset(self->weights, 0, self->count * self->count * sizeof(quad));
    for (size_t column = 0; column < self->count; column++) {
        for (int row = 0; row < posed->cells[column].rows; row++) {
            find_column(posed, &posed->cells[column], row, self->violations);
            for (size_t i = 0; i < self->count; i++) {
                const quad entries = self->violations[i];
                self->weights[i * self->count + column][row] = quad_dot(entries, entries);
            }
        }
    }
}

/* The square of W's largest eigenvalue, by power iteration. */
static double squared_radius(const jacobi *self) {
    problem *posed = self->posed;
    quad *vector = self->violations;
    for (size_t i = 0; i < self->count; i++) {
        vector[i] = (quad){1 + (double)(i % 7) / 7, 0.5, -0.25} *
                    (posed->cells[i].rows == 3 ? (quad){1, 1, 1} : (quad){1});
    }
    double squared = 1;
    for (int iteration = 0; iteration < POWER_ITERATIONS && squared > 0; iteration++) {
        clear_impulses(posed);
        for (size_t i = 0; i < self->count; i++) {
            set_impulse(posed, &posed->cells[i], vector[i] / sqrt(squared));
        }
        squared = 0;
        for (size_t i = 0; i < self->count; i++) {
            vector[i] = add_displacement(posed, &posed->cells[i], (quad){0});
            squared += quad_dot(vector[i], vector[i]);
        }
    }
    return squared;
}

/* For a base in [0, 1], by the binary digits of the exponent. */
static double power(double base, double exponent) {
    double result = 1, factor = base;
    for (uint32_t whole = (uint32_t)exponent; whole; whole >>= 1, factor *= factor) {
        result *= whole & 1 ? factor : 1;
    }
    for (double fraction = exponent - floor(exponent); fraction > 0;) {
        base = sqrt(base);
        fraction *= 2;
        result *= fraction >= 1 ? base : 1;
        fraction -= floor(fraction);
    }
    return result;
}

static double update_cells(const jacobi *self, double damping, double momentum) {
    problem *posed = self->posed;
    for (size_t i = 0; i < self->count; i++) {
        self->violations[i] = violation_of(posed, &posed->cells[i]) * damping;
    }
    double error = 0;
    posed->verified = true;
    for (size_t i = 0; i < self->count; i++) {
        cell *at = &posed->cells[i];
        const quad impulse = wanted_impulse(at, self->violations[i]) + self->changes[i] * momentum;
        self->changes[i] = set_impulse(posed, at, impulse);
        quad squares = {0};
        for (size_t k = 0; k < self->count; k++) {
            squares += self->weights[i * self->count + k] * self->changes[k] * self->changes[k];
        }
        const double moved = sqrt(squares[0] + squares[1] + squares[2]);
        posed->verified &= moved < posed->tolerance;
        error += moved;
    }
    return error;
}

graze_status iterate_jacobi(const constraint_solver *solver, problem *posed) {
    const size_t count = posed->cell_count;
    quad *vectors = reserve_scratch(&posed->vectors, (3 + count) * count * sizeof(quad));
    GZ_NEED(vectors);
    const jacobi self = {
        posed, count, vectors, vectors + count, vectors + 2 * count, vectors + 3 * count};
    GZ_TRY(learn_cells(posed));
    for (size_t i = 0; i < count; i++) {
        self.saved[i] = posed->cells[i].impulse;
        self.changes[i] = (quad){0};
    }
    find_weights(&self);
    const double damping =
        solver->spectral ? solver->spectral_factor * gz_min(1.8 / squared_radius(&self), 1) : 1;
    clear_impulses(posed);
    for (size_t i = 0; i < count; i++) {
        set_impulse(posed, &posed->cells[i], self.saved[i]);
    }
    for (int32_t i = 0; i < solver->iterations; i++) {
        const double progress = (double)i / solver->iterations;
        const double momentum = solver->conjugate ? power(progress, solver->conjugate_delay) : 0;
        const double error = update_cells(&self, damping, momentum);
        if (solver->all_verified ? posed->verified : error < posed->tolerance && i > 0) {
            break;
        }
    }
    return GRAZE_OK;
}
