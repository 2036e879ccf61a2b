/* Between a mesh's arrays and the lanes: gathering corners, and adding up forces and stiffness.
 * `first` is always the element in lane 0. */
#pragma once

#include "base/point_lanes.h"
#include "elements.h"
#include "matrices.h"

/* The other corners, as seen from corner 0. Each element's `corners` follow at `stride`. */
GZ_INLINE void gather_edges(const double *x, const uint32_t *corners, size_t stride, size_t width,
                            gz_lanes3 *edges) {
    const gz_lanes3 origin = gz_gather_points(x, 3, corners, stride);
    GZ_UNROLLED for (size_t i = 1; i < width; i++) {
        edges[i - 1] = gz_sub3(gz_gather_points(x, 3, corners + i, stride), origin);
    }
}

GZ_INLINE void scatter_forces(const elements *self, size_t first, size_t width,
                              const gz_lanes3 *forces, double *f) {
    const uint32_t *corners = self->targets + first * width;
    gz_four each[8][GZ_LANES];
    GZ_UNROLLED for (size_t i = 0; i < width; i++) {
        gz_split_points(forces[i], each[i]);
    }
    GZ_UNROLLED for (size_t lane = 0; lane < GZ_LANES; lane++) {
        GZ_UNROLLED for (size_t i = 0; i < width; i++) {
            gz_accumulate_first3(f + 3 * (size_t)corners[lane * width + i], each[i][lane]);
        }
    }
}

/* Corner 0 takes the opposite of the others' sum, as a force and as a gradient. */
GZ_INLINE gz_lanes3 opposite_of_rows(mat m) {
    return negated(gz_add3(gz_add3(m.row[0], m.row[1]), m.row[2]));
}

GZ_INLINE mat tetrahedron_edges(const elements *self, size_t first, const double *x) {
    mat edges;
    gather_edges(x, self->corners + 4 * first, 4, 4, edges.row);
    return edges;
}

/* The first lane whose size is no more than rounding, given the squared lengths of its edges. */
GZ_INLINE uint32_t first_flat(size_t first, gz_lanes size_squared, gz_lanes bound_squared) {
    for (uint32_t lane = 0; lane < GZ_LANES; lane++) {
        if (!(size_squared[lane] > 1e-26 * bound_squared[lane])) {
            return (uint32_t)first + lane;
        }
    }
    return GZ_NONE;
}

/* Isotropic stiffness between corners whose shape functions have the gradients `a` and `b`, for
 * unit shear modulus. It lacks the term (a . b) I, which a membrane has only in its plane. */
GZ_INLINE mat coupling(gz_lanes3 a, gz_lanes3 b, gz_lanes ratio) {
    const mat both = outer(a, b);
    return add_mat(scale_mat(both, ratio), transposed(both));
}

GZ_INLINE mat solid_coupling(gz_lanes3 a, gz_lanes3 b, gz_lanes ratio) {
    mat block = coupling(a, b, ratio);
    const gz_lanes along = gz_dot3(a, b);
    GZ_UNROLLED for (int i = 0; i < 3; i++) {
        AXIS(block.row[i], i) += along;
    }
    return block;
}

/* The blocks of one pair of corners: for each lane its first eight numbers, then every ninth. */
typedef struct pair_blocks {
    union {
        gz_lanes vectors[8];
        double numbers[GZ_LANES][8];
    };
    gz_lanes ninth;
} pair_blocks;

/* Turns LANES vectors about their diagonal, by exchanging ever larger groups. */
GZ_INLINE void transpose_lanes(gz_lanes *v) {
    GZ_UNROLLED for (int span = 1; span < GZ_LANES; span *= 2) {
        GZ_UNROLLED for (int i = 0; i < GZ_LANES; i++) {
            if (i & span) {
                continue;
            }
            const gz_lanes a = v[i], b = v[i + span];
#if GZ_LANES == 8
#define MIX(a, b, one, two, four)                                                                  \
    (span == 1   ? __builtin_shufflevector(a, b, one)                                              \
     : span == 2 ? __builtin_shufflevector(a, b, two)                                              \
                 : __builtin_shufflevector(a, b, four))
#define LIST(...) __VA_ARGS__
            v[i] = MIX(a, b, LIST(0, 8, 2, 10, 4, 12, 6, 14), LIST(0, 1, 8, 9, 4, 5, 12, 13),
                       LIST(0, 1, 2, 3, 8, 9, 10, 11));
            v[i + span] = MIX(a, b, LIST(1, 9, 3, 11, 5, 13, 7, 15),
                              LIST(2, 3, 10, 11, 6, 7, 14, 15), LIST(4, 5, 6, 7, 12, 13, 14, 15));
#elif GZ_LANES == 4
            v[i] = span == 1 ? __builtin_shufflevector(a, b, 0, 4, 2, 6)
                             : __builtin_shufflevector(a, b, 0, 1, 4, 5);
            v[i + span] = span == 1 ? __builtin_shufflevector(a, b, 1, 5, 3, 7)
                                    : __builtin_shufflevector(a, b, 2, 3, 6, 7);
#else
            v[i] = __builtin_shufflevector(a, b, 0, 2);
            v[i + span] = __builtin_shufflevector(a, b, 1, 3);
#endif
        }
    }
}

