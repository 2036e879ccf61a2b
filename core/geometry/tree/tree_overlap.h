/* Tests the volumes of one pack against those of another. For *.simd.c files.
 *
 * Each test returns an 8 by 8 table: bit 8i + j says that row i, of the first pack, may be within
 * reach of column j. Only the rows in `rows` are filled. */
#pragma once

#include "geometry/tree/tree_lanes.h"

typedef struct gz_overlap_terms {
    gz_eight reach, reach_squared; /* With room for rounding. */
    /* From the first tree's frame to the second's, each number in every lane. */
    gz_eight3 turn[3], turn_back[3], width[3], width_back[3], shift;
} gz_overlap_terms;

#define GZ_EACH_ROW(row, rows)                                                                     \
    for (uint32_t left = (rows), row; left && ((row) = (uint32_t)__builtin_ctz(left), true);       \
         left &= left - 1)

/* The lanes where these gaps along three square axes add up to more than the reach. */
GZ_LANE_FUNCTION uint32_t gz_too_far(const gz_overlap_terms *terms, gz_eight3 gaps) {
    const gz_eight3 open = gz_eight3_max(gaps, (gz_eight3){{0}, {0}, {0}});
    return gz_eight_above(gz_eight3_dot(open, open), terms->reach_squared);
}

GZ_LANE_FUNCTION uint64_t gz_table_row(uint32_t apart, uint32_t row) {
    return (uint64_t)(apart ^ 0xFF) << (GZ_TREE_WIDTH * row);
}

/* The lanes of `pack` that are out of reach of one box. */
GZ_LANE_FUNCTION uint32_t gz_boxes_apart(const gz_overlap_terms *terms, const gz_box_pack *one,
                                         uint32_t lane, const gz_box_pack *pack) {
    const gz_eight3 above = gz_eight3_sub(gz_eight3_at(pack->min), gz_eight3_of(one->max, lane));
    const gz_eight3 below = gz_eight3_sub(gz_eight3_of(one->min, lane), gz_eight3_at(pack->max));
    return gz_too_far(terms, gz_eight3_max(above, below));
}

GZ_LANE_FUNCTION uint64_t gz_aligned_boxes_table(const gz_overlap_terms *terms,
                                                 const gz_box_pack *a, uint32_t rows,
                                                 const gz_box_pack *b) {
    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        table |= gz_table_row(gz_boxes_apart(terms, a, row, b), row);
    }
    return table;
}

GZ_LANE_FUNCTION gz_eight3 gz_box_centres(const gz_box_pack *pack) {
    return gz_eight3_halve(gz_eight3_add(gz_eight3_at(pack->max), gz_eight3_at(pack->min)));
}

GZ_LANE_FUNCTION gz_eight3 gz_box_halves(const gz_box_pack *pack) {
    return gz_eight3_halve(gz_eight3_sub(gz_eight3_at(pack->max), gz_eight3_at(pack->min)));
}

/* Boxes in two frames, on the three axes of each. */
GZ_LANE_FUNCTION uint64_t gz_turned_boxes_table(const gz_overlap_terms *terms, const gz_box_pack *a,
                                                uint32_t rows, const gz_box_pack *b) {
    const gz_eight3 centre_a = gz_box_centres(a), half_a = gz_box_halves(a);
    const gz_eight3 centre_b = gz_eight3_sub(gz_box_centres(b), terms->shift);
    const gz_eight3 half_b = gz_box_halves(b);
    const gz_eight3 centre_b_in_a = gz_turned(terms->turn_back, centre_b);
    const gz_eight3 half_b_in_a = gz_turned(terms->width_back, half_b);
    _Alignas(32) float of_a[4][3][GZ_TREE_WIDTH];
    gz_eight3_store(of_a[0], centre_a);
    gz_eight3_store(of_a[1], half_a);
    gz_eight3_store(of_a[2], gz_turned(terms->turn, centre_a));
    gz_eight3_store(of_a[3], gz_turned(terms->width, half_a));

    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        const gz_eight3 in_a =
            gz_eight3_sub(gz_eight3_abs(gz_eight3_sub(centre_b_in_a, gz_eight3_of(of_a[0], row))),
                          gz_eight3_add(half_b_in_a, gz_eight3_of(of_a[1], row)));
        const gz_eight3 in_b =
            gz_eight3_sub(gz_eight3_abs(gz_eight3_sub(centre_b, gz_eight3_of(of_a[2], row))),
                          gz_eight3_add(half_b, gz_eight3_of(of_a[3], row)));
        table |= gz_table_row(gz_too_far(terms, in_a) | gz_too_far(terms, in_b), row);
    }
    return table;
}

