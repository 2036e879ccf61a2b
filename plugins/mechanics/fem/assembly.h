/* Between a mesh's arrays and the lanes: gathering corners, and adding up forces and stiffness.
 * `first` is always the element in lane 0. */
#pragma once

#include "elements.h"
#include "lanes.h"

/* `corners` points at that corner of the first element; the others follow at `stride`. */
LANE_INLINE vec gather_corner(const double *x, const uint32_t *corners, size_t stride) {
    vec point;
    UNROLLED for (size_t axis = 0; axis < 3; axis++) {
#define COORDINATE(lane) x[3 * (size_t)corners[(lane)*stride] + axis]
        point.at[axis] = EACH_LANE(COORDINATE);
#undef COORDINATE
    }
    return point;
}

/* The other corners, as seen from corner 0. */
LANE_INLINE void gather_edges(const double *x, const uint32_t *corners, size_t stride, size_t width,
                              vec *edges) {
    const vec origin = gather_corner(x, corners, stride);
    UNROLLED for (size_t i = 1; i < width; i++) {
        edges[i - 1] = sub(gather_corner(x, corners + i, stride), origin);
    }
}

LANE_INLINE void scatter_forces(const elements *self, size_t first, size_t width, const vec *forces,
                                double *f) {
    const uint32_t *corners = self->corners + first * width;
    const double *values = (const double *)forces;
    for (size_t lane = 0; lane < LANES; lane++) {
        UNROLLED for (size_t i = 0; i < width; i++) {
            const double *from = values + 3 * i * LANES + lane;
            /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): it cannot see into lanes. */
            const gz_vec3 force = gz_v3(from[0], from[LANES], from[2 * LANES]);
            gz_accumulate3(f + 3 * (size_t)corners[lane * width + i], force);
        }
    }
}

/* Corner 0 takes the opposite of the others' sum, as a force and as a gradient. */
LANE_INLINE vec opposite_of_rows(mat m) {
    return negated(add(add(m.row[0], m.row[1]), m.row[2]));
}

LANE_INLINE mat tetrahedron_edges(const elements *self, size_t first, const double *x) {
    mat edges;
    gather_edges(x, self->corners + 4 * first, 4, 4, edges.row);
    return edges;
}

/* The first lane whose size is no more than rounding, given the squared lengths of its edges. */
LANE_INLINE uint32_t first_flat(size_t first, lanes size_squared, lanes bound_squared) {
    for (uint32_t lane = 0; lane < LANES; lane++) {
        if (!(size_squared[lane] > 1e-26 * bound_squared[lane])) {
            return (uint32_t)first + lane;
        }
    }
    return GZ_NONE;
}

/* Isotropic stiffness between corners whose shape functions have the gradients `a` and `b`, for
 * unit shear modulus. It lacks the term (a . b) I, which a membrane has only in its plane. */
LANE_INLINE mat coupling(vec a, vec b, lanes ratio) {
    const mat both = outer(a, b);
    return add_mat(scale_mat(both, ratio), transposed(both));
}

LANE_INLINE mat solid_coupling(vec a, vec b, lanes ratio) {
    mat block = coupling(a, b, ratio);
    const lanes along = dot(a, b);
    UNROLLED for (int i = 0; i < 3; i++) {
        block.row[i].at[i] += along;
    }
    return block;
}

/* The blocks of one pair of corners: for each lane its first eight numbers, then every ninth. */
typedef struct pair_blocks {
    union {
        lanes vectors[8];
        double numbers[LANES][8];
    };
    lanes ninth;
} pair_blocks;