/* Each corner's index, for telling which end of a pair is the lower point. */
GZ_INLINE void gather_indices(const elements *self, size_t first, size_t width, gz_lanes *indices) {
    GZ_UNROLLED for (size_t i = 0; i < width; i++) {
#define INDEX(lane) (int32_t) self->corners[(first + (lane)) * width + i]
        indices[i] = (gz_lanes){GZ_EACH_LANE(INDEX)};
#undef INDEX
    }
}

GZ_INLINE void stage_blocks(pair_blocks *staged, mat block, gz_mask falling) {
    const mat turned = select_mat(falling, transposed(block), block);
    GZ_UNROLLED for (int group = 0; group < 8 / GZ_LANES; group++) {
        gz_lanes v[GZ_LANES];
        GZ_UNROLLED for (int i = 0; i < GZ_LANES; i++) {
            v[i] = gz_axis3(turned.row[(group * GZ_LANES + i) / 3], (group * GZ_LANES + i) % 3);
        }
        transpose_lanes(v);
        GZ_UNROLLED for (int lane = 0; lane < GZ_LANES; lane++) {
            staged->vectors[lane * (8 / GZ_LANES) + group] = v[lane];
        }
    }
    staged->ninth = block.row[2].z;
}

GZ_INLINE void add_eight(double *to, const double *terms) {
    GZ_UNROLLED for (int i = 0; i < 8; i += GZ_LANES) {
        gz_store(to + i, gz_load(to + i) + gz_load(terms + i));
    }
}

GZ_INLINE void add_to_sum(block_sums sums, size_t which, const double *eight, double ninth) {
    add_eight(sums.eights[which], eight);
    sums.ninths[which] += ninth;
}

GZ_INLINE void sum_staged(const elements *self, size_t first, size_t pairs,
                          const pair_blocks *staged) {
    const uint32_t *edges = self->edges_of_pair + first * pairs;
    const block_sums sums = self->edge_sums;
    for (size_t lane = 0; lane < GZ_LANES; lane++) {
        GZ_UNROLLED for (size_t pair = 0; pair < pairs; pair++) {
            add_to_sum(sums, *edges++, staged[pair].numbers[lane], staged[pair].ninth[lane]);
        }
    }
}

typedef union eight {
    gz_lanes vectors[8 / GZ_LANES];
    double numbers[8];
} eight;

GZ_INLINE eight scaled_eight(const double *from, double factor) {
    eight result;
    GZ_UNROLLED for (int i = 0; i < 8 / GZ_LANES; i++) {
        result.vectors[i] = gz_load(from + i * GZ_LANES) * factor;
    }
    return result;
}

GZ_INLINE eight transposed_eight(eight k) {
    const gz_lanes *v = k.vectors;
#if GZ_LANES == 8
    return (eight){{__builtin_shufflevector(v[0], v[0], 0, 3, 6, 1, 4, 7, 2, 5)}};
#elif GZ_LANES == 4
    return (eight){{__builtin_shufflevector(v[0], v[1], 0, 3, 6, 1),
                    __builtin_shufflevector(v[0], v[1], 4, 7, 2, 5)}};
#else
    return (eight){
        {{v[0][0], v[1][1]}, {v[3][0], v[0][1]}, {v[2][0], v[3][1]}, {v[1][0], v[2][1]}}};
#endif
}

GZ_INLINE void add_to_block(gz_mat3 *block, const double *eight_numbers, double ninth) {
    add_eight((double *)block, eight_numbers);
    block->row[2].z += ninth;
}

/* Moves the slab's edges into the matrix, and into the sums of their points. */
static inline void flush_edges(const elements *self, const slab *part, gz_mat3 *blocks,
                               double factor) {
    const gz_stencil stencil = self->force.stencil;
    const block_sums edges = self->edge_sums, points = self->point_sums;
    for (size_t edge = part->first_edge, end = part->end_edge; edge < end; edge++) {
        const eight k = scaled_eight(edges.eights[edge], -factor), turned = transposed_eight(k);
        const double ninth = edges.ninths[edge] * -factor;
        memset(edges.eights[edge], 0, sizeof *edges.eights);
        edges.ninths[edge] = 0;
        const uint32_t *places = stencil.places + 4 * edge;
        if (places[1] != stencil.ignored) {
            add_to_block(blocks + places[1], k.numbers, ninth);
        }
        if (places[2] != stencil.ignored) {
            add_to_block(blocks + places[2], turned.numbers, ninth);
        }
        add_to_sum(points, stencil.corners[2 * edge], k.numbers, ninth);
        add_to_sum(points, stencil.corners[2 * edge + 1], turned.numbers, ninth);
    }
}
