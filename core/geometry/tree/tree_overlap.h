/* Tests the volumes of one pack against those of another. For *.simd.c files.
 *
 * Each test returns an 8 by 8 table: bit 8i + j says that row i, of the first pack, may be within
 * reach of column j. Only the rows in `rows` are filled. */
#pragma once

#include "geometry/tree/tree_lanes.h"

typedef struct gz_overlap_terms {
    gz_lanes reach, reach_squared; /* With room for rounding. */
    gz_lanes rounding;
    /* From the first tree's frame to the second's, each number in every lane. */
    gz_lanes3 turn[3], turn_back[3], width[3], width_back[3], shift;
} gz_overlap_terms;

#define GZ_EACH_ROW(row, rows)                                                                     \
    for (uint32_t left = (rows), row; left && ((row) = (uint32_t)__builtin_ctz(left), true);       \
         left &= left - 1)

/* The lanes where these gaps along three square axes add up to more than the reach. */
GZ_INLINE uint32_t gz_too_far(const gz_overlap_terms *terms, gz_lanes3 gaps) {
    const gz_lanes3 open = gz_max3(gaps, (gz_lanes3){{0}, {0}, {0}});
    return gz_bits_above(gz_dot3(open, open), terms->reach_squared);
}

GZ_INLINE uint64_t gz_table_row(uint32_t apart, uint32_t row) {
    return (uint64_t)(apart ^ 0xFF) << (GZ_TREE_WIDTH * row);
}

/* The lanes of `pack` that are out of reach of one box. */
GZ_INLINE uint32_t gz_boxes_apart(const gz_overlap_terms *terms, const gz_box_pack *one,
                                  uint32_t lane, const gz_box_pack *pack) {
    const gz_lanes3 above = gz_sub3(gz_load_rows(pack->min), gz_splat_lane(one->max, lane));
    const gz_lanes3 below = gz_sub3(gz_splat_lane(one->min, lane), gz_load_rows(pack->max));
    return gz_too_far(terms, gz_max3(above, below));
}

#if GRAZE_SIMD_LEVEL == 2
/* Every row, two to a register. With no loop to mispredict, that beats choosing among them. */
GZ_INLINE uint64_t gz_whole_aligned_table(const gz_overlap_terms *terms, const gz_box_pack *a,
                                          const gz_box_pack *b) {
    const __m512i first_two = _mm512_setr_epi32(0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1);
    __m512 squares[4];
    GZ_UNROLLED for (int axis = 0; axis < 3; axis++) {
        const __m512 min_a = _mm512_castps256_ps512(gz_load_aligned(a->min[axis]));
        const __m512 max_a = _mm512_castps256_ps512(gz_load_aligned(a->max[axis]));
        const __m512 min_b = _mm512_broadcast_f32x8(gz_load_aligned(b->min[axis]));
        const __m512 max_b = _mm512_broadcast_f32x8(gz_load_aligned(b->max[axis]));
        GZ_UNROLLED for (int i = 0; i < 4; i++) {
            const __m512i two = _mm512_add_epi32(first_two, _mm512_set1_epi32(2 * i));
            const __m512 gap =
                _mm512_max_ps(_mm512_max_ps(min_b - _mm512_permutexvar_ps(two, max_a),
                                            _mm512_permutexvar_ps(two, min_a) - max_b),
                              _mm512_setzero_ps());
            squares[i] = axis ? squares[i] + gap * gap : gap * gap;
        }
    }
    const __m512 limit = _mm512_broadcast_f32x8(terms->reach_squared);
    __mmask16 near[4];
    GZ_UNROLLED for (int i = 0; i < 4; i++) {
        near[i] = _mm512_cmp_ps_mask(squares[i], limit, _CMP_NGT_UQ);
    }
    return _mm512_kunpackd(_mm512_kunpackw(near[3], near[2]), _mm512_kunpackw(near[1], near[0]));
}
#endif

GZ_INLINE uint64_t gz_aligned_boxes_table(const gz_overlap_terms *terms, const gz_box_pack *a,
                                          uint32_t rows, const gz_box_pack *b) {
#if GRAZE_SIMD_LEVEL == 2
    if (rows & (rows - 1)) {
        return gz_whole_aligned_table(terms, a, b) & _pdep_u64(rows, 0x0101010101010101U) * 0xFF;
    }
#endif
    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        table |= gz_table_row(gz_boxes_apart(terms, a, row, b), row);
    }
    return table;
}