/* Turns LANES vectors about their diagonal, by exchanging ever larger groups. */
LANE_INLINE void transpose_lanes(lanes *v) {
    UNROLLED for (int span = 1; span < LANES; span *= 2) {
        UNROLLED for (int i = 0; i < LANES; i++) {
            if (i & span) {
                continue;
            }
            const lanes a = v[i], b = v[i + span];
#if LANES == 8
#define MIX(a, b, one, two, four)                                                                  \
    (span == 1   ? __builtin_shufflevector(a, b, one)                                              \
     : span == 2 ? __builtin_shufflevector(a, b, two)                                              \
                 : __builtin_shufflevector(a, b, four))
#define LIST(...) __VA_ARGS__
            v[i] = MIX(a, b, LIST(0, 8, 2, 10, 4, 12, 6, 14), LIST(0, 1, 8, 9, 4, 5, 12, 13),
                       LIST(0, 1, 2, 3, 8, 9, 10, 11));
            v[i + span] = MIX(a, b, LIST(1, 9, 3, 11, 5, 13, 7, 15),
                              LIST(2, 3, 10, 11, 6, 7, 14, 15), LIST(4, 5, 6, 7, 12, 13, 14, 15));
#elif LANES == 4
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
LANE_INLINE void gather_indices(const elements *self, size_t first, size_t width, lanes *indices) {
    UNROLLED for (size_t i = 0; i < width; i++) {
#define INDEX(lane) (int32_t) self->corners[(first + (lane)) * width + i]
        indices[i] = EACH_LANE(INDEX);
#undef INDEX
    }
}

LANE_INLINE void stage_blocks(pair_blocks *staged, mat block, lane_mask falling) {
    const mat turned = pick_mat(falling, transposed(block), block);
    UNROLLED for (int group = 0; group < 8 / LANES; group++) {
        lanes v[LANES];
        UNROLLED for (int i = 0; i < LANES; i++) {
            v[i] = turned.row[(group * LANES + i) / 3].at[(group * LANES + i) % 3];
        }
        transpose_lanes(v);
        UNROLLED for (int lane = 0; lane < LANES; lane++) {
            staged->vectors[lane * (8 / LANES) + group] = v[lane];
        }
    }
    staged->ninth = block.row[2].at[2];
}

LANE_INLINE void add_eight(double *to, const double *terms) {
    UNROLLED for (int i = 0; i < 8; i += LANES) {
        const lanes sum = load_lanes(to + i) + load_lanes(terms + i);
        memcpy(to + i, &sum, sizeof sum);
    }
}

LANE_INLINE void add_to_sum(block_sums sums, size_t which, const double *eight, double ninth) {
    add_eight(sums.eights[which], eight);
    sums.ninths[which] += ninth;
}

LANE_INLINE void sum_staged(const elements *self, size_t first, size_t pairs,
                            const pair_blocks *staged) {
    const uint32_t *edges = self->edges_of_pair + first * pairs;
    const block_sums sums = self->edge_sums;
    for (size_t lane = 0; lane < LANES; lane++) {
        UNROLLED for (size_t pair = 0; pair < pairs; pair++) {
            add_to_sum(sums, *edges++, staged[pair].numbers[lane], staged[pair].ninth[lane]);
        }
    }
}

typedef union eight {
    lanes vectors[8 / LANES];
    double numbers[8];
} eight;

LANE_INLINE eight scaled_eight(const double *from, double factor) {
    eight result;
    UNROLLED for (int i = 0; i < 8 / LANES; i++) {
        result.vectors[i] = load_lanes(from + i * LANES) * factor;
    }
    return result;
}

LANE_INLINE eight transposed_eight(eight k) {
    const lanes *v = k.vectors;
#if LANES == 8
    return (eight){{__builtin_shufflevector(v[0], v[0], 0, 3, 6, 1, 4, 7, 2, 5)}};
#elif LANES == 4
    return (eight){{__builtin_shufflevector(v[0], v[1], 0, 3, 6, 1),
                    __builtin_shufflevector(v[0], v[1], 4, 7, 2, 5)}};
#else
    return (eight){
        {{v[0][0], v[1][1]}, {v[3][0], v[0][1]}, {v[2][0], v[3][1]}, {v[1][0], v[2][1]}}};
#endif
}

LANE_INLINE void add_to_block(gz_mat3 *block, const double *eight_numbers, double ninth) {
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
