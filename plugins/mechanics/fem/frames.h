/* The frame that turns with an element, from three of its edges. Its rows are its axes. Muller and
 * Gross, "Interactive virtual materials", 2004; Nesme, Payan and Faure, "Efficient, physically
 * plausible finite elements", 2005. */
#pragma once

#include "elements.h"
#include "lanes.h"

LANE_INLINE mat frame_of_two_edges(vec first, vec second) {
    const vec x = unit(first), z = unit(cross(first, second));
    return (mat){{x, cross(z, x), z}};
}

/* The orthogonal factor of `m`, by Higham's scaled Newton iteration. It mirrors if `m` does. A lane
 * stops at its own last step. For a singular `m` it is the frame of the first two rows. */
static inline mat polar_factor(const mat *m) {
    mat q = *m;
    const lanes size = norm_squared(q), volume = determinant(q);
    const lane_mask regular = volume * volume > 1e-28 * size * size * size;
    lane_mask moving = regular;
    for (int step = 0; step < 32 && any(moving); step++) {
        const mat adjugate = cofactors(q);
        const lanes inverse = 1 / dot(q.row[0], adjugate.row[0]);
        lanes gain = splat(1), loss = inverse;
        if (step < 2 || step > 5) { /* Near the end, scaling only costs time. */
            gain = root(root(norm_squared(adjugate) / norm_squared(q)) * magnitude(inverse));
            loss = inverse / gain;
        }
        const mat next = add_mat(scale_mat(q, 0.5 * gain), scale_mat(adjugate, 0.5 * loss));
        const lanes change = norm_squared(sub_mat(next, q));
        q = pick_mat(moving, next, q);
        moving &= change > 1e-12;
    }
    return any(~regular) ? pick_mat(regular, q, frame_of_two_edges(m->row[0], m->row[1])) : q;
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
    vec best = power.row[0];
    for (int i = 1; i < 3; i++) {
        best = pick_vec(dot(power.row[i], power.row[i]) > dot(best, best), power.row[i], best);
    }
    const vec thinnest = unit(best);
    return sub_mat(*q, outer(scale(thinnest, splat(2)), apply_transposed(*q, thinnest)));
}

LANE_INLINE mat frame_of_edges(corotation method, mat edges) {
    if (method == SMALL) {
        return diagonal(splat(1));
    }
    return method == LARGE ? frame_of_two_edges(edges.row[0], edges.row[1]) : polar_factor(&edges);
}