GZ_INLINE gz_lanes3 gz_box_centres(const gz_box_pack *pack) {
    return gz_halve3(gz_add3(gz_load_rows(pack->max), gz_load_rows(pack->min)));
}

GZ_INLINE gz_lanes3 gz_box_halves(const gz_box_pack *pack) {
    return gz_halve3(gz_sub3(gz_load_rows(pack->max), gz_load_rows(pack->min)));
}

/* Boxes in two frames, on the three axes of each. */
GZ_INLINE uint64_t gz_turned_boxes_table(const gz_overlap_terms *terms, const gz_box_pack *a,
                                         uint32_t rows, const gz_box_pack *b) {
    const gz_lanes3 centre_a = gz_box_centres(a), half_a = gz_box_halves(a);
    const gz_lanes3 centre_b = gz_sub3(gz_box_centres(b), terms->shift);
    const gz_lanes3 half_b = gz_box_halves(b);
    const gz_lanes3 centre_b_in_a = gz_apply3(terms->turn_back, centre_b);
    const gz_lanes3 half_b_in_a = gz_apply3(terms->width_back, half_b);
    _Alignas(32) float of_a[4][3][GZ_TREE_WIDTH];
    gz_store_rows(of_a[0], centre_a);
    gz_store_rows(of_a[1], half_a);
    gz_store_rows(of_a[2], gz_apply3(terms->turn, centre_a));
    gz_store_rows(of_a[3], gz_apply3(terms->width, half_a));

    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        const gz_lanes3 in_a = gz_sub3(gz_abs3(gz_sub3(centre_b_in_a, gz_splat_lane(of_a[0], row))),
                                       gz_add3(half_b_in_a, gz_splat_lane(of_a[1], row)));
        const gz_lanes3 in_b = gz_sub3(gz_abs3(gz_sub3(centre_b, gz_splat_lane(of_a[2], row))),
                                       gz_add3(half_b, gz_splat_lane(of_a[3], row)));
        table |= gz_table_row(gz_too_far(terms, in_a) | gz_too_far(terms, in_b), row);
    }
    return table;
}

/* The lanes where no line along the cone passes within `radius` of the end of `offset`. */
GZ_INLINE uint32_t gz_beside_cone(gz_lanes3 offset, gz_lanes radius, gz_lanes3 axis,
                                  gz_lanes cosine, gz_lanes sine) {
    const gz_lanes3 across = gz_cross3(offset, axis);
    const gz_lanes room = radius + gz_lanes_abs(gz_dot3(offset, axis)) * sine;
    return gz_bits_above(gz_dot3(across, across) * cosine * cosine, room * room);
}

/* Which boxes, in two frames, have normals that may point at each other. */
GZ_INLINE uint64_t gz_facing_table(const gz_overlap_terms *terms, const gz_box_pack *a,
                                   const gz_cone_pack *cones_a, uint32_t rows, const gz_box_pack *b,
                                   const gz_cone_pack *cones_b, bool two_sided) {
    const gz_lanes3 half_a = gz_box_halves(a), half_b = gz_box_halves(b);
    const gz_lanes3 centre_b = gz_sub3(gz_box_centres(b), terms->shift);
    const gz_lanes3 axis_b = gz_load_rows(cones_b->axis);
    const gz_lanes cosine_b = gz_load_aligned(cones_b->cosine),
                   sine_b = gz_load_aligned(cones_b->sine);
    const gz_lanes radius_a = gz_lanes_sqrt(gz_dot3(half_a, half_a)) + terms->rounding;
    const gz_lanes radius_b = gz_lanes_sqrt(gz_dot3(half_b, half_b));
    _Alignas(32) float of_a[2][3][GZ_TREE_WIDTH];
    gz_store_rows(of_a[0], gz_apply3(terms->turn, gz_box_centres(a)));
    gz_store_rows(of_a[1], gz_apply3(terms->turn, gz_load_rows(cones_a->axis)));

    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        const gz_lanes3 offset = gz_sub3(centre_b, gz_splat_lane(of_a[0], row));
        const gz_lanes3 axis_a = gz_splat_lane(of_a[1], row);
        const gz_lanes cosine_a = gz_splat(cones_a->cosine[row]),
                       sine_a = gz_splat(cones_a->sine[row]);
        const gz_lanes agreement = gz_dot3(axis_a, axis_b), radius = radius_b + radius_a[row];
        const uint32_t averted = gz_bits_above(cosine_a * cosine_b - sine_a * sine_b,
                                               two_sided ? gz_lanes_abs(agreement) : -agreement);
        table |= gz_table_row(averted | gz_beside_cone(offset, radius, axis_a, cosine_a, sine_a) |
                                  gz_beside_cone(offset, radius, axis_b, cosine_b, sine_b),
                              row);
    }
    return table;
}

