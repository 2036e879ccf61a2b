/* The trilinear hexahedron, in a frame that turns with it. */
#include "assembly.h"
#include "frames.h"

enum {
    PAIRS = 28
};

typedef struct hexahedra {
    gz_lanes3 rest[7]; /* Corners 1 to 7 from corner 0, in its own frame. */
    mat frame;
} hexahedra;

/* For unit shear modulus, in the element's frame. They follow all the hexahedra in `shapes`. */
typedef struct pair_stiffness {
    mat of[PAIRS];
} pair_stiffness;

static pair_stiffness *stiffness_at(const elements *self, size_t first) {
    pair_stiffness *all = (pair_stiffness *)((hexahedra *)self->shapes + self->count / GZ_LANES);
    return self->shares_stiffness ? all : all + first / GZ_LANES;
}

/* The sums of the four edges along each axis of the reference cube. `c` holds corners 1 to 7. */
GZ_INLINE mat mean_edges(const gz_lanes3 *c) {
    return (mat){{gz_add3(gz_add3(c[0], gz_sub3(c[1], c[2])),
                          gz_add3(gz_sub3(c[4], c[3]), gz_sub3(c[5], c[6]))),
                  gz_add3(gz_add3(c[2], gz_sub3(c[1], c[0])),
                          gz_add3(gz_sub3(c[6], c[3]), gz_sub3(c[5], c[4]))),
                  gz_add3(gz_add3(c[3], gz_sub3(c[4], c[0])),
                          gz_add3(gz_sub3(c[6], c[2]), gz_sub3(c[5], c[1])))}};
}

/* Gives the frame, and the corners in it. */
GZ_INLINE mat local_corners(const elements *self, const double *x, const uint32_t *corners,
                            size_t stride, gz_lanes3 *local) {
    gather_edges(x, corners, stride, 8, local);
    const mat frame = frame_of_edges(self->method, mean_edges(local));
    GZ_UNROLLED for (int i = 0; i < 7; i++) {
        local[i] = apply(frame, local[i]);
    }
    return frame;
}

static gz_vec3 side_of(int corner) {
    return gz_v3((corner ^ corner >> 1) & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1);
}

/* Of a corner's shape function in the reference cube, at the Gauss point near another corner. */
static gz_lanes3 reference_gradient(int corner, int gauss) {
    const gz_vec3 side = side_of(corner);
    const gz_vec3 w = gz_add_scaled(gz_v3(1, 1, 1), gz_mul_each(side, side_of(gauss)), 1 / sqrt(3));
    return (gz_lanes3){gz_splat(side.x * w.y * w.z / 8), gz_splat(w.x * side.y * w.z / 8),
                       gz_splat(w.x * w.y * side.z / 8)};
}

/* Over 2 x 2 x 2 Gauss points. Returns the least square of a Jacobian determinant among them. */
static gz_lanes integrate(const gz_lanes3 *local, gz_lanes ratio, pair_stiffness *stiffness) {
    gz_lanes least = gz_splat(INFINITY);
    memset(stiffness, 0, sizeof *stiffness);
    for (int gauss = 0; gauss < 8; gauss++) {
        mat jacobian = {0};
        for (int i = 1; i < 8; i++) {
            jacobian = add_mat(jacobian, outer(reference_gradient(i, gauss), local[i - 1]));
        }
        const gz_lanes volume = determinant(jacobian), weight = gz_lanes_abs(reciprocal(volume));
        gz_lanes3 gradients[8];
        for (int i = 0; i < 8; i++) {
            gradients[i] = apply_transposed(cofactors(jacobian), reference_gradient(i, gauss));
        }
        mat *block = stiffness->of;
        for (int i = 0; i < 8; i++) {
            for (int j = i + 1; j < 8; j++, block++) {
                *block = add_mat(
                    *block, solid_coupling(gz_scale3(gradients[i], weight), gradients[j], ratio));
            }
        }
        least = gz_select(volume * volume < least, volume * volume, least);
    }
    return least;
}

static uint32_t integrate_rest(const elements *self, size_t first, const gz_lanes3 *rest,
                               gz_lanes ratio) {
    const gz_lanes size = norm_squared(mean_edges(rest));
    return first_flat(first, integrate(rest, ratio, stiffness_at(self, first)), size * size * size);
}

static uint32_t prepare(elements *self, const double *rest) {
    hexahedra *shape = self->shapes;
    uint32_t flat = GZ_NONE;
    for (size_t first = 0; first < self->count && flat == GZ_NONE; first += GZ_LANES, shape++) {
        local_corners(self, rest, self->corners + 8 * first, 8, shape->rest);
        if (!self->shares_stiffness) {
            flat = integrate_rest(self, first, shape->rest, gz_load(self->ratio + first));
        }
    }
    if (self->shares_stiffness) {
        gz_lanes3 local[7];
        local_corners(self, rest, self->corners, 0, local);
        flat = integrate_rest(self, 0, local, gz_splat(self->ratio[0]));
    }
    return flat;
}

static void add_forces(const elements *self, const slab *part, double *f) {
    hexahedra *shape = (hexahedra *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        gz_lanes3 moved[8], forces[8];
        memset(forces, 0, sizeof forces);
        moved[0] = forces[0];
        shape->frame =
            local_corners(self, self->force.state->x, self->corners + 8 * first, 8, moved + 1);
        if (self->gradients_follow_shape) {
            integrate(moved + 1, gz_load(self->ratio + first), stiffness_at(self, first));
        }
        for (int i = 1; i < 8; i++) {
            moved[i] = gz_sub3(moved[i], shape->rest[i - 1]);
        }
        const mat *block = stiffness_at(self, first)->of;
        const mat back = scale_mat(shape->frame, gz_load(self->shear + first));
        for (int i = 0; i < 8; i++) {
            gz_lanes3 own = forces[i];
            for (int j = i + 1; j < 8; j++, block++) {
                const gz_lanes3 stretch = gz_sub3(moved[j], moved[i]);
                own = gz_sub3(own, apply(*block, stretch));
                forces[j] = gz_add3(forces[j], apply_transposed(*block, stretch));
            }
            forces[i] = apply_transposed(back, own);
        }
        scatter_forces(self, first, 8, forces, f);
    }
}

static void add_stiffness(const elements *self, const slab *part, gz_mat3 *blocks, double factor) {
    const hexahedra *shape = (const hexahedra *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        const mat back = transposed(scale_mat(shape->frame, gz_load(self->shear + first)));
        const mat *block = stiffness_at(self, first)->of;
        gz_lanes indices[8];
        pair_blocks staged[PAIRS], *next = staged;
        gather_indices(self, first, 8, indices);
        for (int i = 0; i < 8; i++) {
            for (int j = i + 1; j < 8; j++) {
                stage_blocks(next++, product(back, product(*block++, shape->frame)),
                             indices[i] > indices[j]);
            }
        }
        sum_staged(self, first, PAIRS, staged);
    }
    flush_edges(self, part, blocks, factor);
}

const element_kernels *GZ_KERNEL(hexahedron_kernels)(void) {
    static const element_kernels kernels = {sizeof(hexahedra) / GZ_LANES,
                                            sizeof(pair_stiffness) / GZ_LANES, prepare, add_forces,
                                            add_stiffness};
    return &kernels;
}
