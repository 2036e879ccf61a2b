/* The frame that turns with an element, from three of its edges. Its rows are its axes. Muller and
 * Gross, "Interactive virtual materials", 2004; Nesme, Payan and Faure, "Efficient, physically
 * plausible finite elements", 2005. */
#pragma once

#include "elements.h"
#include "matrices.h"

GZ_INLINE mat frame_of_two_edges(gz_lanes3 first, gz_lanes3 second) {
    const gz_lanes3 x = unit(first), z = unit(gz_cross3(first, second));
    return (mat){{x, gz_cross3(z, x), z}};
}

/* The orthogonal factor of `m`, by Higham's scaled Newton iteration. It mirrors if `m` does. A lane
 * stops at its own last step. For a singular `m` it is the frame of the first two rows. */
static inline mat polar_factor(const mat *m) {
    mat q = *m;
    const gz_lanes size = norm_squared(q), volume = determinant(q);
    const gz_mask regular = volume * volume > 1e-28 * size * size * size;
    gz_mask moving = regular;
    for (int step = 0; step < 32 && gz_mask_bits(moving); step++) {
        const mat adjugate = cofactors(q);
        const gz_lanes inverse = 1 / gz_dot3(q.row[0], adjugate.row[0]);
        gz_lanes gain = gz_splat(1), loss = inverse;
        if (step < 2 || step > 5) { /* Near the end, scaling only costs time. */
            gain = gz_lanes_sqrt(gz_lanes_sqrt(norm_squared(adjugate) / norm_squared(q)) *
                                 gz_lanes_abs(inverse));
            loss = inverse / gain;
        }
        const mat next = add_mat(scale_mat(q, 0.5 * gain), scale_mat(adjugate, 0.5 * loss));
        const gz_lanes change = norm_squared(sub_mat(next, q));
        q = select_mat(moving, next, q);
        moving &= change > 1e-12;
    }
    return gz_mask_bits(~regular) ? select_mat(regular, q, frame_of_two_edges(m->row[0], m->row[1]))
                                  : q;
}

/* The polar factor `q` of `m`, mirrored along the direction that `m` stretches least. Irving, Teran
 * and Fedkiw, "Invertible finite elements", 2004. */
static inline mat mirrored_where_thinnest(const mat *q, const mat *m) {
    /* Powers of the inverse stretch tend to the projection onto that direction. */
    mat power = cofactors(product(*m, transposed(*q)));
    for (int squaring = 0; squaring < 10; squaring++) {
        power = scale_mat(power, reciprocal(trace(power)));
        power = product(power, power);
    }
    gz_lanes3 best = power.row[0];
    for (int i = 1; i < 3; i++) {
        best = gz_select3(gz_dot3(power.row[i], power.row[i]) > gz_dot3(best, best), power.row[i],
                          best);
    }
    const gz_lanes3 thinnest = unit(best);
    return sub_mat(*q, outer(gz_scale3(thinnest, gz_splat(2)), apply_transposed(*q, thinnest)));
}

GZ_INLINE mat frame_of_edges(corotation method, mat edges) {
    if (method == SMALL) {
        return diagonal(gz_splat(1));
    }
    return method == LARGE ? frame_of_two_edges(edges.row[0], edges.row[1]) : polar_factor(&edges);
}
