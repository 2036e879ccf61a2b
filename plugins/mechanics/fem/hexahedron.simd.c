/* The trilinear hexahedron, in a frame that turns with it. */
#include "assembly.h"
#include "frames.h"

enum {
    PAIRS = 28,
    BOXES_IN_CACHE = 2048, /* The frames of more are fetched ahead. */
    BOXES_AHEAD = 32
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
    if (self->shares_stiffness && self->count) {
        gz_lanes3 local[7];
        local_corners(self, rest, self->corners, 0, local);
        flat = integrate_rest(self, 0, local, gz_splat(self->ratio[0]));
    }
    return flat;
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

/* A mode is a pattern of signs on the corners: the product of their sides along the axes that its
 * bits name. These are the stress and hourglass vectors of Flanagan and Belytschko (1981). A box is
 * its own mirror image along each axis, so a mode's motion along `a` meets only one mode along `b`,
 * and the 576 numbers of its stiffness become 45. */
GZ_INLINE int partner_of(int mode, int a, int b) {
    return mode ^ 1 << a ^ 1 << b;
}

GZ_INLINE bool modes_meet(int mode, int a, int b) {
    const int partner = partner_of(mode, a, b);
    return mode && partner && (a == b || (mode != 7 && partner != 7));
}

/* Between a corner's number and the bits of its sides, either way. */
GZ_INLINE int other_numbering(int corner) {
    return corner ^ (corner >> 1 & 1);
}

static double sign_in(int mode, int corner) {
    return __builtin_parity((unsigned)(mode & ~other_numbering(corner))) ? -1 : 1;
}

static double modal_entry(const pair_stiffness *stiffness, int m, int a, int n, int b) {
    const mat *block = stiffness->of;
    double sum = 0;
    for (int i = 0; i < 8; i++) {
        for (int j = i + 1; j < 8; j++, block++) {
            sum += (sign_in(m, i) * gz_axis3(block->row[a], b)[0] -
                    sign_in(m, j) * gz_axis3(block->row[b], a)[0]) *
                   (sign_in(n, j) - sign_in(n, i));
        }
    }
    return sum / 64;
}

/* False unless the element is a box along the axes of its frame. */
static bool find_modes(const pair_stiffness *stiffness, double modes[8][3][3]) {
    double largest = 0, largest_left_out = 0;
    for (int row = 0; row < 24; row++) {
        for (int column = 0; column < 24; column++) {
            const int m = row / 3, a = row % 3, n = column / 3, b = column % 3;
            const double entry = modal_entry(stiffness, m, a, n, b);
            if (n == partner_of(m, a, b) && modes_meet(m, a, b)) {
                modes[m][a][b] = entry;
                largest = gz_max(largest, fabs(entry));
            } else {
                largest_left_out = gz_max(largest_left_out, fabs(entry));
            }
        }
    }
    return largest_left_out < 1e-13 * largest;
}

static graze_status plan_products(elements *self, gz_arena *arena) {
    self->multiplies = self->shares_stiffness && find_modes(stiffness_at(self, 0), self->modes);
    const size_t count = self->multiplies ? self->count : 0;
    GZ_NEED(self->fourfold = gz_arena_alloc(arena, count / WIDEST_LANES, sizeof *self->fourfold));
    for (size_t i = 0; i < count; i++) {
        for (int k = 0; k < 8; k++) {
            self->fourfold[i / WIDEST_LANES][other_numbering(k)][i % WIDEST_LANES] =
                4 * self->corners[8 * i + (size_t)k];
        }
    }
    return GRAZE_OK;
}

/* The Walsh-Hadamard transform, from corners to modes or back. */
GZ_INLINE void transform(gz_lanes3 v[8], bool back) {
    GZ_UNROLLED for (int bit = 1; bit < 8; bit *= 2) {
        GZ_UNROLLED for (int i = 0; i < 8; i++) {
            if (!(i & bit)) {
                const gz_lanes3 low = v[i], high = v[i + bit];
                v[i] = back ? gz_sub3(low, high) : gz_add3(low, high);
                v[i + bit] = back ? gz_add3(low, high) : gz_sub3(high, low);
            }
        }
    }
}

GZ_INLINE gz_lanes modal_force(const double modes[3], const gz_lanes3 *motion, int mode, int a) {
    gz_lanes sum = gz_axis3(motion[mode], a) * modes[a];
    GZ_UNROLLED for (int b = 0; b < 3; b++) {
        if (b != a && modes_meet(mode, a, b)) {
            sum += gz_axis3(motion[partner_of(mode, a, b)], b) * modes[b];
        }
    }
    return sum;
}

/* From the modes' motion in the element's frame to the corners' forces, in the order of their
 * sides' bits. */
GZ_INLINE void resist(const elements *self, const gz_lanes3 motion[8], mat back, gz_lanes3 out[8]) {
    out[0] = (gz_lanes3){0};
    GZ_UNROLLED for (int mode = 1; mode < 8; mode++) {
        out[mode] =
            apply_transposed(back, (gz_lanes3){modal_force(self->modes[mode][0], motion, mode, 0),
                                               modal_force(self->modes[mode][1], motion, mode, 1),
                                               modal_force(self->modes[mode][2], motion, mode, 2)});
    }
    transform(out, true);
}

/* `moved` is how far each corner is from its place at rest. */
GZ_INLINE void find_box_forces(const elements *self, const gz_lanes3 moved[8], mat back,
                               gz_lanes3 forces[8]) {
    gz_lanes3 motion[8], out[8];
    GZ_UNROLLED for (int i = 0; i < 8; i++) {
        motion[i] = negated(moved[other_numbering(i)]);
    }
    transform(motion, false);
    resist(self, motion, back, out);
    GZ_UNROLLED for (int i = 0; i < 8; i++) {
        forces[i] = out[other_numbering(i)];
    }
}

GZ_INLINE void find_forces(const mat *block, const gz_lanes3 moved[8], mat back,
                           gz_lanes3 forces[8]) {
    memset(forces, 0, 8 * sizeof *forces);
    for (int i = 0; i < 8; i++) {
        gz_lanes3 own = forces[i];
        for (int j = i + 1; j < 8; j++, block++) {
            const gz_lanes3 stretch = gz_sub3(moved[j], moved[i]);
            own = gz_sub3(own, apply(*block, stretch));
            forces[j] = gz_add3(forces[j], apply_transposed(*block, stretch));
        }
        forces[i] = apply_transposed(back, own);
    }
}

static void add_forces(const elements *self, const slab *part, double *f) {
    hexahedra *shape = (hexahedra *)self->shapes + part->first / GZ_LANES;
    for (size_t first = part->first; first < part->end; first += GZ_LANES, shape++) {
        gz_lanes3 moved[8], forces[8];
        moved[0] = (gz_lanes3){0};
        shape->frame =
            local_corners(self, self->force.state->x, self->corners + 8 * first, 8, moved + 1);
        if (self->gradients_follow_shape) {
            integrate(moved + 1, gz_load(self->ratio + first), stiffness_at(self, first));
        }
        GZ_UNROLLED for (int i = 1; i < 8; i++) {
            moved[i] = gz_sub3(moved[i], shape->rest[i - 1]);
        }
        const mat back = scale_mat(shape->frame, gz_load(self->shear + first));
        if (self->multiplies) {
            find_box_forces(self, moved, back, forces);
        } else {
            find_forces(stiffness_at(self, first)->of, moved, back, forces);
        }
        scatter_forces(self, first, 8, forces, f);
    }
}

GZ_INLINE void multiply_lanes(const elements *self, size_t first, double factor, const double *p,
                              gz_lanes3 out[8]) {
    const hexahedra *shape = (const hexahedra *)self->shapes + first / GZ_LANES;
    const mat *frame = &shape->frame;
    if (self->count > BOXES_IN_CACHE && first + BOXES_AHEAD < self->count) {
        GZ_UNROLLED for (size_t line = 0; line < sizeof *frame; line += 64) {
            __builtin_prefetch((const char *)&shape[BOXES_AHEAD / GZ_LANES].frame + line);
        }
    }
    gz_lanes3 motion[8];
    GZ_UNROLLED for (int i = 0; i < 8; i++) {
        motion[i] = gz_gather_points(
            p, 1, self->fourfold[first / WIDEST_LANES][i] + first % WIDEST_LANES, 1);
    }
    transform(motion, false);
    GZ_UNROLLED for (int mode = 1; mode < 8; mode++) {
        motion[mode] = apply(*frame, motion[mode]);
    }
    resist(self, motion, scale_mat(*frame, gz_load(self->shear + first) * -factor), out);
}

static void multiply(const elements *self, const slab *part, double factor, const double *p,
                     double *sums) {
    for (size_t first = part->first; first < part->end; first += WIDEST_LANES) {
        gz_lanes3 out[GZ_VECTORS_TO_EIGHT][8];
        for (size_t k = 0; k < GZ_VECTORS_TO_EIGHT; k++) {
            multiply_lanes(self, first + k * GZ_LANES, factor, p, out[k]);
        }
        uint32_t(*corners)[WIDEST_LANES] = self->fourfold[first / WIDEST_LANES];
        GZ_UNROLLED for (int i = 0; i < 8; i++) {
            GZ_EACH_PART(k) {
                gz_add_to_fours(sums, corners[i] + k * GZ_LANES, out[k][i]);
            }
        }
    }
}

const element_kernels *GZ_KERNEL(hexahedron_kernels)(void) {
    static const element_kernels kernels = {sizeof(hexahedra) / GZ_LANES,
                                            sizeof(pair_stiffness) / GZ_LANES,
                                            prepare,
                                            add_forces,
                                            add_stiffness,
                                            plan_products,
                                            multiply};
    return &kernels;
}