/* From one centre of `a` to each centre of `b`, in b's frame. */
GZ_INLINE gz_lanes3 gz_centre_offsets(const gz_overlap_terms *terms, const gz_volume_pack *a,
                                      uint32_t row, const gz_volume_pack *b) {
    const gz_lanes3 centre = gz_apply3(terms->turn, gz_splat_lane(a->centre, row));
    return gz_sub3(gz_load_rows(b->centre), gz_add3(centre, terms->shift));
}

GZ_INLINE uint64_t gz_spheres_table(const gz_overlap_terms *terms, const gz_volume_pack *a,
                                    uint32_t rows, const gz_volume_pack *b) {
    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        const gz_lanes3 offset = gz_centre_offsets(terms, a, row, b);
        const gz_lanes limit = gz_load_aligned(b->half[0]) + a->half[0][row] + terms->reach;
        table |= gz_table_row(gz_bits_above(gz_dot3(offset, offset), limit * limit), row);
    }
    return table;
}

/* The 15 axes of Gottschalk, Lin and Manocha, "OBBTree". A cross product is no longer than 1, so
 * the whole reach is safe on it, and the room in the reach covers parallel edges. */
GZ_INLINE uint32_t gz_oriented_boxes_apart(const gz_overlap_terms *terms, const gz_volume_pack *a,
                                           uint32_t row, const gz_volume_pack *b) {
    const gz_lanes3 offset = gz_centre_offsets(terms, a, row, b);
    gz_lanes cosine[3][3], width[3][3], along_a[3], gap_a[3], gap_b[3];
    for (int j = 0; j < 3; j++) {
        gap_b[j] =
            gz_lanes_abs(gz_dot3(offset, gz_load_rows(b->axis[j]))) - gz_load_aligned(b->half[j]);
    }
    for (int i = 0; i < 3; i++) {
        const gz_lanes3 axis = gz_apply3(terms->turn, gz_splat_lane(a->axis[i], row));
        along_a[i] = gz_dot3(offset, axis);
        gap_a[i] = gz_lanes_abs(along_a[i]) - a->half[i][row];
        for (int j = 0; j < 3; j++) {
            cosine[i][j] = gz_dot3(axis, gz_load_rows(b->axis[j]));
            width[i][j] = gz_lanes_abs(cosine[i][j]);
            gap_a[i] -= width[i][j] * gz_load_aligned(b->half[j]);
            gap_b[j] -= width[i][j] * a->half[i][row];
        }
    }
    uint32_t apart = gz_too_far(terms, (gz_lanes3){gap_a[0], gap_a[1], gap_a[2]}) |
                     gz_too_far(terms, (gz_lanes3){gap_b[0], gap_b[1], gap_b[2]});
    for (int i = 0; i < 3 && apart != 0xFF; i++) {
        for (int j = 0; j < 3; j++) {
            const int i1 = (i + 1) % 3, i2 = (i + 2) % 3, j1 = (j + 1) % 3, j2 = (j + 2) % 3;
            const gz_lanes between = along_a[i2] * cosine[i1][j] - along_a[i1] * cosine[i2][j];
            const gz_lanes radii = a->half[i1][row] * width[i2][j] +
                                   a->half[i2][row] * width[i1][j] +
                                   gz_load_aligned(b->half[j1]) * width[i][j2] +
                                   gz_load_aligned(b->half[j2]) * width[i][j1];
            apart |= gz_bits_above(gz_lanes_abs(between), radii + terms->reach);
        }
    }
    return apart;
}

GZ_INLINE uint64_t gz_oriented_boxes_table(const gz_overlap_terms *terms, const gz_volume_pack *a,
                                           uint32_t rows, const gz_volume_pack *b) {
    uint64_t table = 0;
    GZ_EACH_ROW(row, rows) {
        table |= gz_table_row(gz_oriented_boxes_apart(terms, a, row, b), row);
    }
    return table;
}
