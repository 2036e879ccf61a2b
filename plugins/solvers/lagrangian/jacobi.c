/* The projected Jacobi iteration, in which every block sees the last iteration's impulses. */
#include "block.h"
#include "solver.h"

enum {
    POWER_ITERATIONS = 50
};

typedef struct jacobi {
    problem *posed;
    size_t count;
    gz_four *violations, *changes, *saved;
    /* For two blocks: the squares in their part of W, summed over the first's rows. */
    gz_four *weights;
} jacobi;

static void find_weights(const jacobi *self) {
    problem *posed = self->posed;
    memset(self->weights, 0, self->count * self->count * sizeof(gz_four));
    for (size_t column = 0; column < self->count; column++) {
        for (int row = 0; row < posed->blocks[column].rows; row++) {
            find_column(posed, &posed->blocks[column], row, self->violations);
            for (size_t i = 0; i < self->count; i++) {
                const gz_four entries = self->violations[i];
                self->weights[i * self->count + column][row] = four_dot(entries, entries);
            }
        }
    }
}

/* The square of W's largest eigenvalue, by power iteration. */
static double squared_radius(const jacobi *self) {
    problem *posed = self->posed;
    gz_four *vector = self->violations;
    for (size_t i = 0; i < self->count; i++) {
        vector[i] = (gz_four){1 + (double)(i % 7) / 7, 0.5, -0.25} *
                    (posed->blocks[i].rows == 3 ? (gz_four){1, 1, 1} : (gz_four){1});
    }
    double squared = 1;
    for (int iteration = 0; iteration < POWER_ITERATIONS && squared > 0; iteration++) {
        clear_impulses(posed);
        for (size_t i = 0; i < self->count; i++) {
            set_impulse(posed, &posed->blocks[i], vector[i] / sqrt(squared));
        }
        squared = 0;
        for (size_t i = 0; i < self->count; i++) {
            vector[i] = add_displacement(posed, &posed->blocks[i], (gz_four){0});
            squared += four_dot(vector[i], vector[i]);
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

static double update_blocks(const jacobi *self, double damping, double momentum) {
    problem *posed = self->posed;
    for (size_t i = 0; i < self->count; i++) {
        self->violations[i] = violation_of(posed, &posed->blocks[i]) * damping;
    }
    double error = 0;
    posed->verified = true;
    for (size_t i = 0; i < self->count; i++) {
        solver_block *at = &posed->blocks[i];
        const gz_four impulse =
            wanted_impulse(at, self->violations[i]) + self->changes[i] * momentum;
        self->changes[i] = set_impulse(posed, at, impulse);
        gz_four squares = {0};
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
    const size_t count = posed->block_count;
    gz_four *vectors = reserve_scratch(&posed->vectors, (3 + count) * count * sizeof(gz_four));
    GZ_NEED(vectors);
    const jacobi self = {
        posed, count, vectors, vectors + count, vectors + 2 * count, vectors + 3 * count};
    GZ_TRY(assemble_blocks(posed));
    save_impulses(posed, self.saved);
    memset(self.changes, 0, count * sizeof(gz_four));
    find_weights(&self);
    /* Jacobi's method converges for steps below 2 over W's largest eigenvalue. SOFA takes 0.9 of
     * that bound, but with the eigenvalue's square. */
    const double damping =
        solver->spectral ? solver->spectral_factor * gz_min(1.8 / squared_radius(&self), 1) : 1;
    clear_impulses(posed);
    for (size_t i = 0; i < count; i++) {
        set_impulse(posed, &posed->blocks[i], self.saved[i]);
        if (!is_zero(self.saved[i])) {
            gz_warn_once(solver->source,
                         "from step %llu a constraint starts from its last impulse, which SOFA's "
                         "first iteration overlooks, so the two agree only as far as they converge",
                         (unsigned long long)posed->engine->world.step + 1);
        }
    }
    for (int32_t i = 0; i < solver->iterations; i++) {
        const double progress = (double)i / solver->iterations;
        const double momentum = solver->conjugate ? power(progress, solver->conjugate_delay) : 0;
        const double error = update_blocks(&self, damping, momentum);
        if (solver->all_verified ? posed->verified : error < posed->tolerance && i > 0) {
            break;
        }
    }
    return GRAZE_OK;
}
