/* The projected Gauss-Seidel sweep. */
#include "cell.h"

CELL_INLINE double error_by_rows(problem *self, const cell *at, quad change) {
    const quad x = at->compliance[0] * change[0], y = at->compliance[1] * change[1];
    const quad z = at->compliance[2] * change[2], squares = x * x + y * y + z * z;
    quad rows;
    for (int i = 0; i < 4; i++) {
        rows[i] = sqrt(squares[i]);
    }
    const double error = rows[0] + rows[1] + rows[2];
    self->verified &= gz_max(gz_max(rows[0], rows[1]), rows[2]) <= self->tolerance;
    if (at->tolerance == 0) {
        return error;
    }
    self->verified &= error <= at->tolerance;
    return error * self->tolerance / at->tolerance;
}

double GZ_KERNEL(sweep)(problem *self) {
    double error = 0;
    self->verified = true;
    cell *const end = self->cells + self->cell_count;
    for (cell *at = self->cells; at < end; at++) {
        if ((at->open && gap_of(self, at) >= 0) || (!at->known && !learn_cell(self, at))) {
            continue;
        }
        const quad impulse = wanted_impulse(at, violation_of(self, at));
        at->open = at->law != GZ_BILATERAL && !(impulse[0] > 0);
        const quad change = set_impulse(self, at, impulse);
        if (self->measure == BY_ROWS) {
            error += error_by_rows(self, at, change);
        } else {
            const quad moved = combine(at->compliance, change[0], change[1], change[2]);
            error += sqrt(quad_dot(moved, moved));
        }
    }
    return error;
}