/* From one centre of `a` to each centre of `b`, in b's frame. */
GZ_LANE_FUNCTION gz_eight3 gz_centre_offsets(const gz_overlap_terms *terms, const gz_volume_pack *a,
                                             uint32_t row, const gz_volume_pack *b) {
    const gz_eight3 centre = gz_turned(terms->turn, gz_eight3_of(a->centre, row));
    return gz_eight3_sub(gz_eight3_at(b->centre), gz_eight3_add(centre, terms->shift));
}

GZ_LANE_FUNCTION uint64_t gz_spheres_table(const gz_overlap_terms *terms, const gz_volume_pack *a,
                                           uint32_t rows, const gz_volume_pack *b) {
    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        const gz_eight3 offset = gz_centre_offsets(terms, a, row, b);
        const gz_eight limit = gz_eight_at(b->half[0]) + a->half[0][row] + terms->reach;
        table |= gz_table_row(gz_eight_above(gz_eight3_dot(offset, offset), limit * limit), row);
    }
    return table;
}

/* The 15 axes of Gottschalk, Lin and Manocha, "OBBTree". A cross product is no longer than 1, so
 * the whole reach is safe on it, and the room in the reach covers parallel edges. */
GZ_LANE_FUNCTION uint32_t gz_oriented_boxes_apart(const gz_overlap_terms *terms,
                                                  const gz_volume_pack *a, uint32_t row,
                                                  const gz_volume_pack *b) {
    const gz_eight3 offset = gz_centre_offsets(terms, a, row, b);
    gz_eight cosine[3][3], width[3][3], along_a[3], gap_a[3], gap_b[3];
    for (int j = 0; j < 3; j++) {
        gap_b[j] =
            gz_eight_abs(gz_eight3_dot(offset, gz_eight3_at(b->axis[j]))) - gz_eight_at(b->half[j]);
    }
    for (int i = 0; i < 3; i++) {
        const gz_eight3 axis = gz_turned(terms->turn, gz_eight3_of(a->axis[i], row));
        along_a[i] = gz_eight3_dot(offset, axis);
        gap_a[i] = gz_eight_abs(along_a[i]) - a->half[i][row];
        for (int j = 0; j < 3; j++) {
            cosine[i][j] = gz_eight3_dot(axis, gz_eight3_at(b->axis[j]));
            width[i][j] = gz_eight_abs(cosine[i][j]);
            gap_a[i] -= width[i][j] * gz_eight_at(b->half[j]);
            gap_b[j] -= width[i][j] * a->half[i][row];
        }
    }
    uint32_t apart = gz_too_far(terms, (gz_eight3){gap_a[0], gap_a[1], gap_a[2]}) |
                     gz_too_far(terms, (gz_eight3){gap_b[0], gap_b[1], gap_b[2]});
    for (int i = 0; i < 3 && apart != 0xFF; i++) {
        for (int j = 0; j < 3; j++) {
            const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
            const gz_eight between = along_a[i2] * cosine[i1][j] - along_a[i1] * cosine[i2][j];
            const gz_eight radii =
                a->half[i1][row] * width[i2][j] + a->half[i2][row] * width[i1][j] +
                gz_eight_at(b->half[j1]) * width[i][j2] + gz_eight_at(b->half[j2]) * width[i][j1];
            apart |= gz_eight_above(gz_eight_abs(between), radii + terms->reach);
        }
    }
    return apart;
}

GZ_LANE_FUNCTION uint64_t gz_oriented_boxes_table(const gz_overlap_terms *terms,
                                                  const gz_volume_pack *a, uint32_t rows,
                                                  const gz_volume_pack *b) {
    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        table |= gz_table_row(gz_oriented_boxes_apart(terms, a, row, b), row);
    }
    return table;
}
