/* The projected Gauss-Seidel sweep. */
#include "block.h"

GZ_INLINE double error_by_rows(problem *self, const solver_block *at, gz_four change) {
    const gz_four x = at->delassus[0] * change[0], y = at->delassus[1] * change[1];
    const gz_four z = at->delassus[2] * change[2], squares = x * x + y * y + z * z;
    const gz_four rows = gz_sqrt4(squares);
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
    solver_block *const end = self->blocks + self->block_count;
    for (solver_block *at = self->blocks; at < end; at++) {
        if ((at->open && gap_of(self, at) >= 0) || (!at->assembled && !assemble_block(self, at))) {
            continue;
        }
        const gz_four impulse = wanted_impulse(at, violation_of(self, at));
        at->open = at->law != GZ_BILATERAL && !(impulse[0] > 0);
        const gz_four change = set_impulse(self, at, impulse);
        if (self->measure == BY_ROWS) {
            error += error_by_rows(self, at, change);
        } else {
            const gz_four moved = combine(at->delassus, change[0], change[1], change[2]);
            error += sqrt(four_dot(moved, moved));
        }
    }
    return error;
}
